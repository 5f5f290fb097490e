/* Distances from a move to obstacles, worked out literally. */
#ifndef MIGRAD_TEST_CLEARANCE_H
#define MIGRAD_TEST_CLEARANCE_H

#include "space/polygon.h"

static inline double point_to_segment(const double *point, const double *a, const double *b)
{
    const double x = b[0] - a[0], y = b[1] - a[1],
                 along = (point[0] - a[0]) * x + (point[1] - a[1]) * y,
                 share = along > 0 ? fmin(along / (x * x + y * y), 1) : 0;
    return hypot(a[0] + share * x - point[0], a[1] + share * y - point[1]);
}

static inline bool is_left_of(const double *point, const double *a, const double *b)
{
    return (b[0] - a[0]) * (point[1] - a[1]) > (b[1] - a[1]) * (point[0] - a[0]);
}

static inline double polygon_clearance(struct polygon polygon, const double from[3],
                                       const double to[3])
{
    double least = polygon_holds(polygon, from) ? 0 : INFINITY;
    for (size_t corner = 0; corner < polygon.count; corner++) {
        const double *a = polygon.corners + 2 * corner, *b = polygon_next(polygon, corner);
        if (is_left_of(a, from, to) != is_left_of(b, from, to) &&
            is_left_of(from, a, b) != is_left_of(to, a, b))
            return 0;
        least = fmin(least, fmin(point_to_segment(from, a, b), point_to_segment(to, a, b)));
        least = fmin(least, point_to_segment(a, from, to));
    }
    return least;
}

/* Where a place that is given in pixels lies. */
static inline void map_position(const migrad_space_options *map, double x, double y, double at[2])
{
    at[0] = map->origin[0] + map->resolution * (x * cos(map->yaw) - y * sin(map->yaw));
    at[1] = map->origin[1] + map->resolution * (x * sin(map->yaw) + y * cos(map->yaw));
}

/* To the squares that are occupied, and those round the map. */
static inline double map_clearance(const migrad_space_options *map, const double from[3],
                                   const double to[3])
{
    const int width = (int)map->width, height = (int)map->height;
    double least = INFINITY, corners[8];
    for (int y = -1; y <= height; y++) {
        for (int x = -1; x <= width; x++) {
            if (x >= 0 && y >= 0 && x < width && y < height && !map->occupancy[y * width + x])
                continue;
            for (int i = 0; i < 4; i++)
                map_position(map, x + (i == 1 || i == 2), y + (i > 1), corners + 2 * i);
            least = fmin(least, polygon_clearance((struct polygon){corners, 4}, from, to));
        }
    }
    return least;
}

#endif
