/* Blocking the floor outside a polygon. */
#include "core/scalar.h"
#include "space/floor.h"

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

void migrad_floor_fence(const struct floor *floor, const migrad_space_options *options,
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
