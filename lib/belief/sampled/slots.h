/* In a phase of moves, each chain of a gang takes a point or two of a window into slots, and holds
 * the rest still. A slot may be empty. */
#ifndef MIGRAD_BELIEF_SLOTS_H
#define MIGRAD_BELIEF_SLOTS_H

#include "belief/sampled/rates.h"

enum { DRAWS = 8 };

/* A point, or a vacancy, for each chain. */
struct slot {
    struct pack at[GANG / PACK];
    float strength[GANG];
    float excess[GANG]; // the log of the strength, less the prior's centre
};

struct window_sampler {
    const struct sampled *sampled;
    struct move_scratch *scratch;
    size_t first, size;        // the gang's chains
    struct random random;      // for what the gang chooses as one
    struct random_lanes lanes; // for what each chain does
    uint32_t words[DRAWS * GANG];

    struct region window;
    bool is_wide;
    float withheld;               // the share of this round's counts that the moves leave out
    double triggers;              // of the terms
    double mass;                  // of the prior in the window, where its weight is 1
    float width[3], excess_width; // about those of the posterior; the former in lattice steps

    float largest_walk; // the log of the longest step, in widths

    struct slot slots[SLOTS];
    int32_t taken[SLOTS][GANG]; // the link to the layer that each point came from, or 0
    float others[GANG];         // the chain's points in the window that are in no slot
    int32_t may_add[GANG];      // whether the last slot may be filled
};

static void draw_words(struct window_sampler *sampler)
{
    for (size_t half = 0; half < 2; half++)
        random_words(&sampler->lanes, (uint32_t)sampler->size,
                     sampler->words + half * 4 * sampler->size);
}

INLINE ints words_at(const struct window_sampler *sampler, size_t draw, size_t chain)
{
    return INTS(sampler->words + draw * sampler->size + chain);
}

INLINE floats uniform_at(const struct window_sampler *sampler, size_t draw, size_t chain)
{
    return floats_uniform(words_at(sampler, draw, chain));
}

INLINE ints is_full(const struct slot *slot, size_t chain)
{
    return INTS(PACKED(slot->at, chain, 0)) >= 0;
}

INLINE void set_excess(const struct window_sampler *sampler, struct slot *slot, size_t chain,
                       floats excess)
{
    const struct thinning *thinning = &sampler->sampled->thinning;
    FLOATS(slot->excess + chain) = excess;
    FLOATS(slot->strength + chain) = thinning->typical_strength * floats_exp(excess);
}

INLINE void adopt(struct slot *slot, const struct slot *from, size_t chain, ints mask)
{
    for (int axis = 0; axis < 3; axis++)
        INTS(PACKED(slot->at, chain, axis)) = ints_select(mask, INTS(PACKED(from->at, chain, axis)),
                                                          INTS(PACKED(slot->at, chain, axis)));
    FLOATS(slot->strength + chain) =
        floats_select(mask, FLOATS(from->strength + chain), FLOATS(slot->strength + chain));
    FLOATS(slot->excess + chain) =
        floats_select(mask, FLOATS(from->excess + chain), FLOATS(slot->excess + chain));
}

INLINE void count_points(const struct window_sampler *sampler, const struct bundle *bundle,
                         int32_t count[PACK])
{
    memset(count, 0, PACK * sizeof *count);
    EACH_LAYER(layer, &sampler->sampled->chains, bundle, sampler->window) {
        for (size_t i = 0; i < PACK; i += WIDTH)
            INTS(count + i) -= is_in_region(&layer->points, i, &sampler->window);
    }
}

