/* The area. */
#ifndef MIGRAD_SPACE_SPACE_H
#define MIGRAD_SPACE_SPACE_H

#include <migrad/space.h>

struct migrad_space {
    double min[3], max[3];
    int dimensions;
};

migrad_status migrad_pose_check(const migrad_pose *pose, migrad_error *error);

/* How far `position` is from the box; height over a flat area does not count. */
double migrad_space_excess(const migrad_space *space, const double position[3]);

/* Moves `position` to the nearest place in the box. */
void migrad_space_clamp(const migrad_space *space, double position[3]);

#endif
