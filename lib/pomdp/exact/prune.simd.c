/* Lark's filter: test each vector against only those kept so far, and at each witness keep the
 * best of all. */
#include "core/parallel.h"
#include "core/scalar.h"
#include "pomdp/exact/witness.h"

enum { POLL_EVERY = 1 << 14, PER_TASK = 32, TASKS_PER_ROUND = 8, SHARED_FROM = 512, FEW_LEFT = 2 };

/* Marks a leader that is ahead of every other vector by more than epsilon. */
static const uint32_t CLEAR = 1U << 31, NO_LEADER = UINT32_MAX;

static bool has_time(struct pruner *pruner)
{
    if (pruner->work < POLL_EVERY)
        return !pruner->budget->stop;
    pruner->work = 0;
    return migrad_budget_poll(pruner->budget, pruner->is_callers);
}

static void group(struct rivals *rivals, const struct alpha_matrix *matrix, const uint32_t *ids,
                  const double *rows, const double *own, size_t skip)
{
    *rivals = (struct rivals){matrix, ids, rows, own, skip, {rivals->recent.values, RECENT, 0}};
}

static bool ready(struct pruner *pruner, const struct packed_vectors *pack, size_t region_count)
{
    struct reusable *memory = &pruner->memory;
    struct tableau *lp = &pruner->tableau;
    const size_t dims = pack->dims, width = pack->width, count = pack->matrix.count;
    *lp = (struct tableau){dims, width, MIN(MIN(dims, count + region_count), MAX_SUPPORT)};
    pruner->kept = (struct alpha_matrix){NULL, pack->matrix.stride, 0};
    do {
        CARVE(memory, lp->basic, width);
        CARVE(memory, lp->is_slack, width);
        CARVE(memory, lp->states, lp->room + 1);
        CARVE(memory, lp->belief, lp->room + 1);
        CARVE(memory, lp->columns, lp->room + 1);
        CARVE(memory, lp->leads, dims);
        CARVE(memory, lp->spare, 2 * lp->room + 2);
        CARVE(memory, lp->storage, (2 * lp->room + 2) * (width + MATRIX_PAD));
        CARVE(memory, pruner->rivals[0].recent.values, RECENT * dims);
        CARVE(memory, pruner->rivals[1].recent.values, RECENT * dims);
        CARVE(memory, pruner->lowered, width);
        CARVE(memory, pruner->blend, width);
        CARVE(memory, pruner->fence, width);
        CARVE(memory, pruner->probe, dims);
        CARVE(memory, pruner->probe_states, dims);
        CARVE(memory, pruner->scores, pack->matrix.stride);
        CARVE(memory, pruner->fates, count);
        CARVE(memory, pruner->leaders, count);
        CARVE(memory, pruner->kept_ids, count);
        CARVE(memory, pruner->kept.values, dims * pruner->kept.stride);
        CARVE(memory, pruner->witnesses, count * width);
    } while (migrad_reusable_grew(memory, pruner->budget));
    return !pruner->budget->stop;
}

/* To be worth keeping, a vector must still lead when it is lowered by this much. */
static void lower(struct pruner *pruner, const struct packed_vectors *pack, size_t vector,
                  double by)
{
    const double *values = pack->rows + vector * pack->width;
    EACH_LANES(i, pack) {
        const vec value = vec_load(values + i);
        vec_store(pruner->lowered + i,
                  vec_select(lane_numbers(i) < (double)(int64_t)pack->dims,
                             value - by - ROUNDING * magnitude(value), vec_all(0)));
    }
}

/* The positive part of some weights, as a belief. Without any, it is the inner belief. */
static struct sparse to_probe(struct pruner *pruner, const struct packed_vectors *pack,
                              struct sparse weights, const uint32_t *gather)
{
    size_t count = 0;
    double total = 0;
    for (uint32_t i = 0; i < weights.count; i++) {
        const double weight = weights.value[gather ? gather[i] : i];
        pruner->probe_states[count] = weights.index ? weights.index[i] : i;
        pruner->probe[count] = weight;
        total += weight > 0 && weight < INFINITY ? weight : 0;
        count += weight > 0 && weight < INFINITY;
    }
    for (const bool is_empty = !count; is_empty && count < pack->dims; count++) {
        pruner->probe_states[count] = (uint32_t)count;
        total += pruner->probe[count] = inner_weight(pack->states[count]);
    }
    for (size_t i = 0; i < count; i++)
        pruner->probe[i] /= total;
    return (struct sparse){pruner->probe_states, pruner->probe, count};
}

