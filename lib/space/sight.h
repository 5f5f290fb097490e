/* What can be seen from one place, for when it is asked about many points. */
#ifndef MIGRAD_SPACE_SIGHT_H
#define MIGRAD_SPACE_SIGHT_H

#include "core/dispatch.h"
#include "space/space.h"

enum { RAYS = 256 };

/* Rays pass through evenly spaced points of a diamond, which spares an arctangent per point. */
struct sight {
    double from[2];
    double unit; // of the depths; 0 until they are traced
    uint8_t depth[RAYS];
};

typedef void sight_function(struct sight *sight, const struct floor *floor,
                            const double position[3], double reach);
SIMD_DECLARE(sight_function, migrad_sight_trace);

/* Where a robot sees from. One that is reported a few pixels into a wall is in the room beside it.
 */
static inline void place_eye(const struct floor *floor, const double position[3], double eye[3])
{
    eye[0] = position[0];
    eye[1] = position[1];
    eye[2] = 0;
    migrad_floor_snap(floor, eye, 4 * floor->resolution);
}

#endif
