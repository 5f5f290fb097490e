#include "pomdp/graph.h"

/* Backs every node up once, and returns how the values changed. `next` is [node][state]. */
static struct range sweep(const migrad_pomdp *model, struct stage *stage, double *next,
                          double *scratch)
{
    struct alpha_matrix *matrix = &stage->matrix;
    struct range change = {INFINITY, -INFINITY};
    for (size_t node = 0; node < matrix->count; node++)
        migrad_back_up(model, stage->actions[node], matrix,
                       stage->successors + node * model->observations, 0, scratch,
                       next + node * model->states);
    for (size_t state = 0; state < model->states; state++) {
        double *values = matrix->values + state * matrix->stride;
        for (size_t node = 0; node < matrix->count; node++) {
            const double value = next[node * model->states + state];
            change = extremes(&(double){value - values[node]}, 1, change);
            values[node] = value;
        }
    }
    return change;
}

bool migrad_graph_solve(const migrad_pomdp *model, struct stage *stage, size_t steps,
                        double tolerance, struct budget *budget)
{
    struct alpha_matrix *matrix = &stage->matrix;
    double *scratch = calloc(matrix->count + 1, model->states * sizeof *scratch);
    if (!scratch)
        return budget_stop(budget, MIGRAD_STOP_MEMORY_LIMIT);
    struct range rest;
    double largest = INFINITY; // bounds the change without rounding, which may never settle
    for (size_t left = steps;;) {
        const struct range change = sweep(model, stage, scratch + model->states, scratch);
        if (steps && !--left) {
            rest = (struct range){0, 0};
            break;
        }
        rest = still_to_come(model, change, left);
        largest = MIN(largest, MAX(-change.low, change.high));
        if (rest.high - rest.low <= tolerance ||
            still_to_come(model, (struct range){0, largest}, left).high <= tolerance / 2 ||
            !migrad_budget_poll(budget, true))
            break;
        largest *= contraction(model, true);
    }
    free(scratch);
    for (size_t state = 0; state < model->states; state++) {
        for (size_t node = 0; node < matrix->count; node++)
            matrix->values[state * matrix->stride + node] += rest.low;
    }
    return true;
}
