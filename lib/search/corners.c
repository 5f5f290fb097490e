/* The way round a corner, pixel by pixel, between nodes that do not see each other. */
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

bool migrad_roadmap_corner(const struct roadmap *roadmap, const double from[3], uint32_t via,
                           uint32_t to, double corner[3])
{
    const struct floor *floor = &roadmap->space->floor;
    const struct node *goal = &roadmap->nodes.at[to];
    const size_t start = floor_pixel(floor, from);
    if (start == SIZE_MAX || !floor->drivable[start])
        return false;
    // breadth first from the goal, so that each pixel's way leads there
    const uint32_t own = migrad_piece_at(roadmap, start);
    size_t count = 0;
    roadmap->ways[roadmap->queue[count++] = (uint32_t)floor_pixel(floor, goal->at)] = VISITED;
    for (size_t i = 0; i < count && !roadmap->ways[start]; i++) {
        for (int way = 0; way < 4; way++) {
            const size_t next = beside(floor, roadmap->queue[i], way);
            const uint32_t piece =
                next == SIZE_MAX || roadmap->ways[next] ? NO_NODE : migrad_piece_at(roadmap, next);
            if (piece == goal->piece || piece == roadmap->nodes.at[via].piece || piece == own)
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
