/* A binary min-heap in memory that its owner provides; qsort may allocate, and this does not. */
#ifndef MIGRAD_CORE_HEAP_H
#define MIGRAD_CORE_HEAP_H

#include <stddef.h>
#include <stdint.h>

struct ranked {
    double key;
    uint64_t item;
};

struct heap {
    struct ranked *at;
    size_t count;
};

static inline void heap_push(struct heap *heap, double key, uint64_t item)
{
    size_t hole = heap->count++;
    for (; hole && key < heap->at[(hole - 1) / 2].key; hole = (hole - 1) / 2)
        heap->at[hole] = heap->at[(hole - 1) / 2];
    heap->at[hole] = (struct ranked){key, item};
}

static inline struct ranked heap_pop(struct heap *heap)
{
    const struct ranked least = heap->at[0], moved = heap->at[--heap->count];
    size_t hole = 0;
    for (size_t child = 1; child < heap->count; hole = child, child = 2 * child + 1) {
        child += heap->at[child + 1].key < heap->at[child].key;
        if (!(heap->at[child].key < moved.key))
            break;
        heap->at[hole] = heap->at[child];
    }
    heap->at[hole] = moved;
    return least;
}

static inline void sort_descending(struct ranked *items, size_t count)
{
    struct heap heap = {items, 0};
    while (heap.count < count)
        heap_push(&heap, items[heap.count].key, items[heap.count].item);
    while (heap.count) {
        const struct ranked least = heap_pop(&heap);
        items[heap.count] = least;
    }
}

#endif
