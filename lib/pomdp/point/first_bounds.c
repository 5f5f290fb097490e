/* First bounds. Each is sound after any number of sweeps, so it may be cut short. */
#include "core/scalar.h"
#include "pomdp/point/lower.h"

#include <migrad/factored.h>

/* Iterations end when what is left to gain is this share of the span of values. */
static const double ENOUGH = 2e-5;

/* Products between looks at the clock: at most about a millisecond. */
enum { POLL_EVERY = 1 << 20 };

static bool goes_on(struct point_solver *solver, double change, double span, double share_of_time)
{
    const double limit = solver->budget->options->time_limit;
    return for_ever(solver->model, change, true) > ENOUGH * span &&
           migrad_budget_poll(solver->budget, true) &&
           (limit == 0 || migrad_budget_elapsed(solver->budget) < share_of_time * limit);
}

/* r + γ Σ T v, solved for the state's own v where it may stay. Rows of O may be slightly off 1. */
static inline double look_ahead(const migrad_pomdp *model, size_t action, uint32_t state,
                                const double *values)
{
    const struct sparse moves = row_of(model, &model->transition, action, state);
    const bool is_exact = model->least_mass == 1 && model->most_mass == 1;
    double rest = 0, stays = 0;
    for (size_t i = 0; i < moves.count; i++) {
        const uint32_t to = moves.index[i];
        const double chance =
            moves.value[i] *
            (is_exact ? 1 : sparse_sum(row_of(model, &model->observation, action, to)));
        stays += to == state ? chance : 0;
        rest += to == state ? 0 : chance * values[to];
    }
    const double value = model->expected[action * model->states + state] + model->discount * rest;
    return stays > 0 ? value / (1 - model->discount * stays) : value;
}

/* One sweep of Gauss-Seidel with the actions from `first` to `end`, for values that can only rise.
 * Sweeps go each way in turn. Returns the largest rise. */
static double raise_values(const migrad_pomdp *model, size_t first, size_t end, size_t sweep,
                           double *values)
{
    double change = 0;
    for (size_t i = 0; i < model->states; i++) {
        const uint32_t state = (uint32_t)(sweep % 2 ? i : model->states - 1 - i);
        double best = values[state];
        for (size_t action = first; action < end; action++) {
            const double value = look_ahead(model, action, state, values);
            best = MAX(best, value);
        }
        change = MAX(change, best - values[state]);
        values[state] = best;
    }
    return change;
}

static bool is_dominated(const struct alpha_matrix *vectors, const double *vector, size_t states)
{
    for (size_t other = 0; other < vectors->count; other++) {
        size_t state = 0;
        while (state < states && vectors->values[state * vectors->stride + other] >= vector[state])
            state++;
        if (state == states)
            return true;
    }
    return false;
}

/* A flat model's blocks all keep each of these vectors: see `whole` in blocks.h. */
static bool keeps_whole(const struct point_solver *solver)
{
    return solver->partition.count > solver->model->observed;
}

static bool add_to_blocks(struct point_solver *solver, const double *values, uint32_t action)
{
    enum { FEW = 64 }; // vectors, against which it is worth checking
    const struct partition *partition = &solver->partition;
    for (size_t block = 0; block < partition->count; block++) {
        const struct alpha_matrix *vectors = &solver->blocks[block].vectors;
        const size_t states = block_size(partition, block);
        for (size_t i = 0; i < states; i++)
            solver->vector[i] = values[block_members(partition, block)[i]];
        if ((keeps_whole(solver) || vectors->count > FEW ||
             !is_dominated(vectors, solver->vector, states)) &&
            !migrad_lower_add(solver, block, solver->vector, action, (struct sparse){0}))
            return false;
    }
    return true;
}

/* The value of taking one action for ever. The sawtooth's plane is left at the best of those. */
static bool start_lower(struct point_solver *solver, double span)
{
    const migrad_pomdp *model = solver->model;
    double *values = solver->scratch, *plane = solver->sawtooth.plane;
    for (uint32_t action = 0;
         action < model->actions && (!action || migrad_budget_poll(solver->budget, true));
         action++) {
        const double worst = for_ever(model,
                                      extremes(model->expected + action * model->states,
                                               model->states, (struct range){INFINITY, -INFINITY})
                                          .low,
                                      false);
        for (size_t state = 0; state < model->states; state++)
            values[state] = worst;
        for (size_t sweep = 0;
             goes_on(solver, raise_values(model, action, action + 1, sweep, values), span,
                     0.15 * (action + 1) / (double)model->actions);)
            sweep++;
        for (size_t state = 0; state < model->states; state++)
            plane[state] = action ? MAX(plane[state], values[state]) : values[state];
        solver->budget->is_suspended = !action;
        const bool is_added = add_to_blocks(solver, values, action);
        solver->budget->is_suspended = false;
        if (!is_added)
            return action;
        solver->whole += keeps_whole(solver);
    }
    return true;
}

/* Copies a warm start in. A solve from a robot's own belief borrows the vectors as they are needed
 * instead, if copying would take much of its time or memory. */
static bool start_warm(struct point_solver *solver)
{
    static const double VALUES_PER_SECOND = 2e7; // of the time limit: copying is ten times as fast
    const migrad_solve_options *options = solver->budget->options;
    const migrad_policy *warm = solver->stored = options->warm_start;
    double values = 0;
    for (uint32_t block = 0; warm && block < solver->partition.count; block++)
        values += (double)(migrad_policy_hidden_count(warm, block) *
                           block_size(&solver->partition, block));
    const bool is_dear =
        values * sizeof(double) > (double)options->memory_limit / 4 ||
        (options->time_limit > 0 && values > MAX(VALUES_PER_SECOND * options->time_limit, 1e4));
    if (!warm || warm->model->observed != solver->partition.count || (options->belief && is_dear))
        return true;
    solver->stored = NULL;
    solver->budget->is_suspended = true;
    bool is_added = true;
    for (uint32_t block = 0, action; block < solver->partition.count; block++) {
        solver->blocks[block].expected = migrad_policy_hidden_count(warm, block);
        for (size_t i = 0; is_added && i < solver->blocks[block].expected; i++) {
            migrad_policy_hidden_vector(warm, block, i, solver->vector, &action, NULL);
            is_added = migrad_lower_add(solver, block, solver->vector, action, (struct sparse){0});
        }
    }
    solver->budget->is_suspended = false;
    return is_added;
}

