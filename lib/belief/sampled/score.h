/* The posterior of what is in the slots, given the rest of each chain. */
#ifndef MIGRAD_BELIEF_SCORE_H
#define MIGRAD_BELIEF_SCORE_H

#include "belief/sampled/slots.h"

/* Logarithms, up to a constant for each chain. Densities are per window and per unit of excess. */
struct score {
    float triggers[GANG];  // their likelihood alone
    float posterior[GANG]; // but for the faults
    /* What the model rules out: a trigger with no cause, or a point where none can be. One fault
     * outweighs any amount of other evidence. */
    float faults[GANG];
};

/* In nats for each fault. */
static const float DECISIVE = 1e12F;

/* The faults of a point where none can be, which no triggers that it explains can make up for. */
static const float MISPLACED = 1e6F;

/* The log of how much likelier `a` is than `b`. */
INLINE floats log_ratio(const struct score *a, const struct score *b, size_t chain)
{
    return FLOATS(a->posterior + chain) - FLOATS(b->posterior + chain) -
           DECISIVE * (FLOATS(a->faults + chain) - FLOATS(b->faults + chain));
}

/* Likewise of the triggers alone. */
static void find_gains(const struct score *with, const struct score *without, size_t size,
                       float *gains)
{
    for (size_t i = 0; i < size; i += WIDTH)
        FLOATS(gains + i) = FLOATS(with->triggers + i) - FLOATS(without->triggers + i) -
                            DECISIVE * (FLOATS(with->faults + i) - FLOATS(without->faults + i));
}

INLINE void adopt_score(struct score *score, const struct score *from, size_t chain, ints mask)
{
    FLOATS(score->triggers + chain) =
        floats_select(mask, FLOATS(from->triggers + chain), FLOATS(score->triggers + chain));
    FLOATS(score->posterior + chain) =
        floats_select(mask, FLOATS(from->posterior + chain), FLOATS(score->posterior + chain));
    FLOATS(score->faults + chain) =
        floats_select(mask, FLOATS(from->faults + chain), FLOATS(score->faults + chain));
}

/* The prior's weight at each point, times the window's mass. */
INLINE floats prior_mass_at(const struct window_sampler *sampler, const struct pack *packs,
                            size_t first)
{
    const struct prior *prior = &sampler->sampled->belief->prior;
    const migrad_space *space = sampler->sampled->belief->space;
    const struct floor *floor = &space->floor;
    floats mass = floats_all((float)clamp(sampler->mass, 0, 1e30));
    for (size_t lane = 0; prior->given && lane < WIDTH; lane++) {
        size_t along[3];
        for (int axis = 0; axis < 3; axis++)
            along[axis] =
                lattice_along(&prior->grid, axis, MAX(*PACKED(packs, first + lane, axis), 0));
        mass[lane] = (float)MIN(
            sampler->mass * prior->given[grid_index(&prior->grid, along[0], along[1], along[2])],
            1e30);
    }
    if (!floor->free)
        return mass;
    double corner[2];
    floor_place(floor, space->min, corner);
    const floats east = to_floats(INTS(PACKED(packs, first, 0))) *
                        (float)(space->unit[0] * floor->per_length),
                 north = to_floats(INTS(PACKED(packs, first, 1))) *
                         (float)(space->unit[1] * floor->per_length);
    const floats column = (float)corner[0] + (float)floor->cos * east + (float)floor->sin * north,
                 row = (float)corner[1] + (float)floor->cos * north - (float)floor->sin * east;
    const ints is_inside =
        (column >= 0) & (column < (float)floor->width) & (row >= 0) & (row < (float)floor->height);
    const ints pixel = to_ints(floats_where(is_inside, row)) * (int32_t)floor->width +
                       to_ints(floats_where(is_inside, column));
    return floats_where(is_inside & (gather_bytes(floor->free, pixel) != 0), mass);
}

/* The prior's density of an excess; 1 if strengths do not vary. */
INLINE floats excess_density(const struct strength *strength, floats excess)
{
    if (strength->spread == 0)
        return floats_all(1);
    const float peak = (float)(M_2_SQRTPI * M_SQRT1_2 / 2), spread = (float)strength->spread,
                alike = (float)strength->alike, narrow = (float)ALIKE_SPREAD;
    const floats half_square = -0.5F * excess * excess;
    return (1 - alike) * peak / spread * floats_exp(half_square * (1 / (spread * spread))) +
           alike * peak / narrow * floats_exp(half_square * (1 / (narrow * narrow)));
}

