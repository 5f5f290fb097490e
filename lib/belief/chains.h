/* The samples: Markov chains, each a set of points at continuous positions, listed by tile. */
#ifndef MIGRAD_BELIEF_CHAINS_H
#define MIGRAD_BELIEF_CHAINS_H

#include "core/archive.h"
#include "space/grid.h"

struct point {
    double at[3];
    float support; // 1 − 1 / (how much likelier it makes the triggers)
    uint32_t next; // in its tile, or among the free slots; counted from 1
    uint8_t mark;  // while detections are sought: the percentage of chains in its cluster, or TAKEN
};

enum { TAKEN = 255 };

struct chain {
    _Alignas(CACHE_LINE) LIST(struct point) points;
    uint32_t free, count;
};

struct chains {
    struct grid tiles;
    size_t count;
    struct chain *all;
    uint32_t *heads; // [tile][chain]
};

struct box {
    double low[3], high[3];
};

static inline struct box box_around(const double centre[3], double half)
{
    return (struct box){{centre[0] - half, centre[1] - half, centre[2] - half},
                        {centre[0] + half, centre[1] + half, centre[2] + half}};
}

static inline bool box_holds(const struct box *box, const double at[3])
{
    return (at[0] >= box->low[0]) & (at[0] <= box->high[0]) & (at[1] >= box->low[1]) &
           (at[1] <= box->high[1]) & (at[2] >= box->low[2]) & (at[2] <= box->high[2]);
}

static inline double box_distance_squared(const struct box *box, const double at[3])
{
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += square(at[axis] - clamp(at[axis], box->low[axis], box->high[axis]));
    return sum;
}

/* Calls `take` for each point of chains [first, end) in the box. It may remove that point. */
static inline __attribute__((always_inline)) void
chains_visit(const struct chains *chains, size_t first, size_t end, const struct box *box,
             void (*take)(void *context, size_t chain, struct point *point), void *context)
{
    const struct window window = grid_window(&chains->tiles, box->low, box->high, 0);
    EACH_CELL(tile, &chains->tiles, window) {
        const uint32_t *heads = chains->heads + tile * chains->count;
        for (size_t chain = first; chain < end; chain++) {
            for (uint32_t slot = heads[chain]; slot;) {
                struct point *point = &chains->all[chain].points.at[slot - 1];
                slot = point->next;
                if (box_holds(box, point->at))
                    take(context, chain, point);
            }
        }
    }
}

/* Makes room in each chain for `more` points, which adding cannot do. */
bool migrad_chains_reserve(struct chains *chains, size_t more);

static inline bool chain_has_room(const struct chain *chain)
{
    return chain->count < chain->points.capacity;
}

void migrad_chains_add(const struct chains *chains, size_t chain, const double at[3],
                       double support);
void migrad_chains_remove(const struct chains *chains, size_t chain, struct point *point);

void migrad_chains_archive(struct chains *chains, struct archive *archive);
void migrad_chains_free(struct chains *chains);

#endif
