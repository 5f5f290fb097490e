/* The area. */
#ifndef MIGRAD_SPACE_SPACE_H
#define MIGRAD_SPACE_SPACE_H

#include "space/driving.h"

#include <stdatomic.h>

struct migrad_space {
    struct pool pool;
    struct floor floor;
    struct driving driving;
    double robot_radius;
    double min[3], max[3];
    double unit[3], per_unit[3]; // the lattice's step; both are 0 along z in a flat area
    int dimensions;

    // for checkpoints
    uint64_t fingerprint;
    migrad_space_options given;       // with the box filled in, our own polygons, and no pixels
    _Atomic(migrad_space *) restored; // a chain of spaces that were read from them, and are ours
};

migrad_status migrad_pose_check(const migrad_pose *pose, migrad_error *error);

/* How far `position` is from the box; height over a flat area does not count. */
double migrad_space_excess(const migrad_space *space, const double position[3]);

/* Moves `position` to the nearest place where a robot may be, if that is within its radius and
 * `slack`. */
static inline bool space_find_foothold(const migrad_space *space, double position[3], double slack)
{
    return migrad_driving_snap(&space->driving, &space->floor, position,
                               space->robot_radius + slack);
}

/* Whether a map, a fence or a keep-out polygon bars robots from any of the box. */
static inline bool space_has_obstacles(const migrad_space *space)
{
    return space->driving.floor.free;
}

/* Whether a robot may go straight from one place to another, which may be the same. */
static inline bool space_is_drivable(const migrad_space *space, const double from[3],
                                     const double to[3])
{
    return migrad_driving_is_clear(&space->driving, from, to);
}

/* Moves `position` to the nearest place in the box. */
void migrad_space_clamp(const migrad_space *space, double position[3]);

#endif
