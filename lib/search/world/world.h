#ifndef MIGRAD_SEARCH_WORLD_H
#define MIGRAD_SEARCH_WORLD_H

#include "search/mission.h"

enum { MAX_STEP_VERDICTS = 64 };

struct points {
    double *at;
    double *strengths; // NULL for hazards, which are all as lethal
    size_t count;
    double *by_x, *strengths_by_x; // the same points, with x rising
};

struct migrad_world {
    struct pool pool;
    migrad_mission *mission;
    migrad_world_options options; // its arrays are not ours, and last only while it is created
    struct points events, hazards;
    struct points sensed; // the events and then the decoys, in the arrays of `events`
    bool *is_confirmed;   // of each event
    migrad_verdict verdicts[MAX_STEP_VERDICTS];
    size_t verdict_count;
    struct likelihood *sensors;
    migrad_robot *robots;
    migrad_pose *homes;                      // where each is replaced
    migrad_measurement *measurements, *sent; // of every robot, and of those that are not lost
    migrad_reading *readings;                // those of `measurements`, for the view
    migrad_sighting *sightings;              // the frames of one step, one after another
    size_t sighting_count, sighting_room;
    migrad_plan *plans;
    double *responses;
    uint64_t steps, lost;
};

/* Puts the robots, the events and the hazards where they start. */
migrad_status migrad_world_populate(migrad_world *world, migrad_error *error);

/* Puts a new robot at its home, or as near that as the others allow. */
void migrad_world_replace(migrad_world *world, size_t robot);

/* Gives this step's verdicts. */
migrad_status migrad_operator_judge(migrad_world *world, migrad_error *error);

#endif
