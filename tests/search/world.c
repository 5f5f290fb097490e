#include "core/scalar.h"
#include "support/fixtures.h"

struct fixture {
    migrad_space *space;
    migrad_mission *mission;
    migrad_world *world;
    migrad_world_view view;
};

static struct fixture start(const migrad_model *failure, migrad_world_options world)
{
    struct fixture f = {make_space(16, 0), .view = {sizeof f.view}};
    const migrad_belief_options events = {sizeof events, &SENSOR, .kind = MIGRAD_EXACT,
                                          .cells = {2, 2}};
    const migrad_belief_options hazards = {sizeof hazards, .failure = failure, .kind = MIGRAD_EXACT,
                                           .cells = {2, 2}};
    const migrad_mission_options mission = {sizeof mission, &events, &hazards, MIGRAD_GRADIENT,
                                            .step = 1e-9};
    world.size = sizeof world;
    OK(migrad_mission_create(f.space, &mission, &f.mission, &error));
    OK(migrad_world_create(f.mission, &world, &f.world, &error));
    OK(migrad_world_look(f.world, &f.view, &error));
    return f;
}

static void finish(struct fixture *f)
{
    migrad_world_destroy(f->world);
    migrad_mission_destroy(f->mission);
    migrad_space_destroy(f->space);
}

TEST(the_world_triggers_at_the_models_rates)
{
    const double base[3] = {4, 6}, point[3] = {4, 4};
    struct fixture f = start(&FAILURE, (migrad_world_options){.events = point,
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
    finish(&f);
}

TEST(a_team_that_is_not_replaced_is_lost)
{
    const migrad_model doomed = {sizeof doomed, .range = 1, .leak = 1};
    struct fixture f =
        start(&doomed, (migrad_world_options){.robot_count = 3, .no_replacement = 1});
    migrad_mission_state state;
    OK(migrad_world_step(f.world, &state, &error));
    OK(migrad_world_step(f.world, &state, &error));
    OK(migrad_world_look(f.world, &f.view, &error));
    TRUE(state == MIGRAD_MISSION_TEAM_LOST && f.view.lost == 3 &&
         f.view.readings[2].failed == MIGRAD_UNKNOWN);
    finish(&f);
}

TEST(drawn_hazards_keep_clear_of_the_base)
{
    const double base[3] = {8, 8};
    migrad_world_options options = {sizeof options, .hazard_count = 200, .clearance = 6,
                                    .robot_count = 2, .base = base};
    struct fixture f = start(&FAILURE, options);
    for (size_t i = 0; i < 200; i++)
        TRUE(distance(f.view.hazards + 3 * i, base) >= 6);
    migrad_world *world;
    options.clearance = 20;
    REFUSED(migrad_world_create(f.mission, &options, &world, &error), "no place");
    options.base = (double[3]){-1, 8};
    REFUSED(migrad_world_create(f.mission, &options, &world, &error), "the base");
    finish(&f);
}

TEST(a_reading_that_one_belief_refuses_changes_neither)
{
    const migrad_model disk = {sizeof disk, MIGRAD_DISK, .range = 1};
    struct fixture f = start(&disk, (migrad_world_options){.robot_count = 1});
    const migrad_reading readings[] = {reading_at(4, 4, true),
                                       {.pose = {{8, 8}}, .failed = MIGRAD_YES}};
    FAILS(migrad_mission_observe(f.mission, readings, 2, &error), MIGRAD_ERR_IMPOSSIBLE, "rules");
    NEAR(summary_of(migrad_mission_events(f.mission)).entropy, 4 * log(2), 1e-15);
    finish(&f);
}
