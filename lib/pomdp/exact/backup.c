#include "pomdp/exact/backup.h"

#include "core/scalar.h"

#include <string.h>

enum { PROJECTIONS_AT_ONCE = 64, PAIRS_PER_CHUNK = 1024, SHARED_PROJECTIONS = 48 };

/* With fewer states, a projection takes less time than is worth a look at the clock. */
enum { POLLED_STATES = 64 };

static size_t actions_at_once(const migrad_pomdp *model)
{
    return MIN(divide_up(PROJECTIONS_AT_ONCE, model->observations), model->actions);
}

bool migrad_backup_init(struct backup *backup, const migrad_pomdp *model, struct budget *budget)
{
    const migrad_solve_options *options = budget->options;
    const struct vectors empty = {budget, model->states, model->observations};
    *backup = (struct backup){.model = model,
                              .budget = budget,
                              .kernels = SIMD_PICK(options->isa, migrad_prune_kernels),
                              .sum = empty,
                              .spare = empty,
                              .candidates = empty};
    TAKE(&backup->pool, backup->pruners, options->threads);
    TAKE(&backup->pool, backup->workers, options->threads);
    if (!TAKE(&backup->pool, backup->projected, actions_at_once(model) * model->observations))
        return budget_stop(budget, MIGRAD_STOP_MEMORY_LIMIT);
    backup->threads = options->threads;
    for (size_t i = 0; i < backup->threads; i++) {
        backup->pruners[i] = (struct pruner){budget, .is_callers = i == 0};
        TAKE(&backup->pool, backup->workers[i].states, model->states + 1);
        TAKE(&backup->pool, backup->workers[i].seen, model->states);
    }
    // a projection's one successor is kept where a sum keeps its action
    for (size_t i = 0; i < actions_at_once(model) * model->observations; i++)
        backup->projected[i] = (struct vectors){budget, model->states, 0};
    for (size_t i = 0; i < MAX_CHUNKS; i++)
        backup->parts[i] = empty;
    return !backup->pool.failed || budget_stop(budget, MIGRAD_STOP_MEMORY_LIMIT);
}

void migrad_backup_free(struct backup *backup)
{
    for (size_t i = 0; i < backup->threads; i++) {
        migrad_pool_free(&backup->pruners[i].memory.pool);
        migrad_pool_free(&backup->workers[i].packs[0].memory.pool);
        migrad_pool_free(&backup->workers[i].packs[1].memory.pool);
    }
    for (size_t i = 0;
         backup->projected && i < actions_at_once(backup->model) * backup->model->observations; i++)
        migrad_vectors_free(&backup->projected[i]);
    for (size_t i = 0; i < MAX_CHUNKS; i++)
        migrad_vectors_free(&backup->parts[i]);
    migrad_vectors_free(&backup->sum);
    migrad_vectors_free(&backup->spare);
    migrad_vectors_free(&backup->candidates);
    migrad_pool_free(&backup->pool);
}

static void unpack(const struct packed_vectors *pack, const double *packed, double *values,
                   size_t states)
{
    memset(values, 0, states * sizeof *values);
    for (size_t dim = 0; dim < pack->dims; dim++)
        values[pack->states[dim]] = packed[dim];
}

/* γ Σ T O α for every α of the last stage, in the states from which the observation can come. */
static bool pack_projections(const struct backup *backup, struct worker *worker, size_t action,
                             uint32_t observation)
{
    const migrad_pomdp *model = backup->model;
    const struct alpha_matrix *previous = backup->previous;
    struct packed_vectors *pack = worker->packs;
    size_t dims = 0;
    for (size_t to = 0; to < model->states; to++)
        worker->seen[to] = sparse_at(row_of(model, &model->observation, action, to), observation);
    for (uint32_t from = 0; from < model->states; from++) {
        if (sparse_dot(row_of(model, &model->transition, action, from), worker->seen) > 0)
            worker->states[dims++] = from;
    }
    if (!migrad_pack_start(pack, worker->states, dims, previous->count, backup->budget))
        return false;
    for (size_t dim = 0; dim < dims; dim++) {
        const struct sparse moves = row_of(model, &model->transition, action, pack->states[dim]);
        double *restrict sums = memset(pack->matrix.values + dim * pack->matrix.stride, 0,
                                       previous->count * sizeof *sums);
        for (size_t i = 0; i < moves.count; i++) {
            const double weight = model->discount * moves.value[i] * worker->seen[moves.index[i]];
            const double *values = previous->values + moves.index[i] * previous->stride;
            for (size_t vector = 0; vector < (weight > 0 ? previous->count : 0); vector++)
                sums[vector] += weight * values[vector];
        }
    }
    migrad_pack_finish(pack);
    return true;
}

