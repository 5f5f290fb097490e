/* Building a floor plan from a map, a fence and the robots' radius. */
#include "space/floor.h"

#include "core/scalar.h"
#include "core/status.h"

#include <string.h>

enum {
    FREE_UP_TO = 19,
    FENCE_PIXELS = 1024,
    MAX_CORNERS = 1 << 16,
    MAX_SIDE = 1 << 20,
    MAX_RADIUS = 250
};

static migrad_status check(const migrad_space_options *options, migrad_error *error)
{
    TRY(migrad_check_amount(options->robot_radius, "the robots' radius", error));
    if (options->fence_count &&
        (!options->fence || options->fence_count < 3 || options->fence_count > MAX_CORNERS))
        return REFUSE(error, "a fence needs from 3 to %d corners", MAX_CORNERS);
    for (size_t i = 0; i < 2 * options->fence_count; i++) {
        if (!(fabs(options->fence[i]) < 1e100))
            return REFUSE(error, "corner %zu of the fence is not finite", i / 2);
    }
    if (!options->occupancy)
        return MIGRAD_OK;
    if (!options->width || !options->height || !(options->resolution > 1e-100) ||
        !isfinite(options->resolution + options->origin[0] + options->origin[1] + options->yaw))
        return REFUSE(
            error,
            "a map needs a width, a height, a positive resolution, and a finite origin and yaw");
    if ((uint64_t)options->width * options->height > MAX_PIXELS ||
        MAX(options->width, options->height) > MAX_SIDE)
        return FAIL(error, MIGRAD_ERR_LIMIT, "a map of %u x %u pixels is past the limit of %d",
                    options->width, options->height, MAX_PIXELS);
    return MIGRAD_OK;
}

static void bound_map(const struct floor *floor, migrad_space_options *options)
{
    const double width = (double)floor->width * floor->resolution,
                 height = (double)floor->height * floor->resolution;
    const double edges[2][2] = {{floor->cos * width, -floor->sin * height},
                                {floor->sin * width, floor->cos * height}};
    for (int axis = 0; axis < 2; axis++) {
        options->min[axis] = floor->origin[axis] + MIN(edges[axis][0], 0) + MIN(edges[axis][1], 0);
        options->max[axis] = floor->origin[axis] + MAX(edges[axis][0], 0) + MAX(edges[axis][1], 0);
    }
}

/* Lowers each pixel to one more than the least of the three beside it in the row `before`, and then
 * than the one that comes before it in its own row. */
static void sweep_row(uint8_t *restrict row, const uint8_t *restrict before, size_t width,
                      ptrdiff_t way)
{
    for (size_t column = 1; column + 1 < width; column++) {
        const uint8_t sides = MIN(before[column - 1], before[column + 1]);
        const uint8_t least = MIN(MIN(sides, before[column]), (uint8_t)254);
        row[column] = MIN(row[column], (uint8_t)(least + 1));
    }
    uint8_t *pixel = way > 0 ? row : row + width - 1;
    for (unsigned last = 0; width--; pixel += way)
        *pixel = (uint8_t)(last = MIN(*pixel, last + 1));
}

/* Two sweeps, each of which looks at the four neighbours that it has passed. */
static void measure_clearance(const struct floor *floor, uint8_t *layer)
{
    const size_t width = floor->width, top = (floor->height - 1) * width;
    for (size_t column = 0; column < width; column++) {
        layer[column] = MIN(layer[column], 1);
        layer[top + column] = MIN(layer[top + column], 1);
    }
    for (size_t row = 0; row <= top; row += width) {
        layer[row] = MIN(layer[row], 1);
        layer[row + width - 1] = MIN(layer[row + width - 1], 1);
    }
    for (size_t row = width; row < top; row += width)
        sweep_row(layer + row, layer + row - width, width, 1);
    for (size_t row = top; row > width; row -= width)
        sweep_row(layer + row - width, layer + row, width, -1);
}

static int length_squared(const int8_t way[2])
{
    return way[0] * way[0] + way[1] * way[1];
}

