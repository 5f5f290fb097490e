/* The lower bound. Every vector is the value of a real plan, so dropping any leaves it sound. */
#include "core/scalar.h"
#include "pomdp/point/solver.h"

#include <string.h>

/* A backup with fewer actions than this is too brief to need a look at the clock. */
enum { POLLED_ACTIONS = 16 };

/* Keeps the vectors that are best at some witness, and those that backups have lately built on. */
static void prune(struct point_solver *solver)
{
    struct alpha_matrix *matrix = &solver->vectors;
    struct plan *plans = solver->plans.at;
    for (size_t vector = 0; vector < matrix->count; vector++) {
        if (vector % 64 == 0 && !migrad_budget_poll(solver->budget, true))
            return;
        plans[solver->best(matrix, arena_belief(&solver->witnesses, plans[vector].witness)).vector]
            .was_used = true;
    }
    plans[solver->best(matrix, (struct sparse){NULL, solver->model->start, solver->model->states})
              .vector]
        .was_used = true;
    size_t kept = 0;
    for (size_t state = 0; state < solver->model->states; state++) {
        double *row = matrix->values + state * matrix->stride;
        kept = 0;
        for (size_t vector = 0; vector < matrix->count; vector++) {
            row[kept] = row[vector];
            kept += plans[vector].was_used;
        }
        for (size_t pad = kept; pad % MATRIX_PAD; pad++)
            row[pad] = NO_VECTOR;
    }
    solver->witnesses.index.count = kept = 0;
    for (size_t vector = 0; vector < matrix->count; vector++) {
        struct plan plan = plans[vector];
        if (plan.was_used &&
            migrad_arena_add(&solver->witnesses, arena_belief(&solver->witnesses, plan.witness),
                             &plan.witness, solver->budget))
            plans[kept++] = (struct plan){plan.witness, plan.action, false};
    }
    matrix->count = kept;
    solver->prune_at = kept + kept / 3 + 32;
}

/* In place, last row first, so that the old and the new are never both held. */
static bool widen(struct point_solver *solver)
{
    struct alpha_matrix *matrix = &solver->vectors;
    const size_t states = solver->model->states,
                 stride = matrix_stride(matrix->count + matrix->count / 8 + 8);
    if (!migrad_budget_claim(solver->budget, (stride - matrix->stride) * states * sizeof(double)))
        return false;
    double *values = reallocarray(matrix->values, stride * states, sizeof *values);
    if (!values)
        return budget_stop(solver->budget, MIGRAD_STOP_MEMORY_LIMIT);
    for (size_t state = states - 1; state; state--)
        memmove(values + state * stride, values + state * matrix->stride,
                matrix->stride * sizeof *values);
    matrix->values = values;
    matrix->stride = stride;
    return true;
}

bool migrad_point_add(struct point_solver *solver, const double *vector, uint32_t action,
                      struct sparse witness)
{
    struct alpha_matrix *matrix = &solver->vectors;
    struct plan plan = {.action = action};
    if ((matrix->count == matrix->stride && !widen(solver)) ||
        !BUDGETED(solver->budget, solver->plans, matrix->count + 1) ||
        !migrad_arena_add(&solver->witnesses, witness, &plan.witness, solver->budget))
        return false;
    solver->plans.at[matrix->count] = plan;
    matrix_append(matrix, vector, solver->model->states);
    solver->work += 16 * solver->model->states;
    return true;
}

void migrad_point_raise(struct point_solver *solver, struct sparse belief, const double *bounds)
{
    const migrad_pomdp *model = solver->model;
    const struct choice now = solver->best(&solver->vectors, belief);
    double best = now.value + solver->least_gain;
    uint32_t chosen = MIGRAD_ANY;
    // the action so far goes first, since its value rules others out
    for (size_t i = 0; i < model->actions && !solver->budget->stop; i++) {
        const uint32_t action =
            (uint32_t)((solver->plans.at[now.vector].action + i) % model->actions);
        if ((bounds ? bounds[action] : matrix_value(&solver->informed, action, belief)) <= best)
            continue;
        if (i % POLLED_ACTIONS == POLLED_ACTIONS - 1 && !migrad_budget_poll(solver->budget, true))
            return;
        const double reward = migrad_point_expand(solver, belief, action),
                     value = reward + migrad_point_evaluate(solver, false);
        if (!(value > best) && i)
            continue;
        memset(solver->chosen, 0xFF,
               value > best ? model->observations * sizeof *solver->chosen : 0);
        for (const struct successor *next = solver->successors;
             next < solver->successors + solver->successor_count; next++) {
            solver->chosen[next->observation] = (uint32_t)next->lower.vector;
            solver->plans.at[next->lower.vector].was_used = true;
        }
        chosen = value > best ? action : chosen;
        best = MAX(best, value);
    }
    if (chosen == MIGRAD_ANY || solver->budget->stop)
        return;
    // an observation that cannot come here follows the plan that was best here
    migrad_back_up(model, chosen, &solver->vectors, solver->chosen, (uint32_t)now.vector,
                   solver->scratch, solver->vector);
    if (migrad_point_add(solver, solver->vector, chosen, belief) &&
        solver->vectors.count >= solver->prune_at)
        prune(solver);
}