/* Each chain takes the point that `rank` others come before, if it has that many. */
INLINE void take_points(struct window_sampler *sampler, const struct bundle *bundle, size_t which,
                        size_t first, int32_t rank[PACK])
{
    struct slot *slot = &sampler->slots[which];
    struct pack *pack = &slot->at[first / PACK];
    const float typical = sampler->sampled->thinning.typical_strength;
    int32_t *taken = memset(sampler->taken[which] + first, 0, PACK * sizeof *taken);
    float *strength = slot->strength + first;
    *pack = (struct pack){0};
    memset(pack->at[0], VACANT, sizeof pack->at[0]);
    for (size_t i = 0; i < PACK; i += WIDTH)
        FLOATS(strength + i) = floats_all(typical);
    EACH_LAYER(layer, &sampler->sampled->chains, bundle, sampler->window) {
        const ints link = ints_all((int32_t)(layer - bundle->layers.at) + 1);
        for (size_t i = 0; i < PACK; i += WIDTH) {
            const ints is_inside = is_in_region(&layer->points, i, &sampler->window),
                       takes = is_inside & (INTS(rank + i) == 0);
            INTS(rank + i) += is_inside;
            INTS(taken + i) |= takes & link;
            FLOATS(strength + i) =
                floats_select(takes, FLOATS(layer->strength + i), FLOATS(strength + i));
            for (int axis = 0; axis < 3; axis++)
                INTS(pack->at[axis] + i) =
                    ints_select(takes, INTS(layer->points.at[axis] + i), INTS(pack->at[axis] + i));
        }
    }
    for (size_t i = 0; i < PACK; i += WIDTH)
        FLOATS(slot->excess + first + i) = floats_log(FLOATS(strength + i) / typical);
}

/* Of two slots, the first takes any point. The last takes one of the rest, each with the weight 1,
 * or none, with the weight `empty`. */
static void take_slots(struct window_sampler *sampler, size_t slots, float empty)
{
    const int32_t most = (int32_t)MIN(sampler->sampled->belief->options.max_count, INT32_MAX);
    random_words(&sampler->lanes, (uint32_t)sampler->size, sampler->words);
    for (size_t first = 0; first < sampler->size; first += PACK) {
        struct bundle *bundle = &sampler->sampled->chains.bundles[(sampler->first + first) / PACK];
        // if memory runs out, the bundle stands still
        const ints may_change =
            ints_all(-(int32_t)migrad_bundle_reserve(bundle, (size_t)SLOTS * PACK));
        int32_t count[PACK], ranks[SLOTS][PACK];
        count_points(sampler, bundle, count);
        for (size_t i = 0; i < PACK; i += WIDTH) {
            const ints left = INTS(count + i) - (int32_t)(slots - 1),
                       moves = may_change & (left >= 0);
            const ints leader =
                to_ints(uniform_at(sampler, 0, first + i) * to_floats(INTS(count + i)));
            ints rank = to_ints(uniform_at(sampler, 1, first + i) * (to_floats(left) + empty));
            const ints takes = rank < left;
            if (slots > 1)
                rank -= rank >= leader;
            INTS(ranks[0] + i) = leader | ~moves;
            INTS(ranks[slots - 1] + i) = rank | ~moves;
            FLOATS(sampler->others + first + i) =
                floats_max(to_floats(left + takes), floats_all(0));
            INTS(sampler->may_add + first + i) =
                moves & (takes | (INTS(bundle->counts + i) < most));
        }
        for (size_t which = 0; which < slots; which++)
            take_points(sampler, bundle, which, first, ranks[which]);
    }
}

/* `gains` are the logs of how much likelier each point makes the triggers. */
static void return_slot(const struct window_sampler *sampler, size_t which, const float *gains)
{
    const struct chains *chains = &sampler->sampled->chains;
    const struct slot *slot = &sampler->slots[which];
    const int32_t *taken = sampler->taken[which];
    for (size_t first = 0; first < sampler->size; first += WIDTH) {
        const struct bundle *bundle = &chains->bundles[(sampler->first + first) / PACK];
        const floats support = floats_clamp(floats_chance(FLOATS(gains + first)), 0, 1);
        const unsigned was = mask_bits(INTS(taken + first) != 0),
                       is = mask_bits(is_full(slot, first));
        for (unsigned lanes = was & ~is; lanes; lanes &= lanes - 1) {
            const size_t i = first + (size_t)__builtin_ctz(lanes);
            migrad_chains_remove(chains, sampler->first + i, layer_at(bundle, (uint32_t)taken[i]));
        }
        for (unsigned lanes = is; lanes; lanes &= lanes - 1) {
            const size_t lane = (size_t)__builtin_ctz(lanes), i = first + lane;
            const struct sample sample = {
                {*PACKED(slot->at, i, 0), *PACKED(slot->at, i, 1), *PACKED(slot->at, i, 2)},
                slot->strength[i],
                support[lane]};
            if (taken[i])
                migrad_chains_replace(chains, sampler->first + i,
                                      layer_at(bundle, (uint32_t)taken[i]), sample);
            else
                migrad_chains_add(chains, sampler->first + i, sample, 0);
        }
    }
}

#endif
