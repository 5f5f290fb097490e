/* When value iteration may stop, how far it then is from the optimum, and closing its graph. */
#include "pomdp/iterate.h"

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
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

bool migrad_converge(struct iteration *iteration, struct range *rest)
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
