#ifndef MIGRAD_POMDP_POLICY_H
#define MIGRAD_POMDP_POLICY_H

#include "pomdp/blocks.h"

#include <migrad/policy.h>

/* The plan for one number of steps left. */
struct stage {
    struct pool pool;
    struct alpha_matrix matrix;
    double *adopted; // the matrix's values, if they are not in the pool
    uint32_t *actions;
    uint32_t *successors; // [vector][observation], MIGRAD_ANY if impossible; or NULL
    bool has_settled;     // read from a file whose graph, as a loop, earns these vectors
};

struct migrad_policy {
    const migrad_pomdp *model;
    LIST(struct stage) stages;
    bool is_closed; // successors are in the same stage, and not in the one before
    size_t horizon; // the steps that it is for; 0 if it has no end, or none is known
    best_function *best;
    struct blocks blocks; // if it has any, they hold the values of its one stage
};

/* NULL if memory runs out. `isa` is resolved. */
migrad_policy *migrad_policy_new(const migrad_pomdp *model, migrad_isa isa);

/* Adds an empty stage with room for `count` vectors; NULL if memory runs out. */
struct stage *migrad_policy_add_stage(migrad_policy *policy, size_t count, bool has_graph);

/* Likewise, with `count` actions and no room for values, which are to be held elsewhere. */
struct stage *migrad_policy_add_empty_stage(migrad_policy *policy, size_t count);

/* Checks a caller's vectors, which each have `length` values. */
migrad_status migrad_policy_check(const migrad_pomdp *model, const double *vectors, size_t length,
                                  const uint32_t *actions, size_t count, migrad_error *error);

/* The best vector at a belief. `dense` is the same belief, with a probability for each state. */
struct choice migrad_policy_best(const migrad_policy *policy, size_t steps_left,
                                 struct sparse belief, const double *dense);

/* Copies a vector's values at `count` states, or at the first so many if `states` is NULL. */
void migrad_policy_copy_out(const migrad_policy *policy, const struct stage *stage, size_t vector,
                            const uint32_t *states, size_t count, double *values);

/* Keeps only the longest plan. */
void migrad_policy_keep_last(migrad_policy *policy);

static inline const struct stage *stage_for(const migrad_policy *policy, size_t steps_left)
{
    return &policy->stages
                .at[(steps_left && steps_left < policy->stages.count ? steps_left
                                                                     : policy->stages.count) -
                    1];
}

/* One vector's backup, r + γ Σ T O α_z, with α_z the successors' vectors in `next`. An observation
 * with no successor takes vector `fallback`. `scratch` holds a value per state. */
void migrad_back_up(const migrad_pomdp *model, size_t action, const struct alpha_matrix *next,
                    const uint32_t *successors, uint32_t fallback, double *scratch, double *vector);

#endif
