/* The stages of value iteration, and what pruning may lose in each. */
#include "pomdp/exact/iterate.h"

#include <string.h>

enum { MANY_VECTORS = 100 };

static struct range extremes_of(const struct vectors *set)
{
    struct range range = {INFINITY, -INFINITY};
    for (size_t vector = 0; vector < set->count; vector++)
        range = extremes(values_of(set, vector), set->states, range);
    return range;
}

/* How many times in one stage a vector can lose epsilon. */
static double prunings(const migrad_pomdp *model)
{
    return 2 * (double)model->observations;
}

static size_t stage_bytes(const migrad_pomdp *model, size_t count)
{
    return matrix_stride(count) * model->states * sizeof(double) +
           count * (model->observations + 1) * sizeof(uint32_t) + 512;
}

struct stage *migrad_add_vectors(migrad_policy *policy, const struct vectors *set)
{
    struct stage *stage = migrad_policy_add_stage(policy, set->count, true);
    for (size_t vector = 0; stage && vector < set->count; vector++) {
        matrix_append(&stage->matrix, values_of(set, vector), set->states);
        stage->actions[vector] = *action_of(set, vector);
        memcpy(stage->successors + vector * set->observations, successors_of(set, vector),
               set->observations * sizeof(uint32_t));
    }
    return stage;
}

static bool store(struct iteration *iteration, const struct vectors *set)
{
    migrad_policy *policy = iteration->policy;
    return (migrad_budget_claim(iteration->budget, stage_bytes(policy->model, set->count)) &&
            migrad_add_vectors(policy, set)) ||
           budget_stop(iteration->budget, MIGRAD_STOP_MEMORY_LIMIT);
}

static void report(struct iteration *iteration)
{
    const migrad_pomdp *model = iteration->policy->model;
    migrad_solve_report *report = &iteration->budget->report;
    double mass = 0;
    for (size_t state = 0; state < model->states; state++)
        mass += model->start[state];
    report->vectors = last_matrix(iteration)->count;
    // the robot knows the fully observed variables from the start
    const size_t hidden = model->states / model->observed;
    report->value = 0;
    for (size_t first = 0; first < model->states; first += hidden) {
        struct alpha_matrix part = *last_matrix(iteration);
        part.values += first * part.stride;
        report->value +=
            iteration->policy->best(&part, (struct sparse){NULL, model->start + first, hidden})
                .value;
    }
    report->lower = report->value + mass * iteration->rest.low;
    report->upper = report->value + mass * iteration->rest.high;
    if (report->iterations < iteration->budget->options->horizon && !iteration->policy->is_closed)
        report->lower = report->upper = NAN; // they are not yet for the horizon asked for
}

/* Before any backup, the optimum differs from the terminal values by at most this. */
static struct range first_rest(const migrad_pomdp *model, struct range terminal, size_t horizon)
{
    if (horizon)
        return (struct range){0, 0};
    const struct range rewards = reward_range(model);
    return (struct range){for_ever(model, rewards.low, false) - terminal.high,
                          for_ever(model, rewards.high, true) - terminal.low};
}

static bool start(struct iteration *iteration)
{
    const migrad_pomdp *model = iteration->policy->model;
    const migrad_solve_options *options = iteration->budget->options;
    const struct stage *terminal = options->terminal ? stage_for(options->terminal, 0) : NULL;
    struct vectors *set = &iteration->now;
    iteration->now = iteration->before =
        (struct vectors){iteration->budget, model->states, model->observations};
    if (!migrad_backup_init(&iteration->backup, model, iteration->budget) ||
        !migrad_vectors_reserve(set, terminal ? terminal->matrix.count : 1))
        return false;
    iteration->first = terminal ? terminal->matrix : (struct alpha_matrix){NULL, MATRIX_PAD, 1};
    if (!terminal &&
        !TAKE(&iteration->backup.pool, iteration->first.values, MATRIX_PAD * model->states))
        return budget_stop(iteration->budget, MIGRAD_STOP_MEMORY_LIMIT);
    for (; set->count < iteration->first.count; set->count++) {
        matrix_copy_out(&iteration->first, set->count, values_of(set, set->count), model->states);
        memcpy(witness_of(set, set->count), model->start, model->states * sizeof(double));
        memset(successors_of(set, set->count), 0xFF, model->observations * sizeof(uint32_t));
        *action_of(set, set->count) = terminal ? terminal->actions[set->count] : 0;
    }
    iteration->rest = first_rest(model, extremes_of(set), options->horizon);
    iteration->unconverged = iteration->rest.high - iteration->rest.low;
    return true;
}

