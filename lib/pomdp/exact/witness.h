/* The witness program: is there a belief b at which a vector leads every rival?
 *
 * With g_k the lead over rival k in each state, we solve its dual: choose weights λ that sum to 1,
 * to minimise the level t for which Σ λ_k g_k + s = t in every state, with slacks s ≥ 0. A level of
 * 0 or less proves that there is no such belief. The prices of the slacks are a belief, so pricing
 * the rivals is one scan for the best at that belief, and only rivals that matter ever enter.
 *
 * Row i of the tableau holds state i's slack or, if i is in the belief's support, a weight. Only
 * the columns of the support's slacks are stored, so a pivot costs states times support. */
#ifndef MIGRAD_POMDP_WITNESS_H
#define MIGRAD_POMDP_WITNESS_H

#include "pomdp/exact/prune.h"
#include "pomdp/scan.h"

enum verdict { DOMINATED, WITNESSED, IN_DOUBT };

/* Leads are scaled to 1, so these are relative. */
static const double LEAST_PIVOT = 1e-9, LEAST_BASIC = 1e-14, LEAST_PRICE = 1e-15;

#define EACH_LANES(at, tableau) for (size_t at = 0; (at) < (tableau)->dims; (at) += LANES)

INLINE vec magnitude(vec value)
{
    return vec_max(value, -value);
}

INLINE vec_mask is_row(size_t first, size_t row)
{
    return lane_numbers(first) == (double)(int64_t)row;
}

/* What a lead over a kept vector was multiplied by, or 0 if it bounds a region. */
INLINE double *scale_of(const struct tableau *lp, double *lead)
{
    return lead + lp->width;
}

INLINE double *lead_over(struct tableau *lp, const struct rivals *rivals, size_t id)
{
    double *lead = lp->spare[--lp->spare_count];
    const double *rival = rivals->rows + id * lp->width;
    vec largest = vec_all(1e-290);
    EACH_LANES(i, lp)
        largest = vec_max(largest, magnitude(vec_load(rivals->own + i) - vec_load(rival + i)));
    const double scale = 1 / vec_largest(largest);
    *scale_of(lp, lead) = rivals->skip == SIZE_MAX ? scale : 0;
    EACH_LANES(i, lp)
        vec_store(lead + i, (vec_load(rivals->own + i) - vec_load(rival + i)) * scale);
    return lead;
}

/* All the weight is on one rival, and the belief is the state with the largest lead over it. */
INLINE void start_from(struct tableau *lp, const struct rivals *rivals, size_t id)
{
    double *lead = lead_over(lp, rivals, id), *column = lp->spare[--lp->spare_count];
    struct leader leader = {vec_all(-INFINITY)};
    EACH_LANES(i, lp)
        challenge(&leader,
                  vec_select(lane_numbers(i) < (double)(int64_t)lp->dims, vec_load(lead + i),
                             vec_all(-INFINITY)),
                  i);
    const struct choice top = winner(leader);
    EACH_LANES(i, lp) {
        const vec is_slack =
            vec_select((lane_numbers(i) < (double)(int64_t)lp->dims) & ~is_row(i, top.vector),
                       vec_all(1), vec_all(0));
        vec_store(lp->is_slack + i, is_slack);
        vec_store(column + i, is_slack);
        vec_store(lp->basic + i, vec_select(is_row(i, top.vector), vec_all(1),
                                            is_slack * (top.value - vec_load(lead + i))));
    }
    lp->support = 1;
    lp->states[0] = (uint32_t)top.vector;
    lp->belief[0] = 1;
    lp->columns[0] = column;
    lp->leads[top.vector] = lead;
    lp->level = top.value;
}

/* Whether the weights, as they stand, put the leads at or below 0 in every state. */
INLINE bool is_proof(const struct tableau *lp)
{
    vec any = {0};
    EACH_LANES(i, lp) {
        vec sum = {0};
        for (size_t j = 0; j < lp->support; j++) {
            const double weight = lp->basic[lp->states[j]];
            sum += (weight > 0 ? weight : 0) * vec_load(lp->leads[lp->states[j]] + i);
            any += weight > 0 ? weight : 0;
        }
        if (vec_above(sum, vec_all(0)))
            return false;
    }
    return any[0] > 0 && any[0] < INFINITY;
}

/* Moves along `entering`, whose cost is `cost`, until a basic variable is 0. Returns its row, or
 * SIZE_MAX if there is none, and makes `entering` and `cost` those of the variable that left. */
