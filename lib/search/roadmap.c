#include "search/roadmap.h"

enum { MAX_FLAT_NODES = 1 << 20, MAX_SOLID_NODES = 1 << 17 };

static bool add_patch(struct roadmap *roadmap, struct window window)
{
    const struct grid *grid = &roadmap->grid;
    if (!APPEND(roadmap->patches, (uint32_t)roadmap->nodes.count))
        return false;
    EACH_CELL(cell, grid, window) {
        const struct node node = {
            {grid_middle(grid, 0, x), grid_middle(grid, 1, y), grid_middle(grid, 2, z)},
            0,
            (uint32_t)roadmap->patches.count - 1};
        roadmap->cell_nodes[cell] = (uint32_t)roadmap->nodes.count;
        if (!APPEND(roadmap->nodes, node))
            return false;
    }
    return true;
}

static bool add_nodes(struct roadmap *roadmap)
{
    const struct grid *grid = &roadmap->grid;
    const size_t side = grid->dimensions == 3 ? 4 : 6;
    const struct window patches = {
        {0},
        {(grid->cells[0] - 1) / side, (grid->cells[1] - 1) / side, (grid->cells[2] - 1) / side}};
    EACH_CELL(unused, grid, patches) {
        struct window window = {{x * side, y * side, z * side}};
        for (int axis = 0; axis < 3; axis++)
            window.high[axis] = MIN(window.low[axis] + side, grid->cells[axis]) - 1;
        if (!add_patch(roadmap, window))
            return false;
    }
    return APPEND(roadmap->patches, (uint32_t)roadmap->nodes.count) &&
           RESERVE(roadmap->nodes, roadmap->nodes.count + 1);
}

static bool add_edges(struct roadmap *roadmap, struct node *node)
{
    const struct grid *grid = &roadmap->grid;
    struct window around;
    for (int axis = 0; axis < 3; axis++) {
        const size_t along = grid_along(grid, axis, node->at[axis]);
        around.low[axis] = along - (along > 0);
        around.high[axis] = MIN(along + 1, grid->cells[axis] - 1);
    }
    node->first_edge = (uint32_t)roadmap->edges.count;
    EACH_CELL(cell, grid, around) {
        const struct node *other = &roadmap->nodes.at[roadmap->cell_nodes[cell]];
        const struct edge edge = {roadmap->cell_nodes[cell],
                                  (float)(distance(node->at, other->at) / roadmap->side)};
        if (other != node && !APPEND(roadmap->edges, edge))
            return false;
    }
    node[1].first_edge = (uint32_t)roadmap->edges.count;
    return true;
}

bool migrad_roadmap_build(struct roadmap *roadmap, const migrad_space *space, double side)
{
    roadmap->space = space;
    roadmap->grid = migrad_grid_of_side(space, space->dimensions, side,
                                        space->dimensions == 3 ? MAX_SOLID_NODES : MAX_FLAT_NODES);
    roadmap->side = MAX(roadmap->grid.side[0], roadmap->grid.side[1]);
    bool has_room =
        TAKE(&roadmap->pool, roadmap->cell_nodes, roadmap->grid.count) && add_nodes(roadmap);
    for (size_t node = 0; has_room && node < roadmap->nodes.count; node++)
        has_room = add_edges(roadmap, &roadmap->nodes.at[node]);
    return has_room;
}

void migrad_roadmap_free(struct roadmap *roadmap)
{
    free(roadmap->nodes.at);
    free(roadmap->edges.at);
    free(roadmap->patches.at);
    migrad_pool_free(&roadmap->pool);
}

uint32_t migrad_roadmap_locate(const struct roadmap *roadmap, const double position[3])
{
    return roadmap->cell_nodes[grid_cell(&roadmap->grid, position)];
}
