/* A scenario file, as the library's options. */
#ifndef MIGRAD_SCENARIO_H
#define MIGRAD_SCENARIO_H

#include "arguments.h"
#include "ros_map.h"

extern const char *const OBJECTIVES[], *const PLANNERS[];

struct scenario {
    struct setting root;
    migrad_space_options place;
    struct map_counts map;
    migrad_space *space;
    double min[3], max[3];
    size_t area_dimensions;
    size_t dimensions; // of a robot's position: 3 also for drones over a flat area

    migrad_model *sensors, failure;
    double *sensor_periods, failure_period; // seconds; 0 if a reading is one period
    migrad_belief_options events, hazards;
    migrad_mission_options mission;
    migrad_world_options world;
    migrad_limits *limits; // for each robot, or NULL
    const char **names;    // of the robots, NULL-ended
    double match; // a detection this close has found an event; 0 leaves it to each detection
    uint64_t steps;
    bool stop_early;
};

void read_scenario(struct scenario *scenario, const struct command_line *line);
void close_scenario(struct scenario *scenario);

/* Both quit, naming the part of the file at fault, if the library refuses. */
migrad_mission *start_mission(const struct scenario *scenario, uint64_t seed, uint64_t threads);
migrad_world *start_world(const struct scenario *scenario, migrad_mission *mission, uint64_t seed);

/* Whether the heading matters to a robot's sensor. */
bool is_directional(const struct scenario *scenario, size_t sensor);

/* Whether any of the sensors is of this kind. */
bool team_reports(const struct scenario *scenario, migrad_report kind);

#endif