static void pass_on(int8_t way[2], const int8_t neighbours[2], int east, int north)
{
    const int8_t offered[2] = {(int8_t)(neighbours[0] + east), (int8_t)(neighbours[1] + north)};
    if (length_squared(neighbours) < 100 * 100 && length_squared(offered) < length_squared(way))
        memcpy(way, offered, sizeof offered);
}

static void find_ways_to_free(const struct floor *floor)
{
    const size_t width = floor->width, count = width * floor->height;
    for (size_t pixel = 0; pixel < count; pixel++)
        floor->to_free[pixel][0] = floor->free[pixel] ? 0 : NO_FREE_PIXEL;
    for (int way = 1; way >= -1; way -= 2) {
        for (size_t row = 0; row < floor->height; row++) {
            int8_t(*pixel)[2] = floor->to_free + (way > 0 ? row * width : count - 1 - row * width);
            for (size_t column = 0; column < width; column++, pixel += way) {
                if (column && (*pixel)[0] | (*pixel)[1])
                    pass_on(*pixel, pixel[-way], -way, 0);
                if (row && (*pixel)[0] | (*pixel)[1])
                    pass_on(*pixel, pixel[-way * (ptrdiff_t)width], 0, -way);
            }
        }
    }
}

/* Blocks the pixels that an edge touches, and marks in `flips` where it crosses each row. */
static void draw_edge(const struct floor *floor, const double *from, const double *to,
                      uint8_t *flips)
{
    double a[2], b[2];
    floor_place(floor, (double[3]){from[0], from[1]}, a);
    floor_place(floor, (double[3]){to[0], to[1]}, b);
    const double low = MIN(a[1], b[1]), high = MAX(a[1], b[1]), width = (double)floor->width,
                 slope = (b[0] - a[0]) / (b[1] - a[1]);
    for (size_t row = (size_t)clamp(low, 0, (double)floor->height);
         row < floor->height && (double)row <= high; row++) {
        const double middle = (double)row + 0.5;
        const double enters = low == high ? a[0] : a[0] + slope * (MAX((double)row, low) - a[1]);
        const double leaves =
            low == high ? b[0] : a[0] + slope * (MIN((double)row + 1, high) - a[1]);
        const size_t first = (size_t)clamp(MIN(enters, leaves), 0, width),
                     end = (size_t)clamp(MAX(enters, leaves) + 1, 0, width);
        memset(floor->drivable + row * floor->width + first, 0, end - first);
        const size_t column = middle >= low && middle < high
                                  ? (size_t)clamp(a[0] + slope * (middle - a[1]), 0, width)
                                  : floor->width;
        if (column < floor->width)
            flips[row * floor->width + column] ^= 1;
    }
}

static void fence_in(const struct floor *floor, const migrad_space_options *options, uint8_t *flips)
{
    for (size_t corner = 0; corner < options->fence_count; corner++)
        draw_edge(floor, options->fence + 2 * corner,
                  options->fence + 2 * ((corner + 1) % options->fence_count), flips);
    for (size_t row = 0; options->fence_count && row < floor->height; row++) {
        uint8_t is_inside = 0;
        for (size_t pixel = row * floor->width; pixel < (row + 1) * floor->width; pixel++)
            floor->drivable[pixel] = (is_inside ^= flips[pixel]) ? floor->drivable[pixel] : 0;
    }
}

