/* Cutting records out of the log's index. Places and factors are listed in the order of their first
 * records, so the index is wound back to the first cut, and the rest of the log is entered again.
 * It then has the same bits as one that a restore builds. */
#include "belief/sampled/mend.h"

static void forget_error(struct sampled *sampled, const struct observation *observation)
{
    if (!observation->triggers)
        return;
    sampled->error_squares[0]--;
    sampled->error_squares[1] =
        fmax(sampled->error_squares[1] - square(observation->pose.position_error), 0);
}

/* Unlinks a place's records from `first` on. Returns whether any of them was in a factor. */
static bool unlink_records(struct sampled *sampled, struct place *place, size_t first)
{
    const migrad_belief *belief = sampled->belief;
    bool has_factors = false;
    for (; place->last > first; place->last = record_before(&belief->log, place->last)) {
        struct observation observation;
        migrad_log_read(&belief->log, place->last - 1, &observation);
        has_factors |= factors_from(&belief->models[observation.model], &observation) > 0;
        forget_error(sampled, &observation);
        place->observations--;
    }
    return has_factors;
}

/* A place's weight and its merged factors depend on all that it has held, so they are worked out
 * again from its first record. */
static void refill(struct sampled *sampled, struct place *place, bool has_factors)
{
    const migrad_belief *belief = sampled->belief;
    uint32_t *words = belief->log.words.at, oldest = 0;
    for (uint32_t link = place->last, before; link; oldest = link, link = before) {
        before = words[link - 1];
        words[link - 1] = oldest;
    }
    *place = (struct place){place->key, .factor = place->factor, .weight = 1};
    if (has_factors)
        migrad_factors_vacate(sampled, place);
    for (uint32_t link = oldest, later; link; link = later) {
        later = words[link - 1];
        struct observation observation;
        size_t next = migrad_log_read(&belief->log, link - 1, &observation);
        place_link(place, &belief->log, &observation);
        migrad_sampled_reweigh_place(sampled, place, observation.model, false);
        for (size_t i = 0;
             has_factors && i < factors_from(&belief->models[observation.model], &observation); i++)
            migrad_sampled_add_factor(sampled, place, &observation, &next);
    }
}

static void refresh_factors(struct sampled *sampled, const struct place *place)
{
    for (uint32_t link = place->factor; link;
         link = sampled->factors.list.at[link - 1].next_in_place)
        migrad_sampled_refresh_factor(sampled, link - 1);
}

static size_t wind_back(struct sampled *sampled, size_t first, struct rewound *rewound)
{
    struct places *places = &sampled->places;
    migrad_factors_drop_from(sampled, first);
    size_t count = 0;
    for (struct place *place = places->list.at; place < places->list.at + places->list.count;
         place++) {
        if (place->last <= first)
            continue;
        rewound[count] = (struct rewound){*place, last_of(sampled, place)};
        rewound[count].has_factors = unlink_records(sampled, place, first);
        if (place->reweighed > first || rewound[count].has_factors)
            refill(sampled, place, rewound[count].has_factors);
        count++;
    }
    migrad_places_drop_empty(places);
    return count;
}

static void note_observers(struct sampled *sampled)
{
    for (size_t model = 0; model < sampled->belief->model_count; model++)
        sampled->uses[model].has_observed = false;
    for (size_t i = 0; i < sampled->imported.triggers.count; i++)
        sampled->uses[sampled->imported.triggers.at[i].observation.model].has_observed = true;
    for (size_t i = 0; i < sampled->places.list.count; i++)
        sampled->uses[last_of(sampled, &sampled->places.list.at[i]).model].has_observed = true;
}

size_t migrad_sampled_rewind(struct sampled *sampled, const cut_list *cuts, size_t staged,
                             struct rewound *rewound)
{
    migrad_belief *belief = sampled->belief;
    const size_t first = cuts->at[0].start, count = wind_back(sampled, first, rewound),
                 length = belief->log.words.count;
    size_t record = migrad_log_cut(&belief->log, cuts);
    const size_t shift = length - belief->log.words.count;
    for (size_t i = 0; i < belief->observations.count; i++)
        belief->observations.at[i].record -= shift;
    while (record < staged - shift) {
        struct observation observation;
        migrad_log_index(&belief->log, record);
        record = record < first ? migrad_belief_read(belief, record, &observation)
                                : migrad_sampled_index_record(sampled, record);
    }
    note_observers(sampled);
    for (size_t i = 0; i < count; i++) {
        const struct place *place = migrad_places_find(&sampled->places, rewound[i].before.key);
        if (place && rewound[i].has_factors)
            refresh_factors(sampled, place);
    }
    return count;
}

/* At most how many factors a place will have, if the walls may have come between its poses. */
static size_t factors_at_walls(const struct sampled *sampled, const struct place *place,
                               const struct box *walls)
{
    if (!place->factor)
        return 0;
    const struct observation last = last_of(sampled, place);
    const struct likelihood *model = &sampled->belief->models[last.model];
    const struct box poses =
        box_around(last.pose.position, migrad_sampled_place_side(sampled, &last));
    if (!model->is_blocked || box_gap_squared(walls, &poses) > 0)
        return 0;
    return model->model.reports == MIGRAD_COUNTS ? place->observations : (size_t)place->triggers;
}

size_t migrad_sampled_remerge_room(const struct sampled *sampled, const struct box *walls)
{
    size_t room = 0;
    for (size_t i = 0; i < sampled->places.list.count; i++)
        room += 2 * factors_at_walls(sampled, &sampled->places.list.at[i], walls);
    return room;
}

void migrad_sampled_remerge(struct sampled *sampled, const struct box *walls)
{
    const size_t sorted = sampled->factors.list.count;
    for (size_t i = 0; i < sampled->places.list.count; i++) {
        struct place *place = &sampled->places.list.at[i];
        if (!factors_at_walls(sampled, place, walls))
            continue;
        migrad_factors_discard(sampled, place);
        refill(sampled, place, true);
        refresh_factors(sampled, place);
    }
    if (sampled->factors.list.count > sorted)
        migrad_factors_sort(sampled, sorted);
}
