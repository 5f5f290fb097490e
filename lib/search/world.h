#ifndef MIGRAD_SEARCH_WORLD_H
#define MIGRAD_SEARCH_WORLD_H

#include "search/mission.h"

struct points {
    double *at;
    size_t count;
    double *by_x; // the same points, with x rising
};

struct migrad_world {
    struct pool pool;
    migrad_mission *mission;
    migrad_world_options options; // its arrays are not ours, and last only while it is created
    struct points events, hazards;
    struct likelihood *sensors;
    migrad_robot *robots;
    migrad_pose *homes; // where each is replaced
    migrad_reading *readings, *sent;
    migrad_plan *plans;
    double *chances;
    uint64_t steps, lost;
};

/* Puts the robots, the events and the hazards where they start. */
migrad_status migrad_world_populate(migrad_world *world, migrad_error *error);

#endif
