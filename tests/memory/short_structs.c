/* A caller that was compiled when the structs were shorter: nothing past their size is touched. */
#include "support/fixtures.h"

/* Cuts a struct off before `field`, and spoils the rest. */
#define CUT(options, field) \
    cut(&(options), sizeof(options), (size_t)((char *)&(options).field - (char *)&(options)))

static void cut(void *options, size_t whole, uint64_t size)
{
    memcpy(options, &size, sizeof size);
    memset((char *)options + size, 0xff, whole - size);
}

static double mission_result(bool is_short)
{
    migrad_space_options area = {sizeof area, .max = {8, 8}};
    migrad_model sensor = SENSOR;
    migrad_belief_options events = {sizeof events, &sensor};
    migrad_mission_options task = {sizeof task, &events};
    migrad_world_options truth = {sizeof truth, .event_count = 1, .robot_count = 2};
    migrad_belief_summary summary = {sizeof summary};
    if (is_short) {
        CUT(area, occupancy);
        CUT(sensor, callback);
        CUT(events, sensor_count);
        CUT(task, hazards);
        CUT(truth, base);
    }
    migrad_space *space;
    migrad_mission *mission;
    migrad_world *world;
    OK(migrad_space_create(&area, &space, &error));
    OK(migrad_mission_create(space, &task, &mission, &error));
    OK(migrad_world_create(mission, &truth, &world, &error));
    for (int step = 0; step < 20; step++)
        OK(migrad_world_step(world, NULL, &error));
    OK(migrad_belief_summarise(migrad_mission_events(mission), &summary, &error));
    migrad_world_destroy(world);
    migrad_mission_destroy(mission);
    migrad_space_destroy(space);
    return summary.expected;
}

TEST(shorter_options_take_the_defaults)
{
    NEAR(mission_result(true), mission_result(false), 0);
}

TEST(a_shorter_report_is_not_overrun)
{
    migrad_solve_options options = {.horizon = 3};
    migrad_solve_report report = {0};
    CUT(options, epsilon);
    CUT(report, vectors);
    migrad_pomdp *model;
    migrad_policy *policy;
    OK(migrad_pomdp_read("examples/cooperative/alone.POMDP", NULL, &model, &error));
    OK(migrad_pomdp_solve(model, &options, &policy, &report, &error));
    TRUE(report.iterations == 3 && report.vectors == UINT64_MAX);
    migrad_policy_destroy(policy);
    migrad_pomdp_destroy(model);
}