/* Adds a slot's points under the thinned prior. */
static void add_prior(const struct window_sampler *sampler, const struct slot *slot,
                      struct score *score)
{
    const struct sampled *sampled = sampler->sampled;
    float scaled[GANG], plain[GANG];
    SIMD_NAME(migrad_thinning_kernels)
        .read(&sampled->thinning, BY_STRENGTH, slot->at, sampler->size / PACK, scaled);
    SIMD_NAME(migrad_thinning_kernels)
        .read(&sampled->thinning, BY_NUMBER, slot->at, sampler->size / PACK, plain);
    for (size_t i = 0; i < sampler->size; i += WIDTH) {
        const floats mass = prior_mass_at(sampler, slot->at, i),
                     density = excess_density(&sampled->belief->strength, FLOATS(slot->excess + i));
        FLOATS(score->posterior + i) +=
            floats_where(is_full(slot, i), floats_log(mass * density) - FLOATS(plain + i) -
                                               FLOATS(slot->strength + i) * FLOATS(scaled + i));
        FLOATS(score->faults + i) += floats_where(
            is_full(slot, i) & ((mass <= 0) | (density < 1e-15F)), floats_all(MISPLACED));
    }
}

/* Terms are weighed this many at a time, pass by pass, so that the processor can overlap them. */
enum { TERMS_AT_ONCE = 8 };

struct batch_of_terms {
    struct term *at;
    size_t count;
};

INLINE struct batch_of_terms terms_from(const struct window_sampler *sampler, size_t first)
{
    const struct move_scratch *scratch = sampler->scratch;
    return (struct batch_of_terms){scratch->terms.at + first,
                                   MIN(scratch->terms.count - first, TERMS_AT_ONCE)};
}

/* Works out the terms' `rates` for `count` slots. */
static void weigh_slots(size_t size, struct batch_of_terms terms, const struct slot *slots,
                        size_t count)
{
    const struct view *views[TERMS_AT_ONCE] = {0};
    float *rates[TERMS_AT_ONCE] = {0};
    for (size_t which = 0; which < count; which++) {
        for (size_t i = 0; i < terms.count; i++) {
            views[i] = &terms.at[i].factor->view;
            rates[i] = terms.at[i].rates[which];
        }
        SIMD_NAME(migrad_views_rates)
        (views, terms.count, slots[which].at, size / PACK, rates, NULL);
        for (size_t i = 0; i < terms.count; i++)
            finish_rates(terms.at[i].factor, slots[which].at, slots[which].strength, size,
                         rates[i]);
    }
}

/* Writes a term's rest plus its rates for `count` slots, and scores all that needs no logarithm. */
INLINE void find_totals(size_t size, const struct term *term, size_t count, float *restrict totals,
                        struct score *restrict score)
{
    const struct factor *factor = term->factor;
    for (size_t i = 0; i < size; i += WIDTH) {
        floats sum = count ? FLOATS(term->rates[0] + i) : floats_all(0);
        if (count > 1)
            sum += FLOATS(term->rates[1] + i);
        FLOATS(totals + i) = FLOATS(term->rest + i) + sum;
    }
    // the thinning of counts, less a constant that keeps the sum small
    for (size_t i = 0; factor->view.model->model.reports == MIGRAD_COUNTS && i < size; i += WIDTH)
        FLOATS(score->posterior + i) += term->triggers - term->weight * FLOATS(totals + i);
    for (size_t i = 0; term->triggers > 0 && factor->leak == 0 && i < size; i += WIDTH)
        FLOATS(score->faults + i) +=
            floats_where(FLOATS(totals + i) < NO_RATE * factor->usual, floats_all(1));
}

/* Adds the terms' factors, with the points of `count` slots. */
static void add_terms(size_t size, struct batch_of_terms terms, size_t count,
                      struct score *restrict score)
{
    _Alignas(CACHE_LINE) float totals[TERMS_AT_ONCE][GANG];
    for (size_t near = 0; near < terms.count; near++)
        find_totals(size, &terms.at[near], count, totals[near], score);
    for (size_t near = 0; near < terms.count; near++)
        saturate(terms.at[near].factor, totals[near], size);
    for (size_t near = 0; near < terms.count; near++) {
        const float triggers = terms.at[near].triggers;
        if (triggers == 0)
            continue;
        take_logs(terms.at[near].factor, totals[near], size);
        for (size_t i = 0; i < size; i += WIDTH)
            FLOATS(score->triggers + i) += triggers * FLOATS(totals[near] + i);
    }
}

