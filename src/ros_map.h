/* ROS map files: a YAML file and its image. */
#ifndef MIGRAD_ROS_MAP_H
#define MIGRAD_ROS_MAP_H

#include "modules.h"
#include "settings.h"

struct map_counts {
    size_t free, occupied, unknown;
};

void load_image(struct setting setting, row_taker take, void *context);

/* Fills in the map's part of `options`. */
struct map_counts read_ros_map(const char *path, migrad_space_options *options);

/* Writes PREFIX.yaml and PREFIX.pgm: probabilities over the box from `min` to `max`. */
void write_ros_map(const char *prefix, struct raster probabilities, const double min[2],
                   const double max[2]);

#endif
