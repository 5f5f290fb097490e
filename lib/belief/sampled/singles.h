/* Metropolis-Hastings moves on one slot.
 *
 * An empty slot proposes a birth, which is accepted with the chance r. A full one dies with the
 * chance 1 / r and, if it does not, proposes another place and strength. */
#ifndef MIGRAD_BELIEF_SINGLES_H
#define MIGRAD_BELIEF_SINGLES_H

#include "belief/sampled/score.h"

/* What a full slot proposes. All but the last are symmetric. */
enum proposal {
    WALK,       // a step whose size is drawn from round the posterior's width
    DIFFERENCE, // part of the difference between two other chains, which has the posterior's shape
    MIRROR,     // its image across two triggers' poses, which they cannot tell from it
    JUMP        // a birth's draw, which can reach a mode that another chain has found
};

/* A phase in the narrow window, and in the wide one. */
enum { MOVES = 4 };
static const enum proposal PHASES[WINDOWS][MOVES] = {{WALK, DIFFERENCE, JUMP, DIFFERENCE},
                                                     {MIRROR, DIFFERENCE, JUMP, WALK}};

/* The log of the shortest step of a walk, in widths. */
static const float SMALLEST_WALK = -1.5F;

/* What each row of random words decides. The first three are the axes. */
enum { BY_EXCESS = 3, BY_ANGLE, BY_SIZE, BY_CHOICE, BY_ACCEPTANCE };

/* The gang's slots as the phase began, twice over, so that a shift of them is a plain load. */
struct donors {
    int32_t at[3][2 * GANG];
    float excess[2 * GANG];
    size_t shift; // to the chain near whose point each proposes births
    float box;    // the density of those, if they are spread evenly over the posterior's width
};

static void list_donors(struct window_sampler *sampler, struct donors *donors)
{
    const size_t size = sampler->size;
    for (size_t i = 0; i < 2 * size; i += WIDTH) {
        const size_t chain = i < size ? i : i - size;
        for (int axis = 0; axis < 3; axis++)
            INTS(donors->at[axis] + i) = INTS(PACKED(sampler->slots->at, chain, axis));
        FLOATS(donors->excess + i) = FLOATS(sampler->slots->excess + chain);
    }
    donors->shift = 1 + random_below(&sampler->random, size - 1);
    donors->box = sampler->excess_width > 0 ? 1 / (2 * sampler->excess_width) : 1;
    for (int axis = 0; axis < sampler->sampled->dimensions; axis++)
        donors->box *= (float)(sampler->window.high[axis] - sampler->window.low[axis] + 1) /
                       (2 * sampler->width[axis]);
}

/* The log of a birth's density: half the prior's strengths anywhere in the window and, where the
 * donor has a point, half near that. */
INLINE floats log_birth(const struct window_sampler *sampler, const struct donors *donors,
                        const struct slot *slot, size_t chain)
{
    const size_t donor = chain + donors->shift;
    const floats anywhere =
        excess_density(&sampler->sampled->belief->strength, FLOATS(slot->excess + chain));
    ints is_near = floats_abs(FLOATS(slot->excess + chain) - FLOATS(donors->excess + donor)) <=
                   sampler->excess_width + 1e-5F;
    for (int axis = 0; axis < sampler->sampled->dimensions; axis++)
        is_near &= floats_abs(to_floats(INTS(PACKED(slot->at, chain, axis)) -
                                        INTS(donors->at[axis] + donor))) <= sampler->width[axis];
    return floats_log(floats_select(INTS(donors->at[0] + donor) >= 0,
                                    (anywhere + floats_where(is_near, floats_all(donors->box))) / 2,
                                    anywhere));
}

INLINE floats draw_excess(const struct window_sampler *sampler, size_t chain)
{
    const struct strength *strength = &sampler->sampled->belief->strength;
    if (strength->spread == 0)
        return floats_all(0);
    return floats_select(uniform_at(sampler, BY_SIZE, chain) < (float)strength->alike,
                         floats_all((float)ALIKE_SPREAD), floats_all((float)strength->spread)) *
           floats_normal(words_at(sampler, BY_EXCESS, chain), words_at(sampler, BY_ANGLE, chain));
}

INLINE floats walk_size(const struct window_sampler *sampler, floats draw)
{
    return floats_exp(SMALLEST_WALK + (sampler->largest_walk - SMALLEST_WALK) * draw);
}

