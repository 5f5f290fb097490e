/* A roadmap on a floor plan. Each cell has a node for every separate piece of floor in it, so the
 * roadmap joins exactly what the pixels join, however narrow the door. */
#include "search/roadmap.h"

#include <string.h>

enum { VISITED = 8 };

/* The pixel beside `pixel` in one of four ways, or SIZE_MAX. */
static size_t beside(const struct floor *floor, size_t pixel, int way)
{
    const uint32_t column = (uint32_t)pixel % (uint32_t)floor->width;
    const size_t next = way == 0   ? pixel + 1
                        : way == 1 ? pixel - 1
                        : way == 2 ? pixel + floor->width
                                   : pixel - floor->width;
    const bool is_off = (way == 0 && column + 1 == floor->width) || (way == 1 && !column) ||
                        next >= floor->width * floor->height;
    return is_off || !floor->drivable[next] ? SIZE_MAX : next;
}

/* Labels the piece of a cell's floor that holds `seed`. Its node stands in the open, near the
 * middle. */
static struct node flood(const struct roadmap *roadmap, size_t seed, uint32_t label,
                         const double middle[3])
{
    const struct floor *floor = &roadmap->space->floor;
    const uint32_t cell = roadmap->labels[seed];
    struct node node = {{0, 0, middle[2]}};
    double best = -INFINITY, at[3] = {0, 0, middle[2]};
    size_t count = 0;
    roadmap->queue[count++] = (uint32_t)seed;
    roadmap->labels[seed] = label;
    for (size_t i = 0; i < count; i++) {
        floor_centre(floor, roadmap->queue[i], at);
        const double merit = 2 * MIN(floor->drivable[roadmap->queue[i]], 4) -
                             distance(at, middle) * floor->per_length;
        if (merit > best) {
            best = merit;
            memcpy(node.at, at, sizeof at);
        }
        for (int way = 0; way < 4; way++) {
            const size_t next = beside(floor, roadmap->queue[i], way);
            if (next != SIZE_MAX && roadmap->labels[next] == cell)
                roadmap->labels[roadmap->queue[count++] = (uint32_t)next] = label;
        }
    }
    return node;
}

static bool add_piece(struct roadmap *roadmap, size_t seed)
{
    const uint32_t cell = roadmap->labels[seed] & ~UNLABELLED;
    double middle[3];
    grid_centre(&roadmap->grid, cell, middle);
    struct piece piece = {flood(roadmap, seed, (uint32_t)roadmap->pieces.count, middle),
                          roadmap->cell_pieces[cell]};
    roadmap->cell_pieces[cell] = (uint32_t)roadmap->pieces.count + 1;
    return APPEND(roadmap->pieces, piece);
}

/* Notes each pair of pieces that touch, both ways round. */
static bool note_contacts(struct roadmap *roadmap)
{
    const struct floor *floor = &roadmap->space->floor;
    for (size_t pixel = 0; pixel < floor->width * floor->height; pixel++) {
        for (int way = 0; floor->drivable[pixel] && way < 4; way++) {
            const size_t next = beside(floor, pixel, way);
            if (next == SIZE_MAX || roadmap->labels[next] == roadmap->labels[pixel])
                continue;
            struct piece *piece = &roadmap->pieces.at[roadmap->labels[pixel]];
            if (pieces_touch(roadmap, roadmap->labels[pixel], roadmap->labels[next]))
                continue;
            if (!APPEND(roadmap->contacts,
                        ((struct contact){roadmap->labels[next], piece->contacts})))
                return false;
            piece->contacts = (uint32_t)roadmap->contacts.count;
        }
    }
    return true;
}

bool migrad_regions_find(struct roadmap *roadmap)
{
    const struct floor *floor = &roadmap->space->floor;
    const size_t pixels = floor->width * floor->height;
    TAKE(&roadmap->pool, roadmap->labels, pixels);
    TAKE(&roadmap->pool, roadmap->queue, pixels);
    TAKE(&roadmap->pool, roadmap->ways, pixels);
    if (!TAKE(&roadmap->pool, roadmap->cell_pieces,
              roadmap->grid.cells[0] * roadmap->grid.cells[1]))
        return false;
    for (size_t pixel = 0; pixel < pixels; pixel++) {
        double at[3] = {0, 0, roadmap->grid.min[2]};
        if (floor->drivable[pixel]) {
            floor_centre(floor, pixel, at);
            roadmap->labels[pixel] = UNLABELLED | (uint32_t)grid_cell(&roadmap->grid, at);
        }
    }
    for (size_t pixel = 0; pixel < pixels; pixel++) {
        if (floor->drivable[pixel] && roadmap->labels[pixel] & UNLABELLED &&
            !add_piece(roadmap, pixel))
            return false;
    }
    return note_contacts(roadmap);
}

bool migrad_regions_turn(const struct roadmap *roadmap, const double from[3], uint32_t via,
                         uint32_t to, double corner[3])
{
    const struct floor *floor = &roadmap->space->floor;
    const struct node *goal = &roadmap->nodes.at[to];
    const size_t start = floor_pixel(floor, from);
    if (start == SIZE_MAX || !floor->drivable[start])
        return false;
    // breadth first from the goal, so that each pixel's way leads there
    size_t count = 0;
    roadmap->ways[roadmap->queue[count++] = (uint32_t)floor_pixel(floor, goal->at)] = VISITED;
    for (size_t i = 0; i < count && !roadmap->ways[start]; i++) {
        for (int way = 0; way < 4; way++) {
            const size_t next = beside(floor, roadmap->queue[i], way);
            const uint32_t label = next == SIZE_MAX ? NO_NODE : roadmap->labels[next];
            if ((label == goal->piece || label == roadmap->nodes.at[via].piece ||
                 label == roadmap->labels[start]) &&
                !roadmap->ways[next])
                roadmap->ways[roadmap->queue[count++] = (uint32_t)next] = (uint8_t)(1 + (way ^ 1));
        }
    }
    bool is_found = false;
    double at[3] = {0, 0, from[2]};
    for (size_t pixel = start; roadmap->ways[pixel] && roadmap->ways[pixel] != VISITED;) {
        floor_centre(floor, pixel = beside(floor, pixel, roadmap->ways[pixel] - 1), at);
        if (migrad_floor_is_clear(floor, floor->drivable, from, at)) {
            memcpy(corner, at, sizeof at);
            is_found = true;
        }
    }
    while (count)
        roadmap->ways[roadmap->queue[--count]] = 0;
    return is_found;
}
