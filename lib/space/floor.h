/* The floor plan: which pixels are free, and so let sight through. */
#ifndef MIGRAD_SPACE_FLOOR_H
#define MIGRAD_SPACE_FLOOR_H

#include "core/memory.h"

#include <migrad/space.h>
#include <string.h>

enum { MAX_PIXELS = 1 << 28, OCCUPIED = 100 };

/* The way to a free pixel is known up to FURTHEST_FREE away. Beyond, it starts with NO_FREE_PIXEL.
 */
enum { FURTHEST_FREE = 100, NO_FREE_PIXEL = 127 };

/* Each layer holds 0 where it is blocked, and elsewhere the pixels to the nearest block along an
 * axis or a diagonal, so that a ray can leap. Everything outside is blocked. */
struct floor {
    size_t width, height;
    double resolution, per_length, origin[2], cos, sin;
    uint8_t *free;        // NULL if there is no map
    uint8_t *drivable;    // only to fingerprint checkpoints of 1.0; robots go by driving.h
    int8_t (*to_free)[2]; // the way to the nearest free pixel
};

migrad_status migrad_box_check(const migrad_space_options *box, migrad_error *error);

/* Fills in the box of a map that has none. */
migrad_status migrad_floor_init(struct floor *floor, struct pool *pool,
                                migrad_space_options *options, migrad_error *error);

/* Gives each open pixel of a layer its distance from a blocked one. */
void migrad_floor_measure(const struct floor *floor, uint8_t *layer);
void migrad_floor_find_ways(const struct floor *floor);

struct span {
    size_t start, end;
};

/* Moves `span` to the next open pixels of a row; false if there are none. */
static inline bool next_open(const uint8_t *row, size_t width, struct span *span)
{
    for (span->start = span->end; span->start < width && !row[span->start];)
        span->start++;
    const uint8_t *block = memchr(row + span->start, 0, width - span->start);
    span->end = block ? (size_t)(block - row) : width;
    return span->start < width;
}

static inline void floor_place(const struct floor *floor, const double position[3], double place[2])
{
    const double east = (position[0] - floor->origin[0]) * floor->per_length,
                 north = (position[1] - floor->origin[1]) * floor->per_length;
    place[0] = floor->cos * east + floor->sin * north;
    place[1] = floor->cos * north - floor->sin * east;
}

/* SIZE_MAX outside the plan. */
static inline size_t floor_index(const struct floor *floor, const double place[2])
{
    const bool is_inside = place[0] >= 0 && place[1] >= 0 &&
                           place[0] < (double)(int32_t)floor->width &&
                           place[1] < (double)(int32_t)floor->height;
    return is_inside ? (size_t)(int32_t)place[1] * floor->width + (size_t)(int32_t)place[0]
                     : SIZE_MAX;
}

static inline size_t floor_pixel(const struct floor *floor, const double position[3])
{
    double place[2];
    floor_place(floor, position, place);
    return floor_index(floor, place);
}

/* Whether a layer is open at a position. One that is NULL is open everywhere. */
static inline bool floor_is_open(const struct floor *floor, const uint8_t *layer,
                                 const double position[3])
{
    const size_t pixel = layer ? floor_pixel(floor, position) : 0;
    return !layer || (pixel != SIZE_MAX && layer[pixel]);
}

/* Sets x and y of `position`. */
static inline void floor_centre_at(const struct floor *floor, uint32_t column, uint32_t row,
                                   double position[3])
{
    const double along = (column + 0.5) * floor->resolution,
                 across = (row + 0.5) * floor->resolution;
    position[0] = floor->origin[0] + floor->cos * along - floor->sin * across;
    position[1] = floor->origin[1] + floor->sin * along + floor->cos * across;
}

static inline void floor_centre(const struct floor *floor, size_t pixel, double position[3])
{
    const uint32_t width = (uint32_t)floor->width;
    floor_centre_at(floor, (uint32_t)pixel % width, (uint32_t)pixel / width, position);
}

static inline bool floor_centre_is_in(const struct floor *floor, const migrad_space_options *box,
                                      uint32_t column, uint32_t row)
{
    double at[3];
    floor_centre_at(floor, column, row, at);
    return at[0] >= box->min[0] && at[0] <= box->max[0] && at[1] >= box->min[1] &&
           at[1] <= box->max[1];
}

/* Moves a position that is not free to the nearest free pixel; false if none is `within` reach. */
bool migrad_floor_snap(const struct floor *floor, double position[3], double within);

/* The pixels that a ray from `place` in the unit `direction` travels, up to `most`. */
double migrad_floor_trace(const struct floor *floor, const uint8_t *layer, const double place[2],
                          const double direction[2], double most);

/* Whether a layer is open all along a segment. */
bool migrad_floor_is_clear(const struct floor *floor, const uint8_t *layer, const double from[3],
                           const double to[3]);

#endif
