#include "pomdp/point/lower.h"

/* A backup with fewer actions than this is too brief to need a look at the clock. */
enum { POLLED_ACTIONS = 16 };

static void drop_unused(struct lower_block *block, size_t states)
{
    struct alpha_matrix *matrix = &block->vectors;
    for (size_t state = 0; state < states; state++) {
        double *row = matrix->values + state * matrix->stride;
        size_t kept = 0;
        for (size_t vector = 0; vector < matrix->count; vector++) {
            row[kept] = row[vector];
            kept += block->plans.at[vector].was_used;
        }
        for (size_t pad = kept; pad % MATRIX_PAD; pad++)
            row[pad] = NO_VECTOR;
    }
}

/* Keeps the vectors that are best at some witness, and those that backups have lately built on. The
 * first bounds have no witness, and stay: every plan ends in one, and would not earn its value
 * without it. */
static void prune(struct point_solver *solver, struct lower_block *block)
{
    struct alpha_matrix *matrix = &block->vectors;
    struct plan *plans = block->plans.at;
    for (size_t vector = 0; vector < matrix->count; vector++) {
        if (vector % 64 == 0 && !migrad_budget_poll(solver->budget, true))
            return;
        plans[vector].was_used |= !plans[vector].witness.count;
        if (plans[vector].witness.count)
            plans[solver->best(matrix, arena_belief(&block->witnesses, plans[vector].witness))
                      .vector]
                .was_used = true;
    }
    if (block->start.count)
        plans[solver->best(matrix, block->start).vector].was_used = true;
    drop_unused(block, block_size(&solver->partition, (size_t)(block - solver->blocks)));
    size_t kept = block->witnesses.index.count = 0;
    for (size_t vector = 0; vector < matrix->count; vector++) {
        struct plan plan = plans[vector];
        if (plan.was_used &&
            arena_add(&block->witnesses, arena_belief(&block->witnesses, plan.witness),
                      &plan.witness, solver->budget))
            plans[kept++] = (struct plan){plan.witness, plan.action, false};
    }
    solver->vector_count -= matrix->count - kept;
    matrix->count = kept;
    block->prune_at = kept + kept / 3 + (solver->partition.count > 1 ? 8 : 32);
}

/* In place, last row first, so that the old and the new are never both held. */
static bool widen(struct alpha_matrix *matrix, size_t states, size_t count, struct budget *budget)
{
    const size_t stride = matrix_stride(count);
    if (!migrad_budget_claim(budget, (stride - matrix->stride) * states * sizeof(double)))
        return false;
    double *values = reallocarray(matrix->values, stride * states, sizeof *values);
    if (!values)
        return budget_stop(budget, MIGRAD_STOP_MEMORY_LIMIT);
    for (size_t state = states - 1; matrix->stride && state; state--)
        memmove(values + state * stride, values + state * matrix->stride,
                matrix->stride * sizeof *values);
    matrix->values = values;
    matrix->stride = stride;
    return true;
}

bool migrad_lower_add(struct point_solver *solver, size_t block, const double *vector,
                      uint32_t action, struct sparse witness)
{
    struct lower_block *own = &solver->blocks[block];
    struct alpha_matrix *matrix = &own->vectors;
    const size_t states = block_size(&solver->partition, block), count = matrix->count;
    struct plan plan = {.action = action};
    if ((count == matrix->stride &&
         !widen(matrix, states, MAX(count + count / 8 + 8, own->expected), solver->budget)) ||
        !BUDGETED(solver->budget, own->plans, count + 1) ||
        (witness.count && !arena_add(&own->witnesses, witness, &plan.witness, solver->budget)))
        return false;
    own->plans.at[count] = plan;
    matrix_append(matrix, vector, states);
    solver->vector_count++;
    solver->work += 16 * states;
    return true;
}

void migrad_lower_borrow(struct point_solver *solver, struct sparse belief, struct choice *best)
{
    const migrad_policy *stored = solver->stored;
    for (size_t i = 0; i < belief.count; i++)
        solver->dense[belief.index[i]] = belief.value[i];
    const struct choice theirs = migrad_policy_best(stored, 0, belief, solver->dense);
    for (size_t i = 0; i < belief.count; i++)
        solver->dense[belief.index[i]] = 0;
    if (theirs.value <= best->value + 1e-12 * fabs(best->value))
        return;
    const struct stage *stage = stage_for(stored, 0);
    const size_t block = solver->partition.block_of[*belief.index];
    migrad_policy_copy_out(stored, stage, theirs.vector, block_members(&solver->partition, block),
                           block_size(&solver->partition, block), solver->vector);
    if (migrad_lower_add(solver, block, solver->vector, stage->actions[theirs.vector], belief))
        *best = (struct choice){solver->blocks[block].vectors.count - 1, theirs.value};
}

