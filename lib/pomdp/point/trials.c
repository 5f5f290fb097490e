/* Two kinds of trial share the work. One follows the upper bound to where the gap weighs most, as
 * HSVI does. The other plays the model out, which finds good plans far sooner. */
#include "pomdp/point/lower.h"

#include "core/scalar.h"
#include "pomdp/belief.h"
#include "pomdp/graph.h"

/* A trial of the gap aims to leave this share of it, and those trials get this share of the work.
 */
static const double AIM = 0.8, GAP_SHARE = 0.6;

/* A play ends where the discount is this small, and explores this often. */
static const double FADED = 0.05, EXPLORATION = 0.1;

/* A new vector must gain this share of the gap, over all the steps that matter. */
static const double WORTHWHILE = 0.01;

/* If a graph is needed, the trials leave this share of the time for solving it. */
static const double GRAPH_SHARE = 0.25;

/* A stored policy's values may be too high by this share: SARSOP writes six digits. */
static const double ROUNDED = 1e-4;

enum { MAX_DEPTH = 2000, MAX_PLAY = 150 };

/* The start, given one value of the fully observed variables. */
struct root {
    struct sparse belief;
    double chance, lower, upper;
};

struct trials {
    struct point_solver solver;
    struct belief_arena path;
    struct sparse start; // normalised
    struct root *roots;
    size_t root_count;
    struct step {
        struct arena_span belief;
        uint32_t point;
    } * steps;
    double mass; // of the start belief, which may be slightly off 1
    struct random random;
};

static double *bounds_of(const struct point_solver *solver, uint32_t point)
{
    return solver->action_bounds.at + point * solver->model->actions;
}

/* Puts a belief on the path as a point of the sawtooth. */
static bool visit(struct trials *trials, struct sparse belief, struct step *step)
{
    struct point_solver *solver = &trials->solver;
    const size_t known = solver->sawtooth.points.count, actions = solver->model->actions;
    if (!BUDGETED(solver->budget, solver->action_bounds, (known + 1) * actions) ||
        !arena_add(&trials->path, belief, &step->belief, solver->budget))
        return false;
    belief = arena_belief(&trials->path, step->belief);
    step->point = migrad_sawtooth_point(&solver->sawtooth, belief,
                                        trials->path.value.at + step->belief.first);
    for (size_t action = 0; step->point == known && action < actions; action++)
        bounds_of(solver, step->point)[action] = matrix_value(&solver->informed, action, belief);
    return step->point != UINT32_MAX;
}

/* Old bounds on actions still hold, so only the leader's is renewed, until it stays the leader.
 * Leaves that action's successors, and returns the bound. */
static double lower_ceiling(struct trials *trials, const struct step *step)
{
    struct point_solver *solver = &trials->solver;
    const struct sparse belief = arena_belief(&trials->path, step->belief);
    double *bounds = bounds_of(solver, step->point);
    size_t leader = 0;
    for (size_t renewed = SIZE_MAX; migrad_budget_poll(solver->budget, true); renewed = leader) {
        for (size_t action = 0; action < solver->model->actions; action++)
            leader = bounds[action] > bounds[leader] ? action : leader;
        if (leader == renewed)
            break;
        const double reward = migrad_point_expand(solver, belief, leader),
                     value = reward + migrad_point_evaluate(solver, true);
        bounds[leader] = solver->budget->stop ? bounds[leader] : MIN(bounds[leader], value);
    }
    if (solver->budget->stop)
        return INFINITY;
    double *depth = depth_of(&solver->sawtooth, step->point);
    *depth = fmax(*depth, sparse_dot(belief, solver->sawtooth.plane) - bounds[leader]);
    return bounds[leader];
}

static struct root *widest_root(const struct trials *trials)
{
    struct root *widest = trials->roots;
    for (struct root *root = trials->roots; root < trials->roots + trials->root_count; root++) {
        if (root->chance * (root->upper - root->lower) >
            widest->chance * (widest->upper - widest->lower))
            widest = root;
    }
    return widest;
}

static void close_gap(struct trials *trials, struct root *root)
{
    struct point_solver *solver = &trials->solver;
    double allowed = AIM * (root->upper - root->lower);
    size_t depth = 0;
    for (struct sparse belief = root->belief; depth < MAX_DEPTH &&
                                              migrad_budget_poll(solver->budget, true) &&
                                              visit(trials, belief, &trials->steps[depth]);) {
        lower_ceiling(trials, &trials->steps[depth++]);
        migrad_point_evaluate(solver, false);
        allowed /= solver->model->discount;
        const struct successor *widest = NULL;
        double most = 0;
        for (const struct successor *next = solver->successors;
             next < solver->successors + solver->successor_count; next++) {
            const double excess = next->chance * (next->upper - next->lower.value - allowed);
            widest = excess > most ? next : widest;
            most = MAX(most, excess);
        }
        if (!widest)
            break;
        belief = arena_belief(&solver->next, widest->place);
    }
    while (depth-- && migrad_budget_poll(solver->budget, true)) {
        const struct step *step = &trials->steps[depth];
        const double upper = lower_ceiling(trials, step);
        root->upper = depth ? root->upper : MIN(root->upper, upper);
        migrad_lower_raise(solver, arena_belief(&trials->path, step->belief),
                           bounds_of(solver, step->point));
    }
}

