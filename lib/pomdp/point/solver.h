/* The point-based solver: α-vectors from below, a sawtooth from above, and trials that tighten
 * both. */
#ifndef MIGRAD_POMDP_POINT_H
#define MIGRAD_POMDP_POINT_H

#include "core/random.h"
#include "pomdp/point/sawtooth.h"
#include "pomdp/solvers.h"

/* Beliefs, one after another. */
struct belief_arena {
    LIST(uint32_t) index;
    LIST(double) value;
};

struct arena_span {
    size_t first, count;
};

static inline struct sparse arena_belief(const struct belief_arena *arena, struct arena_span place)
{
    return (struct sparse){arena->index.at + place.first, arena->value.at + place.first,
                           place.count};
}

/* Where a belief may go under one action. */
struct successor {
    struct arena_span place;
    uint32_t observation;
    double chance;
    double upper;
    struct choice lower;
    size_t work;
};

/* What the lower bound keeps beside each vector. */
struct plan {
    struct arena_span witness; // the belief that it was made for
    uint32_t action;
    bool was_used; // since the last pruning
};

struct point_solver {
    struct pool pool;
    const migrad_pomdp *model;
    struct budget *budget;
    best_function *best;
    depth_function *depth;
    size_t work;
    double least_gain; // that is worth a new vector

    struct alpha_matrix vectors;
    LIST(struct plan) plans;
    struct belief_arena witnesses;
    size_t prune_at;

    struct alpha_matrix informed; // the fast informed bound: a vector for each action
    struct sawtooth sawtooth;
    LIST(double) action_bounds; // for each point of the sawtooth

    struct belief_arena next;
    struct successor *successors;
    size_t successor_count;

    // scratch
    double *predicted, *scratch, *vector, *dense; // the last for each thread
    uint32_t *reached, *slots, *chosen;
    uint64_t *marks;
};

/* Here and below, false means that the budget has stopped the solve. */

/* point_start.c. False only if there is not even one vector. */
bool migrad_point_start(struct point_solver *solver, struct sparse start);

/* point_expand.c */
bool migrad_arena_add(struct belief_arena *arena, struct sparse belief, struct arena_span *place,
                      struct budget *budget);
/* Finds the successors of a belief, whose states rise, and returns the expected reward. */
double migrad_point_expand(struct point_solver *solver, struct sparse belief, size_t action);
/* Evaluates one bound at each successor, and returns the discounted mean. */
double migrad_point_evaluate(struct point_solver *solver, bool upper);

/* point_lower.c */
bool migrad_point_add(struct point_solver *solver, const double *vector, uint32_t action,
                      struct sparse witness);
/* Backs the lower bound up at a belief. `bounds` on the actions may be NULL. */
void migrad_point_raise(struct point_solver *solver, struct sparse belief, const double *bounds);

#endif