/* Fills WIDTH chains of `next`. A proposal that leaves the window is vacant. */
INLINE void propose(const struct window_sampler *sampler, const struct donors *donors,
                    enum proposal proposal, const size_t pair[2], size_t chain, struct slot *next)
{
    const struct slot *now = sampler->slots;
    const size_t donor = chain + donors->shift, a = chain + pair[0], b = chain + pair[1];
    const ints heads = uniform_at(sampler, BY_CHOICE, chain) < 0.5F,
               is_birth = proposal == JUMP ? ints_all(-1) : ~is_full(now, chain),
               is_near = heads & (INTS(donors->at[0] + donor) >= 0),
               differs = ints_all(-(proposal == DIFFERENCE)) & (INTS(donors->at[0] + a) >= 0) &
                         (INTS(donors->at[0] + b) >= 0);
    const floats draw = uniform_at(sampler, BY_SIZE, chain),
                 part = floats_where(differs, 0.2F + 0.8F * draw),
                 size = floats_select(differs, floats_all(0.02F), walk_size(sampler, draw));
    ints is_inside = ints_all(-1);
    INTS(PACKED(next->at, chain, 2)) = ints_all(0);
    for (int axis = 0; axis < sampler->sampled->dimensions; axis++) {
        const int32_t low = sampler->window.low[axis], *others = donors->at[axis];
        const floats share = uniform_at(sampler, (size_t)axis, chain),
                     step = (2 * share - 1) * sampler->width[axis];
        const ints from =
            ints_select(is_birth, ints_select(is_near, INTS(others + donor), ints_all(low)),
                        INTS(PACKED(now->at, chain, axis)));
        const floats offset = floats_select(
            is_birth,
            floats_select(is_near, step, share * (float)(sampler->window.high[axis] - low)),
            size * step + part * to_floats(INTS(others + a) - INTS(others + b)));
        is_inside &= set_step(sampler, next, chain, axis, from, offset);
    }
    INTS(PACKED(next->at, chain, 0)) |= ~is_inside;
    // half the walks keep the strength, whose prior may be far narrower than their step
    const floats step = (2 * uniform_at(sampler, BY_EXCESS, chain) - 1) * sampler->excess_width,
                 moved = FLOATS(now->excess + chain) + floats_where(heads, size * step) +
                         part * (FLOATS(donors->excess + a) - FLOATS(donors->excess + b));
    set_excess(sampler, next, chain,
               floats_select(is_birth,
                             floats_select(is_near, FLOATS(donors->excess + donor) + step,
                                           draw_excess(sampler, chain)),
                             moved));
}

/* The pose of a trigger that is drawn from those of the terms. */
static const double *draw_trigger(struct window_sampler *sampler)
{
    const struct term *term = sampler->scratch->terms.at,
                      *last = term + sampler->scratch->terms.count - 1;
    for (double left = random_uniform(&sampler->random) * sampler->triggers;
         term < last && left > term->triggers;)
        left -= term++->triggers;
    return term->factor->mean.pose.position;
}

/* Turns the proposals of full slots into their images in an upright plane through two triggers or,
 * in a volume and as often, in a level one. */
static void propose_images(struct window_sampler *sampler, struct slot *next)
{
    const migrad_space *space = sampler->sampled->belief->space;
    const int dimensions = sampler->sampled->dimensions;
    const double *a = draw_trigger(sampler), *b = draw_trigger(sampler),
                 angle = a == b ? M_PI * random_uniform(&sampler->random)
                                : atan2(b[1] - a[1], b[0] - a[0]);
    const bool is_level = dimensions == 3 && random_uniform(&sampler->random) < 0.5;
    const double normal[3] = {is_level ? 0 : -sin(angle), is_level ? 0 : cos(angle), is_level};
    const struct slot *now = sampler->slots;
    struct slot image = *now;
    for (size_t i = 0; i < sampler->size; i += WIDTH) {
        floats height = {0}; // over the plane
        for (int axis = 0; axis < dimensions; axis++) {
            const int32_t origin = lattice_step(space, axis, a[axis]);
            height += (float)(normal[axis] * space->unit[axis]) *
                          to_floats(INTS(PACKED(now->at, i, axis)) - origin) +
                      (float)(normal[axis] * (lattice_coordinate(space, axis, origin) - a[axis]));
        }
        ints is_inside = ints_all(-1);
        for (int axis = 0; axis < dimensions; axis++)
            is_inside &= set_step(sampler, &image, i, axis, INTS(PACKED(now->at, i, axis)),
                                  (float)(-2 * normal[axis] * space->per_unit[axis]) * height);
        INTS(PACKED(image.at, i, 0)) |= ~is_inside;
        adopt(next, &image, i, is_full(now, i));
    }
}

/* What the moves of one phase share. */
struct single_phase {
    struct donors donors;
    struct score now, none;
    float choice[GANG]; // the log of the part of r that is due to the choice of slot
    float birth[GANG];  // log_birth() of the slot
};

/* A lone slot leaves a row of each term's rates spare. That keeps those of the slot as it stands,
 * which then need not be worked out again at the end. */
