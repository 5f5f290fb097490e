/* The point-based solver: α-vectors from below, a sawtooth from above, and trials that tighten
 * both. */
#ifndef MIGRAD_POMDP_POINT_H
#define MIGRAD_POMDP_POINT_H

#include "core/random.h"
#include "pomdp/point/arena.h"
#include "pomdp/point/sawtooth.h"
#include "pomdp/solvers.h"

/* Where a belief may go under one action. */
struct successor {
    struct arena_span place;
    uint32_t observation, block;
    double chance;
    double upper;
    struct choice lower; // among its block's vectors
    size_t work;
};

/* What the lower bound keeps beside each vector. */
struct plan {
    struct arena_span witness; // the belief that it was made for
    uint32_t action;
    bool was_used; // since the last pruning
};

/* The lower bound on one block of states. */
struct lower_block {
    struct alpha_matrix vectors;
    LIST(struct plan) plans;
    struct belief_arena witnesses;
    size_t prune_at;
    size_t expected;     // vectors of a warm start, to make room for at once
    struct sparse start; // the part of the start belief that is in it, if any
};

struct point_solver {
    struct pool pool;
    const migrad_pomdp *model;
    struct budget *budget;
    best_function *best;
    depth_function *depth;
    size_t work;
    double least_gain; // that is worth a new vector

    struct partition partition;
    struct lower_block *blocks;
    size_t vector_count;
    size_t whole;                // as in blocks.h
    const migrad_policy *stored; // a warm start that is too large to copy, or NULL

    struct alpha_matrix informed; // the fast informed bound: a vector for each action
    struct sawtooth sawtooth;
    LIST(double) action_bounds; // for each point of the sawtooth

    struct belief_arena next;
    struct successor *successors;
    size_t successor_count;

    // scratch
    double *predicted, *scratch, *vector, *dense; // the last for each thread
    uint32_t *reached, *slots, *chosen, *stamps;
    uint32_t stamp; // marks the entries of `scratch` that the backup under way has set
    uint64_t *marks;
};

static inline struct lower_block *block_holding(const struct point_solver *solver,
                                                struct sparse belief)
{
    return &solver->blocks[solver->partition.block_of[*belief.index]];
}

static inline struct choice lower_at(const struct point_solver *solver, struct sparse belief)
{
    return solver->best(&block_holding(solver, belief)->vectors, belief);
}

/* Here and below, false means that the budget has stopped the solve. */

/* first_bounds.c. False only if some block has not even one vector. */
bool migrad_point_start(struct point_solver *solver, struct sparse start);

/* successors.c. Finds those of a belief, whose states rise, and returns the expected reward. */
double migrad_point_expand(struct point_solver *solver, struct sparse belief, size_t action);
/* Evaluates one bound at each successor, and returns the discounted mean. */
double migrad_point_evaluate(struct point_solver *solver, bool upper);

#endif
