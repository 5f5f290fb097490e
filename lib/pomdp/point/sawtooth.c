#include "pomdp/point/sawtooth.h"

#include "core/scalar.h"

#include <string.h>

static uint64_t hash_of(struct sparse belief)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < belief.count; i++)
        hash = ((hash ^ hash >> 29) + ((uint64_t)belief.index[i] << 36) +
                (uint64_t)(belief.value[i] * 1e10 + 0.377)) *
               0x9E3779B97F4A7C15U;
    return hash;
}

static uint32_t *slot_of(const struct sawtooth *bound, uint64_t hash)
{
    for (size_t slot = hash >> 32;; slot++) {
        uint32_t *held = &bound->slots.at[slot & (bound->slots.count - 1)];
        if (!*held || bound->points.at[*held - 1].hash == hash)
            return held;
    }
}

static bool make_room(struct sawtooth *bound)
{
    if (2 * bound->points.count >= bound->slots.count) {
        const size_t size = MAX(2 * bound->slots.count, 256);
        if (!BUDGETED(bound->budget, bound->slots, size))
            return false;
        bound->slots.count = size;
        memset(bound->slots.at, 0, size * sizeof *bound->slots.at);
        for (uint32_t point = 0; point < bound->points.count; point++)
            *slot_of(bound, bound->points.at[point].hash) = point + 1;
    }
    return BUDGETED(bound->budget, bound->points, bound->points.count + 1) &&
           BUDGETED(bound->budget, bound->groups, bound->groups.count + 1);
}

/* A scan may read a vector's width past the last row. The states follow that. */
static bool widen(struct sawtooth *bound, struct support_group *group, const uint32_t *states)
{
    const size_t room =
        group->room < MATRIX_PAD
            ? MAX(2 * group->room, 1)
            : MATRIX_PAD * (divide_up(group->room + group->room / 4 + 1, MATRIX_PAD) | 1);
    const size_t length = (1 + group->size) * room + MATRIX_PAD,
                 rest = group->room
                            ? 0
                            : 16 + sizeof(double) * MATRIX_PAD + group->size * sizeof *states;
    if (!migrad_budget_claim(bound->budget,
                             (1 + group->size) * (room - group->room) * sizeof(double) + rest))
        return false;
    double *rows = calloc(length + group->size / 2 + 1, sizeof *rows);
    if (!rows)
        return budget_stop(bound->budget, MIGRAD_STOP_MEMORY_LIMIT);
    for (size_t row = 0; group->count && row <= group->size; row++)
        memcpy(rows + row * room, group->rows + row * group->room, group->count * sizeof *rows);
    group->states = memcpy(rows + length, states, group->size * sizeof *states);
    free(group->rows);
    group->rows = rows;
    group->room = (uint32_t)room;
    return true;
}

static bool has_support(const struct support_group *group, struct sparse belief)
{
    return group->size == belief.count &&
           !memcmp(group->states, belief.index, belief.count * sizeof *belief.index);
}

static uint32_t add_point(struct sawtooth *bound, struct sparse belief, uint64_t hash)
{
    const uint64_t signature = signature_of(belief);
    uint32_t *first = &bound->first_groups[belief.index[0]], found = *first;
    while (found && (bound->groups.at[found - 1].signature != signature ||
                     !has_support(&bound->groups.at[found - 1], belief)))
        found = bound->groups.at[found - 1].next;
    struct support_group *group = &bound->groups.at[found ? found - 1 : bound->groups.count];
    if (!found)
        *group = (struct support_group){signature, *first, (uint32_t)belief.count};
    if (group->count == group->room && !widen(bound, group, belief.index))
        return UINT32_MAX;
    if (!found)
        *first = (uint32_t)++bound->groups.count;
    for (size_t i = 0; i < belief.count; i++)
        group->rows[(1 + i) * group->room + group->count] = 1 / belief.value[i];
    bound->points.at[bound->points.count] =
        (struct visited){hash, (uint32_t)(group - bound->groups.at), group->count++};
    return (uint32_t)bound->points.count++;
}

/* One over a point's `i`th probability. */
static double reciprocal_of(const struct sawtooth *bound, uint32_t point, size_t i)
{
    return depth_of(bound, point)[(1 + i) * bound->groups.at[bound->points.at[point].group].room];
}

/* A belief that differs only in its tiny entries would not bound this one. */
static bool is_at(const struct sawtooth *bound, uint32_t point, struct sparse belief)
{
    bool is_same = has_support(&bound->groups.at[bound->points.at[point].group], belief);
    for (size_t i = 0; is_same && i < belief.count; i++)
        is_same = fabs(belief.value[i] * reciprocal_of(bound, point, i) - 1) < 1e-9;
    return is_same;
}

uint32_t migrad_sawtooth_point(struct sawtooth *bound, struct sparse belief, double *values)
{
    if (!make_room(bound))
        return UINT32_MAX;
    const uint64_t hash = hash_of(belief);
    uint32_t *slot = slot_of(bound, hash);
    const uint32_t point =
        *slot && is_at(bound, *slot - 1, belief) ? *slot - 1 : add_point(bound, belief, hash);
    if (point == UINT32_MAX)
        return point;
    *slot = point + 1;
    for (size_t i = 0; i < belief.count; i++)
        values[i] = 1 / reciprocal_of(bound, point, i);
    return point;
}

void migrad_sawtooth_free(struct sawtooth *bound)
{
    for (size_t group = 0; group < bound->groups.count; group++)
        free(bound->groups.at[group].rows);
    free(bound->groups.at);
    free(bound->points.at);
    free(bound->slots.at);
}
