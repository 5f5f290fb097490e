/* Exact value iteration: stages, when to stop, and how far the result can be from the optimum. */
#include "core/scalar.h"
#include "pomdp/backup.h"
#include "pomdp/solvers.h"

#include <string.h>

enum { MANY_VECTORS = 100 };

struct range {
    double low, high;
};

struct iteration {
    migrad_policy *policy;
    struct budget *budget;
    double fine_epsilon;
    struct backup backup;
    struct vectors now, before;
    struct sheet first; // the terminal values
    struct range rest;  // the optimum less `now`, everywhere
    double loss;        // the most that pruning loses in one stage
    double unconverged; // the width of `rest` if pruning lost nothing
};

static const struct sheet *last_sheet(const struct iteration *iteration)
{
    return iteration->policy->stages.count ? &stage_for(iteration->policy, 0)->sheet
                                           : &iteration->first;
}

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static struct range extremes(const double *values, size_t count, struct range range)
{
    for (size_t i = 0; i < count; i++)
        range = (struct range){MIN(range.low, values[i]), MAX(range.high, values[i])};
    return range;
}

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
    return sheet_stride(count) * model->states * sizeof(double) +
           count * (model->observations + 1) * sizeof(uint32_t) + 512;
}

static bool store(struct iteration *iteration, const struct vectors *set)
{
    const migrad_pomdp *model = iteration->policy->model;
    struct stage *stage = migrad_budget_claim(iteration->budget, stage_bytes(model, set->count))
                              ? migrad_policy_add_stage(iteration->policy, set->count, true)
                              : NULL;
    for (size_t vector = 0; stage && vector < set->count; vector++) {
        sheet_append(&stage->sheet, values_of(set, vector), model->states);
        stage->actions[vector] = *action_of(set, vector);
        memcpy(stage->successors + vector * model->observations, successors_of(set, vector),
               model->observations * sizeof(uint32_t));
    }
    return stage || budget_stop(iteration->budget, MIGRAD_STOP_MEMORY_LIMIT);
}

static void report(struct iteration *iteration)
{
    const migrad_pomdp *model = iteration->policy->model;
    migrad_solve_report *report = &iteration->budget->report;
    double mass = 0;
    for (size_t state = 0; state < model->states; state++)
        mass += model->start[state];
    report->vectors = last_sheet(iteration)->count;
    report->value =
        iteration->policy
            ->best(last_sheet(iteration), (struct sparse){NULL, model->start, model->states})
            .value;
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
    const struct range rewards = extremes(model->expected, model->actions * model->states,
                                          (struct range){INFINITY, -INFINITY});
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
        !migrad_vectors_reserve(set, terminal ? terminal->sheet.count : 1))
        return false;
    iteration->first = terminal ? terminal->sheet : (struct sheet){NULL, SHEET_PAD, 1};
    if (!terminal &&
        !TAKE(&iteration->backup.pool, iteration->first.values, SHEET_PAD * model->states))
        return budget_stop(iteration->budget, MIGRAD_STOP_MEMORY_LIMIT);
    for (; set->count < iteration->first.count; set->count++) {
        sheet_copy_out(&iteration->first, set->count, values_of(set, set->count), model->states);
        memcpy(witness_of(set, set->count), model->start, model->states * sizeof(double));
        memset(successors_of(set, set->count), 0xFF, model->observations * sizeof(uint32_t));
        *action_of(set, set->count) = terminal ? terminal->actions[set->count] : 0;
    }
    iteration->rest = first_rest(model, extremes_of(set), options->horizon);
    iteration->unconverged = iteration->rest.high - iteration->rest.low;
    return true;
}

static struct range contracted(const migrad_pomdp *model, struct range range)
{
    return (struct range){range.low * contraction(model, range.low < 0),
                          range.high * contraction(model, range.high > 0)};
}

/* How the last backup changed the value at the new witnesses: the true range is no narrower. */
static struct range sampled_change(const struct iteration *iteration)
{
    const struct vectors *now = &iteration->now;
    struct range change = {INFINITY, -INFINITY};
    for (size_t vector = 0; vector < now->count; vector += 1 + now->count / 64) {
        const double *witness = witness_of(now, vector);
        const double gain =
            dot(witness, values_of(now, vector), now->states) -
            iteration->policy
                ->best(last_sheet(iteration), (struct sparse){NULL, witness, now->states})
                .value;
        change = extremes(&gain, 1, change);
    }
    return change;
}

/* Widens a sampled range until it holds at every belief. */
static struct range proven_change(struct iteration *iteration, struct range change, double slack)
{
    struct backup *backup = &iteration->backup;
    struct pack *now = &backup->workers->packs[0], *before = &backup->workers->packs[1];
    uint32_t *all = backup->workers->states;
    for (uint32_t state = 0; state < iteration->now.states; state++)
        all[state] = state;
    if (!migrad_pack_vectors(now, all, iteration->now.states, &iteration->now) ||
        !migrad_pack_vectors(before, all, iteration->now.states, &iteration->before) ||
        !backup->kernels->ready(backup->pruners, now, before->sheet.count))
        return (struct range){-INFINITY, INFINITY};
    change.high = backup->kernels->rise(backup->pruners, now, before, change.high, slack);
    change.low = -backup->kernels->rise(backup->pruners, before, now, -change.low, slack);
    return change;
}

/* MacQueen's bounds: if a backup changed the value by this much, all later ones add up to that.
 * Their width shrinks much faster than the change itself. */
