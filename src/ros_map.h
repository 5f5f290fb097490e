/* Reads a ROS map: a YAML file and its image. */
#ifndef MIGRAD_ROS_MAP_H
#define MIGRAD_ROS_MAP_H

#include "settings.h"

struct map_counts {
    size_t free, occupied, unknown;
};

/* Fills in the map's part of `options`. */
struct map_counts read_ros_map(const char *path, migrad_space_options *options);

#endif
