/* The methods. Each fills an empty policy and the budget's report, and records why it stopped. */
#ifndef MIGRAD_POMDP_SOLVERS_H
#define MIGRAD_POMDP_SOLVERS_H

#include "core/scalar.h"
#include "pomdp/budget.h"
#include "pomdp/policy.h"

void migrad_solve_exactly(migrad_policy *policy, struct budget *budget);
void migrad_solve_by_points(migrad_policy *policy, struct budget *budget);

/* 1e-9, unless the typical reward is so small that this would not be negligible beside it. */
double migrad_fine_epsilon(const migrad_pomdp *model);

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

static inline struct range reward_range(const migrad_pomdp *model)
{
    return extremes(model->expected, model->actions * model->states,
                    (struct range){INFINITY, -INFINITY});
}

#endif
