/* Runs a pass over every hypothesis, in chunks whose sums do not depend on the thread count. */
#ifndef MIGRAD_MIGRAD_SWEEP_H
#define MIGRAD_MIGRAD_SWEEP_H

#include "migrad/passes.h"

enum pass_kind { PRODUCT_FORWARD, PRODUCT_BACKWARD, READINGS_FORWARD, READINGS_BACKWARD };

enum { OUTCOMES_PER_CHUNK = 1 << 16 };

/* Pruning: hypotheses are skipped while together they hold less than this share of the belief. */
static const double NEGLIGIBLE = 1e-17;

struct sweep {
    struct pass pass;
    enum pass_kind kind;
    size_t chunks, sum_count;
    double *partial_sums;
    dual *workers;
};

INLINE void sweep_shaped(const struct sweep *sweep, enum pass_kind kind, struct shape shape,
                         size_t chunk, dual *restrict sums, dual *restrict scratch)
{
    const struct pass *pass = &sweep->pass;
    const struct hypotheses list = pass->side->list;
    const vec least = vec_all(NEGLIGIBLE * list.total / (double)(BLOCK * list.block_count));
    const size_t end = BLOCK * chunk_start(list.block_count, chunk + 1, sweep->chunks);
    for (size_t i = BLOCK * chunk_start(list.block_count, chunk, sweep->chunks); i < end;
         i += LANES) {
        const struct block block = list.blocks[i / BLOCK];
        const struct lanes at = {block.head, block.tail + i % BLOCK, vec_load(list.weight + i)};
        if (!vec_above(at.weight, least))
            continue;
        if (kind == PRODUCT_FORWARD)
            product_forward(pass, shape, at, sums, scratch);
        else if (kind == PRODUCT_BACKWARD)
            product_backward(pass, shape, at, sums, scratch);
        else if (kind == READINGS_FORWARD)
            readings_forward(pass, shape, at, sums, scratch);
        else
            readings_backward(pass, shape, at, sums, scratch);
    }
}

/* A small team in a plane gets a build whose loops unroll, and whose sums stay in registers. */
INLINE void sweep_small(const struct sweep *sweep, size_t robots, size_t chunk, dual *sums)
{
    enum { ROOM = 24 };
    const struct shape shape = {robots, 2, 2, false};
    dual own[ROOM] = {0}, scratch[ROOM];
    if (sweep->kind == PRODUCT_FORWARD)
        sweep_shaped(sweep, PRODUCT_FORWARD, shape, chunk, own, scratch);
    else if (sweep->kind == PRODUCT_BACKWARD)
        sweep_shaped(sweep, PRODUCT_BACKWARD, shape, chunk, own, scratch);
    else if (sweep->kind == READINGS_FORWARD)
        sweep_shaped(sweep, READINGS_FORWARD, shape, chunk, own, scratch);
    else
        sweep_shaped(sweep, READINGS_BACKWARD, shape, chunk, own, scratch);
    memcpy(sums, own, kernel_slot(SAFE, robots) * sizeof *sums);
}

static void sweep_lanes(const struct sweep *sweep, size_t chunk, dual *sums, dual *scratch)
{
    const struct group *group = sweep->pass.group;
    const size_t robots = group->robots, axes = group->axis_count;
    const enum pass_kind product =
        sweep->kind == PRODUCT_FORWARD ? PRODUCT_FORWARD : PRODUCT_BACKWARD;
    if (group->method == LINKED_BOTH)
        sweep_shaped(sweep, product, (struct shape){robots, 3, axes, true}, chunk, sums, scratch);
    else if (group->method == LINKED_READINGS)
        sweep_shaped(sweep, product, (struct shape){robots, 2, axes, true}, chunk, sums, scratch);
    else if (axes != 2 || robots > 3)
        sweep_shaped(sweep, sweep->kind, (struct shape){robots, 2, axes, false}, chunk, sums,
                     scratch);
    else if (robots == 1)
        sweep_small(sweep, 1, chunk, sums);
    else if (robots == 2)
        sweep_small(sweep, 2, chunk, sums);
    else
        sweep_small(sweep, 3, chunk, sums);
}

static void sweep_chunk(void *context, size_t chunk, size_t worker)
{
    const struct sweep *sweep = context;
    const struct group *group = sweep->pass.group;
    const size_t slot = kernel_slot(group->method, group->robots);
    dual *sums = sweep->workers + worker * slot * kernel_worker_slots(group->method, group->robots);
    memset(sums, 0, sweep->sum_count * sizeof *sums);
    sweep_lanes(sweep, chunk, sums, sums + slot);
    for (size_t i = 0; i < sweep->sum_count * PARTS; i++)
        sweep->partial_sums[chunk * sweep->sum_count * PARTS + i] =
            vec_sum(sums[i / PARTS].part[i % PARTS]);
}

/* Fills `slot`-sized `sums` with the expectations over the belief, the same in every lane. */
static void sweep(struct pass pass, enum pass_kind kind, dual *sums)
{
    const struct group *group = pass.group;
    const size_t outcomes = kernel_outcomes(group->method, group->robots),
                 slot = kernel_slot(group->method, group->robots);
    dual *shared = group->memory;
    struct sweep sweep = {
        .pass = pass,
        .kind = kind,
        .chunks = chunk_count(pass.side->list.block_count * BLOCK * outcomes,
                              OUTCOMES_PER_CHUNK * group->robots),
        .sum_count = kind == READINGS_BACKWARD  ? slot
                     : kind == PRODUCT_BACKWARD ? slot - outcomes
                                                : outcomes,
        .partial_sums = (double *)(shared + NAMED_SLOTS * slot),
        .workers = shared + SHARED_SLOTS * slot,
    };
    migrad_parallel(group->threads, sweep.chunks, sweep_chunk, &sweep);
    for (size_t i = 0; i < sweep.sum_count * PARTS; i++) {
        double sum = 0;
        for (size_t chunk = 0; chunk < sweep.chunks; chunk++)
            sum += sweep.partial_sums[chunk * sweep.sum_count * PARTS + i];
        sums[i / PARTS].part[i % PARTS] = vec_all(sum / pass.side->list.total);
    }
}

#endif