INLINE size_t pivot(struct tableau *lp, double *entering, double *cost)
{
    struct leader leader = {{0}};
    EACH_LANES(i, lp) {
        const vec fall = -vec_load(entering + i);
        challenge(&leader,
                  vec_select(fall > LEAST_PIVOT, fall / (vec_load(lp->basic + i) + LEAST_BASIC),
                             vec_all(0)),
                  i);
    }
    const struct choice leaving = winner(leader);
    if (!(leaving.value > 0))
        return SIZE_MAX;
    const size_t row = leaving.vector;
    const double inverse = 1 / entering[row], step = -lp->basic[row] * inverse;
    lp->level += step * *cost;
    EACH_LANES(i, lp)
        vec_store(lp->basic + i,
                  vec_select(is_row(i, row), vec_all(step),
                             vec_max(vec_load(lp->basic + i) + step * vec_load(entering + i),
                                     vec_all(0))));
    for (size_t j = 0; j < lp->support; j++) {
        double *column = lp->columns[j];
        const double factor = -column[row] * inverse;
        lp->belief[j] += factor * *cost;
        EACH_LANES(i, lp)
            vec_store(column + i,
                      vec_select(is_row(i, row), vec_all(factor),
                                 vec_load(column + i) + factor * vec_load(entering + i)));
    }
    EACH_LANES(i, lp)
        vec_store(entering + i,
                  vec_select(is_row(i, row), vec_all(1), vec_load(entering + i)) * inverse);
    *cost *= inverse;
    return row;
}

INLINE void set_row(double *values, size_t row, double value)
{
    const size_t first = row / LANES * LANES; // a whole vector, so that the next load need not wait
    vec_store(values + first,
              vec_select(is_row(first, row), vec_all(value), vec_load(values + first)));
}

/* After a pivot: a slack that left joins the support, and a weight that left is forgotten. */
INLINE void settle(struct tableau *lp, size_t row, double *column, double price)
{
    if (lp->is_slack[row] == 0) {
        lp->spare[lp->spare_count++] = lp->leads[row];
        lp->spare[lp->spare_count++] = column;
        return;
    }
    set_row(lp->is_slack, row, 0);
    lp->states[lp->support] = (uint32_t)row;
    lp->belief[lp->support] = price;
    lp->columns[lp->support++] = column;
}

INLINE bool enter_rival(struct tableau *lp, const struct rivals *rivals, size_t id)
{
    double *lead = lead_over(lp, rivals, id), *column = lp->spare[--lp->spare_count],
           cost = -lp->level;
    for (size_t j = 0; j < lp->support; j++)
        cost += lead[lp->states[j]] * lp->belief[j];
    EACH_LANES(i, lp) {
        vec sum = -vec_load(lp->basic + i) - vec_load(lp->is_slack + i) * vec_load(lead + i);
        for (size_t j = 0; j < lp->support; j++)
            sum += lead[lp->states[j]] * vec_load(lp->columns[j] + i);
        vec_store(column + i, sum);
    }
    const size_t row = pivot(lp, column, &cost);
    if (row == SIZE_MAX)
        return false;
    settle(lp, row, column, cost);
    lp->leads[row] = lead;
    return true;
}

INLINE void swap_rows(double *values, size_t a, size_t b)
{
    const double at_a = values[a], at_b = values[b];
    set_row(values, a, at_b);
    set_row(values, b, at_a);
}

/* The slack of the support's `j`th state enters, and moves back to its own row. */
INLINE bool enter_slack(struct tableau *lp, size_t j)
{
    const size_t home = lp->states[j];
    double *column = lp->columns[j], cost = lp->belief[j];
    lp->support--;
    lp->states[j] = lp->states[lp->support];
    lp->belief[j] = lp->belief[lp->support];
    lp->columns[j] = lp->columns[lp->support];
    const size_t row = pivot(lp, column, &cost);
    if (row == SIZE_MAX)
        return false;
    settle(lp, row, column, cost);
    swap_rows(lp->basic, home, row);
    for (size_t k = 0; k < lp->support; k++)
        swap_rows(lp->columns[k], home, row);
    lp->leads[row] = lp->leads[home];
    set_row(lp->is_slack, home, 1);
    return true;
}

INLINE void remember(struct rivals *rivals, size_t id, size_t dims, size_t width)
{
    struct alpha_matrix *recent = &rivals->recent;
    const double *values = rivals->rows + id * width;
    rivals->recent_ids[rivals->oldest] = (uint32_t)id;
    if (recent->count < RECENT)
        matrix_append(recent, values, dims);
    for (size_t dim = 0; dim < dims; dim++)
        recent->values[dim * RECENT + rivals->oldest] = values[dim];
    rivals->oldest = (rivals->oldest + 1) % RECENT;
}

