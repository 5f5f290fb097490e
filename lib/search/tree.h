/* Dijkstra's search on a roadmap, one node at a time. Its caller prices the edges. */
#ifndef MIGRAD_SEARCH_TREE_H
#define MIGRAD_SEARCH_TREE_H

#include "core/heap.h"
#include "search/roadmap.h"

struct branch {
    uint32_t search; // the last that reached its node
    uint32_t parent;
    float cost;
    bool is_settled;
};

struct tree {
    struct branch *branches; // for each node
    struct heap frontier;
    uint32_t *path; // scratch, with room for every node
    uint32_t search, node_count;
};

static inline bool tree_take(struct tree *tree, const struct roadmap *roadmap, struct pool *pool)
{
    tree->node_count = (uint32_t)roadmap->nodes.count;
    TAKE(pool, tree->branches, roadmap->nodes.count);
    TAKE(pool, tree->path, roadmap->nodes.count);
    return TAKE(pool, tree->frontier.at, roadmap->edges.count + 2);
}

static inline void tree_clear(struct tree *tree)
{
    tree->frontier.count = 0;
    if (++tree->search == 0) {
        memset(tree->branches, 0, tree->node_count * sizeof *tree->branches);
        tree->search = 1;
    }
}

static inline bool tree_has(const struct tree *tree, uint32_t node)
{
    return tree->branches[node].search == tree->search;
}

/* Takes a way to `node` if it is the cheapest yet. `ahead` is at most the cost that is left. */
static inline bool tree_offer(struct tree *tree, uint32_t parent, uint32_t node, float cost,
                              float ahead)
{
    struct branch *branch = &tree->branches[node];
    if (tree_has(tree, node) && (branch->is_settled || !(cost < branch->cost)))
        return false;
    *branch = (struct branch){tree->search, parent, cost, false};
    heap_push(&tree->frontier, cost + ahead, node);
    return true;
}

static inline void tree_start(struct tree *tree, uint32_t root)
{
    tree_clear(tree);
    tree_offer(tree, NO_NODE, root, 0, 0);
}

/* The nearest node that is not yet settled, or NO_NODE. */
static inline uint32_t tree_settle(struct tree *tree)
{
    while (tree->frontier.count) {
        const uint32_t node = (uint32_t)heap_pop(&tree->frontier).item;
        if (!tree->branches[node].is_settled) {
            tree->branches[node].is_settled = true;
            return node;
        }
    }
    return NO_NODE;
}

/* The nodes from the root to `end`, in `path`. */
static inline const uint32_t *tree_path(struct tree *tree, uint32_t end, size_t *count)
{
    *count = 0;
    for (uint32_t node = end; node != NO_NODE; node = tree->branches[node].parent)
        tree->path[tree->node_count - ++*count] = node;
    return tree->path + tree->node_count - *count;
}

/* A roadmap of one node has no edges, and so no array of them. */
static inline const struct edge *edges_from(const struct roadmap *roadmap, size_t node)
{
    return roadmap->edges.at ? roadmap->edges.at + roadmap->nodes.at[node].first_edge : NULL;
}

#define EACH_EDGE(edge_, roadmap, node) \
    for (const struct edge *(edge_) = edges_from(roadmap, node), \
                           *last = edges_from(roadmap, (node) + 1); \
         (edge_) != last; (edge_)++)

#endif
