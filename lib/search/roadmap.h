/* The places that the planners choose among, and the moves between them. */
#ifndef MIGRAD_SEARCH_ROADMAP_H
#define MIGRAD_SEARCH_ROADMAP_H

#include "space/grid.h"

static const uint32_t NO_NODE = UINT32_MAX, UNLABELLED = 1U << 31;

struct node {
    double at[3];
    uint32_t first_edge; // its edges end where the next node's begin
    uint32_t cell, patch;
    uint32_t piece;  // of floor, if there is a floor plan
    uint32_t region; // nodes that can reach each other share one
};

struct edge {
    uint32_t to;
    float length; // in cells' sides
};

/* A connected part of one cell's floor. Links are counted from 1. */
struct piece {
    struct node node;
    uint32_t next, contacts; // in its cell, and the first that it touches
};

struct contact {
    uint32_t piece, next;
};

/* Nodes are numbered patch by patch, and cell by cell. A patch is a few that are surveyed together.
 */
struct roadmap {
    struct pool pool;
    const migrad_space *space;
    struct grid grid;
    double side;
    LIST(struct node) nodes; // and one more, to end the edges
    LIST(struct edge) edges;
    LIST(uint32_t) patches; // the first node of each, and one more
    uint32_t *cell_nodes;   // the first of each cell, or NO_NODE
    uint32_t largest_region, largest_size;

    // only with a floor plan
    LIST(struct piece) pieces;
    LIST(struct contact) contacts;
    uint32_t *cell_pieces, *labels, *queue; // the last two for each pixel
    uint8_t *ways;
};

bool migrad_roadmap_build(struct roadmap *roadmap, const migrad_space *space, double side);
void migrad_roadmap_free(struct roadmap *roadmap);

/* The node whose piece of floor holds `position`, or NO_NODE. */
uint32_t migrad_roadmap_locate(const struct roadmap *roadmap, const double position[3]);

static inline bool roadmap_joins(const struct roadmap *roadmap, uint32_t a, uint32_t b)
{
    return roadmap->nodes.at[a].region == roadmap->nodes.at[b].region;
}

static inline bool roadmap_is_clear(const struct roadmap *roadmap, const double from[3],
                                    const double to[3])
{
    return migrad_floor_is_clear(&roadmap->space->floor, roadmap->space->floor.drivable, from, to);
}

static inline bool pieces_touch(const struct roadmap *roadmap, uint32_t a, uint32_t b)
{
    uint32_t contact = roadmap->pieces.at[a].contacts;
    while (contact && roadmap->contacts.at[contact - 1].piece != b)
        contact = roadmap->contacts.at[contact - 1].next;
    return contact;
}

/* regions.c */
bool migrad_regions_find(struct roadmap *roadmap);
/* The furthest place in plain view on the way from `from`, in or beside node `via`, to node `to`.
 */
bool migrad_regions_turn(const struct roadmap *roadmap, const double from[3], uint32_t via,
                         uint32_t to, double corner[3]);

#endif
