#ifndef MIGRAD_POMDP_ARENA_H
#define MIGRAD_POMDP_ARENA_H

#include "pomdp/budget.h"
#include "pomdp/model.h"

#include <string.h>

/* Beliefs, one after another. */
struct belief_arena {
    LIST(uint32_t) index;
    LIST(double) value;
};

struct arena_span {
    size_t first, count;
};

static inline struct sparse arena_belief(const struct belief_arena *arena, struct arena_span place)
{
    return (struct sparse){arena->index.at + place.first, arena->value.at + place.first,
                           place.count};
}

/* Both are false if the budget has stopped the solve. */
static inline bool arena_reserve(struct belief_arena *arena, size_t more, struct budget *budget)
{
    return BUDGETED(budget, arena->index, arena->index.count + more) &&
           BUDGETED(budget, arena->value, arena->index.count + more);
}

static inline bool arena_add(struct belief_arena *arena, struct sparse belief,
                             struct arena_span *place, struct budget *budget)
{
    if (!arena_reserve(arena, belief.count, budget))
        return false;
    *place = (struct arena_span){arena->index.count, belief.count};
    memmove(arena->index.at + place->first, belief.index, belief.count * sizeof *belief.index);
    memmove(arena->value.at + place->first, belief.value, belief.count * sizeof *belief.value);
    arena->index.count += belief.count;
    return true;
}

static inline void arena_free(const struct belief_arena *arena)
{
    free(arena->index.at);
    free(arena->value.at);
}

#endif
