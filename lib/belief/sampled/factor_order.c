/* Keeping the list of factors in the order of their first records, while edits take some away. */
#include "belief/sampled/sampled.h"

void migrad_factors_vacate(struct sampled *sampled, struct place *place)
{
    struct factors *factors = &sampled->factors;
    while (place->factor) {
        const uint32_t link = place->factor;
        place->factor = factors->list.at[link - 1].next_in_place;
        factors->list.at[link - 1].next_in_place = factors->vacant;
        factors->vacant = link;
    }
}

/* The newest is first in its tile, and in its place. Imported ones have no place, and stay. */
void migrad_factors_drop_from(struct sampled *sampled, size_t record)
{
    struct factors *factors = &sampled->factors;
    for (; factors->list.count; factors->list.count--) {
        const struct factor *factor = &factors->list.at[factors->list.count - 1];
        if (!factor->place || factor->mean.record < record)
            return;
        struct tile *tile = &factors->tiles[grid_cell(&sampled->chains.tiles, factor->anchor)];
        *tile = (struct tile){factors->next_in_tile.at[factors->list.count - 1], tile->count - 1};
        sampled->places.list.at[factor->place - 1].factor = factor->next_in_place;
        factors->totals.count -= sampled->chains.count;
    }
}

void migrad_factors_discard(struct sampled *sampled, struct place *place)
{
    struct factor *list = sampled->factors.list.at;
    for (; place->factor; place->factor = list[place->factor - 1].next_in_place)
        list[place->factor - 1].is_discarded = true;
}

static void move_factor(struct sampled *sampled, size_t to, size_t from)
{
    struct factors *factors = &sampled->factors;
    const size_t chains = sampled->chains.count;
    if (to == from)
        return;
    struct factor *factor = &factors->list.at[to];
    *factor = factors->list.at[from];
    factor->view.pose = &factor->mean.pose;
    if (factor->view.sight) {
        factors->sights.at[to] = factors->sights.at[from];
        factor->view.sight = &factors->sights.at[to];
    }
    memcpy(factors->totals.at + to * chains, factors->totals.at + from * chains,
           chains * sizeof *factors->totals.at);
}

static void link_factors(struct sampled *sampled)
{
    struct factors *factors = &sampled->factors;
    memset(factors->tiles, 0, sampled->chains.tiles.count * sizeof *factors->tiles);
    for (size_t i = 0; i < sampled->places.list.count; i++)
        sampled->places.list.at[i].factor = 0;
    for (uint32_t link = 1; link <= factors->list.count; link++) {
        struct factor *factor = &factors->list.at[link - 1];
        struct tile *tile = &factors->tiles[grid_cell(&sampled->chains.tiles, factor->anchor)];
        factors->next_in_tile.at[link - 1] = tile->first;
        *tile = (struct tile){link, tile->count + 1};
        if (factor->place) {
            factor->next_in_place = sampled->places.list.at[factor->place - 1].factor;
            sampled->places.list.at[factor->place - 1].factor = link;
        }
    }
}

/* The newcomers are few. They wait in the spare room, and are merged in from the end. */
void migrad_factors_sort(struct sampled *sampled, size_t sorted)
{
    struct factors *factors = &sampled->factors;
    struct factor *list = factors->list.at;
    const size_t spare = factors->list.count, newcomers = spare - sorted;
    for (size_t i = 0; i < newcomers; i++)
        move_factor(sampled, spare + i, sorted + i);
    size_t kept = 0;
    for (size_t i = 0; i < sorted; i++) {
        if (!list[i].is_discarded)
            move_factor(sampled, kept++, i);
    }
    factors->list.count = kept + newcomers;
    factors->totals.count = factors->list.count * sampled->chains.count;
    for (size_t end = factors->list.count; end > kept;) {
        size_t latest = spare;
        for (size_t i = spare; i < spare + newcomers; i++) {
            if (list[latest].is_discarded ||
                (!list[i].is_discarded && list[i].mean.record >= list[latest].mean.record))
                latest = i;
        }
        while (kept && list[kept - 1].mean.record > list[latest].mean.record)
            move_factor(sampled, --end, --kept);
        move_factor(sampled, --end, latest);
        list[latest].is_discarded = true;
    }
    link_factors(sampled);
}
