/** @file
 * The area that is searched, and poses in it.
 *
 * Lengths are in any one unit of your choice, and angles in radians.
 */
#ifndef MIGRAD_SPACE_H
#define MIGRAD_SPACE_H

#include <migrad/core.h>

/** Derivatives are taken by these coordinates of a pose, in this order. */
enum migrad_axis {
    MIGRAD_X = 0,       /**< `position[0]`. */
    MIGRAD_Y = 1,       /**< `position[1]`. */
    MIGRAD_Z = 2,       /**< `position[2]`. */
    MIGRAD_HEADING = 3, /**< `heading`. */
    MIGRAD_AXES = 4     /**< How many there are. */
};

/** Where a robot is. Over a flat area, `position[2]` is its height, which planners leave alone. */
typedef struct migrad_pose {
    double position[3];    /**< x, y and z. */
    double heading;        /**< Counter-clockwise from the x axis, about z. */
    double pitch;          /**< About the robot's y axis; positive is nose down, as in ROS. */
    double roll;           /**< About the robot's x axis. Only custom models use it. */
    double position_error; /**< The standard deviation of each coordinate of the position. */
} migrad_pose;

/** An area. Immutable, so any number of threads may share it. */
typedef struct migrad_space migrad_space;

/** Describes an area: a box, which is flat if `min[2] == max[2]`. */
typedef struct migrad_space_options {
    uint64_t size; /**< `sizeof` this struct. */
    double min[3]; /**< The lowest corner. */
    double max[3]; /**< The highest corner. */
} migrad_space_options;

/** Creates an area. Destroy it after everything that was created on it. Any thread. */
MIGRAD_API migrad_status migrad_space_create(const migrad_space_options *options,
                                             migrad_space **space, migrad_error *error);

/** Frees an area. NULL is allowed. */
MIGRAD_API void migrad_space_destroy(migrad_space *space);

/** Writes the corners of the box round the area. Any thread. */
MIGRAD_API void migrad_space_bounds(const migrad_space *space, double min[3], double max[3]);

#endif