enum { OFFERED, HELD };

static void adopt_rates(const struct window_sampler *sampler, const int32_t *stays,
                        const int32_t *changes)
{
    const size_t size = sampler->size, count = sampler->scratch->terms.count;
    struct term *terms = sampler->scratch->terms.at;
    for (size_t i = 0; i < size; i += WIDTH) {
        const ints stay = INTS(stays + i), change = INTS(changes + i);
        for (struct term *term = terms; mask_bits(change | ~stay) && term < terms + count; term++)
            FLOATS(term->rates[HELD] + i) =
                floats_select(change, FLOATS(term->rates[OFFERED] + i),
                              floats_where(stay, FLOATS(term->rates[HELD] + i)));
    }
}

static void move_single(struct window_sampler *sampler, struct single_phase *phase,
                        enum proposal proposal)
{
    struct slot *slot = sampler->slots, next;
    struct score offered;
    size_t pair[2] = {1 + random_below(&sampler->random, sampler->size - 1),
                      1 + random_below(&sampler->random, sampler->size - 2)};
    pair[1] += pair[1] >= pair[0];
    draw_words(sampler);
    for (size_t i = 0; i < sampler->size; i += WIDTH)
        propose(sampler, &phase->donors, proposal, pair, i, &next);
    if (proposal == MIRROR && sampler->triggers > 0)
        propose_images(sampler, &next);
    evaluate(sampler, &next, 1, &offered);
    int32_t stays[GANG], changes[GANG];
    for (size_t i = 0; i < sampler->size; i += WIDTH) {
        const ints was_full = is_full(slot, i);
        const floats birth = log_birth(sampler, &phase->donors, &next, i),
                     old_odds = log_ratio(&phase->now, &phase->none, i) +
                                FLOATS(phase->choice + i) - FLOATS(phase->birth + i),
                     new_odds =
                         log_ratio(&offered, &phase->none, i) + FLOATS(phase->choice + i) - birth;
        floats ratio = log_ratio(&offered, &phase->now, i);
        if (proposal == JUMP)
            ratio += FLOATS(phase->birth + i) - birth;
        // one draw: below `death` the point dies, and what is above decides the proposal
        const floats death =
                         floats_where(was_full, floats_exp(-floats_max(old_odds, floats_all(0)))),
                     survival = floats_chance(floats_max(new_odds, floats_all(0))),
                     chance = floats_exp(floats_select(was_full, ratio, new_odds)) *
                              floats_select(was_full, survival, floats_all(1)),
                     draw = uniform_at(sampler, BY_ACCEPTANCE, i);
        const ints dies = draw < death, accepts = ~dies & (draw < death + chance) &
                                                  is_full(&next, i) & INTS(sampler->may_add + i);
        adopt(slot, &next, i, accepts);
        adopt_score(&phase->now, &offered, i, accepts);
        adopt_score(&phase->now, &phase->none, i, dies);
        FLOATS(phase->birth + i) = floats_select(accepts, birth, FLOATS(phase->birth + i));
        INTS(PACKED(slot->at, i, 0)) |= dies;
        INTS(stays + i) = ~dies;
        INTS(changes + i) = accepts;
    }
    adopt_rates(sampler, stays, changes);
}

/* Returns the mean rise of the log posterior. An empty slot has the weight `empty`. */
static float run_single_phase(struct window_sampler *sampler, float empty)
{
    struct single_phase phase;
    take_slots(sampler, 1, empty);
    list_donors(sampler, &phase.donors);
    open_phase(sampler, 1, &phase.now, &phase.none);
    const struct score before = phase.now;
    for (size_t i = 0; i < sampler->size; i += WIDTH) {
        const floats weight = FLOATS(sampler->others + i) + empty;
        FLOATS(phase.choice + i) = floats_log(weight / (empty * (weight + 1)));
        FLOATS(phase.birth + i) = log_birth(sampler, &phase.donors, sampler->slots, i);
    }
    struct term *terms = sampler->scratch->terms.at, *end = terms + sampler->scratch->terms.count;
    for (struct term *term = terms; term < end; term++)
        memcpy(term->rates[HELD], term->rates[OFFERED], sizeof term->rates[HELD]);
    for (size_t move = 0; move < MOVES; move++)
        move_single(sampler, &phase, PHASES[sampler->is_wide][move]);
    for (const struct term *term = terms; term < end; term++) {
        for (size_t i = 0; i < sampler->size; i++)
            term->totals[i] += term->rates[HELD][i];
    }
    float gains[GANG];
    find_gains(&phase.now, &phase.none, sampler->size, gains);
    return_slot(sampler, 0, gains);
    return mean_rise(&phase.now, &before, sampler->size);
}

#endif
