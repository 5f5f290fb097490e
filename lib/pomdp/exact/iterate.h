/* Exact value iteration. */
#ifndef MIGRAD_POMDP_ITERATE_H
#define MIGRAD_POMDP_ITERATE_H

#include "pomdp/exact/backup.h"
#include "pomdp/solvers.h"

struct iteration {
    migrad_policy *policy;
    struct budget *budget;
    double fine_epsilon;
    struct backup backup;
    struct vectors now, before;
    struct alpha_matrix first; // the terminal values
    struct range rest;         // the optimum less `now`, everywhere
    double loss;               // the most that pruning loses in one stage
    double unconverged;        // the width of `rest` if pruning lost nothing
    size_t next_try;           // the stage before which no graph is tried again
};

static inline const struct alpha_matrix *last_matrix(const struct iteration *iteration)
{
    return iteration->policy->stages.count ? &stage_for(iteration->policy, 0)->matrix
                                           : &iteration->first;
}

/* Adds a set to a policy as its last stage; NULL if memory runs out. */
struct stage *migrad_add_vectors(migrad_policy *policy, const struct vectors *set);

/* If `now` gives a graph that earns nearly the optimum, makes it that graph. `rest` then holds at
 * the start belief. */
bool migrad_converge(struct iteration *iteration, struct range *rest);

#endif
