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

struct flood {
    const struct roadmap *roadmap;
    uint32_t cell, label;
    size_t waiting;   // runs in the queue
    double middle[2]; // of the cell, in pixels
    double best_merit;
    size_t best;
};

/* Labels the run of the cell's pixels through `pixel`, and queues its start. */
static void claim_run(struct flood *flood, size_t pixel, size_t row_start)
{
    uint32_t *labels = flood->roadmap->labels;
    while (pixel > row_start && labels[pixel - 1] == flood->cell)
        pixel--;
    flood->roadmap->queue[flood->waiting++] = (uint32_t)pixel;
    for (; pixel < row_start + flood->roadmap->space->floor.width && labels[pixel] == flood->cell;
         pixel++)
        labels[pixel] = flood->label;
}

/* Looks along a run for the node's place, which is in the open and near the middle, and claims the
 * runs that touch it. */
static void follow_run(struct flood *flood, size_t first)
{
    const struct floor *floor = &flood->roadmap->space->floor;
    const uint32_t *labels = flood->roadmap->labels;
    const size_t width = floor->width, row = first / width, start = row * width;
    const double across = square((double)row + 0.5 - flood->middle[1]);
    for (size_t pixel = first;
         pixel < start + width && labels[pixel] == flood->label && floor->drivable[pixel];
         pixel++) {
        const double openness = 2 * MIN(floor->drivable[pixel], 4),
                     away = across + square((double)(pixel - start) + 0.5 - flood->middle[0]);
        if (openness > flood->best_merit && away < square(openness - flood->best_merit)) {
            flood->best_merit = openness - sqrt(away);
            flood->best = pixel;
        }
        if (row && labels[pixel - width] == flood->cell)
            claim_run(flood, pixel - width, start - width);
        if (row + 1 < floor->height && labels[pixel + width] == flood->cell)
            claim_run(flood, pixel + width, start + width);
    }
}

/* Labels the piece of a cell's floor that holds `seed`. */
static struct node fill_piece(const struct roadmap *roadmap, size_t seed, uint32_t label,
                              const double middle[3])
{
    const struct floor *floor = &roadmap->space->floor;
    struct flood flood = {roadmap, roadmap->labels[seed], label, .best_merit = -INFINITY};
    struct node node = {{0, 0, middle[2]}};
    floor_place(floor, middle, flood.middle);
    claim_run(&flood, seed, seed - seed % floor->width);
    while (flood.waiting)
        follow_run(&flood, roadmap->queue[--flood.waiting]);
    floor_centre(floor, flood.best, node.at);
    return node;
}

static bool add_piece(struct roadmap *roadmap, size_t seed)
{
    const uint32_t cell = roadmap->labels[seed] & ~UNLABELLED;
    double middle[3];
    grid_centre(&roadmap->grid, cell, middle);
    struct piece piece = {fill_piece(roadmap, seed, (uint32_t)roadmap->pieces.count, middle),
                          roadmap->cell_pieces[cell]};
    roadmap->cell_pieces[cell] = (uint32_t)roadmap->pieces.count + 1;
    return APPEND(roadmap->pieces, piece);
}

static bool note_contact(struct roadmap *roadmap, uint32_t from, uint32_t to)
{
    struct piece *piece = &roadmap->pieces.at[from];
    if (!APPEND(roadmap->contacts, ((struct contact){to, piece->contacts})))
        return false;
    piece->contacts = (uint32_t)roadmap->contacts.count;
    return true;
}

/* Notes, both ways round, that the pieces of two pixels touch. */
static inline bool join(struct roadmap *roadmap, size_t pixel, size_t next)
{
    const uint8_t *drivable = roadmap->space->floor.drivable;
    const uint32_t a = roadmap->labels[pixel], b = roadmap->labels[next];
    return a == b || !drivable[pixel] || !drivable[next] || pieces_touch(roadmap, a, b) ||
           (note_contact(roadmap, a, b) && note_contact(roadmap, b, a));
}

static bool note_contacts(struct roadmap *roadmap)
{
    const size_t width = roadmap->space->floor.width, height = roadmap->space->floor.height;
    for (size_t row = 0, pixel = 0; row < height; row++) {
        for (size_t column = 0; column < width; column++, pixel++) {
            if ((column && !join(roadmap, pixel, pixel - 1)) ||
                (row && !join(roadmap, pixel, pixel - width)))
                return false;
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
    for (uint32_t row = 0, pixel = 0; row < floor->height; row++) {
        for (uint32_t column = 0; column < floor->width; column++, pixel++) {
            double at[3] = {0, 0, roadmap->grid.min[2]};
            floor_centre_at(floor, column, row, at);
            if (floor->drivable[pixel])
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