/* Adds the rates of `count` slots to the terms' totals, times 1 or −1. */
INLINE void shift_totals(size_t size, struct batch_of_terms terms, size_t count, double sign)
{
    for (struct term *term = terms.at; term < terms.at + terms.count; term++) {
        for (size_t which = 0; which < count; which++) {
            for (size_t i = 0; i < size; i++)
                term->totals[i] += sign * term->rates[which][i];
        }
    }
}

static void complete(const struct window_sampler *sampler, const struct slot *slots, size_t count,
                     struct score *score)
{
    for (size_t i = 0; i < sampler->size; i += WIDTH)
        FLOATS(score->posterior + i) += FLOATS(score->triggers + i);
    for (size_t which = 0; which < count; which++)
        add_prior(sampler, &slots[which], score);
}

/* Scores `count` slots, one or two, in place of those that were taken. */
static void evaluate(const struct window_sampler *sampler, const struct slot *slots, size_t count,
                     struct score *score)
{
    *score = (struct score){0};
    for (size_t first = 0; first < sampler->scratch->terms.count; first += TERMS_AT_ONCE) {
        weigh_slots(sampler->size, terms_from(sampler, first), slots, count);
        add_terms(sampler->size, terms_from(sampler, first), count, score);
    }
    complete(sampler, slots, count, score);
}

/* Takes the slots' points out of the totals, and scores them; and, unless it is NULL, `none`. */
static void open_phase(const struct window_sampler *sampler, size_t count, struct score *score,
                       struct score *none)
{
    const size_t size = sampler->size;
    *score = (struct score){0};
    if (none)
        *none = *score;
    for (size_t first = 0; first < sampler->scratch->terms.count; first += TERMS_AT_ONCE) {
        const struct batch_of_terms terms = terms_from(sampler, first);
        weigh_slots(size, terms, sampler->slots, count);
        shift_totals(size, terms, count, -1);
        for (struct term *term = terms.at; term < terms.at + terms.count; term++) {
            const float leak = term->factor->leak;
            for (size_t i = 0; i < size; i++)
                term->rest[i] = leak + MAX((float)term->totals[i], 0);
        }
        add_terms(size, terms, count, score);
        if (none)
            add_terms(size, terms, 0, none);
    }
    complete(sampler, sampler->slots, count, score);
    if (none)
        complete(sampler, NULL, 0, none);
}

/* Puts them back. A point gives the same bits each time that it is weighed, and the totals
 * are in double precision, so they drift only by its rounding. */
static void close_phase(const struct window_sampler *sampler, size_t count)
{
    for (size_t first = 0; first < sampler->scratch->terms.count; first += TERMS_AT_ONCE) {
        weigh_slots(sampler->size, terms_from(sampler, first), sampler->slots, count);
        shift_totals(sampler->size, terms_from(sampler, first), count, 1);
    }
}

/* The mean rise of the log posterior over a phase, to which no one chain adds more than this. */
static const float MOST_RISE = 20;

static float mean_rise(const struct score *now, const struct score *before, size_t size)
{
    floats sum = {0};
    for (size_t i = 0; i < size; i += WIDTH)
        sum += floats_clamp(log_ratio(now, before, i), -MOST_RISE, MOST_RISE);
    return floats_sum(sum) / (float)size;
}

/* Sets one axis of a slot to `offset` steps from `from`, and returns where that is in the window.
 */
INLINE ints set_step(const struct window_sampler *sampler, struct slot *slot, size_t chain,
                     int axis, ints from, floats offset)
{
    const int32_t low = sampler->window.low[axis], high = sampler->window.high[axis];
    const ints step = from + to_ints(floats_clamp(offset, -(float)LATTICE, (float)LATTICE)),
               is_inside = (step >= low) & (step <= high);
    INTS(PACKED(slot->at, chain, axis)) = ints_select(is_inside, step, ints_all(low));
    return is_inside;
}

#endif
