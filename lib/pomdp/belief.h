#ifndef MIGRAD_POMDP_BELIEF_H
#define MIGRAD_POMDP_BELIEF_H

#include "core/random.h"
#include "pomdp/model.h"

/* The work of an update follows the states that are possible, not all of them. */
struct migrad_pomdp_belief {
    struct pool pool;
    const migrad_pomdp *model;
    double *dense;
    uint32_t *index; // the non-zeros
    double *value;
    size_t count;
    double *predicted; // scratch, which is left zeroed
    uint32_t *reached;
};

static inline struct sparse belief_support(const migrad_pomdp_belief *belief)
{
    return (struct sparse){belief->index, belief->value, belief->count};
}

static inline uint32_t sparse_draw(struct sparse row, struct random *random)
{
    size_t i = 0;
    for (double left = row.count > 1 ? random_uniform(random) : 0;
         i + 1 < row.count && left >= row.value[i]; i++)
        left -= row.value[i];
    return row.index[i];
}

/* Moves `state` on, and draws what is observed there. Returns the reward. */
static inline double draw_step(const migrad_pomdp *model, uint32_t action, uint32_t *state,
                               uint32_t *observation, struct random *random)
{
    const uint32_t from = *state;
    *state = sparse_draw(row_of(model, &model->transition, action, from), random);
    *observation = sparse_draw(row_of(model, &model->observation, action, *state), random);
    return model->reward(model, (uint32_t[4]){action, from, *state, *observation});
}

void migrad_pomdp_belief_assign(migrad_pomdp_belief *belief, const double *probabilities);

/* Adds b T to `predicted`, which starts zeroed, lists the states reached, and returns how many. */
size_t migrad_pomdp_predict(const migrad_pomdp *model, struct sparse belief, size_t action,
                            double *predicted, uint32_t *reached);

#endif
