#include "pomdp/exact/vectors.h"

#include "core/scalar.h"

#include <string.h>

bool migrad_vectors_reserve(struct vectors *set, size_t count)
{
    if (count <= set->capacity)
        return true;
    const size_t bytes = record_length(set) * sizeof(double),
                 wanted = MAX(count, set->capacity + set->capacity / 4 + 8);
    if (!migrad_budget_claim(set->budget, (wanted - set->capacity) * bytes))
        return false;
    double *records = reallocarray(set->records, wanted, bytes);
    if (!records)
        return budget_stop(set->budget, MIGRAD_STOP_MEMORY_LIMIT);
    set->records = records;
    set->capacity = wanted;
    return true;
}

bool migrad_vectors_extend(struct vectors *set, const struct vectors *more)
{
    if (!migrad_vectors_reserve(set, set->count + more->count))
        return false;
    if (more->count)
        memcpy(values_of(set, set->count), more->records,
               more->count * record_length(set) * sizeof(double));
    set->count += more->count;
    return true;
}

void migrad_vectors_free(struct vectors *set)
{
    free(set->records);
    *set = (struct vectors){set->budget, set->states, set->observations};
}

bool migrad_reusable_grew(struct reusable *memory, struct budget *budget)
{
    const size_t wanted = memory->used + memory->used / 4, needed = memory->used;
    memory->used = 0;
    if (needed <= memory->size)
        return false;
    budget_release(budget, memory->size);
    migrad_pool_free(&memory->pool);
    memory->size = migrad_budget_claim(budget, wanted) && TAKE(&memory->pool, memory->bytes, wanted)
                       ? wanted
                       : 0;
    return memory->size || budget_stop(budget, MIGRAD_STOP_MEMORY_LIMIT);
}

bool migrad_pack_start(struct packed_vectors *pack, const uint32_t *states, size_t dims,
                       size_t count, struct budget *budget)
{
    pack->states = states;
    pack->dims = dims;
    pack->width = MATRIX_PAD * divide_up(dims, MATRIX_PAD);
    pack->matrix = (struct alpha_matrix){NULL, matrix_stride(count), count};
    do {
        CARVE(&pack->memory, pack->matrix.values, dims * pack->matrix.stride);
        CARVE(&pack->memory, pack->rows, count * pack->width);
        CARVE(&pack->memory, pack->ties, count);
    } while (migrad_reusable_grew(&pack->memory, budget));
    return !budget->stop;
}

void migrad_pack_finish(struct packed_vectors *pack)
{
    const struct alpha_matrix *matrix = &pack->matrix;
    memset(pack->ties, 0, matrix->count * sizeof *pack->ties);
    memset(pack->rows, 0, matrix->count * pack->width * sizeof *pack->rows);
    for (size_t dim = 0; dim < pack->dims; dim++) {
        double *values = matrix->values + dim * matrix->stride;
        const double weight = inner_weight(pack->states[dim]);
        for (size_t vector = 0; vector < matrix->count; vector++) {
            pack->rows[vector * pack->width + dim] = values[vector];
            pack->ties[vector] += weight * values[vector];
        }
        for (size_t vector = matrix->count; vector % MATRIX_PAD; vector++)
            values[vector] = NO_VECTOR;
    }
}

bool migrad_pack_vectors(struct packed_vectors *pack, const uint32_t *states, size_t dims,
                         const struct vectors *set)
{
    if (!migrad_pack_start(pack, states, dims, set->count, set->budget))
        return false;
    for (size_t vector = 0; vector < set->count; vector++) {
        const double *values = values_of(set, vector);
        for (size_t dim = 0; dim < dims; dim++)
            pack->matrix.values[dim * pack->matrix.stride + vector] = values[states[dim]];
    }
    migrad_pack_finish(pack);
    return true;
}

static bool varies(const struct vectors *set, size_t state)
{
    for (size_t vector = 1; vector < set->count; vector++) {
        if (values_of(set, vector)[state] != set->records[state])
            return true;
    }
    return false;
}

size_t migrad_varying_states(const struct vectors *a, const struct vectors *b, uint32_t *states)
{
    size_t count = 0;
    for (uint32_t state = 0; state < a->states; state++) {
        if (varies(a, state) || varies(b, state))
            states[count++] = state;
    }
    states[count] = 0; // a pack has at least one state
    return MAX(count, 1);
}