/* An impossible observation leaves an empty set. */
static void project_task(void *context, size_t task, size_t thread)
{
    const struct backup *backup = context;
    const size_t states = backup->model->states, observations = backup->model->observations;
    struct pruner *pruner = &backup->pruners[thread];
    const struct packed_vectors *pack = backup->workers[thread].packs;
    struct vectors *set = &backup->projected[task];
    set->count = 0;
    if ((states >= POLLED_STATES && !migrad_budget_poll(backup->budget, pruner->is_callers)) ||
        !pack_projections(backup, &backup->workers[thread],
                          backup->first_action + task / observations,
                          (uint32_t)(task % observations)) ||
        !pack->dims || !backup->kernels->prune(pruner, 1, pack, NULL) ||
        !migrad_vectors_reserve(set, pruner->kept.count))
        return;
    for (; set->count < pruner->kept.count; set->count++) {
        const uint32_t id = *action_of(set, set->count) = pruner->kept_ids[set->count];
        unpack(pack, pack->rows + id * pack->width, values_of(set, set->count), states);
        unpack(pack, pruner->witnesses + id * pack->width, witness_of(set, set->count), states);
    }
    pruner->work += states * backup->previous->count / 8;
}

/* The sum so far, plus the projections of one observation. */
struct cross_sum {
    struct backup *backup;
    const struct vectors *projected;
    size_t observation, chunks;
    bool sum_is_outer; // the larger set gives the regions, and the smaller is pruned within each
};

static double *add_pair(const struct cross_sum *cross, size_t outer, size_t inner,
                        struct vectors *result)
{
    const struct vectors *sum = &cross->backup->sum;
    const size_t of_sum = cross->sum_is_outer ? outer : inner,
                 projection = cross->sum_is_outer ? inner : outer;
    const size_t vector = result->count++;
    double *values = memcpy(values_of(result, vector), values_of(sum, of_sum),
                            record_length(sum) * sizeof *values);
    const double *added = values_of(cross->projected, projection);
    for (size_t state = 0; state < sum->states; state++)
        values[state] += added[state];
    successors_of(result, vector)[cross->observation] = *action_of(cross->projected, projection);
    return witness_of(result, vector);
}

static void cross_task(void *context, size_t chunk, size_t thread)
{
    const struct cross_sum *cross = context;
    struct backup *backup = cross->backup;
    const struct vectors *outer = cross->sum_is_outer ? &backup->sum : cross->projected;
    const struct packed_vectors *regions = &backup->workers->packs[0],
                                *inner = &backup->workers->packs[1];
    struct pruner *pruner = &backup->pruners[thread];
    struct vectors *part = &backup->parts[chunk];
    part->count = 0;
    if (!backup->kernels->ready(pruner, inner, outer->count))
        return;
    for (size_t vector = chunk_start(outer->count, chunk, cross->chunks);
         vector < chunk_start(outer->count, chunk + 1, cross->chunks); vector++) {
        if (!backup->kernels->prune_within(pruner, inner, regions, vector,
                                           witness_of(outer, vector)) ||
            !migrad_vectors_reserve(part, part->count + pruner->kept.count))
            return;
        for (size_t i = 0; i < pruner->kept.count; i++)
            unpack(inner, pruner->witnesses + pruner->kept_ids[i] * inner->width,
                   add_pair(cross, vector, pruner->kept_ids[i], part), part->states);
    }
}

static bool add_observation(struct backup *backup, const struct vectors *projected,
                            size_t observation)
{
    struct cross_sum cross = {backup, projected, observation, 0,
                              backup->sum.count >= projected->count};
    const struct vectors *outer = cross.sum_is_outer ? &backup->sum : projected,
                         *inner = cross.sum_is_outer ? projected : &backup->sum;
    struct vectors *result = &backup->spare;
    struct worker *worker = backup->workers;
    result->count = 0;
    if (inner->count == 1) {
        if (!migrad_vectors_reserve(result, outer->count))
            return false;
        for (size_t vector = 0; vector < outer->count; vector++)
            memcpy(add_pair(&cross, vector, 0, result), witness_of(outer, vector),
                   outer->states * sizeof(double));
    } else {
        // the cost of a pair grows with the states and with the sets
        const double pairs = (double)outer->count * (double)inner->count;
        backup->budget->pairs_left -= pairs * (1 + (double)(outer->states * outer->count) / 1000);
        if (backup->budget->pairs_left < 0)
            return budget_stop(backup->budget, MIGRAD_STOP_TIME_LIMIT);
        const size_t dims = migrad_varying_states(outer, inner, worker->states);
        if (!migrad_pack_vectors(&worker->packs[0], worker->states, dims, outer) ||
            !migrad_pack_vectors(&worker->packs[1], worker->states, dims, inner))
            return false;
        cross.chunks = MIN(chunk_count(outer->count * inner->count, PAIRS_PER_CHUNK), outer->count);
        migrad_parallel(backup->threads, cross.chunks, cross_task, &cross);
        for (size_t chunk = 0; chunk < cross.chunks && !backup->budget->stop; chunk++)
            migrad_vectors_extend(result, &backup->parts[chunk]);
    }
    SWAP(backup->sum, backup->spare);
    return !backup->budget->stop;
}

