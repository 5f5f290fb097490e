#include "core/memory.h"

#include "core/scalar.h"

#include <stdint.h>
#include <string.h>

void *migrad_pool_take(struct pool *pool, size_t count, size_t size)
{
    // each block begins with a link to the one before
    const size_t slack = sizeof(void *) + CACHE_LINE;
    char *block = NULL;
    if (!pool->failed && count <= (PTRDIFF_MAX - slack) / size)
        block = calloc(1, count * size + slack);
    if (!block) {
        pool->failed = true;
        return NULL;
    }
    memcpy(block, &pool->last, sizeof(void *));
    pool->last = block;
    return block + slack - (uintptr_t)(block + slack) % CACHE_LINE;
}

void *migrad_pool_copy(struct pool *pool, const void *items, size_t count, size_t size)
{
    void *copy = items ? migrad_pool_take(pool, count, size) : NULL;
    return copy ? memcpy(copy, items, count * size) : NULL;
}

void migrad_pool_free(struct pool *pool)
{
    void *block = pool->last;
    *pool = (struct pool){0};
    while (block) {
        void *before;
        memcpy(&before, block, sizeof before);
        free(block);
        block = before;
    }
}

bool migrad_grow(void *array_pointer, size_t *capacity, size_t needed, size_t size)
{
    const size_t wanted = MAX(needed, *capacity + *capacity / 2 + 4);
    void *array;
    memcpy(&array, array_pointer, sizeof array);
    array = wanted <= PTRDIFF_MAX / size ? realloc(array, wanted * size) : NULL;
    if (!array)
        return false;
    memcpy(array_pointer, &array, sizeof array);
    *capacity = wanted;
    return true;
}
