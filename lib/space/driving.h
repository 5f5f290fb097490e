/* Where robots may drive. A robot is a disc, which may cover only open pixels.
 *
 * Routes are found on a mesh of points, each of which is open if a robot fits there. The points are
 * half a pixel apart, so the middle of every door is among them, and a move between open neighbours
 * in a row or a column is always clear. For a robot with no radius, the pixels' centres suffice. */
#ifndef MIGRAD_SPACE_DRIVING_H
#define MIGRAD_SPACE_DRIVING_H

#include "space/floor.h"

struct mesh_point {
    uint32_t column, row;
};

/* Open points that lie side by side in a row. */
struct run {
    uint32_t start, end;
};

struct driving {
    struct floor floor; // `free` is the map's, less what polygons bar; NULL if there is no obstacle
    double radius;      // in pixels

    struct floor mesh;         // it has no layers, and its centres are the points
    uint32_t points_per_pixel; // along a side
    LIST(struct run) runs;
    uint32_t *row_starts; // the first run of each row, and one more
};

/* The caller frees `runs`, even after a failure. */
migrad_status migrad_driving_init(struct driving *driving, const struct floor *map,
                                  struct pool *pool, const migrad_space_options *options,
                                  migrad_error *error);

/* Sets x and y of `position`. */
static inline void mesh_position(const struct driving *driving, struct mesh_point point,
                                 double position[3])
{
    floor_centre_at(&driving->mesh, point.column, point.row, position);
}

/* About how many pixels a robot at an open point has to spare. */
static inline double mesh_room(const struct driving *driving, struct mesh_point point)
{
    const size_t column = point.column / driving->points_per_pixel,
                 row = point.row / driving->points_per_pixel;
    return driving->floor.free[row * driving->floor.width + column] - driving->radius;
}

/* Whether a robot covers only open pixels all along a segment. */
bool migrad_driving_is_clear(const struct driving *driving, const double from[3],
                             const double to[3]);

/* Finds the nearest open point that a robot at `position` can drive straight to. */
bool migrad_driving_enter(const struct driving *driving, const double position[3],
                          struct mesh_point *entry);

/* Moves a position from which a robot cannot enter the mesh to the nearest open point that is not
 * behind a wall of `map`. False if none is `within` that much along both of the map's axes. */
bool migrad_driving_snap(const struct driving *driving, const struct floor *map, double position[3],
                         double within);

#endif
