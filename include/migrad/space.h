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

/** A part of the area, at every height. Since 1.1. */
typedef struct migrad_zone {
    uint64_t size;         /**< `sizeof` this struct. */
    const double *corners; /**< A polygon as x, y. It may reach outside the area. */
    uint64_t corner_count; /**< At least 3. */
} migrad_zone;

/** An area. Immutable, so any number of threads may share it. */
typedef struct migrad_space migrad_space;

/**
 * Describes an area: a box, which is flat if `min[2] == max[2]`, perhaps with a map and a fence.
 *
 * The map is laid out as in nav_msgs/OccupancyGrid. Only its free pixels, by default those from
 * 0 to 19, hold events or hazards, carry robots and let sight through. Walls have no top.
 */
typedef struct migrad_space_options {
    uint64_t size;           /**< `sizeof` this struct. */
    double min[3];           /**< The lowest corner. */
    double max[3];           /**< The highest corner. With a map, x and y default to its bounds. */
    const int8_t *occupancy; /**< The map's rows, from the bottom up; or NULL. */
    uint32_t width;          /**< Pixels in a row. */
    uint32_t height;         /**< Rows. */
    double resolution;       /**< The side of a pixel. */
    double origin[2];        /**< The outer corner of the first pixel. */
    double yaw;              /**< Counter-clockwise, about the origin. */
    const double *fence;     /**< A polygon as x, y, which keeps robots in but hides nothing. */
    uint64_t fence_count;    /**< Its corners; 0 for no fence. */
    double robot_radius;     /**< Robots keep this far from polygons and what is not free. */
    /** One more than the highest free value of `occupancy`, up to 100; default 20. Give 1 if only 0
     * is free, 99 for a Nav2 costmap and 50 for Cartographer. Since 1.1. */
    uint64_t free_below;
    /** Polygons that robots stay out of. They hide nothing, and may hold events and hazards. They
     * may overlap, and are copied. Since 1.1. */
    const migrad_zone *keep_out;
    uint64_t keep_out_count; /**< How many there are. Since 1.1. */
} migrad_space_options;

/**
 * Creates an area. Destroy it after everything that was created on it. Any thread.
 * @retval MIGRAD_ERR_LIMIT The map is too large.
 */
MIGRAD_API migrad_status migrad_space_create(const migrad_space_options *options,
                                             migrad_space **space, migrad_error *error);

/** Frees an area. NULL is allowed. */
MIGRAD_API void migrad_space_destroy(migrad_space *space);

/** Writes the corners of the box round the area. Any thread. */
MIGRAD_API void migrad_space_bounds(const migrad_space *space, double min[3], double max[3]);

#endif
