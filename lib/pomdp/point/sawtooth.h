/* An upper bound on the value: a plane through the corners, pulled down at the beliefs visited.
 *
 * The value is convex, so a point b_i that is g_i below the plane puts any b at least
 * g_i min_s b(s) / b_i(s) below it. Only points inside b's support count, so they are grouped by
 * their supports, and each group is scanned across the vector lanes. */
#ifndef MIGRAD_POMDP_SAWTOOTH_H
#define MIGRAD_POMDP_SAWTOOTH_H

#include "pomdp/alpha_matrix.h"
#include "pomdp/budget.h"

struct support_group {
    uint64_t signature; // a bit for each state, modulo 64
    uint32_t next;      // of the groups with the same first state, counted from 1
    uint32_t size, count, room;
    uint32_t *states;
    double *rows; // `room` long: the depths below the plane, then 1 / b_i for each state
};

/* A belief that has been visited. Its group holds it. */
struct visited {
    uint64_t hash;
    uint32_t group, column;
};

struct sawtooth {
    struct budget *budget;
    double *plane;
    uint32_t *first_groups; // for each state
    LIST(struct support_group) groups;
    LIST(struct visited) points;
    LIST(uint32_t) slots; // open addressing; 1 + the point
};

static inline uint64_t signature_of(struct sparse belief)
{
    uint64_t signature = 0;
    for (size_t i = 0; i < belief.count; i++)
        signature |= (uint64_t)1 << belief.index[i] % 64;
    return signature;
}

/* How far below the plane the value is, given that it is at least `known` below. `dense` is zeroed
 * scratch for each state. Adds its effort to `work`. */
typedef double depth_function(const struct sawtooth *bound, struct sparse belief, double known,
                              double *dense, size_t *work);
SIMD_DECLARE(depth_function, migrad_sawtooth_depth);

/* The point at a belief, whose states rise, added if it is new; UINT32_MAX if the budget is spent.
 * It may differ by rounding, and `values` is set to its own. */
uint32_t migrad_sawtooth_point(struct sawtooth *bound, struct sparse belief, double *values);

static inline double *depth_of(const struct sawtooth *bound, uint32_t point)
{
    return &bound->groups.at[bound->points.at[point].group].rows[bound->points.at[point].column];
}

void migrad_sawtooth_free(struct sawtooth *bound);

#endif
