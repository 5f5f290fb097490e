/* Bounds on discounted sums of rewards. */
#ifndef MIGRAD_POMDP_RANGES_H
#define MIGRAD_POMDP_RANGES_H

#include "core/scalar.h"
#include "pomdp/model.h"

/* The most and the least that a backup multiplies a constant by. Rows may be slightly off 1. */
static inline double contraction(const migrad_pomdp *model, bool most)
{
    return model->discount * (most ? model->most_mass : model->least_mass);
}

/* A bound, from above or below, on the sum of `reward` at every step for ever. */
static inline double for_ever(const migrad_pomdp *model, double reward, bool above)
{
    return reward / (1 - contraction(model, above == (reward > 0)));
}

struct range {
    double low, high;
};

/* Widens a range to hold some values. */
static inline struct range extremes(const double *values, size_t count, struct range range)
{
    for (size_t i = 0; i < count; i++)
        range = (struct range){MIN(range.low, values[i]), MAX(range.high, values[i])};
    return range;
}

static inline struct range contracted(const migrad_pomdp *model, struct range range)
{
    return (struct range){range.low * contraction(model, range.low < 0),
                          range.high * contraction(model, range.high > 0)};
}

/* MacQueen's bounds: if a backup changed the value by this much, the `left` later ones (0 for no
 * end) add up to that. Their width shrinks much faster than the change itself. */
static inline struct range still_to_come(const migrad_pomdp *model, struct range change,
                                         size_t left)
{
    if (left) { // a shift would differ from stage to stage, so the change itself must be small
        const double steps = (double)left, growth = contraction(model, true);
        const double most =
            MAX(-change.low, change.high) *
            (growth < 1 ? MIN(steps, 1 / (1 - growth)) : steps * pow(growth, steps));
        return (struct range){-most, most};
    }
    change = contracted(model, change);
    return (struct range){for_ever(model, change.low, false), for_ever(model, change.high, true)};
}

static inline struct range reward_range(const migrad_pomdp *model)
{
    return extremes(model->expected, model->actions * model->states,
                    (struct range){INFINITY, -INFINITY});
}

#endif