/* Plays take turns to act as the best plan does, as if the state were known, and by the informed
 * bound. */
static size_t choose_action(struct trials *trials, struct sparse belief, uint32_t state,
                            size_t style)
{
    const struct point_solver *solver = &trials->solver;
    if (random_uniform(&trials->random) < EXPLORATION)
        return random_below(&trials->random, solver->model->actions);
    if (style % 2)
        return block_holding(solver, belief)->plans.at[lower_at(solver, belief).vector].action;
    return solver
        ->best(&solver->informed, style % 4 ? belief : (struct sparse){&state, &(double){1}, 1})
        .vector;
}

static struct root *any_root(struct trials *trials)
{
    struct root *root = trials->roots;
    for (double left = trials->root_count > 1 ? random_uniform(&trials->random) : 0;
         root + 1 < trials->roots + trials->root_count && left >= root->chance; root++)
        left -= root->chance;
    return root;
}

static void play(struct trials *trials, const struct root *root, size_t style)
{
    struct point_solver *solver = &trials->solver;
    const migrad_pomdp *model = solver->model;
    struct sparse belief = root->belief;
    uint32_t state = sparse_draw(belief, &trials->random);
    size_t depth = 0;
    for (double weight = 1;
         weight > FADED && depth < MAX_PLAY && migrad_budget_poll(solver->budget, true) &&
         arena_add(&trials->path, belief, &trials->steps[depth].belief, solver->budget);
         weight *= model->discount) {
        belief = arena_belief(&trials->path, trials->steps[depth++].belief);
        if (weight *
                (solver->best(&solver->informed, belief).value - lower_at(solver, belief).value) <
            FADED * (root->upper - root->lower))
            break;
        const size_t action = choose_action(trials, belief, state, style);
        state = sparse_draw(row_of(model, &model->transition, action, state), &trials->random);
        const uint32_t seen =
            sparse_draw(row_of(model, &model->observation, action, state), &trials->random);
        migrad_point_expand(solver, belief, action);
        const struct successor *next = solver->successors, *end = next + solver->successor_count;
        while (next < end && next->observation != seen)
            next++;
        if (next == end)
            break;
        belief = arena_belief(&solver->next, next->place);
    }
    while (depth-- && migrad_budget_poll(solver->budget, true))
        migrad_lower_raise(solver, arena_belief(&trials->path, trials->steps[depth].belief), NULL);
}

static void update_root(const struct point_solver *solver, struct root *root)
{
    root->lower = lower_at(solver, root->belief).value;
    const migrad_solve_options *options = solver->budget->options;
    if (options->warm_start &&
        root->lower - root->upper > options->precision + ROUNDED * fabs(root->lower)) {
        solver->budget->is_overstated = true;
        budget_stop(solver->budget, MIGRAD_STOP_CANCELLED);
    }
    root->upper = MAX(root->upper, root->lower); // by rounding
}

/* False once the bounds are as close as was asked. */
static bool report(struct trials *trials)
{
    struct point_solver *solver = &trials->solver;
    const migrad_pomdp *model = solver->model;
    migrad_solve_report *report = &solver->budget->report;
    double lower = 0, upper = 0;
    for (const struct root *root = trials->roots; root < trials->roots + trials->root_count;
         root++) {
        lower += root->chance * root->lower;
        upper += root->chance * root->upper;
    }
    solver->least_gain = WORTHWHILE * (1 - model->discount) * (upper - lower) * (1 - AIM);
    report->vectors = solver->vector_count;
    report->value = report->lower = trials->mass * lower;
    report->upper = trials->mass * upper;
    return report->upper - report->lower >
               MAX(solver->budget->options->precision, 1e-8 * fabs(report->upper)) ||
           budget_stop(solver->budget, MIGRAD_STOP_CONVERGED);
}

