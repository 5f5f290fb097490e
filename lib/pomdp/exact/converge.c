/* When value iteration may stop, how far it then is from the optimum, and closing its graph. */
#include "pomdp/exact/iterate.h"
#include "pomdp/graph.h"

/* After a graph fails, the stages grow by one part in this many, so that failures cost little. */
enum { RETRY_SHARE = 8 };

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
                ->best(last_matrix(iteration), (struct sparse){NULL, witness, now->states})
                .value;
        change = extremes(&gain, 1, change);
    }
    return change;
}

/* Widens a sampled range until it holds at every belief. */
static struct range proven_change(struct iteration *iteration, struct range change, double slack)
{
    struct backup *backup = &iteration->backup;
    struct packed_vectors *now = &backup->workers->packs[0], *before = &backup->workers->packs[1];
    uint32_t *all = backup->workers->states;
    for (uint32_t state = 0; state < iteration->now.states; state++)
        all[state] = state;
    if (!migrad_pack_vectors(now, all, iteration->now.states, &iteration->now) ||
        !migrad_pack_vectors(before, all, iteration->now.states, &iteration->before) ||
        !backup->kernels->ready(backup->pruners, now, before->matrix.count))
        return (struct range){-INFINITY, INFINITY};
    change.high = backup->kernels->rise(backup->pruners, now, before, change.high, slack);
    change.low = -backup->kernels->rise(backup->pruners, before, now, -change.low, slack);
    return change;
}

/* Steps after the stage being made; 0 if there is no end. */
static size_t steps_left(const struct iteration *iteration)
{
    const size_t horizon = iteration->budget->options->horizon;
    return horizon ? horizon - iteration->budget->report.iterations - 1 : 0;
}

/* The node that takes the place of an old vector: of those within `slack` of the best at its
 * witness, the one that falls least short of it in any state. */
static uint32_t heir_of(const struct vectors *before, size_t old, const struct vectors *nodes,
                        double slack)
{
    const double *values = values_of(before, old), *witness = witness_of(before, old);
    double best = -INFINITY, least = INFINITY;
    uint32_t heir = 0;
    for (size_t node = 0; node < nodes->count; node++)
        best = fmax(best, dot(witness, values_of(nodes, node), nodes->states));
    for (uint32_t node = 0; node < nodes->count; node++) {
        if (dot(witness, values_of(nodes, node), nodes->states) <
            best - slack - ROUNDING * fabs(best))
            continue;
        double shortfall = -INFINITY;
        for (size_t state = 0; state < nodes->states; state++)
            shortfall = MAX(shortfall, values[state] - values_of(nodes, node)[state]);
        heir = shortfall < least ? node : heir;
        least = MIN(least, shortfall);
    }
    return heir;
}

/* Turns successors in the stage before into successors among `nodes`. */
static void close_graph(const struct vectors *before, const struct vectors *nodes, double slack)
{
    for (size_t old = 0; old < before->count; old++)
        *action_of(before, old) = heir_of(before, old, nodes, slack);
    for (size_t node = 0; node < nodes->count; node++) {
        for (uint32_t *next = successors_of(nodes, node); next < action_of(nodes, node); next++)
            *next = *next == MIGRAD_ANY ? *next : *action_of(before, *next);
    }
}

/* What a graph should earn: the values of `now`, raised by `shift`. */
struct target {
    double shift, precision;
};

/* Per unit of the start belief's mass, which may be slightly off 1. */
static double value_at_start(const migrad_pomdp *model, const struct vectors *set)
{
    double best = -INFINITY, mass = 0;
    for (size_t state = 0; state < model->states; state++)
        mass += model->start[state];
    for (size_t vector = 0; vector < set->count; vector++)
        best = fmax(best, dot(model->start, values_of(set, vector), set->states));
    return best / mass;
}

/* The most that a graph's values fall short, at the start and at the witness of every vector. */
static double shortfall_of(const struct iteration *iteration, const struct alpha_matrix *earned,
                           const struct target *target)
{
    const struct vectors *now = &iteration->now;
    const double *start = iteration->policy->model->start;
    double most = -INFINITY, promised = -INFINITY;
    for (size_t vector = 0; vector < now->count; vector++) {
        const struct sparse witness = {NULL, witness_of(now, vector), now->states};
        most = MAX(most, dot(witness.value, values_of(now, vector), now->states) -
                             iteration->policy->best(earned, witness).value);
        promised = MAX(promised, dot(start, values_of(now, vector), now->states));
    }
    const double at_start =
        promised - iteration->policy->best(earned, (struct sparse){NULL, start, now->states}).value;
    return MAX(most, at_start) + target->shift;
}

/* Closes `nodes` into a graph, solves it, and returns its shortfall. With no horizon, the nodes
 * take the values that they earn. */