/* Σ O α_z on arriving at a state. An observation that could not come at the witness follows the
 * plan `own` in the block `home`, and elsewhere the newest. */
static double on_arrival(const struct point_solver *solver, uint32_t action, uint32_t to,
                         size_t home, size_t own)
{
    const migrad_pomdp *model = solver->model;
    const size_t block = solver->partition.block_of[to];
    const struct alpha_matrix *vectors = &solver->blocks[block].vectors;
    const struct sparse sights = row_of(model, &model->observation, action, to);
    const double *values = matrix_row(vectors, to);
    const size_t fallback = block == home ? own : vectors->count - 1;
    double sum = 0;
    for (size_t i = 0; i < sights.count; i++) {
        const uint32_t chosen = solver->chosen[sights.index[i]];
        sum += sights.value[i] * values[chosen == MIGRAD_ANY ? fallback : chosen];
    }
    return sum;
}

/* r + γ Σ T O α_z over one block, into `vector`. */
static void back_up(struct point_solver *solver, size_t block, uint32_t action, size_t own)
{
    const migrad_pomdp *model = solver->model;
    const uint32_t *members = block_members(&solver->partition, block);
    if (++solver->stamp == 0) {
        memset(solver->stamps, 0, model->states * sizeof *solver->stamps);
        solver->stamp = 1;
    }
    for (size_t i = 0; i < block_size(&solver->partition, block); i++) {
        const struct sparse moves = row_of(model, &model->transition, action, members[i]);
        double sum = 0;
        for (size_t j = 0; j < moves.count; j++) {
            const uint32_t to = moves.index[j];
            if (solver->stamps[to] != solver->stamp)
                solver->scratch[to] = on_arrival(solver, action, to, block, own);
            solver->stamps[to] = solver->stamp;
            sum += moves.value[j] * solver->scratch[to];
        }
        solver->vector[i] =
            model->expected[action * model->states + members[i]] + model->discount * sum;
    }
}

/* The lower bound on an action's value. It leaves the successors. */
static double value_of(struct point_solver *solver, struct sparse belief, uint32_t action)
{
    double value = migrad_point_expand(solver, belief, action);
    value += migrad_point_evaluate(solver, false);
    for (size_t i = 0;
         solver->stored && i < solver->successor_count && migrad_budget_poll(solver->budget, true);
         i++) {
        struct successor *next = &solver->successors[i];
        const double before = next->lower.value;
        migrad_lower_borrow(solver, arena_belief(&solver->next, next->place), &next->lower);
        value += solver->model->discount * next->chance * (next->lower.value - before);
    }
    return value;
}

void migrad_lower_raise(struct point_solver *solver, struct sparse belief, const double *bounds)
{
    const migrad_pomdp *model = solver->model;
    struct lower_block *block = block_holding(solver, belief);
    const struct choice now = solver->best(&block->vectors, belief);
    double best = now.value + solver->least_gain;
    uint32_t chosen = MIGRAD_ANY;
    // the action so far goes first, since its value rules others out
    for (size_t i = 0; i < model->actions && !solver->budget->stop; i++) {
        const uint32_t action =
            (uint32_t)((block->plans.at[now.vector].action + i) % model->actions);
        if ((bounds ? bounds[action] : matrix_value(&solver->informed, action, belief)) <= best)
            continue;
        if (i % POLLED_ACTIONS == POLLED_ACTIONS - 1 && !migrad_budget_poll(solver->budget, true))
            return;
        const double value = value_of(solver, belief, action);
        if (!(value > best) && i)
            continue;
        memset(solver->chosen, 0xFF,
               value > best ? model->observations * sizeof *solver->chosen : 0);
        for (const struct successor *next = solver->successors;
             next < solver->successors + solver->successor_count; next++) {
            solver->chosen[next->observation] = (uint32_t)next->lower.vector;
            solver->blocks[next->block].plans.at[next->lower.vector].was_used = true;
        }
        chosen = value > best ? action : chosen;
        best = MAX(best, value);
    }
    if (chosen == MIGRAD_ANY || solver->budget->stop)
        return;
    const size_t number = (size_t)(block - solver->blocks);
    back_up(solver, number, chosen, now.vector);
    if (migrad_lower_add(solver, number, solver->vector, chosen, belief) &&
        block->vectors.count >= block->prune_at)
        prune(solver, block);
}
