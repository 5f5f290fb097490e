#include "space/version1.h"

#include "core/scalar.h"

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

static void draw_fence(const struct floor *floor, const migrad_space_options *options,
                       uint8_t *scratch)
{
    for (size_t corner = 0; corner < options->fence_count; corner++)
        draw_edge(floor, options->fence + 2 * corner,
                  options->fence + 2 * ((corner + 1) % options->fence_count), scratch);
    for (size_t row = 0; options->fence_count && row < floor->height; row++) {
        uint8_t is_inside = 0;
        for (size_t pixel = row * floor->width; pixel < (row + 1) * floor->width; pixel++)
            floor->drivable[pixel] = (is_inside ^= scratch[pixel]) ? floor->drivable[pixel] : 0;
    }
}

/* Blocks each pixel that has any point within `radius` pixels of a blocked one. */
static void inflate(const struct floor *floor, double radius, uint8_t *scratch)
{
    uint8_t *gaps = scratch; // to the nearest block in its column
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

static bool was_free(const struct floor *floor, const migrad_space_options *box, size_t pixel)
{
    if (floor->free)
        return floor->free[pixel];
    double at[3];
    floor_centre(floor, pixel, at);
    return at[0] <= box->max[0] && at[1] <= box->max[1];
}

uint8_t *migrad_v1_drivable(const struct floor *floor, const migrad_space_options *options,
                            struct pool *pool)
{
    if (!options->keep_out_count && !options->fence_count &&
        (!floor->free || options->robot_radius == 0))
        return floor->free;
    const size_t count = floor->width * floor->height;
    struct floor old = *floor;
    if (!TAKE(pool, old.drivable, count) || options->keep_out_count)
        return old.drivable;
    uint8_t *scratch = calloc(count, 1);
    if (!scratch) {
        pool->failed = true;
        return NULL;
    }
    for (size_t pixel = 0; pixel < count; pixel++)
        old.drivable[pixel] = was_free(floor, options, pixel);
    draw_fence(&old, options, scratch);
    if (options->robot_radius > 0)
        inflate(&old, options->robot_radius * floor->per_length, scratch);
    migrad_floor_measure(&old, old.drivable);
    free(scratch);
    return old.drivable;
}