static double try_graph(struct iteration *iteration, struct vectors *nodes, double slack,
                        const struct target *target)
{
    const migrad_pomdp *model = iteration->policy->model;
    const size_t left = steps_left(iteration);
    close_graph(&iteration->before, nodes, slack);
    migrad_policy *graph = migrad_policy_new(model, iteration->budget->options->isa);
    struct stage *stage = graph ? migrad_add_vectors(graph, nodes) : NULL;
    double shortfall = INFINITY;
    if (stage &&
        migrad_graph_solve(model, stage, left, target->precision / 100, iteration->budget)) {
        shortfall = shortfall_of(iteration, &stage->matrix, target);
        for (size_t node = 0; !left && node < nodes->count; node++)
            matrix_copy_out(&stage->matrix, node, values_of(nodes, node), nodes->states);
    } else {
        budget_stop(iteration->budget, MIGRAD_STOP_MEMORY_LIMIT);
    }
    migrad_policy_destroy(graph);
    return shortfall;
}

/* Puts the steps of value iteration in front of a graph, as new nodes, until it falls short by no
 * more than `allowed`. Each step shrinks the shortfall by the discount, whatever the graph. */
static bool extend_graph(struct iteration *iteration, struct vectors *nodes, double shortfall,
                         double allowed, const struct target *target)
{
    const migrad_pomdp *model = iteration->policy->model;
    struct vectors *added = &iteration->before;
    for (double bound = shortfall; shortfall > allowed && bound > allowed / 100;
         bound *= contraction(model, true)) {
        migrad_policy *graph = migrad_policy_new(model, iteration->budget->options->isa);
        const struct stage *stage = graph ? migrad_add_vectors(graph, nodes) : NULL;
        shortfall = stage ? shortfall_of(iteration, &stage->matrix, target) : INFINITY;
        if (!stage)
            budget_stop(iteration->budget, MIGRAD_STOP_MEMORY_LIMIT);
        else if (shortfall > allowed && migrad_backup_run(&iteration->backup, &stage->matrix,
                                                          iteration->fine_epsilon, added))
            migrad_vectors_extend(nodes, added);
        migrad_policy_destroy(graph);
        if (iteration->budget->stop)
            return false;
    }
    return true;
}

/* Makes `now` a graph that has been solved, and earns the target. A graph without the slivers that
 * convergence would remove is tried first. If neither will do, `now` is left as it was. */
static bool adopt_graph(struct iteration *iteration, const struct target *target, bool must)
{
    const migrad_pomdp *model = iteration->policy->model;
    struct vectors *now = &iteration->now, nodes = {now->budget, now->states, now->observations};
    const double allowed =
        target->precision / 2 +
        still_to_come(model, (struct range){0, iteration->loss}, steps_left(iteration)).high;
    double shortfall = INFINITY;
    if (migrad_backup_prune(&iteration->backup, now, target->precision / 4, &nodes))
        shortfall = try_graph(iteration, &nodes, target->precision, target);
    if (shortfall > allowed) {
        nodes.count = 0;
        if (!iteration->budget->stop && migrad_vectors_extend(&nodes, now))
            shortfall = try_graph(iteration, &nodes, INFINITY, target);
    }
    const bool earns = !iteration->budget->stop &&
                       (shortfall <= allowed ||
                        (must && extend_graph(iteration, &nodes, shortfall, allowed, target)));
    if (earns)
        SWAP(*now, nodes);
    budget_release(nodes.budget, nodes.capacity * record_length(&nodes) * sizeof(double));
    migrad_vectors_free(&nodes);
    return earns;
}

bool migrad_converge(struct iteration *iteration, struct range *rest)
{
    const migrad_pomdp *model = iteration->policy->model;
    const migrad_solve_options *options = iteration->budget->options;
    const size_t done = iteration->budget->report.iterations, left = steps_left(iteration);
    const double wanted = left ? options->precision / 100 : options->precision;
    // the noise of pruning may keep the bounds apart, though the discount has long since won
    const bool is_overdue = !options->horizon && iteration->unconverged <= wanted / 100;
    if (done + 1 == options->horizon || (done < iteration->next_try && !is_overdue))
        return false;
    const struct range sampled = sampled_change(iteration);
    struct range to_come = still_to_come(model, sampled, left);
    if (!is_overdue && !(to_come.high - to_come.low <= wanted / 2))
        return false;
    const double slack = wanted / 8 / (1 + still_to_come(model, (struct range){1, 1}, left).high);
    to_come = still_to_come(model, proven_change(iteration, sampled, slack), left);
    if (!is_overdue && !(to_come.high - to_come.low <= wanted))
        return false;

    const struct range proven =
        left ? (struct range){rest->low + to_come.low,
                              rest->high + to_come.high +
                                  still_to_come(model, (struct range){0, iteration->loss}, left)
                                      .high}
             : (struct range){
                   MAX(rest->low, to_come.low),
                   MIN(rest->high, to_come.high + for_ever(model, iteration->loss, true))};
    const double middle = clamp((to_come.low + to_come.high) / 2, proven.low, proven.high),
                 before = value_at_start(model, &iteration->now);
    iteration->next_try = done + 1 + done / RETRY_SHARE;
    if (!adopt_graph(iteration, &(struct target){left ? 0 : middle, wanted}, is_overdue))
        return false;
    const double gain = value_at_start(model, &iteration->now) - before;
    // what a graph earns is itself a bound on the optimum
    *rest = (struct range){left ? proven.low - gain : MAX(proven.low - gain, 0),
                           left ? proven.high - gain : MAX(proven.high - gain, 0)};
    return true;
}
