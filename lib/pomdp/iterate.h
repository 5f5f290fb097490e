/* Exact value iteration. */
#ifndef MIGRAD_POMDP_ITERATE_H
#define MIGRAD_POMDP_ITERATE_H

#include "pomdp/backup.h"
#include "pomdp/solvers.h"

struct iteration {
    migrad_policy *policy;
    struct budget *budget;
    double fine_epsilon;
    struct backup backup;
    struct vectors now, before;
    struct sheet first; // the terminal values
    struct range rest;  // the optimum less `now`, everywhere
    double loss;        // the most that pruning loses in one stage
    double unconverged; // the width of `rest` if pruning lost nothing
};

static inline const struct sheet *last_sheet(const struct iteration *iteration)
{
    return iteration->policy->stages.count ? &stage_for(iteration->policy, 0)->sheet
                                           : &iteration->first;
}

static inline struct range contracted(const migrad_pomdp *model, struct range range)
{
    return (struct range){range.low * contraction(model, range.low < 0),
                          range.high * contraction(model, range.high > 0)};
}

/* If `now` is close enough to the optimum, finishes it and narrows `rest`. */
bool migrad_converge(struct iteration *iteration, struct range *rest);

#endif
