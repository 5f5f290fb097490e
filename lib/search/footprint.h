/* What a sensor covers from where its robot flies. It is the scale of everything that is planned.
 */
#ifndef MIGRAD_SEARCH_FOOTPRINT_H
#define MIGRAD_SEARCH_FOOTPRINT_H

#include "belief/belief.h"

struct footprint {
    // what it is for
    uint64_t sensor;
    double stride;
    double z; // of the robot over a flat area; in a volume, the best

    double radius; // along the ground, at which the response has halved
    double area;   // the integral of the chance of a trigger
    double swath;  // the width that one straight pass searches
    double left;   // the share of the points in it that the pass misses
};

/* Measures a footprint whose first three members are set. Only a callback can make it fail. */
migrad_status migrad_footprint_measure(const migrad_belief *events, struct footprint *footprint,
                                       migrad_error *error);

/* Whether it serves for a robot with this sensor and stride, at the height `z`. */
bool migrad_footprint_fits(const migrad_belief *events, const struct footprint *footprint,
                           uint64_t sensor, double stride, double z);

/* A camera is aimed at each step, so a place is worth what can be seen all round it. */
static inline struct likelihood all_round(struct likelihood sensor)
{
    sensor.is_camera &= !sensor.directional;
    return sensor;
}

#endif