static bool take_scratch(struct trials *trials)
{
    struct point_solver *solver = &trials->solver;
    const migrad_pomdp *model = solver->model;
    const size_t states = model->states, threads = solver->budget->options->threads;
    struct pool *pool = &solver->pool;
    TAKE(pool, solver->predicted, states);
    TAKE(pool, solver->scratch, states);
    TAKE(pool, solver->vector, states);
    TAKE(pool, solver->dense, threads * states);
    TAKE(pool, solver->reached, states + 1);
    TAKE(pool, solver->marks, states / 64 + 1);
    TAKE(pool, solver->slots, model->observations);
    TAKE(pool, solver->chosen, model->observations);
    TAKE(pool, solver->successors, model->observations);
    TAKE(pool, solver->sawtooth.plane, states);
    TAKE(pool, solver->sawtooth.first_groups, states);
    TAKE(pool, trials->steps, MAX_DEPTH);
    TAKE(pool, solver->stamps, states);
    TAKE(pool, solver->blocks, solver->partition.count);
    for (size_t block = 0;
         !pool->failed && solver->partition.count > 1 && block < solver->partition.count; block++)
        solver->blocks[block].vectors.rows = solver->partition.rank_of;
    solver->budget->bytes += states * sizeof(double) * (10 + threads + model->actions + MATRIX_PAD);
    return !pool->failed;
}

/* The fully observed variables' values; or, in a flat model, what its tables reveal. A graph needs
 * whole vectors, and a warm start may have others. */
static bool find_blocks(struct point_solver *solver)
{
    const migrad_pomdp *model = solver->model;
    const migrad_solve_options *options = solver->budget->options;
    if (model->observed > 1 || options->needs_graph || options->warm_start)
        return migrad_partition_evenly(&solver->partition, model->states,
                                       options->needs_graph ? 1 : model->observed);
    return migrad_partition_from(&solver->partition, model, model->start);
}

static bool find_roots(struct trials *trials)
{
    struct point_solver *solver = &trials->solver;
    const migrad_pomdp *model = solver->model;
    const size_t hidden = model->states / model->observed;
    uint32_t *index;
    double *value, *given;
    TAKE(&solver->pool, index, model->states);
    TAKE(&solver->pool, value, model->states);
    TAKE(&solver->pool, given, model->states);
    if (!TAKE(&solver->pool, trials->roots, model->observed))
        return false;
    trials->mass = sparse_sum((struct sparse){NULL, model->start, model->states});
    size_t count = 0;
    for (size_t first = 0; first < model->states; first += hidden) {
        const size_t before = count;
        const double mass = sparse_sum((struct sparse){NULL, model->start + first, hidden});
        for (size_t state = first; state < first + hidden; state++) {
            if (model->start[state] > 1e-200) {
                index[count] = (uint32_t)state;
                value[count] = model->start[state] / trials->mass;
                given[count++] = model->start[state] / mass;
            }
        }
        const struct sparse belief = {index + before, given + before, count - before};
        if (belief.count) {
            trials->roots[trials->root_count++] = (struct root){belief, mass / trials->mass};
            block_holding(solver, belief)->start = belief;
        }
    }
    trials->start = (struct sparse){index, value, count};
    return true;
}

/* The policy takes the vectors over, so that they are never held twice. */
static bool hand_over(struct point_solver *solver, migrad_policy *policy)
{
    struct stage *stage = migrad_policy_add_empty_stage(policy, solver->vector_count);
    const size_t count = solver->partition.count;
    if (!stage ||
        (count > 1 && !migrad_blocks_init(&policy->blocks, solver->model, &solver->partition)))
        return false;
    policy->blocks.whole = solver->whole;
    for (size_t block = 0, first = 0; block < count; block++) {
        struct lower_block *own = &solver->blocks[block];
        for (size_t vector = 0; vector < own->vectors.count; vector++)
            stage->actions[first + vector] = own->plans.at[vector].action;
        if (count > 1) {
            policy->blocks.at[block] = (struct block_vectors){own->vectors, first};
        } else {
            stage->matrix = own->vectors;
            stage->adopted = own->vectors.values;
        }
        own->vectors.values = NULL;
        first += own->vectors.count;
    }
    return true;
}

/* A vector that was made for no belief takes the start. */
static struct sparse witness_of(const struct point_solver *solver, size_t vector)
{
    const struct lower_block *block = solver->blocks;
    const struct arena_span witness = block->plans.at[vector].witness;
    return witness.count ? arena_belief(&block->witnesses, witness) : block->start;
}

/* Each node leads to the vector that is best after its witness. An observation that cannot come
 * there stays at the node. Then the vectors become what the graph earns. */
