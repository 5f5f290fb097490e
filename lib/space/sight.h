/* What can be seen from one place, for when it is asked about many points. */
#ifndef MIGRAD_SPACE_SIGHT_H
#define MIGRAD_SPACE_SIGHT_H

#include "space/space.h"

enum { RAYS = 256 };

/* Rays pass through evenly spaced points of a diamond, which spares an arctangent per point. */
struct sight {
    double from[2];
    double unit; // of the depths; 0 until they are traced
    uint8_t depth[RAYS];
};

void migrad_sight_trace(struct sight *sight, const struct floor *floor, const double position[3],
                        double reach);

/* Sets `is_seen` to 1 or 0 for each point. With no `sight`, it traces a ray to each that is not 0.
 */
void migrad_sight_mask(const struct sight *sight, const struct floor *floor,
                       const double position[3], const double *points, size_t count,
                       double *is_seen);

#endif
