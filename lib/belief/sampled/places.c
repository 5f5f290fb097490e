#include "belief/sampled/places.h"

/* A real sensor's rate at any one place is off by about this share, however well it is modelled. */
static const double MODEL_ERROR = 0.05;

/* Where walls block it, the edges of shadows cross most places, and no map has them exactly. */
static const double ERROR_AMONG_WALLS = 0.3;

/* A camera's places each face one of this many ways. */
enum { HEADINGS = 8 };

/* In cells. It keeps round coordinates, where robots often stand, away from the cells' edges. */
static const double OFFSET = 0.4817;

static uint32_t *slot_of(const struct places *places, uint64_t key)
{
    for (size_t slot = key >> 20;; slot++) {
        uint32_t *link = &places->table.at[slot & (places->table.count - 1)];
        if (!*link || places->list.at[*link - 1].key == key)
            return link;
    }
}

bool migrad_places_reserve(struct places *places, size_t more)
{
    const size_t needed = places->list.count + more;
    size_t slots = MAX(places->table.count, 256);
    while (slots < 2 * needed)
        slots *= 2;
    if (!RESERVE(places->list, needed))
        return false;
    if (slots == places->table.count)
        return true;
    uint32_t *table = calloc(slots, sizeof *table);
    if (!table)
        return false;
    free(places->table.at);
    places->table.at = table;
    places->table.count = places->table.capacity = slots;
    for (uint32_t place = 0; place < places->list.count; place++)
        *slot_of(places, places->list.at[place].key) = place + 1;
    return true;
}

void migrad_places_clear(struct places *places)
{
    if (places->list.count)
        memset(places->table.at, 0, places->table.count * sizeof *places->table.at);
    places->list.count = 0;
}

static uint64_t mix(uint64_t key)
{
    return (key ^ key >> 29) * 0x9E3779B97F4A7C15U;
}

static uint64_t key_of(const struct likelihood *model, double side,
                       const struct observation *observation)
{
    const double turns = observation->pose.heading / (2 * M_PI) + OFFSET / HEADINGS;
    uint64_t key =
        (uint64_t)observation->model * HEADINGS +
        (model->directional ? (uint64_t)((turns - floor(turns)) * HEADINGS) % HEADINGS : 0);
    key = mix(key) + (uint64_t)ilogb(side); // a camera's places are smaller where it flies lower
    for (int axis = 0; axis < 3; axis++) {
        const double along = (observation->pose.position[axis] - model->space->min[axis]) / side;
        key = mix(key + 1) + (uint64_t)(int64_t)clamp(floor(along + OFFSET), -1e18, 1e18);
    }
    return mix(mix(key));
}

struct place *migrad_places_enter(struct places *places, const migrad_belief *belief, double side,
                                  const struct observation *observation)
{
    const uint64_t key = key_of(&belief->models[observation->model], side, observation);
    uint32_t *link = slot_of(places, key);
    if (!*link) {
        places->list.at[places->list.count++] = (struct place){key, .weight = 1};
        *link = (uint32_t)places->list.count;
    }
    struct place *place = &places->list.at[*link - 1];
    place_link(place, &belief->log, observation);
    return place;
}

struct place *migrad_places_find(const struct places *places, uint64_t key)
{
    const uint32_t link = *slot_of(places, key);
    return link ? &places->list.at[link - 1] : NULL;
}

struct place *migrad_places_of(const struct places *places, const migrad_belief *belief,
                               double side, const struct observation *observation)
{
    return migrad_places_find(places,
                              key_of(&belief->models[observation->model], side, observation));
}

/* No other place was probed past the newest, so its slot can simply be cleared. */
void migrad_places_drop_empty(struct places *places)
{
    for (; places->list.count && !places->list.at[places->list.count - 1].last;
         places->list.count--)
        *slot_of(places, places->list.at[places->list.count - 1].key) = 0;
}

/* 1 / (1 + MODEL_ERROR² I), where I is the Fisher information about the log of the place's rate. */
double migrad_place_weight(const struct place *place, const struct likelihood *model)
{
    double information = place->triggers;
    if (model->model.reports == MIGRAD_YES_NO && information > 0) {
        const double yes = place->triggers / (place->observations + 1.0);
        information = place->observations * (1 - yes) * square(log1p(-yes)) / yes;
    }
    return 1 / (1 + square(model->is_blocked ? ERROR_AMONG_WALLS : MODEL_ERROR) * information);
}
