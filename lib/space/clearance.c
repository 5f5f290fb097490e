/* Distances on a floor plan: from open pixels to blocked ones, and back. */
#include "core/scalar.h"
#include "space/floor.h"

/* Each pixel of a span gets the distance to its nearer end. */
static void ramp(uint8_t *row, struct span open)
{
    const size_t length = open.end - open.start, rise = MIN((length + 1) / 2, 255);
    memset(row + open.start, 255, length);
    for (size_t i = 0; i < rise; i++)
        row[open.start + i] = (uint8_t)(i + 1);
    for (size_t i = 0; i < rise; i++)
        row[open.end - rise + i] = (uint8_t)(rise - i);
}

/* Lowers each pixel to one more than the least of the three beside it in the row `before`. */
static void sweep_row(uint8_t *restrict row, const uint8_t *restrict before, size_t width)
{
    for (size_t column = 1; column + 1 < width; column++) {
        const uint8_t sides = MIN(before[column - 1], before[column + 1]);
        const uint8_t least = MIN(MIN(sides, before[column]), (uint8_t)254);
        row[column] = MIN(row[column], (uint8_t)(least + 1));
    }
}

/* A shortest way to a block can go up or down first, and then along a row. */
void migrad_floor_measure(const struct floor *floor, uint8_t *layer)
{
    const size_t width = floor->width, top = (floor->height - 1) * width;
    for (size_t row = 0; row <= top; row += width) {
        for (struct span open = {0}; next_open(layer + row, width, &open);) {
            if (row == 0 || row == top)
                memset(layer + row + open.start, 1, open.end - open.start);
            else
                ramp(layer + row, open);
        }
        if (row)
            sweep_row(layer + row, layer + row - width, width);
    }
    for (size_t row = top; row > width; row -= width)
        sweep_row(layer + row - width, layer + row, width);
}

static int length_squared(const int8_t way[2])
{
    return way[0] * way[0] + way[1] * way[1];
}

/* Offers a pixel the way through its neighbour, which is `east` and `north` of it. */
static inline void pass_on(const struct floor *floor, size_t pixel, int east, int north)
{
    const size_t neighbour = (size_t)((ptrdiff_t)pixel + east + north * (ptrdiff_t)floor->width);
    const int8_t *theirs =
        floor->free[neighbour] ? (const int8_t[2]){0} : floor->to_free[neighbour];
    if (theirs[0] == NO_FREE_PIXEL || length_squared(theirs) >= FURTHEST_FREE * FURTHEST_FREE)
        return;
    const int8_t offered[2] = {(int8_t)(theirs[0] + east), (int8_t)(theirs[1] + north)};
    if (length_squared(offered) < length_squared(floor->to_free[pixel]))
        memcpy(floor->to_free[pixel], offered, sizeof offered);
}

/* Goes along a span of blocked pixels one `way`, and offers each the way of the one before. */
static inline void pass_along(const struct floor *floor, size_t row, struct span blocked, int way)
{
    for (size_t i = 0; i < blocked.end - blocked.start; i++) {
        const size_t column = way > 0 ? blocked.start + i : blocked.end - 1 - i;
        if (column != (way > 0 ? 0 : floor->width - 1))
            pass_on(floor, row * floor->width + column, -way, 0);
    }
}

/* The blocked pixels of a row learn from the row that is `north` of it, and then from each other.
 */
static void pass_to_row(const struct floor *floor, size_t row, int north, bool is_first)
{
    const size_t width = floor->width;
    const bool has_neighbour = row != (north < 0 ? 0 : floor->height - 1);
    for (struct span open = {0}; open.end < width;) {
        const size_t start = open.end;
        next_open(floor->free + row * width, width, &open);
        for (size_t pixel = row * width + start; pixel < row * width + open.start; pixel++) {
            if (is_first)
                floor->to_free[pixel][0] = NO_FREE_PIXEL;
            if (has_neighbour)
                pass_on(floor, pixel, 0, north);
        }
        pass_along(floor, row, (struct span){start, open.start}, 1);
        pass_along(floor, row, (struct span){start, open.start}, -1);
    }
}

/* Danielsson's sweeps, over the blocked pixels alone. */
void migrad_floor_find_ways(const struct floor *floor)
{
    for (size_t row = 0; row < floor->height; row++)
        pass_to_row(floor, row, -1, true);
    for (size_t row = floor->height; row--;)
        pass_to_row(floor, row, 1, false);
}
