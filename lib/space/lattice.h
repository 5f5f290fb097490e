/* Points as whole steps across the area's box.
 *
 * A difference of steps is exact. So single precision serves in an area of any size or origin, and
 * a point gives the same bits however often it is weighed. */
#ifndef MIGRAD_SPACE_LATTICE_H
#define MIGRAD_SPACE_LATTICE_H

#include "space/grid.h"

enum { LATTICE_BITS = 30, LATTICE = 1 << LATTICE_BITS, PACK = 16, VACANT = -1 };

/* Points by axis, for the vector lanes. A lane whose x is VACANT has none. */
struct pack {
    int32_t at[3][PACK];
};

/* Where the `point`th of several packs has its step along an axis. */
#define PACKED(packs, point, axis) (&(packs)[(point) / PACK].at[axis][(point) % PACK])

/* The nearest step inside the box. */
static inline int32_t lattice_step(const migrad_space *space, int axis, double coordinate)
{
    return (int32_t)clamp((coordinate - space->min[axis]) * space->per_unit[axis], 0, LATTICE - 1);
}

static inline double lattice_coordinate(const migrad_space *space, int axis, int32_t step)
{
    return space->min[axis] + step * space->unit[axis];
}

static inline void pack_position(const migrad_space *space, const struct pack *packs, size_t point,
                                 double position[3])
{
    for (int axis = 0; axis < 3; axis++)
        position[axis] = lattice_coordinate(space, axis, *PACKED(packs, point, axis));
}

/* The column, row or layer of a grid that holds a step. */
static inline size_t lattice_along(const struct grid *grid, int axis, int32_t step)
{
    return (size_t)step * grid->cells[axis] >> LATTICE_BITS;
}

#endif