INLINE bool has_recent(const struct rivals *rivals)
{
    return rivals->matrix->count > RECENT;
}

INLINE size_t id_of(const struct rivals *rivals, size_t vector)
{
    return rivals->ids ? rivals->ids[vector] : vector;
}

/* The rival that is furthest ahead at the belief: among the recent ones, or among all. */
INLINE struct choice strongest(const struct tableau *lp, const struct rivals *rivals,
                               bool among_all)
{
    const bool use_recent = has_recent(rivals) && !among_all;
    const struct alpha_matrix *matrix = use_recent ? &rivals->recent : rivals->matrix;
    if (!matrix->count)
        return (struct choice){0, -INFINITY};
    struct choice best = scan_matrix((struct scan){matrix,
                                                   {lp->states, lp->belief, lp->support},
                                                   rivals->own,
                                                   use_recent ? SIZE_MAX : rivals->skip,
                                                   NULL,
                                                   true});
    best.vector = use_recent ? rivals->recent_ids[best.vector] : id_of(rivals, best.vector);
    return best;
}

/* Enters a rival that the belief does not beat. DOMINATED here means only that the search goes on.
 */
INLINE enum verdict cut(struct tableau *lp, struct rivals *rivals, size_t kinds, size_t *work)
{
    struct choice best = {0, -INFINITY};
    struct rivals *from = rivals;
    for (size_t kind = 0; kind < kinds; kind++) {
        const struct choice found = strongest(lp, &rivals[kind], false);
        from = found.value > best.value ? &rivals[kind] : from;
        best = found.value > best.value ? found : best;
    }
    for (size_t kind = 0; kind < kinds && !(best.value >= 0); kind++) {
        if (!has_recent(&rivals[kind]))
            continue;
        from = &rivals[kind];
        best = strongest(lp, from, true);
        *work += from->matrix->count / 16;
        if (best.value >= 0)
            remember(from, best.vector, lp->dims, lp->width);
    }
    if (!(best.value >= 0))
        return WITNESSED;
    return enter_rival(lp, from, best.vector) ? DOMINATED : IN_DOUBT;
}

/* The most negative price. If none is beyond rounding, makes the prices a belief: SIZE_MAX. */
INLINE size_t negative_price(struct tableau *lp)
{
    size_t cheapest = 0;
    for (size_t j = 1; j < lp->support; j++)
        cheapest = lp->belief[j] < lp->belief[cheapest] ? j : cheapest;
    const double least = lp->belief[cheapest];
    if (least < -LEAST_PRICE)
        return cheapest;
    for (size_t j = 0; least < 0 && j < lp->support; j++)
        lp->belief[j] = lp->belief[j] < 0 ? 0 : lp->belief[j];
    return SIZE_MAX;
}

/* `rivals[0]` is not empty. After WITNESSED, the tableau holds the belief. */
static enum verdict find_witness(struct pruner *pruner, size_t kinds)
{
    struct tableau *lp = &pruner->tableau;
    struct rivals *rivals = pruner->rivals;
    const bool use_recent = has_recent(rivals) && rivals->recent.count;
    const struct choice nearest =
        scan_dominance(use_recent ? &rivals->recent : rivals->matrix, rivals->own, lp->dims);
    pruner->work += lp->dims;
    lp->support = 0;
    if (nearest.value >= 0)
        return DOMINATED;

    // the storage in use at any time is 2 per state of the support, and 2 for the pivot
    const size_t room = lp->room;
    for (lp->spare_count = 0; lp->spare_count < 2 * room + 2; lp->spare_count++)
        lp->spare[lp->spare_count] =
            lp->storage + (2 * room + 1 - lp->spare_count) * (lp->width + MATRIX_PAD);
    start_from(lp, rivals,
               use_recent ? rivals->recent_ids[nearest.vector] : id_of(rivals, nearest.vector));
    for (size_t pivots = 0; pivots < 50 + 10 * room && lp->support <= room; pivots++) {
        pruner->work += lp->dims * lp->support / 8 + 4;
        if (lp->level <= 0 && is_proof(lp))
            return DOMINATED;
        const size_t negative = negative_price(lp);
        if (negative != SIZE_MAX) {
            if (!enter_slack(lp, negative))
                break;
            continue;
        }
        const enum verdict verdict = cut(lp, rivals, kinds, &pruner->work);
        if (verdict != DOMINATED)
            return verdict;
    }
    return IN_DOUBT;
}

#endif