/* A model whose rows were rounded has countless slivers that only the rounding made. Once they
 * abound, the stages that are left share out the precision that has not been used. */
static double choose_epsilon(const struct iteration *iteration)
{
    const migrad_pomdp *model = iteration->policy->model;
    const migrad_solve_options *options = iteration->budget->options;
    if (options->epsilon > 0)
        return options->epsilon;
    if (!options->horizon || model->most_mass - model->least_mass < 1e-9 ||
        last_matrix(iteration)->count < MANY_VECTORS)
        return iteration->fine_epsilon;
    const double left = (double)(options->horizon - iteration->budget->report.iterations);
    return MAX(iteration->fine_epsilon,
               (0.9 * options->precision - iteration->rest.high) / (prunings(model) * left));
}

static bool step(struct iteration *iteration)
{
    migrad_policy *policy = iteration->policy;
    const migrad_pomdp *model = policy->model;
    struct budget *budget = iteration->budget;
    const migrad_solve_options *options = budget->options;
    const double epsilon = choose_epsilon(iteration);
    SWAP(iteration->now, iteration->before);
    const struct alpha_matrix *previous =
        policy->stages.count || options->terminal ? last_matrix(iteration) : NULL;
    if (!migrad_backup_run(&iteration->backup, previous, epsilon, &iteration->now))
        return false;
    const struct range values = extremes_of(&iteration->now);
    iteration->loss = prunings(model) * (epsilon + ROUNDING * MAX(-values.low, values.high));
    iteration->unconverged *= contraction(model, true);
    struct range rest = contracted(model, iteration->rest);
    rest.high += iteration->loss;
    const bool converged = migrad_converge(iteration, &rest);
    const size_t replaced =
        policy->stages.count ? stage_bytes(model, last_matrix(iteration)->count) : 0;
    if (budget->stop || !store(iteration, &iteration->now))
        return false;
    if (!options->horizon && !options->keep_stages) {
        migrad_policy_keep_last(policy);
        budget_release(budget, replaced);
    }
    policy->is_closed = converged;
    if (options->horizon)
        policy->horizon = converged ? options->horizon : policy->stages.count;
    iteration->rest = rest;
    budget->is_suspended = false;
    budget->report.iterations++;
    report(iteration);
    if (converged || budget->report.iterations == options->horizon)
        return budget_stop(budget, converged ? MIGRAD_STOP_CONVERGED : MIGRAD_STOP_HORIZON);

    migrad_budget_report(budget);
    return !budget->stop;
}

void migrad_solve_exactly(migrad_policy *policy, struct budget *budget)
{
    struct iteration iteration = {policy, budget, migrad_fine_epsilon(policy->model)};
    budget->report.method = MIGRAD_INCREMENTAL_PRUNING;
    budget->is_suspended = true;
    if (start(&iteration)) {
        report(&iteration);
        // from terminal values, even one stage may be past the limits, and they are the result
        budget->is_suspended = !budget->options->terminal;
        while (step(&iteration))
            continue;
        budget->is_suspended = true;
        if (!policy->stages.count && budget->options->terminal)
            store(&iteration, &iteration.before);
    }
    migrad_vectors_free(&iteration.now);
    migrad_vectors_free(&iteration.before);
    migrad_backup_free(&iteration.backup);
}
