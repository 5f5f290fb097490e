/* A box cut into equal cells, numbered with x fastest. */
#ifndef MIGRAD_SPACE_GRID_H
#define MIGRAD_SPACE_GRID_H

#include "core/scalar.h"
#include "space/space.h"

enum { MAX_CELLS = 1 << 26 };

struct grid {
    int dimensions; // 2 is the ground, even of a 3-dimensional area
    size_t cells[3], count;
    double min[3], side[3], per_side[3]; // a flat grid has one layer, with side 0
};

/* `cells[2]` is 0 for the ground. */
migrad_status migrad_grid_init(struct grid *grid, const migrad_space *space,
                               const uint32_t cells[3], migrad_error *error);

static inline size_t grid_index(const struct grid *grid, size_t x, size_t y, size_t z)
{
    return x + grid->cells[0] * (y + grid->cells[1] * z);
}

/* The column, row or layer nearest to a coordinate. */
static inline size_t grid_along(const struct grid *grid, int axis, double coordinate)
{
    const double steps = (coordinate - grid->min[axis]) * grid->per_side[axis];
    return (size_t)(int32_t)clamp(steps, 0, (double)(int32_t)(grid->cells[axis] - 1));
}

static inline size_t grid_cell(const struct grid *grid, const double position[3])
{
    return grid_index(grid, grid_along(grid, 0, position[0]), grid_along(grid, 1, position[1]),
                      grid_along(grid, 2, position[2]));
}

static inline double grid_middle(const struct grid *grid, int axis, size_t along)
{
    return grid->min[axis] + ((double)(int32_t)along + 0.5) * grid->side[axis];
}

static inline void grid_centre(const struct grid *grid, size_t cell, double centre[3])
{
    for (int axis = 0; axis < 3; cell /= grid->cells[axis++])
        centre[axis] = grid_middle(grid, axis, cell % grid->cells[axis]);
}

/* The cells that a box touches. */
struct window {
    size_t low[3], high[3]; // inclusive
};

static inline struct window grid_window(const struct grid *grid, const double low[3],
                                        const double high[3], double margin)
{
    struct window window;
    for (int axis = 0; axis < 3; axis++) {
        window.low[axis] = grid_along(grid, axis, low[axis] - margin);
        window.high[axis] = grid_along(grid, axis, high[axis] + margin);
    }
    return window;
}

/* Visits each `cell` of a window, whose place is (x, y, z). */
#define EACH_CELL(cell, grid, window) \
    for (size_t z = (window).low[2]; z <= (window).high[2]; z++) \
        for (size_t y = (window).low[1]; y <= (window).high[1]; y++) \
            for (size_t x = (window).low[0], (cell) = grid_index(grid, x, y, z); \
                 x <= (window).high[0]; x++, (cell)++)

/* Cells whose sides are at most `side` or, if that makes more than `most`, as small as can be. */
struct grid migrad_grid_of_side(const migrad_space *space, int dimensions, double side,
                                size_t most);

#endif
