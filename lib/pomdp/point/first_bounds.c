/* First bounds. Each starts beyond the truth and only moves towards it, so it may be cut short. */
#include "core/scalar.h"
#include "pomdp/point/solver.h"

#include <string.h>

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

/* The value of taking one action for ever. */
static bool start_lower(struct point_solver *solver, struct sparse start, double span)
{
    const migrad_pomdp *model = solver->model;
    double *values = solver->vector;
    for (uint32_t action = 0;
         action < model->actions && (!action || migrad_budget_poll(solver->budget, true));
         action++) {
        const double *reward = model->expected + action * model->states;
        const double worst =
            extremes(reward, model->states, (struct range){INFINITY, -INFINITY}).low;
        double change;
        for (size_t state = 0; state < model->states; state++)
            values[state] = for_ever(model, worst, false);
        const struct alpha_matrix itself = {values, 1, 1};
        do {
            migrad_back_up(model, action, &itself, solver->slots, 0, solver->scratch,
                           solver->predicted);
            change = 0;
            for (size_t state = 0; state < model->states; state++) {
                change = MAX(change, solver->predicted[state] - values[state]);
                values[state] = solver->predicted[state];
                solver->predicted[state] = 0;
            }
        } while (goes_on(solver, change, span, 0.2 * (action + 1) / (double)model->actions));
        solver->budget->is_suspended = !action;
        const bool is_added = migrad_point_add(solver, values, action, start);
        solver->budget->is_suspended = false;
        if (!is_added)
            return false;
    }
    return true;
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

bool migrad_point_start(struct point_solver *solver, struct sparse start)
{
    const migrad_pomdp *model = solver->model;
    const struct range rewards = reward_range(model);
    const double ceiling = for_ever(model, rewards.high, true);
    double *sums;
    solver->informed = (struct alpha_matrix){
        NULL, MATRIX_PAD * divide_up(model->actions, MATRIX_PAD), model->actions};
    TAKE(&solver->pool, solver->informed.values, model->states * solver->informed.stride);
    if (!TAKE(&solver->pool, sums, model->observations * model->actions))
        return false;
    for (size_t i = 0; i < model->states * solver->informed.stride; i++)
        solver->informed.values[i] =
            i % solver->informed.stride < model->actions ? ceiling : NO_VECTOR;
    for (size_t state = 0; state < model->states; state++)
        solver->sawtooth.plane[state] = ceiling;
    if (!start_lower(solver, start, ceiling - for_ever(model, rewards.low, false)))
        return solver->vectors.count;
    const double floor = solver->best(&solver->vectors, start).value;
    for (int sees_state = 1; sees_state >= 0; sees_state--) {
        while (goes_on(solver, sweep_upper(solver, sees_state, sums),
                       MAX(sparse_dot(start, solver->sawtooth.plane) - floor,
                           solver->budget->options->precision),
                       sees_state ? 0.35 : 0.5))
            continue;
    }
    return true;
}