static struct sparse found_belief(struct pruner *pruner, const struct packed_vectors *pack)
{
    const struct tableau *lp = &pruner->tableau;
    return to_probe(pruner, pack, (struct sparse){lp->states, lp->belief, lp->support}, NULL);
}

static struct sparse seed_belief(struct pruner *pruner, const struct packed_vectors *pack,
                                 const double *witness)
{
    return to_probe(pruner, pack, (struct sparse){NULL, witness, pack->dims}, pack->states);
}

static uint32_t leader_at(struct pruner *pruner, const struct packed_vectors *pack,
                          struct sparse belief)
{
    struct choice best =
        scan_matrix((struct scan){&pack->matrix, belief, NULL, SIZE_MAX, pruner->scores, false});
    const double noise = ROUNDING * fabs(best.value),
                 tied = best.value - 1e-3 * pruner->epsilon - 0.02 * noise;
    size_t close = 0;
    for (size_t first = 0; first < pack->matrix.count; first += LANES) {
        for (unsigned lanes = vec_above(vec_load(pruner->scores + first),
                                        vec_all(best.value - pruner->epsilon - noise));
             lanes; lanes &= lanes - 1, close++) {
            const size_t vector = first + (size_t)__builtin_ctz(lanes);
            if (pruner->scores[vector] >= tied && pack->ties[vector] > pack->ties[best.vector])
                best.vector = vector;
        }
    }
    pruner->work += pack->matrix.count * belief.count / 64;
    return (uint32_t)best.vector | (close == 1 ? CLEAR : 0);
}

static void spread(double *dense, const struct packed_vectors *pack, struct sparse belief)
{
    memset(dense, 0, pack->width * sizeof *dense);
    for (size_t i = 0; i < belief.count; i++)
        dense[belief.index[i]] = belief.value[i];
}

static void keep(struct pruner *pruner, const struct packed_vectors *pack, size_t vector,
                 struct sparse witness)
{
    pruner->fates[vector] = KEPT;
    pruner->kept_ids[pruner->kept.count] = (uint32_t)vector;
    matrix_append(&pruner->kept, pack->rows + vector * pack->width, pack->dims);
    spread(pruner->witnesses + vector * pack->width, pack, witness);
}

/* Keeps the leader at a belief, unless a kept vector is as good there. */
static void admit(struct pruner *pruner, const struct packed_vectors *pack, uint32_t leader,
                  struct sparse belief)
{
    const size_t vector = leader & ~CLEAR;
    if (pruner->fates[vector] != OPEN)
        return;
    lower(pruner, pack, vector, pruner->epsilon);
    if (leader & CLEAR || !pruner->kept.count ||
        scan_matrix((struct scan){&pruner->kept, belief, pruner->lowered, SIZE_MAX, NULL, true})
                .value < 0)
        keep(pruner, pack, vector, belief);
}

static void start(struct pruner *pruner, const struct packed_vectors *pack)
{
    pruner->kept.count = 0;
    memset(pruner->fates, OPEN, pack->matrix.count);
    group(pruner->rivals, &pruner->kept, pruner->kept_ids, pack->rows, pruner->lowered, SIZE_MAX);
}

/* Splits the last proof into a blend of kept vectors, raised by epsilon, and a fence h with
 * h · b ≥ 0 throughout the region. The fence is rounded outwards. False if there is no blend. */
