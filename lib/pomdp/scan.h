/* Vector scans of a matrix, for *.simd.c files. */
#ifndef MIGRAD_POMDP_SCAN_H
#define MIGRAD_POMDP_SCAN_H

#include "core/simd.h"
#include "pomdp/alpha_matrix.h"

#include <math.h>

enum { WIDE = 4 }; // vectors of lanes at once

INLINE vec lane_numbers(size_t first)
{
    static const double NUMBERS[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    return vec_load(NUMBERS) + (double)(int64_t)first;
}

/* The running maximum of each lane, and where it was. */
struct leader {
    vec value, vector;
};

INLINE void challenge(struct leader *leader, vec value, size_t first)
{
    leader->vector = vec_select(value > leader->value, lane_numbers(first), leader->vector);
    leader->value = vec_max(leader->value, value);
}

INLINE struct choice winner(struct leader leader)
{
    const double best = vec_largest(leader.value);
    const vec negated = vec_select(leader.value == best, -leader.vector, vec_all(-INFINITY));
    return (struct choice){(size_t)(int64_t)-vec_largest(negated), best};
}

/* What to scan for: the value at `belief`, or that less the value of `own`. Subtracting state
 * by state keeps a tie an exact 0. */
struct scan {
    const struct alpha_matrix *matrix;
    struct sparse belief;
    const double *own;
    size_t skip;    // a vector to leave out
    double *scores; // or NULL
    bool is_relative;
};

INLINE void scan_block(const struct scan *scan, size_t first, size_t width, struct leader *leader)
{
    vec sums[WIDE] = {0};
    for (size_t i = 0; i < scan->belief.count; i++) {
        const size_t state = scan->belief.index ? scan->belief.index[i] : i;
        const double *row = matrix_row(scan->matrix, state) + first;
        for (size_t part = 0; part < width; part++) {
            const vec values = vec_load(row + part * LANES);
            sums[part] +=
                scan->belief.value[i] * (scan->is_relative ? values - scan->own[state] : values);
        }
    }
    for (size_t part = 0; part < width; part++, first += LANES) {
        if (scan->skip - first < LANES)
            sums[part] = vec_select(lane_numbers(first) == (double)(int64_t)scan->skip,
                                    vec_all(-INFINITY), sums[part]);
        if (scan->scores)
            vec_store(scan->scores + first, sums[part]);
        challenge(leader, sums[part], first);
    }
}

INLINE struct choice scan_matrix(struct scan scan)
{
    struct leader leader = {vec_all(-INFINITY)};
    size_t first = 0;
    for (; first + (size_t)(WIDE - 1) * LANES < scan.matrix->count; first += (size_t)WIDE * LANES)
        scan_block(&scan, first, WIDE, &leader);
    for (; first < scan.matrix->count; first += LANES)
        scan_block(&scan, first, 1, &leader);
    return winner(leader);
}

/* The vector that comes closest to dominating `own` in every state, and its least lead. */
INLINE struct choice scan_dominance(const struct alpha_matrix *matrix, const double *own,
                                    size_t states)
{
    struct leader leader = {vec_all(-INFINITY)};
    for (size_t first = 0; first < matrix->count; first += LANES) {
        vec lead = vec_all(INFINITY);
        for (size_t state = 0; state < states; state++) {
            lead = vec_min(lead,
                           vec_load(matrix->values + state * matrix->stride + first) - own[state]);
        }
        challenge(&leader, lead, first);
    }
    return winner(leader);
}

#endif
