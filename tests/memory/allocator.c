#include "allocator.h"

#include <stdbool.h>
#include <stddef.h>

struct allocator allocator;

void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *block, size_t size) __asm__("__real_realloc");
void real_free(void *block) __asm__("__real_free");
void *counted_malloc(size_t size) __asm__("__wrap_malloc");
void *counted_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *counted_realloc(void *block, size_t size) __asm__("__wrap_realloc");
void *counted_reallocarray(void *block, size_t count, size_t size) __asm__("__wrap_reallocarray");
void counted_free(void *block) __asm__("__wrap_free");

static bool grants(bool is_new)
{
    if (++allocator.made == allocator.doomed)
        return false;
    allocator.live += is_new;
    return true;
}

void *counted_malloc(size_t size)
{
    return counted_realloc(NULL, size);
}

void *counted_calloc(size_t count, size_t size)
{
    return grants(true) ? real_calloc(count, size) : NULL;
}

void *counted_realloc(void *block, size_t size)
{
    return grants(!block) ? real_realloc(block, size) : NULL;
}

void *counted_reallocarray(void *block, size_t count, size_t size)
{
    return counted_realloc(block, count * size);
}

void counted_free(void *block)
{
    allocator.live -= block != NULL;
    real_free(block);
}
