#include "support/missions.h"

static struct outing start(const migrad_model *failure, migrad_world_options world)
{
    const migrad_belief_options events = {sizeof events, &SENSOR, .kind = MIGRAD_EXACT,
                                          .cells = {2, 2}};
    const migrad_belief_options hazards = {sizeof hazards, .failure = failure, .kind = MIGRAD_EXACT,
                                           .cells = {2, 2}};
    return set_out(
        make_space(16, 0),
        (migrad_mission_options){
            .events = &events, .hazards = &hazards, .planner = MIGRAD_GRADIENT, .step = 1e-9},
        world);
}

TEST(the_world_triggers_at_the_models_rates)
{
    const double base[3] = {4, 6}, point[3] = {4, 4};
    struct outing f = start(&FAILURE, (migrad_world_options){.events = point,
                                                             .event_count = 1,
                                                             .hazards = point,
                                                             .hazard_count = 1,
                                                             .robot_count = 1,
                                                             .base = base});
    double detections = 0;
    for (int step = 0; step < 10000; step++) {
        OK(migrad_world_step(f.world, NULL, &error));
        detections += f.view.readings[0].detected == MIGRAD_YES;
    }
    OK(migrad_world_look(f.world, &f.view, &error));
    NEAR((double)f.view.lost / 10000, 0.9 * exp(-4 / 3.125), 0.015);
    NEAR(detections / (10000 - (double)f.view.lost), 1 - 0.99 * (1 - 0.475), 0.02);
    go_home(&f);
}

TEST(a_team_that_is_not_replaced_is_lost)
{
    const migrad_model doomed = {sizeof doomed, .range = 1, .leak = 1};
    struct outing f = start(&doomed, (migrad_world_options){.robot_count = 3, .no_replacement = 1});
    migrad_mission_state state;
    OK(migrad_world_step(f.world, &state, &error));
    OK(migrad_world_step(f.world, &state, &error));
    OK(migrad_world_look(f.world, &f.view, &error));
    TRUE(state == MIGRAD_MISSION_TEAM_LOST && f.view.lost == 3 &&
         f.view.readings[2].failed == MIGRAD_UNKNOWN);
    go_home(&f);
}

TEST(drawn_hazards_keep_clear_of_the_base)
{
    const double base[3] = {8, 8};
    migrad_world_options options = {sizeof options, .hazard_count = 200, .clearance = 6,
                                    .robot_count = 2, .base = base};
    struct outing f = start(&FAILURE, options);
    for (size_t i = 0; i < 200; i++)
        TRUE(distance(f.view.hazards + 3 * i, base) >= 6);
    migrad_world *world;
    options.clearance = 20;
    REFUSED(migrad_world_create(f.mission, &options, &world, &error), "no place");
    options.base = (double[3]){-1, 8};
    REFUSED(migrad_world_create(f.mission, &options, &world, &error), "the base");
    go_home(&f);
}

TEST(a_reading_that_one_belief_refuses_changes_neither)
{
    const migrad_model disk = {sizeof disk, MIGRAD_DISK, .range = 1};
    struct outing f = start(&disk, (migrad_world_options){.robot_count = 1});
    const migrad_reading readings[] = {reading_at(4, 4, true),
                                       {.pose = {{8, 8}}, .failed = MIGRAD_YES}};
    FAILS(migrad_mission_observe(f.mission, readings, 2, &error), MIGRAD_ERR_IMPOSSIBLE, "rules");
    NEAR(summary_of(migrad_mission_events(f.mission)).entropy, 4 * log(2), 1e-15);
    go_home(&f);
}