static bool split_proof(struct pruner *pruner)
{
    const struct tableau *lp = &pruner->tableau;
    double total = 0;
    for (size_t j = 0; j < lp->support; j++)
        total += lp->basic[lp->states[j]] * *scale_of(lp, lp->leads[lp->states[j]]);
    for (size_t i = 0; total > 0 && i < lp->dims; i += LANES) {
        vec sums[2] = {{0}};
        for (size_t j = 0; j < lp->support; j++) {
            const vec term = lp->basic[lp->states[j]] * vec_load(lp->leads[lp->states[j]] + i);
            if (*scale_of(lp, lp->leads[lp->states[j]]) > 0)
                sums[0] += term;
            else
                sums[1] += term + 1e-15 * magnitude(term);
        }
        vec_store(pruner->blend + i,
                  vec_load(pruner->lowered + i) - sums[0] / total + pruner->epsilon);
        vec_store(pruner->fence + i,
                  vec_select(magnitude(sums[1]) > 1e-100, -1 / sums[1], vec_all(0)));
    }
    return total > 0;
}

/* One proof drops many: v goes too if v − blend + μ h ≤ 0 for some μ ≥ 0. The fence holds −1 / h.
 */
static void reuse_proof(struct pruner *pruner, const struct packed_vectors *pack, size_t after)
{
    if (after + FEW_LEFT >= pack->matrix.count || !split_proof(pruner))
        return;
    for (size_t first = after / LANES * LANES; first < pack->matrix.count; first += LANES) {
        vec least = {0}, most = vec_all(INFINITY);
        for (size_t dim = 0; dim < pack->dims; dim++) {
            const vec excess = vec_load(pack->matrix.values + dim * pack->matrix.stride + first) -
                               pruner->blend[dim];
            if (pruner->fence[dim] > 0)
                least = vec_max(least, excess * pruner->fence[dim]);
            else if (pruner->fence[dim] < 0)
                most = vec_min(most, excess * pruner->fence[dim]);
            else
                most = vec_select(excess > 0, vec_all(-1), most);
        }
        for (unsigned lanes = vec_above(most, least); lanes; lanes &= lanes - 1) {
            const size_t vector = first + (size_t)__builtin_ctz(lanes);
            if (vector < pack->matrix.count && pruner->fates[vector] == OPEN)
                pruner->fates[vector] = DROPPED;
        }
    }
}

static bool filter(struct pruner *pruner, const struct packed_vectors *pack, size_t kinds)
{
    for (size_t vector = 0; vector < pack->matrix.count; vector++) {
        while (pruner->fates[vector] == OPEN) {
            if (!has_time(pruner))
                return false;
            lower(pruner, pack, vector, pruner->epsilon);
            const enum verdict verdict = find_witness(pruner, kinds);
            if (verdict == DOMINATED) {
                pruner->fates[vector] = DROPPED;
                if (kinds == 2)
                    reuse_proof(pruner, pack, vector);
                continue;
            }
            const struct sparse belief = found_belief(pruner, pack);
            const size_t leader =
                verdict == WITNESSED ? leader_at(pruner, pack, belief) & ~CLEAR : vector;
            keep(pruner, pack, pruner->fates[leader] == OPEN ? leader : vector, belief);
        }
    }
    return true;
}

static bool prune_within(struct pruner *pruner, const struct packed_vectors *pack,
                         const struct packed_vectors *region, size_t vector, const double *witness)
{
    start(pruner, pack);
    group(&pruner->rivals[1], &region->matrix, NULL, region->rows,
          region->rows + vector * region->width, vector);
    const struct sparse belief = seed_belief(pruner, pack, witness);
    admit(pruner, pack, leader_at(pruner, pack, belief), belief);
    return filter(pruner, pack, 2);
}

/* Threads look for witnesses while the kept vectors stand still; then one thread admits the
 * leaders in order. Rounds depend on sizes alone, so the result does not depend on the threads. */
struct round {
    struct pruner *pruners;
    const struct packed_vectors *pack;
    const struct vectors *seeds; // whose witnesses are tried, or NULL to solve for some
    size_t first, end;
};

/* A seed that repeats the one before finds the same leader, at the cost of another scan of all. */
static bool repeats_seed(const struct vectors *seeds, size_t vector)
{
    return seeds && vector &&
           !memcmp(witness_of(seeds, vector), witness_of(seeds, vector - 1),
                   seeds->states * sizeof(double));
}

