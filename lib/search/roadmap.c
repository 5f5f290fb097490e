#include "search/roadmap.h"

#include "belief/belief.h"

enum { MAX_FLAT_NODES = 1 << 20, MAX_SOLID_NODES = 1 << 17 };

static bool add_node(struct roadmap *roadmap, struct node node, size_t cell, bool *starts_patch)
{
    const uint32_t index = (uint32_t)roadmap->nodes.count;
    if ((*starts_patch ||
         index - roadmap->patches.at[roadmap->patches.count - 1] == MAX_SURVEYED) &&
        !APPEND(roadmap->patches, index))
        return false;
    *starts_patch = false;
    node.cell = (uint32_t)cell;
    node.patch = (uint32_t)roadmap->patches.count - 1;
    node.region = NO_NODE;
    roadmap->cell_nodes[cell] = MIN(roadmap->cell_nodes[cell], index);
    return APPEND(roadmap->nodes, node);
}

static bool add_block(struct roadmap *roadmap, struct window window)
{
    const struct grid *grid = &roadmap->grid;
    bool has_room = true, starts_patch = true;
    EACH_CELL(cell, grid, window) {
        struct node node = {
            {grid_middle(grid, 0, x), grid_middle(grid, 1, y), grid_middle(grid, 2, z)}};
        roadmap->cell_nodes[cell] = NO_NODE;
        if (!roadmap->cell_pieces)
            has_room = has_room && add_node(roadmap, node, cell, &starts_patch);
        for (uint32_t piece = roadmap->cell_pieces ? roadmap->cell_pieces[grid_index(grid, x, y, 0)]
                                                   : 0;
             piece; piece = roadmap->pieces.at[piece - 1].next) {
            memcpy(node.at, roadmap->pieces.at[piece - 1].at, 2 * sizeof *node.at);
            node.piece = piece - 1;
            has_room = has_room && add_node(roadmap, node, cell, &starts_patch);
        }
    }
    return has_room;
}

static bool add_nodes(struct roadmap *roadmap)
{
    const struct grid *grid = &roadmap->grid;
    const size_t side = grid->dimensions == 3 ? 4 : 6;
    struct grid *blocks = &roadmap->blocks;
    struct window all = {{0}, {0}};
    *blocks = *grid;
    for (int axis = 0; axis < 3; axis++) {
        blocks->cells[axis] = divide_up(grid->cells[axis], side);
        blocks->side[axis] *= (double)side;
        blocks->per_side[axis] /= (double)side;
        all.high[axis] = blocks->cells[axis] - 1;
    }
    blocks->count = blocks->cells[0] * blocks->cells[1] * blocks->cells[2];
    if (!TAKE(&roadmap->pool, roadmap->block_patches, blocks->count + 1))
        return false;
    EACH_CELL(block, blocks, all) {
        struct window window = {{x * side, y * side, z * side}};
        for (int axis = 0; axis < 3; axis++)
            window.high[axis] = MIN(window.low[axis] + side, grid->cells[axis]) - 1;
        if (!add_block(roadmap, window))
            return false;
        roadmap->block_patches[block + 1] = (uint32_t)roadmap->patches.count;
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
        for (uint32_t to = roadmap->cell_nodes[cell];
             to < roadmap->nodes.count && roadmap->nodes.at[to].cell == cell; to++) {
            const struct node *other = &roadmap->nodes.at[to];
            const bool joins = !roadmap->cell_pieces ||
                               pieces_touch(roadmap, node->piece, other->piece) ||
                               roadmap_is_clear(roadmap, node->at, other->at);
            if (other != node && joins &&
                !APPEND(roadmap->edges, ((struct edge){to, (float)(distance(node->at, other->at) /
                                                                   roadmap->side)})))
                return false;
        }
    }
    node[1].first_edge = (uint32_t)roadmap->edges.count;
    return true;
}

static bool find_regions(struct roadmap *roadmap)
{
    struct node *nodes = roadmap->nodes.at;
    uint32_t *queue = malloc((roadmap->nodes.count + 1) * sizeof *queue);
    for (uint32_t seed = 0; queue && seed < roadmap->nodes.count; seed++) {
        uint32_t count = 0;
        if (nodes[seed].region == NO_NODE)
            nodes[queue[count++] = seed].region = seed;
        for (uint32_t i = 0; i < count; i++) {
            for (uint32_t edge = nodes[queue[i]].first_edge; edge < nodes[queue[i] + 1].first_edge;
                 edge++) {
                if (nodes[roadmap->edges.at[edge].to].region == NO_NODE)
                    nodes[queue[count++] = roadmap->edges.at[edge].to].region = seed;
            }
        }
        roadmap->largest_region = count > roadmap->largest_size ? seed : roadmap->largest_region;
        roadmap->largest_size = MAX(roadmap->largest_size, count);
    }
    free(queue);
    return queue;
}

bool migrad_roadmap_build(struct roadmap *roadmap, const migrad_space *space, int dimensions,
                          double side)
{
    roadmap->space = space;
    if (space_has_obstacles(space)) // pixels that touch must lie in cells that do
        side = MAX(side, 2 * space->floor.resolution);
    roadmap->grid = migrad_grid_of_side(space, dimensions, side,
                                        dimensions == 3 ? MAX_SOLID_NODES : MAX_FLAT_NODES);
    roadmap->side = MAX(roadmap->grid.side[0], roadmap->grid.side[1]);
    bool has_room = TAKE(&roadmap->pool, roadmap->cell_nodes, roadmap->grid.count) &&
                    (!space_has_obstacles(space) || migrad_pieces_find(roadmap)) &&
                    add_nodes(roadmap);
    for (size_t node = 0; has_room && node < roadmap->nodes.count; node++)
        has_room = add_edges(roadmap, &roadmap->nodes.at[node]);
    return has_room && find_regions(roadmap);
}

void migrad_roadmap_free(struct roadmap *roadmap)
{
    free(roadmap->nodes.at);
    free(roadmap->edges.at);
    free(roadmap->patches.at);
    free(roadmap->pieces.at);
    free(roadmap->stretches.at);
    free(roadmap->contacts.at);
    migrad_pool_free(&roadmap->pool);
}

uint32_t migrad_roadmap_locate(const struct roadmap *roadmap, const double position[3])
{
    if (!space_has_obstacles(roadmap->space))
        return roadmap->cell_nodes[grid_cell(&roadmap->grid, position)];
    struct mesh_point entry;
    if (!migrad_driving_enter(&roadmap->space->driving, position, &entry))
        return NO_NODE;
    const uint32_t piece =
        roadmap->stretches.at[migrad_stretch_from(roadmap, entry.row, entry.column)].piece;
    const double *at = roadmap->pieces.at[piece].at;
    uint32_t node =
        roadmap->cell_nodes[grid_cell(&roadmap->grid, (double[3]){at[0], at[1], position[2]})];
    while (roadmap->nodes.at[node].piece != piece)
        node++;
    return node;
}
