/* Two rooms of 6 x 12, with a door at the top of the wall between them, and a sealed closet. */
#ifndef MIGRAD_TEST_ROOMS_H
#define MIGRAD_TEST_ROOMS_H

#include "support/fixtures.h"

static inline bool is_wall(double x, double y)
{
    return (x >= 6 && x < 6.2 && !(y >= 9 && y < 10)) || (x >= 9 && y < 3 && (x < 9.2 || y >= 2.8));
}

static inline migrad_space *make_rooms(double radius, double height)
{
    static int8_t pixels[120][120];
    for (int y = 0; y < 120; y++) {
        for (int x = 0; x < 120; x++)
            pixels[y][x] =
                (int8_t)(is_wall(0.05 + x / 10.0, 0.05 + y / 10.0) ? (y % 2 ? 100 : -1) : 0);
    }
    migrad_space *space = NULL;
    OK(migrad_space_create(&(migrad_space_options){sizeof(migrad_space_options), .max[2] = height,
                                                   .occupancy = pixels[0], .width = 120,
                                                   .height = 120, .resolution = 0.1,
                                                   .robot_radius = radius},
                           &space, &error));
    return space;
}

/* By small steps along a segment, and round each of them at `radius`. */
static inline bool touches_wall(const double from[3], const double to[3], double radius)
{
    for (int i = 0; i <= 2000; i++) {
        const double x = from[0] + (to[0] - from[0]) * i / 2000,
                     y = from[1] + (to[1] - from[1]) * i / 2000;
        if (is_wall(x + radius * cos(i), y + radius * sin(i)))
            return true;
    }
    return false;
}

#endif