/* The value if the state were known. It is approached from below, which takes about as many sweeps
 * as a good plan has steps, and is then raised by the most that more sweeps could add. */
static void start_plane(struct point_solver *solver, struct sparse start, double ceiling)
{
    const migrad_pomdp *model = solver->model;
    double *plane = solver->sawtooth.plane, change = INFINITY;
    const double first = sparse_dot(start, plane);
    for (size_t sweep = 0;
         sweep ? goes_on(solver, change,
                         MAX(sparse_dot(start, plane) - first, solver->budget->options->precision),
                         0.35)
               : migrad_budget_poll(solver->budget, true);
         sweep++)
        change = raise_values(model, 0, model->actions, sweep, plane);
    const double rest = for_ever(model, contraction(model, true) * change, true);
    for (size_t state = 0; state < model->states; state++)
        plane[state] = fmin(plane[state] + rest, ceiling);
}

/* The state is taken to be known one step late (Hauskrecht), or with `sees_state`, at once. */
static double informed_value(const struct point_solver *solver, size_t action, size_t state,
                             bool sees_state, double *sums)
{
    const migrad_pomdp *model = solver->model;
    const struct sparse moves = row_of(model, &model->transition, action, state);
    double total = 0;
    uint32_t seen = 0;
    for (size_t i = 0; i < moves.count; i++) {
        const struct sparse sights = row_of(model, &model->observation, action, moves.index[i]);
        const double *values = solver->informed.values + moves.index[i] * solver->informed.stride;
        for (size_t j = 0; j < sights.count; j++) {
            const double chance = moves.value[i] * sights.value[j];
            uint32_t *slot = &solver->slots[sights.index[j]];
            if (sees_state || moves.count == 1) {
                total += chance * solver->sawtooth.plane[moves.index[i]];
                continue;
            }
            if (!*slot)
                solver->chosen[(*slot = ++seen) - 1] = sights.index[j];
            for (size_t next = 0; next < model->actions; next++)
                sums[(*slot - 1) * model->actions + next] += chance * values[next];
        }
    }
    for (; seen; solver->slots[solver->chosen[--seen]] = 0) {
        double *row = sums + (seen - 1) * model->actions, best = -INFINITY;
        for (size_t next = 0; next < model->actions; row[next++] = 0)
            best = MAX(best, row[next]);
        total += best;
    }
    return model->expected[action * model->states + state] + model->discount * total;
}

static double sweep_upper(struct point_solver *solver, bool sees_state, double *sums)
{
    const migrad_pomdp *model = solver->model;
    double change = 0;
    size_t work = 0;
    for (size_t state = 0; state < model->states; state++) {
        double *values = solver->informed.values + state * solver->informed.stride,
               best = -INFINITY;
        for (size_t action = 0; action < model->actions; action++) {
            if (work >= POLL_EVERY && !migrad_budget_poll(solver->budget, true))
                return change;
            const size_t moves = row_of(model, &model->transition, action, state).count;
            work = (work < POLL_EVERY ? work : 0) +
                   moves * model->observations * (sees_state ? 1 : model->actions);
            const double value = informed_value(solver, action, state, sees_state, sums);
            change = MAX(change, values[action] - value);
            values[action] = MIN(values[action], value);
            best = MAX(best, values[action]);
        }
        solver->sawtooth.plane[state] = best;
    }
    return change;
}

/* Whether any action's outcome is in doubt. If none is, to know the state late is to know it at
 * once. */
static bool has_chance(const migrad_pomdp *model)
{
    for (size_t row = 0; row < model->actions * model->states; row++) {
        if (model->transition.spans[row].count > 1)
            return true;
    }
    return false;
}

bool migrad_point_start(struct point_solver *solver, struct sparse start)
{
    const migrad_pomdp *model = solver->model;
    const struct range rewards = reward_range(model);
    const double ceiling = for_ever(model, rewards.high, true);
    struct alpha_matrix *informed = &solver->informed;
    double *sums;
    *informed = (struct alpha_matrix){NULL, MATRIX_PAD * divide_up(model->actions, MATRIX_PAD),
                                      model->actions};
    TAKE(&solver->pool, informed->values, model->states * informed->stride);
    if (!TAKE(&solver->pool, sums, model->observations * model->actions) || !start_warm(solver) ||
        !start_lower(solver, ceiling - for_ever(model, rewards.low, false)))
        return false;
    const double floor = sparse_dot(start, solver->sawtooth.plane);
    start_plane(solver, start, ceiling);
    for (size_t state = 0; state < model->states; state++) {
        for (size_t action = 0; action < informed->stride; action++)
            informed->values[state * informed->stride + action] =
                action < model->actions ? solver->sawtooth.plane[state] : NO_VECTOR;
    }
    sweep_upper(solver, true, sums);
    while (has_chance(model) && migrad_budget_poll(solver->budget, true) &&
           goes_on(solver, sweep_upper(solver, false, sums),
                   MAX(sparse_dot(start, solver->sawtooth.plane) - floor,
                       solver->budget->options->precision),
                   0.5))
        continue;
    return true;
}