/* Starts the sum as the action's reward, with no successors. */
static bool start_sum(struct backup *backup, size_t action)
{
    const migrad_pomdp *model = backup->model;
    struct vectors *sum = &backup->sum;
    if (!migrad_vectors_reserve(sum, 1))
        return false;
    sum->count = 1;
    memcpy(values_of(sum, 0), model->expected + action * model->states,
           model->states * sizeof(double));
    memset(witness_of(sum, 0), 0, model->states * sizeof(double));
    memset(successors_of(sum, 0), 0xFF, model->observations * sizeof(uint32_t));
    *action_of(sum, 0) = (uint32_t)action;
    return true;
}

/* With nothing to come, there is nothing to project. No limit can cut this stage short, so it
 * takes only one pass over the model. */
static bool add_last_action(struct backup *backup, size_t action)
{
    const migrad_pomdp *model = backup->model;
    if (!start_sum(backup, action))
        return false;
    uint32_t *reached = memset(backup->workers->states, 0, model->states * sizeof *reached);
    for (size_t from = 0; from < model->states; from++) {
        const struct sparse moves = row_of(model, &model->transition, action, from);
        for (size_t i = 0; i < moves.count; i++)
            reached[moves.index[i]] = true;
    }
    for (size_t to = 0; to < model->states; to++) {
        const struct sparse sights = row_of(model, &model->observation, action, to);
        for (size_t i = 0; reached[to] && i < sights.count; i++)
            successors_of(&backup->sum, 0)[sights.index[i]] = 0;
    }
    return migrad_vectors_extend(&backup->candidates, &backup->sum);
}

static bool add_action(struct backup *backup, size_t action, struct vectors *projected)
{
    const migrad_pomdp *model = backup->model;
    if (!start_sum(backup, action))
        return false;

    // small sets go first, which keeps the sums small for longest
    for (size_t size = 1, next; size != SIZE_MAX; size = next) {
        next = SIZE_MAX;
        for (size_t observation = 0; observation < model->observations; observation++) {
            const size_t count = projected[observation].count;
            if (count == size && !add_observation(backup, &projected[observation], observation))
                return false;
            next = count > size ? MIN(next, count) : next;
        }
    }
    return migrad_vectors_extend(&backup->candidates, &backup->sum);
}

static void set_epsilon(struct backup *backup, double epsilon)
{
    for (size_t i = 0; i < backup->threads; i++)
        backup->pruners[i].epsilon = epsilon;
}

bool migrad_backup_prune(struct backup *backup, const struct vectors *set, double epsilon,
                         struct vectors *result)
{
    struct worker *worker = backup->workers;
    const struct pruner *pruner = backup->pruners;
    const struct packed_vectors *pack = worker->packs;
    set_epsilon(backup, epsilon);
    if (!migrad_pack_vectors(worker->packs, worker->states,
                             migrad_varying_states(set, set, worker->states), set) ||
        !backup->kernels->prune(backup->pruners, backup->threads, pack, set) ||
        !migrad_vectors_reserve(result, pruner->kept.count))
        return false;
    result->count = 0;
    for (size_t vector = 0; vector < set->count; vector++) {
        if (pruner->fates[vector] != KEPT)
            continue;
        memcpy(values_of(result, result->count), values_of(set, vector),
               record_length(set) * sizeof(double));
        unpack(pack, pruner->witnesses + vector * pack->width, witness_of(result, result->count++),
               set->states);
    }
    return true;
}

bool migrad_backup_run(struct backup *backup, const struct alpha_matrix *previous, double epsilon,
                       struct vectors *result)
{
    const migrad_pomdp *model = backup->model;
    const size_t at_once = actions_at_once(model);
    set_epsilon(backup, epsilon);
    backup->previous = previous;
    backup->candidates.count = 0;
    for (size_t action = 0; action < model->actions; action++) {
        if (!previous) {
            if (!add_last_action(backup, action))
                return false;
            continue;
        }
        if (action % at_once == 0) {
            backup->first_action = action;
            migrad_parallel(previous->count >= SHARED_PROJECTIONS ? backup->threads : 1,
                            MIN(at_once, model->actions - action) * model->observations,
                            project_task, backup);
        }
        if (!migrad_budget_poll(backup->budget, true) ||
            !add_action(backup, action, backup->projected + action % at_once * model->observations))
            return false;
    }
    return migrad_backup_prune(backup, &backup->candidates, epsilon, result);
}