/* Blocks each pixel that has any point within `radius` pixels of a blocked one. */
static void inflate(const struct floor *floor, double radius, uint8_t *gaps)
{
    const ptrdiff_t width = (ptrdiff_t)floor->width, height = (ptrdiff_t)floor->height;
    for (ptrdiff_t pixel = 0; pixel < width * height; pixel++)
        gaps[pixel] = floor->drivable[pixel]
                          ? (uint8_t)MIN(1 + (pixel < width ? 0 : gaps[pixel - width]), 255)
                          : 0;
    for (ptrdiff_t pixel = width * height - 1; pixel >= 0; pixel--)
        gaps[pixel] = (uint8_t)MIN(gaps[pixel],
                                   1 + (pixel + width >= width * height ? 0 : gaps[pixel + width]));
    const ptrdiff_t span = (ptrdiff_t)ceil(radius);
    for (ptrdiff_t pixel = 0; pixel < width * height; pixel++) {
        for (ptrdiff_t by = -span, column = pixel % width; by <= span && floor->drivable[pixel];
             by++) {
            const int gap = column + by < 0 || column + by >= width ? 0 : gaps[pixel + by];
            if (square(MAX(gap - 1, 0)) + square((double)MAX(labs(by) - 1, 0)) <
                square(radius) - 1e-9)
                floor->drivable[pixel] = 0;
        }
    }
}

static migrad_status lay_out(struct floor *floor, migrad_space_options *options,
                             migrad_error *error)
{
    if (options->occupancy) {
        *floor = (struct floor){options->width,
                                options->height,
                                options->resolution,
                                1 / options->resolution,
                                {options->origin[0], options->origin[1]},
                                cos(options->yaw),
                                sin(options->yaw)};
        if (options->min[0] == options->max[0] && options->min[1] == options->max[1])
            bound_map(floor, options);
    }
    TRY(migrad_box_check(options, error));
    if (!options->occupancy) {
        const double width = options->max[0] - options->min[0],
                     height = options->max[1] - options->min[1],
                     side = MAX(width, height) / FENCE_PIXELS;
        *floor = (struct floor){(size_t)ceil(width / side),
                                (size_t)ceil(height / side),
                                side,
                                1 / side,
                                {options->min[0], options->min[1]},
                                1,
                                0};
    }
    if (options->robot_radius * floor->per_length > MAX_RADIUS &&
        (options->occupancy || options->fence_count))
        return FAIL(error, MIGRAD_ERR_LIMIT, "the robots' radius is past the limit of %d pixels",
                    MAX_RADIUS);
    return MIGRAD_OK;
}

static void fill_layers(const struct floor *floor, const migrad_space_options *options,
                        uint8_t *scratch)
{
    const size_t count = floor->width * floor->height;
    for (uint32_t row = 0, pixel = 0; row < floor->height; row++) {
        for (uint32_t column = 0; column < floor->width; column++, pixel++) {
            double at[3];
            floor_centre_at(floor, column, row, at);
            floor->drivable[pixel] =
                (!options->occupancy || (uint8_t)options->occupancy[pixel] <= FREE_UP_TO) &&
                        at[0] >= options->min[0] && at[0] <= options->max[0] &&
                        at[1] >= options->min[1] && at[1] <= options->max[1]
                    ? 255
                    : 0;
        }
    }
    if (floor->free) {
        measure_clearance(floor, memcpy(floor->free, floor->drivable, count));
        find_ways_to_free(floor);
    }
    fence_in(floor, options, scratch);
    if (options->robot_radius > 0)
        inflate(floor, options->robot_radius * floor->per_length, scratch);
    measure_clearance(floor, floor->drivable);
}

migrad_status migrad_floor_init(struct floor *floor, struct pool *pool,
                                migrad_space_options *options, migrad_error *error)
{
    TRY(check(options, error));
    TRY(lay_out(floor, options, error));
    if (!options->occupancy && !options->fence_count)
        return MIGRAD_OK;
    const size_t count = floor->width * floor->height;
    if (options->occupancy) {
        TAKE(pool, floor->free, count + 3); // it is also read in words
        TAKE(pool, floor->to_free, count);
    }
    uint8_t *scratch = TAKE(pool, floor->drivable, count) ? calloc(count, 1) : NULL;
    if (!scratch)
        return NO_MEMORY(error, "the map");
    fill_layers(floor, options, scratch);
    free(scratch);
    for (size_t pixel = 0; pixel < count; pixel++) {
        if (floor->drivable[pixel])
            return MIGRAD_OK;
    }
    return REFUSE(error, "the map, the fence and the robots' radius leave no place for a robot");
}
