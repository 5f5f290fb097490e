/* The missions whose checkpoints are in tests/data. They must stay as they are. */
#ifndef MIGRAD_TEST_STORED_H
#define MIGRAD_TEST_STORED_H

#include <migrad/migrad.h>

enum { STORED_MISSIONS = 3 };

/* Sampled beliefs on a map; exact ones that refine, under the lawnmower; and tours. */
static inline migrad_status create_stored(int which, migrad_space **space, migrad_mission **mission)
{
    static const int8_t PIXELS[4][6] = {{0, 0, 100}, {0, 0, -1}};
    const migrad_space_options area = {sizeof area,
                                       .max = {which == 2 ? 8 : 6, which == 2 ? 8 : 4},
                                       .occupancy = which ? NULL : PIXELS[0],
                                       .width = 6,
                                       .height = 4,
                                       .resolution = 1};
    const migrad_model sensor = {sizeof sensor, which == 2 ? MIGRAD_DISK : MIGRAD_LOGISTIC,
                                 .range = which == 2 ? 0.8 : 2, .miss = 0.05, .leak = 0.01};
    const migrad_model failure = {sizeof failure, MIGRAD_GAUSSIAN, .range = 1.5, .miss = 0.9,
                                  .leak = 0.001};
    const migrad_belief_options events = {sizeof events,
                                          &sensor,
                                          .kind = which == 1,
                                          .cells = {2, 1},
                                          .samples = 16,
                                          .refine = (const uint32_t[]){4, 3, 0},
                                          .refine_count = which == 1,
                                          .refined_maps = 16};
    const migrad_belief_options hazards = {sizeof hazards, .failure = &failure, .kind = which == 1,
                                           .cells = {2, 2}, .samples = 16};
    const migrad_mission_options options = {sizeof options,
                                            &events,
                                            which < 2 ? &hazards : NULL,
                                            which == 1 ? MIGRAD_SWEEP : MIGRAD_LOOKAHEAD,
                                            .step = 0.5,
                                            .duration = 50};
    const migrad_status status = migrad_space_create(&area, space, NULL);
    return status == MIGRAD_OK ? migrad_mission_create(*space, &options, mission, NULL) : status;
}

/* One robot, and a sensor that fires near (4.5, 1.5). */
static inline migrad_status drive_stored(migrad_mission *mission, migrad_robot *robot,
                                         uint64_t from, uint64_t to)
{
    migrad_status status = MIGRAD_OK;
    for (uint64_t step = from; step < to && status == MIGRAD_OK; step++) {
        const double east = robot->pose.position[0] - 4.5, north = robot->pose.position[1] - 1.5;
        const migrad_reading reading = {
            .sequence = step + 1,
            .pose = robot->pose,
            .detected =
                east * east + north * north < 2 + (double)(step % 5) ? MIGRAD_YES : MIGRAD_NO,
            .failed = MIGRAD_NO};
        migrad_plan plan;
        status = migrad_mission_observe(mission, &reading, 1, NULL);
        if (status == MIGRAD_OK)
            status = migrad_mission_plan(mission, robot, 1, &plan, NULL, NULL);
        if (status == MIGRAD_OK)
            robot->pose = plan.next;
    }
    return status;
}

#endif
