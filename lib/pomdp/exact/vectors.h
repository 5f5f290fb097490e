/* Sets of α-vectors while a stage is built, and their packed form for pruning. */
#ifndef MIGRAD_POMDP_VECTORS_H
#define MIGRAD_POMDP_VECTORS_H

#include "pomdp/alpha_matrix.h"
#include "pomdp/budget.h"

/* Each record is a value per state, a witness (a belief at which the vector is best), a successor
 * per observation, and the action. */
struct vectors {
    struct budget *budget;
    size_t states, observations;
    double *records;
    size_t count, capacity;
};

static inline size_t record_length(const struct vectors *set)
{
    return 2 * set->states + set->observations / 2 + 1;
}

static inline double *values_of(const struct vectors *set, size_t vector)
{
    return set->records + vector * record_length(set);
}

static inline double *witness_of(const struct vectors *set, size_t vector)
{
    return values_of(set, vector) + set->states;
}

static inline uint32_t *successors_of(const struct vectors *set, size_t vector)
{
    return (uint32_t *)(void *)(witness_of(set, vector) + set->states);
}

static inline uint32_t *action_of(const struct vectors *set, size_t vector)
{
    return successors_of(set, vector) + set->observations;
}

/* Here and below, false means that the budget has stopped the solve. */
bool migrad_vectors_reserve(struct vectors *set, size_t count);
bool migrad_vectors_extend(struct vectors *set, const struct vectors *more);
void migrad_vectors_free(struct vectors *set);

/* Memory that is counted, and taken afresh whenever more is needed. */
struct reusable {
    struct pool pool;
    char *bytes;
    size_t size, used;
};

/* Carve everything, then call this; if it had to grow, it returns true, and you carve again. */
bool migrad_reusable_grew(struct reusable *memory, struct budget *budget);

static inline void *carve(struct reusable *memory, size_t count, size_t size)
{
    const size_t start = memory->used;
    memory->used += (count * size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    return memory->used <= memory->size ? memory->bytes + start : NULL;
}

#define CARVE(memory, array, count) ((array) = carve(memory, count, sizeof *(array)))

/* Vectors on only the states in which they differ, stored both ways round. */
struct packed_vectors {
    struct reusable memory;
    const uint32_t *states;
    size_t dims, width; // `width` is `dims`, padded
    struct alpha_matrix matrix;
    double *rows;
    double *ties; // values at one inner belief, which settle ties at the edges
};

static inline double inner_weight(size_t state)
{
    return 1 + (double)(state * 40503 % 65536) / 65536;
}

/* Makes room; the caller then fills the matrix and calls migrad_pack_finish(). */
bool migrad_pack_start(struct packed_vectors *pack, const uint32_t *states, size_t dims,
                       size_t count, struct budget *budget);
void migrad_pack_finish(struct packed_vectors *pack);

bool migrad_pack_vectors(struct packed_vectors *pack, const uint32_t *states, size_t dims,
                         const struct vectors *set);

/* Lists the states in which the vectors of either set differ among themselves. */
size_t migrad_varying_states(const struct vectors *a, const struct vectors *b, uint32_t *states);

#endif
