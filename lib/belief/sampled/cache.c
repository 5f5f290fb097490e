/* Deriving the places, the factors and the thinning from the log. */
#include "belief/sampled/sampled.h"

/* A place's weight is brought up to date when it is off by this share. The change is spread over at
 * most this many of its observations, which bounds the time. Where the model has edges, one cannot
 * stand for the others, so more are folded, and less often. */
static const double WEIGHT_DRIFT = 0.05, DRIFT_AT_EDGES = 0.2;
enum { REFOLDED = 32, REFOLDED_AT_EDGES = 8192 };

/* After an edit, one observation stands for as many as bring an ordinary step of its own weight, or
 * else this much. A place's weights have a bounded sum, so this bounds the time. */
static const double SLIGHT_WEIGHT = 0.02;

void migrad_sampled_fold(const struct sampled *sampled, const struct observation *observation,
                         double weight, const struct sight *sight, size_t band, size_t bands)
{
    const migrad_belief *belief = sampled->belief;
    const struct likelihood *model = &belief->models[observation->model];
    const struct fold fold = {
        observation,
        model,
        sight,
        thinning_part_of(belief, observation->model),
        weight,
        thinning_reach(sampled, observation->model, observation->pose.position_error),
        sampled_spread(sampled, model, &observation->pose,
                       sampled->uses[observation->model].faint)};
    SIMD_PICK(belief->options.isa, migrad_thinning_kernels)
        ->fold(&sampled->thinning, &fold, band, bands);
}

void migrad_sampled_trace_and_fold(const struct sampled *sampled,
                                   const struct observation *observation, double weight)
{
    struct sight sight;
    trace_sight(&sampled->belief->models[observation->model], &observation->pose,
                sampled->uses[observation->model].faint, &sight);
    migrad_sampled_fold(sampled, observation, weight, &sight, 0, 1);
}

/* Adds `weight` more of the records from `link` back. One of each `stride` stands for the rest. */
static void fold_records(const struct sampled *sampled, uint32_t link, size_t stride, double weight)
{
    const migrad_belief *belief = sampled->belief;
    while (link) {
        struct observation chosen = {0}, observation;
        double exposure = 0;
        for (size_t i = 0; link && i < stride; i++, link = record_before(&belief->log, link)) {
            migrad_log_read(&belief->log, link - 1, &observation);
            if (thins_the_prior(&belief->models[observation.model], &observation)) {
                chosen = observation;
                exposure += observation.exposure;
            }
        }
        if (exposure > 0)
            migrad_sampled_trace_and_fold(sampled, &chosen, weight * exposure / chosen.exposure);
    }
}

size_t migrad_sampled_most_refolded(const struct sampled *sampled, size_t model)
{
    return likelihood_has_edges(&sampled->belief->models[model]) ? REFOLDED_AT_EDGES : REFOLDED;
}

void migrad_sampled_fold_more(const struct sampled *sampled, const struct place *place,
                              size_t model, uint32_t link, double weight)
{
    fold_records(sampled, link,
                 divide_up(place->observations, migrad_sampled_most_refolded(sampled, model)),
                 weight / sampled->uses[model].dispersion);
}

bool migrad_sampled_place_reaches(const struct sampled *sampled, const struct place *place,
                                  const struct box *box)
{
    const struct observation last = last_of(sampled, place);
    const struct box poses =
        box_around(last.pose.position, migrad_sampled_place_side(sampled, &last));
    return box_gap_squared(box, &poses) <=
           square(thinning_reach(sampled, last.model, sampled->widest_error));
}

void migrad_sampled_fold_near(const struct sampled *sampled, const struct box *box, size_t most,
                              double times)
{
    for (size_t i = 0; i < sampled->places.list.count; i++) {
        const struct place *place = &sampled->places.list.at[i];
        if (migrad_sampled_place_reaches(sampled, place, box))
            fold_records(sampled, place->last,
                         divide_up(place->observations, MIN(most, place->observations)),
                         times * observation_weight(sampled, place, last_of(sampled, place).model));
    }
}

