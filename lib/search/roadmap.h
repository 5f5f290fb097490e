/* The places that the planners choose among, and the moves between them. */
#ifndef MIGRAD_SEARCH_ROADMAP_H
#define MIGRAD_SEARCH_ROADMAP_H

#include "space/grid.h"

static const uint32_t NO_NODE = UINT32_MAX;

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
    double at[3];            // of its node
    double middle[2], merit; // of its cell, on the mesh; and of that place
    uint32_t next, contacts; // in its cell, and the first that it touches
};

/* Open points of the space's mesh, in one row and one cell. */
struct stretch {
    uint32_t row, start, end, cell, piece;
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
    LIST(uint32_t) patches;  // the first node of each, and one more
    struct grid blocks;      // of cells; each is one patch, or more if its floor is in many pieces
    uint32_t *block_patches; // the first of each block, and one more
    uint32_t *cell_nodes;    // the first of each cell, or NO_NODE
    uint32_t largest_region, largest_size;

    // only with a floor plan
    LIST(struct piece) pieces;
    LIST(struct contact) contacts;
    LIST(struct stretch) stretches;
    uint32_t *row_starts, *cell_pieces; // the first stretch or piece of each
    uint32_t *queue, *onward;           // scratch for each stretch, for migrad_roadmap_corner()
};

/* Nodes are at most `side` apart. With 2 `dimensions` they lie on the ground, even in a volume. */
bool migrad_roadmap_build(struct roadmap *roadmap, const migrad_space *space, int dimensions,
                          double side);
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
    return space_is_drivable(roadmap->space, from, to);
}

static inline bool pieces_touch(const struct roadmap *roadmap, uint32_t a, uint32_t b)
{
    uint32_t contact = roadmap->pieces.at[a].contacts;
    while (contact && roadmap->contacts.at[contact - 1].piece != b)
        contact = roadmap->contacts.at[contact - 1].next;
    return contact;
}

bool migrad_pieces_find(struct roadmap *roadmap);

/* The first stretch of a row that ends after `column`, or else the first of the next row. */
uint32_t migrad_stretch_from(const struct roadmap *roadmap, uint32_t row, uint32_t column);

/* Whether a robot can step between two stretches, whose rows are the same or next to each other. */
bool migrad_stretches_meet(const struct roadmap *roadmap, uint32_t a, uint32_t b);

/* The furthest place in plain view on the way from `from`, in or beside node `via`, to node `to`.
 * Going from each such place to the next reaches the node. One thread at a time. */
bool migrad_roadmap_corner(const struct roadmap *roadmap, const double from[3], uint32_t via,
                           uint32_t to, double corner[3]);

#endif
