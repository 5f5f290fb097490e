/* Two ways to own memory: a pool that is freed at once, and a list that grows. */
#ifndef MIGRAD_CORE_MEMORY_H
#define MIGRAD_CORE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

enum { CACHE_LINE = 64 };

/* Take everything an object needs, then test `failed` once. */
struct pool {
    void *last;
    bool failed;
};

/* Zeroed, and aligned to a cache line. */
void *migrad_pool_take(struct pool *pool, size_t count, size_t size);
void *migrad_pool_copy(struct pool *pool, const void *items, size_t count, size_t size);
void migrad_pool_free(struct pool *pool);

#define TAKE(pool, array, count) ((array) = migrad_pool_take(pool, count, sizeof *(array)))

/* Zeroed, it is empty; free(list.at) ends it. */
#define LIST(type) \
    struct { \
        type *at; \
        size_t count, capacity; \
    }

bool migrad_grow(void *array_pointer, size_t *capacity, size_t needed, size_t size);

/* Each is false if memory runs out, and the list is then as it was. */
#define RESERVE(list, needed) \
    ((needed) <= (list).capacity || \
     migrad_grow(&(list).at, &(list).capacity, needed, sizeof(__typeof__(*(list).at)[1])))
#define RESIZE(list, length) (RESERVE(list, length) && ((list).count = (length), true))
#define APPEND(list, item) \
    (RESERVE(list, (list).count + 1) && ((list).at[(list).count++] = (item), true))

#define SWAP(a, b) \
    do { \
        __typeof__(a) swapped = (a); \
        (a) = (b); \
        (b) = swapped; \
    } while (0)

#endif