static double drift_of(const struct likelihood *model)
{
    return likelihood_has_edges(model) ? DRIFT_AT_EDGES : WEIGHT_DRIFT;
}

void migrad_sampled_reweigh_place(struct sampled *sampled, struct place *place, size_t model,
                                  bool is_folded)
{
    const migrad_belief *belief = sampled->belief;
    const struct likelihood *used = &belief->models[model];
    // every failure is a robot of its own, so only sensors are weighted
    if (belief->options.trust_model || used == belief->failure)
        return;
    const float weight = (float)migrad_place_weight(place, used);
    if (fabsf(weight / (place->due > 0 ? place->due : place->weight) - 1) <= drift_of(used))
        return;
    place->reweighed = place->last;
    if (place->due > 0) {
        place->due = weight;
        return;
    }
    if (is_folded)
        migrad_sampled_fold_more(sampled, place, model, record_before(&belief->log, place->last),
                                 weight - place->weight);
    place->weight = weight;
}

void migrad_sampled_release_weight(const struct sampled *sampled, struct place *place, size_t model)
{
    const double change = place->due - place->weight;
    if (change != 0) {
        const double share =
            fmax(drift_of(&sampled->belief->models[model]) * place->weight, SLIGHT_WEIGHT);
        const size_t stride = (size_t)MIN(share / fabs(change), place->observations);
        fold_records(sampled, place->last,
                     MAX(stride, divide_up(place->observations,
                                           migrad_sampled_most_refolded(sampled, model))),
                     change / sampled->uses[model].dispersion);
    }
    place->weight = place->due;
    place->due = 0;
}

struct place *migrad_sampled_enter(struct sampled *sampled, const struct observation *observation,
                                   bool is_folded)
{
    const migrad_belief *belief = sampled->belief;
    struct place *place = migrad_places_enter(
        &sampled->places, belief, migrad_sampled_place_side(sampled, observation), observation);
    sampled->uses[observation->model].has_observed = true;
    if (observation->triggers) {
        sampled->error_squares[0]++;
        sampled->error_squares[1] += square(observation->pose.position_error);
    }
    sampled->widest_error = MAX(sampled->widest_error, observation->pose.position_error);
    migrad_sampled_reweigh_place(sampled, place, observation->model, is_folded);
    return place;
}

size_t migrad_sampled_add_factor(struct sampled *sampled, struct place *place,
                                 const struct observation *observation, size_t *next)
{
    const migrad_belief *belief = sampled->belief;
    if (belief->models[observation->model].model.reports != MIGRAD_SIGHTINGS)
        return migrad_factors_add(sampled, place, observation, NULL);
    migrad_sighting sighting;
    *next = migrad_log_read_sighting(&belief->log, *next, &sighting);
    return migrad_factors_add(sampled, place, observation, &sighting);
}

size_t migrad_sampled_index_record(struct sampled *sampled, size_t record)
{
    const migrad_belief *belief = sampled->belief;
    struct observation observation;
    size_t next = migrad_log_read(&belief->log, record, &observation);
    const struct likelihood *model = &belief->models[observation.model];
    const size_t factors = factors_from(model, &observation);
    if (!migrad_places_reserve(&sampled->places, 1) ||
        (factors && !migrad_factors_reserve(sampled, factors)))
        return 0;
    struct place *place = migrad_sampled_enter(sampled, &observation, false);
    for (size_t i = 0; i < factors; i++)
        migrad_sampled_add_factor(sampled, place, &observation, &next);
    return next;
}

