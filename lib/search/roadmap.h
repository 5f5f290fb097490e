/* The places that the planners choose among, and the moves between them. */
#ifndef MIGRAD_SEARCH_ROADMAP_H
#define MIGRAD_SEARCH_ROADMAP_H

#include "core/memory.h"
#include "space/grid.h"

static const uint32_t NO_NODE = UINT32_MAX;

struct node {
    double at[3];
    uint32_t first_edge; // its edges end where the next node's begin
    uint32_t patch;
    uint32_t region; // nodes that can reach each other share one
};

struct edge {
    uint32_t to;
    float length; // in cells' sides
};

/* Nodes are numbered patch by patch; a patch is a few that are surveyed together. */
struct roadmap {
    struct pool pool;
    const migrad_space *space;
    struct grid grid;
    double side;
    LIST(struct node) nodes; // and one more, to end the edges
    LIST(struct edge) edges;
    LIST(uint32_t) patches; // the first node of each, and one more
    uint32_t *cell_nodes;
};

bool migrad_roadmap_build(struct roadmap *roadmap, const migrad_space *space, double side);
void migrad_roadmap_free(struct roadmap *roadmap);

/* The node that a robot at `position` starts from. */
uint32_t migrad_roadmap_locate(const struct roadmap *roadmap, const double position[3]);

static inline bool roadmap_joins(const struct roadmap *roadmap, uint32_t a, uint32_t b)
{
    return roadmap->nodes.at[a].region == roadmap->nodes.at[b].region;
}

#endif