static bool add_graph(struct trials *trials, migrad_policy *policy)
{
    struct point_solver *solver = &trials->solver;
    const migrad_pomdp *model = solver->model;
    struct budget *budget = solver->budget;
    struct stage *stage = policy->stages.at;
    const int stop = atomic_exchange(&budget->stop, MIGRAD_STOP_NOT_YET);
    if (!TAKE(&stage->pool, stage->successors, stage->matrix.count * model->observations))
        return false;
    budget->is_suspended = true;
    for (uint32_t node = 0; node < stage->matrix.count; node++) {
        uint32_t *successors = stage->successors + node * model->observations;
        for (size_t i = 0; i < model->observations; i++)
            successors[i] = node;
        migrad_point_expand(solver, witness_of(solver, node), stage->actions[node]);
        if (budget->stop)
            return false;
        for (const struct successor *next = solver->successors;
             next < solver->successors + solver->successor_count; next++)
            successors[next->observation] =
                (uint32_t)solver->best(&stage->matrix, arena_belief(&solver->next, next->place))
                    .vector;
    }
    budget->is_suspended = false;
    policy->is_closed =
        migrad_graph_solve(model, stage, 0, budget->options->precision / 100, budget);
    budget->report.value = 0;
    for (const struct root *root = trials->roots; root < trials->roots + trials->root_count; root++)
        budget->report.value +=
            trials->mass * root->chance * solver->best(&stage->matrix, root->belief).value;
    budget->stop = stop;
    return policy->is_closed;
}

/* Whether the trials may go on. */
static bool has_time(struct budget *budget)
{
    const migrad_solve_options *options = budget->options;
    if (options->needs_graph && options->time_limit > 0 &&
        migrad_budget_elapsed(budget) > (1 - GRAPH_SHARE) * options->time_limit)
        budget_stop(budget, MIGRAD_STOP_TIME_LIMIT);
    return !budget->stop;
}

static void start_roots(struct trials *trials)
{
    struct point_solver *solver = &trials->solver;
    solver->budget->is_suspended = true; // the result is at least the warm start's
    for (struct root *root = trials->roots; root < trials->roots + trials->root_count; root++) {
        struct choice best = lower_at(solver, root->belief);
        if (solver->stored)
            migrad_lower_borrow(solver, root->belief, &best);
        root->upper = solver->best(&solver->informed, root->belief).value;
        update_root(solver, root);
    }
    solver->budget->is_suspended = false;
}

static void run_trials(struct trials *trials)
{
    struct point_solver *solver = &trials->solver;
    struct budget *budget = solver->budget;
    for (size_t gap_work = 0, plays = 0; report(trials) && has_time(budget);
         budget->report.iterations++) {
        const size_t before = solver->work;
        const bool is_play = (double)gap_work > GAP_SHARE * (double)before;
        struct root *root = is_play ? any_root(trials) : widest_root(trials);
        trials->path.index.count = 0;
        if (is_play) {
            play(trials, root, plays++);
            solver->work += 100;
        } else {
            close_gap(trials, root);
            gap_work += solver->work - before;
        }
        // a trial from one root may help the others too
        update_root(solver, root);
        if (trials->root_count > 1)
            update_root(solver, &trials->roots[budget->report.iterations % trials->root_count]);
    }
    for (size_t i = 0; i < trials->root_count; i++)
        update_root(solver, &trials->roots[i]);
    report(trials);
}

void migrad_solve_by_points(migrad_policy *policy, struct budget *budget)
{
    struct trials trials = {{.model = policy->model,
                             .budget = budget,
                             .best = policy->best,
                             .depth = SIMD_PICK(budget->options->isa, migrad_sawtooth_depth),
                             .sawtooth.budget = budget},
                            .random = random_stream(0, RANDOM_TRIALS, 0, 1)};
    struct point_solver *solver = &trials.solver;
    budget->report = (migrad_solve_report){sizeof budget->report, MIGRAD_POINT_BASED, .value = NAN,
                                           .lower = NAN, .upper = NAN};
    const size_t blocks = find_blocks(solver) ? solver->partition.count : 0;
    if (blocks && take_scratch(&trials) && find_roots(&trials) &&
        migrad_point_start(solver, trials.start)) {
        start_roots(&trials);
        run_trials(&trials);
        const bool is_made = hand_over(solver, policy) &&
                             (!budget->options->needs_graph || add_graph(&trials, policy));
        if (!is_made && policy->stages.count) {
            free(policy->stages.at->adopted);
            migrad_pool_free(&policy->stages.at[--policy->stages.count].pool);
        }
    }
    for (size_t block = 0; solver->blocks && block < blocks; block++) {
        free(solver->blocks[block].vectors.values);
        free(solver->blocks[block].plans.at);
        arena_free(&solver->blocks[block].witnesses);
    }
    arena_free(&trials.path);
    arena_free(&solver->next);
    migrad_pool_free(&solver->partition.pool);
    free(solver->action_bounds.at);
    migrad_sawtooth_free(&solver->sawtooth);
    migrad_pool_free(&solver->pool);
}