bool migrad_sampled_index(struct sampled *sampled)
{
    migrad_belief *belief = sampled->belief;
    struct thinning *thinning = &sampled->thinning;
    const struct imported *imported = &sampled->imported;
    migrad_thinning_tabulate(thinning, &belief->strength);
    migrad_places_clear(&sampled->places);
    migrad_factors_clear(sampled);
    sampled->error_squares[0] = sampled->error_squares[1] = 0;
    if ((imported->thinning.count && !thinning->sums[BY_NUMBER] &&
         !TAKE(&belief->pool, thinning->sums[BY_NUMBER], thinning_size(thinning))) ||
        !migrad_factors_reserve(sampled, imported->triggers.count))
        return false;
    for (size_t i = 0; i < imported->triggers.count; i++) {
        const struct imported_trigger *trigger = &imported->triggers.at[i];
        migrad_factors_import(sampled, &trigger->observation, trigger->count, trigger->eye);
        sampled->uses[trigger->observation.model].has_observed = true;
        sampled->error_squares[0] += trigger->count;
        sampled->error_squares[1] +=
            trigger->count * square(trigger->observation.pose.position_error);
    }
    for (size_t record = 0; record < belief->log.words.count;) {
        record = migrad_sampled_index_record(sampled, record);
        if (!record)
            return false;
    }
    migrad_factors_derive_all(sampled);
    return belief->filter->reserve(belief);
}

/* Each cell takes the imported one that holds its centre. */
static void fold_imported(const struct sampled *sampled)
{
    const struct thinning *thinning = &sampled->thinning;
    const struct grid *grid = &thinning->grid;
    const struct window everywhere = grid_window(grid, sampled->area.low, sampled->area.high, 0);
    EACH_CELL(cell, grid, everywhere) {
        const double centre[3] = {grid_middle(grid, 0, x), grid_middle(grid, 1, y),
                                  grid_middle(grid, 2, z)};
        thinning->sums[BY_NUMBER][thinning_row(thinning, y, z) + x] =
            sampled->imported.thinning.at[grid_cell(&sampled->imported.grid, centre)];
    }
}

void migrad_sampled_refold(struct sampled *sampled)
{
    const struct thinning *thinning = &sampled->thinning;
    for (int part = 0; part < THINNING_PARTS; part++) {
        if (thinning->sums[part])
            memset(thinning->sums[part], 0, thinning_size(thinning) * sizeof(float));
    }
    if (sampled->imported.thinning.count && thinning->sums[BY_NUMBER])
        fold_imported(sampled);
    const struct box everywhere = box_widened(sampled->area, 1e101);
    migrad_sampled_fold_near(sampled, &everywhere, SIZE_MAX, 1);
}

void migrad_sampled_refold_box(struct sampled *sampled, const struct box *box, size_t most,
                               float *scratch[THINNING_PARTS])
{
    struct thinning *thinning = &sampled->thinning;
    for (int part = 0; part < THINNING_PARTS; part++)
        SWAP(thinning->sums[part], scratch[part]);
    if (sampled->imported.thinning.count)
        fold_imported(sampled);
    migrad_sampled_fold_near(sampled, box, most, 1);
    const struct window window = grid_window(&thinning->grid, box->low, box->high, 0);
    for (int part = 0; part < THINNING_PARTS; part++) {
        SWAP(thinning->sums[part], scratch[part]);
        if (!scratch[part])
            continue;
        EACH_CELL(cell, &thinning->grid, window) {
            const size_t index = thinning_row(thinning, y, z) + x;
            thinning->sums[part][index] = scratch[part][index];
        }
    }
}

void migrad_sampled_refresh_factor(struct sampled *sampled, size_t index)
{
    if (sampled->factors.sights.at)
        sampled->factors.sights.at[index].unit = 0;
    migrad_factors_derive(sampled, index);
    SIMD_PICK(sampled->belief->options.isa, migrad_gang_kernels)
        ->total(sampled, index, 0, sampled->chains.count);
}

void migrad_sampled_retotal(struct sampled *sampled)
{
    for (size_t factor = 0; factor < sampled->factors.list.count; factor++)
        SIMD_PICK(sampled->belief->options.isa, migrad_gang_kernels)
            ->total(sampled, factor, 0, sampled->chains.count);
}