static struct range still_to_come(const struct iteration *iteration, struct range change)
{
    const migrad_pomdp *model = iteration->policy->model;
    const size_t horizon = iteration->budget->options->horizon;
    if (horizon) { // a shift would differ from stage to stage, so the change itself must be small
        const double left = (double)(horizon - iteration->budget->report.iterations - 1),
                     growth = contraction(model, true);
        const double most = MAX(-change.low, change.high) *
                            (growth < 1 ? MIN(left, 1 / (1 - growth)) : left * pow(growth, left));
        return (struct range){-most, most};
    }
    change = contracted(model, change);
    return (struct range){for_ever(model, change.low, false), for_ever(model, change.high, true)};
}

/* Moves `now` to the middle of its bounds, and drops the slivers that convergence would remove. */
static bool finish_vectors(struct iteration *iteration, double shift, double sliver)
{
    struct vectors *now = &iteration->now, *kept = &iteration->backup.sum;
    for (size_t vector = 0; vector < now->count; vector++) {
        for (size_t state = 0; state < now->states; state++)
            values_of(now, vector)[state] += shift;
    }
    if (!migrad_backup_prune(&iteration->backup, now, sliver, kept))
        return false;
    SWAP(*now, *kept);
    return true;
}

/* The new vector that takes the place of an old one: the most alike, apart from a constant. */
static uint32_t heir_of(const struct iteration *iteration, size_t old, double tolerance)
{
    const struct vectors *now = &iteration->now;
    const double *values = values_of(&iteration->before, old),
                 *witness = witness_of(&iteration->before, old);
    double best = -INFINITY, least_spread = INFINITY;
    uint32_t heir = 0;
    for (size_t vector = 0; vector < now->count; vector++)
        best = fmax(best, dot(witness, values_of(now, vector), now->states));
    for (uint32_t vector = 0; vector < now->count; vector++) {
        if (dot(witness, values_of(now, vector), now->states) <
            best - tolerance - ROUNDING * fabs(best))
            continue;
        struct range gap = {INFINITY, -INFINITY};
        for (size_t state = 0; state < now->states; state++)
            gap = extremes(&(double){values_of(now, vector)[state] - values[state]}, 1, gap);
        heir = gap.high - gap.low < least_spread ? vector : heir;
        least_spread = MIN(least_spread, gap.high - gap.low);
    }
    return heir;
}

static void close_graph(struct iteration *iteration, double tolerance)
{
    const struct vectors *now = &iteration->now, *before = &iteration->before;
    for (size_t old = 0; old < before->count; old++)
        *action_of(before, old) = heir_of(iteration, old, tolerance);
    for (size_t vector = 0; vector < now->count; vector++) {
        for (uint32_t *next = successors_of(now, vector); next < action_of(now, vector); next++)
            *next = *next == MIGRAD_ANY ? *next : *action_of(before, *next);
    }
}

/* If `now` is close enough to the optimum, finishes it and narrows `rest`. */
static bool converge(struct iteration *iteration, struct range *rest)
{
    const migrad_pomdp *model = iteration->policy->model;
    const migrad_solve_options *options = iteration->budget->options;
    const double wanted = options->horizon ? options->precision / 100 : options->precision;
    if (iteration->budget->report.iterations + 1 == options->horizon)
        return false;
    // the noise of pruning may keep the bounds apart, though the discount has long since won
    const bool is_overdue = !options->horizon && iteration->unconverged <= wanted / 100;
    const struct range sampled = sampled_change(iteration);
    struct range to_come = still_to_come(iteration, sampled);
    if (!is_overdue && !(to_come.high - to_come.low <= wanted / 2))
        return false;
    to_come = still_to_come(
        iteration,
        proven_change(iteration, sampled,
                      wanted / 8 / (1 + still_to_come(iteration, (struct range){1, 1}).high)));
    if (!is_overdue && !(to_come.high - to_come.low <= wanted))
        return false;

    struct range proven = {rest->low + to_come.low,
                           rest->high + to_come.high +
                               still_to_come(iteration, (struct range){0, iteration->loss}).high};
    if (!options->horizon)
        proven =
            (struct range){MAX(rest->low, to_come.low),
                           MIN(rest->high, to_come.high + for_ever(model, iteration->loss, true))};
    const double shift =
        options->horizon ? 0 : clamp((to_come.low + to_come.high) / 2, proven.low, proven.high);
    if (!finish_vectors(iteration, shift, wanted / 4))
        return false;
    close_graph(iteration, wanted);
    *rest = (struct range){proven.low - shift, proven.high - shift + wanted / 4};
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
        last_sheet(iteration)->count < MANY_VECTORS)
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
    if (!migrad_backup_run(&iteration->backup, last_sheet(iteration), epsilon, &iteration->now))
        return false;
    const struct range values = extremes_of(&iteration->now);
    iteration->loss = prunings(model) * (epsilon + ROUNDING * MAX(-values.low, values.high));
    iteration->unconverged *= contraction(model, true);
    struct range rest = contracted(model, iteration->rest);
    rest.high += iteration->loss;
    const bool converged = converge(iteration, &rest);
    const size_t replaced =
        policy->stages.count ? stage_bytes(model, last_sheet(iteration)->count) : 0;
    if (budget->stop || !store(iteration, &iteration->now))
        return false;
    if (!options->horizon && !options->keep_stages) {
        migrad_policy_keep_last(policy);
        budget_release(budget, replaced);
    }
    policy->is_closed = converged;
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
