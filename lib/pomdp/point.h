/* The point-based solver: α-vectors from below, a sawtooth from above, and trials that tighten
 * both. */
#ifndef MIGRAD_POMDP_POINT_H
#define MIGRAD_POMDP_POINT_H

#include "core/random.h"
#include "pomdp/sawtooth.h"
#include "pomdp/solvers.h"

/* Beliefs, one after another. */
struct shelf {
    LIST(uint32_t) index;
    LIST(double) value;
};

struct shelved {
    size_t first, count;
};

static inline struct sparse from_shelf(const struct shelf *shelf, struct shelved place)
{
    return (struct sparse){shelf->index.at + place.first, shelf->value.at + place.first,
                           place.count};
}

/* Where a belief may go under one action. */
struct successor {
    struct shelved place;
    uint32_t observation;
    double chance;
    double upper;
    struct choice lower;
    size_t work;
};

/* What the lower bound keeps beside each vector. */
struct plan {
    struct shelved witness; // the belief that it was made for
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

    struct sheet vectors;
    LIST(struct plan) plans;
    struct shelf witnesses;
    size_t prune_at;

    struct sheet informed; // the fast informed bound: a vector for each action
    struct sawtooth sawtooth;
    LIST(double) action_bounds; // for each point of the sawtooth

    struct shelf next;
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
bool migrad_shelve(struct shelf *shelf, struct sparse belief, struct shelved *place,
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