static void search_task(void *context, size_t task, size_t worker)
{
    const struct round *round = context;
    const struct packed_vectors *pack = round->pack;
    struct pruner *main = round->pruners, *pruner = main + worker;
    const size_t first = round->first + task * PER_TASK;
    group(pruner->rivals, &main->kept, main->kept_ids, pack->rows, pruner->lowered, SIZE_MAX);
    for (size_t vector = first; vector < MIN(first + PER_TASK, round->end); vector++) {
        main->leaders[vector] = NO_LEADER;
        if (main->fates[vector] != OPEN || repeats_seed(round->seeds, vector) || !has_time(pruner))
            continue;
        lower(pruner, pack, vector, pruner->epsilon);
        const enum verdict verdict = round->seeds ? WITNESSED : find_witness(pruner, 1);
        if (verdict == DOMINATED)
            main->fates[vector] = DROPPED;
        if (verdict != WITNESSED)
            continue;
        const struct sparse belief =
            round->seeds ? seed_belief(pruner, pack, witness_of(round->seeds, vector))
                         : found_belief(pruner, pack);
        main->leaders[vector] = leader_at(pruner, pack, belief);
        spread(main->witnesses + vector * pack->width, pack, belief);
    }
}

static bool run_rounds(struct round round, size_t threads)
{
    struct pruner *main = round.pruners;
    const struct packed_vectors *pack = round.pack;
    for (round.first = 0; round.first < pack->matrix.count && !main->budget->stop;
         round.first = round.end) {
        round.end =
            MIN(round.first + PER_TASK * MAX(TASKS_PER_ROUND, 2 * (pack->matrix.count / 1024)),
                pack->matrix.count);
        migrad_parallel(threads, divide_up(round.end - round.first, PER_TASK), search_task, &round);
        for (size_t vector = round.first; vector < round.end; vector++) {
            if (main->leaders[vector] != NO_LEADER)
                admit(main, pack, main->leaders[vector],
                      to_probe(
                          main, pack,
                          (struct sparse){NULL, main->witnesses + vector * pack->width, pack->dims},
                          NULL));
        }
    }
    return !main->budget->stop;
}

static bool prune(struct pruner *pruners, size_t threads, const struct packed_vectors *pack,
                  const struct vectors *seeds)
{
    const bool is_large = seeds && pack->matrix.count >= SHARED_FROM;
    threads = is_large ? threads : 1;
    for (size_t i = 0; i < threads; i++) {
        if (!ready(&pruners[i], pack, 0))
            return false;
    }
    start(pruners, pack);
    for (uint32_t state = 0; state < (seeds ? 0 : MIN(pack->dims, pack->matrix.count)); state++) {
        const struct sparse corner = {&state, &(double){1}, 1};
        admit(pruners, pack, leader_at(pruners, pack, corner), corner);
    }
    if (seeds && !run_rounds((struct round){pruners, pack, seeds}, threads))
        return false;
    for (int sweep = 0; is_large && sweep < 2; sweep++)
        run_rounds((struct round){pruners, pack, NULL}, threads);
    group(pruners->rivals, &pruners->kept, pruners->kept_ids, pack->rows, pruners->lowered,
          SIZE_MAX);
    return filter(pruners, pack, 1) && !pruners->budget->stop;
}

static double rise(struct pruner *pruner, const struct packed_vectors *above,
                   const struct packed_vectors *below, double guess, double slack)
{
    group(pruner->rivals, &below->matrix, NULL, below->rows, pruner->lowered, SIZE_MAX);
    for (size_t vector = 0; vector < above->matrix.count && has_time(pruner);) {
        lower(pruner, above, vector, guess + slack);
        if (find_witness(pruner, 1) == DOMINATED)
            vector++;
        else
            slack = 2 * slack + 1e-300;
    }
    return pruner->budget->stop ? INFINITY : guess + slack;
}

const struct prune_kernels SIMD_NAME(migrad_prune_kernels) = {prune, ready, prune_within, rise};
