#include "search/mission.h"
#include "support/missions.h"

static const double BASE[] = {1, 1, 0};

static double unfound_in(migrad_mission *mission)
{
    migrad_unfound unfound = {sizeof unfound};
    OK(migrad_belief_unfound(migrad_mission_events(mission), NULL, &unfound, &error));
    return unfound.expected;
}

/* It sees only on the side of x = 10 that `user_data` gives the sign of. */
static void one_sided(const migrad_pose *pose, const double *points, size_t count, double *shape,
                      double *gradient, double *hessian, void *user_data)
{
    (void)gradient;
    (void)hessian;
    for (size_t i = 0; i < count; i++)
        shape[i] = (points[3 * i] - 10) * *(double *)user_data >= 0
                       ? fmax(1 - distance_squared(points + 3 * i, pose->position) / 4, 0)
                       : 0;
}

TEST(sensors_that_differ_only_in_user_data_have_their_own_fields)
{
    double sides[] = {-1, 1};
    const migrad_model sensors[] = {
        {sizeof *sensors, MIGRAD_CUSTOM, .range = 2, .callback = one_sided, .user_data = sides},
        {sizeof *sensors, MIGRAD_CUSTOM, .range = 2, .callback = one_sided,
         .user_data = sides + 1}};
    const migrad_belief_options events = {sizeof events, sensors, 2, .samples = 16};
    struct outing outing =
        set_out(make_space(20, 0), (migrad_mission_options){.events = &events, .step = 0.5},
                (migrad_world_options){.robot_count = 2, .base = (double[3]){10, 10}});
    int astray = 0;
    for (int step = 0; step < 150; step++) {
        take_step(&outing);
        for (size_t i = 0; i < 2; i++)
            astray += (outing.view.robots[i].pose.position[0] - 10) * sides[i] < -2;
    }
    TRUE(astray == 0 && unfound_in(outing.mission) < 0.4);
    go_home(&outing);
}

TEST(each_mower_has_lanes_for_its_own_sensor)
{
    const migrad_model sensors[] = {{sizeof *sensors, MIGRAD_DISK, .range = 3},
                                    {sizeof *sensors, MIGRAD_DISK, .range = 0.75}};
    const migrad_belief_options events = {sizeof events, sensors, 2, .samples = 16};
    struct outing outing = set_out(
        make_space(30, 0),
        (migrad_mission_options){.events = &events, .planner = MIGRAD_SWEEP, .step = 0.5},
        (migrad_world_options){.robot_count = 2, .starts = (migrad_pose[]){{{1, 1}}, {{24, 1}}}});
    while (outing.view.steps < 300)
        take_step(&outing);
    TRUE(unfound_in(outing.mission) < 0.06);
    go_home(&outing);
}

/* All that is worth going for is far away, so the robot has no reason of its own to plan again. */
TEST(a_trigger_on_a_long_way_stops_a_robot)
{
    double prior[20] = {[2] = 0.002, [19] = 1};
    const migrad_model sensor = {sizeof sensor, .range = 2, .steepness = 2, .miss = 0.05,
                                 .leak = 1e-7};
    const migrad_belief_options events = {sizeof events,    &sensor,       .kind = MIGRAD_SAMPLED,
                                          .cells = {20, 1}, .expected = 1, .prior = prior};
    migrad_space *space;
    OK(migrad_space_create(&(migrad_space_options){sizeof(migrad_space_options), .max = {200, 4}},
                           &space, &error));
    struct outing outing = set_out(space, (migrad_mission_options){.events = &events, .step = 0.5},
                                   (migrad_world_options){0});
    migrad_robot robot = {.pose = {{21, 2}}};
    migrad_plan plan;
    OK(migrad_mission_plan(outing.mission, &robot, 1, &plan, NULL, &error));
    const uint64_t due = outing.mission->agents.at->due = 1000;
    const migrad_reading trigger = {.pose = plan.next, .detected = MIGRAD_YES};
    OK(migrad_mission_observe(outing.mission, &trigger, 1, &error));
    for (int step = 0; step < 12; step++) {
        robot.pose = plan.next;
        OK(migrad_mission_plan(outing.mission, &robot, 1, &plan, NULL, &error));
    }
    TRUE(outing.mission->agents.at->due < due && distance(plan.goal, trigger.pose.position) < 5);
    go_home(&outing);
}

/* The share of the ground that the swaths could cover, with a fence and a keep-out or without. */
TEST_EACH(tours_waste_little_of_their_swath, 2)
{
    static const double FENCE[] = {0, 0, 60, 0, 60, 60, 0, 60}, POND[] = {20, 20, 24, 20, 24, 24};
    const migrad_zone pond = {sizeof pond, POND, 3};
    const migrad_model disk = {sizeof disk, MIGRAD_DISK, .range = 1, .miss = 0.001};
    const migrad_belief_options events = {sizeof events, &disk, .samples = 16};
    migrad_space *space;
    OK(migrad_space_create(&(migrad_space_options){sizeof(migrad_space_options), .max = {60, 60},
                                                   .fence = FENCE, .fence_count = _i ? 4 : 0,
                                                   .keep_out = &pond, .keep_out_count = _i},
                           &space, &error));
    struct outing outing =
        set_out(space, (migrad_mission_options){.events = &events, .step = 0.5, .duration = 1000},
                (migrad_world_options){.robot_count = 3, .base = (double[3]){30, 30}});
    while (outing.view.steps < 1000)
        take_step(&outing);
    TRUE((1 - unfound_in(outing.mission)) * 3600 > 0.93 * 3 * 1000 * 0.5 * 2);
    go_home(&outing);
}

TEST_EACH(a_low_drone_searches_by_its_footprint_whatever_its_range, 4)
{
    const migrad_model camera = {sizeof camera, .range = _i % 2 ? 100 : 25, .miss = 0.05,
                                 .leak = 0.001, .field_of_view = M_PI / 3,  .looks = MIGRAD_DOWN};
    const migrad_belief_options events = {sizeof events, &camera, .expected = 2};
    struct outing outing = set_out(
        make_space(70, 0),
        (migrad_mission_options){
            .events = &events, .planner = _i < 2 ? MIGRAD_LOOKAHEAD : MIGRAD_SWEEP, .step = 2},
        (migrad_world_options){.events = (double[6]){9, 60, 0, 55, 20},
                               .event_count = 2,
                               .starts = &(migrad_pose){{35, 35, 10}},
                               .robot_count = 1});
    while (take_step(&outing))
        TRUE(outing.view.steps < 3000);
    TRUE(outing.state == MIGRAD_MISSION_DONE && net_found(&outing, 6) == 2);
    go_home(&outing);
}

/* On fresh ground a step finds the points in its swath, and a known hazard costs its price. */
TEST(the_public_field_is_in_points)
{
    const migrad_model disk = {sizeof disk, MIGRAD_DISK, .range = 1, .miss = 0.001};
    const migrad_belief_options events = {sizeof events, &disk, .expected = 9},
                                hazards = {sizeof hazards, .failure = &FAILURE,
                                           .kind = MIGRAD_EXACT, .cells = {1, 1}, .probability = 1};
    struct outing outing = set_out(
        make_space(30, 0),
        (migrad_mission_options){
            .events = &events, .hazards = &hazards, .step = 0.25, .loss_price = &(double){7}},
        (migrad_world_options){0});
    double value[3][3];
    OK(migrad_mission_field(outing.mission, &(migrad_robot){0}, (uint32_t[]){3, 3, 0}, *value,
                            &error));
    NEAR(value[0][2] / (0.01 * 2 * 0.25), 1, 0.1);
    NEAR(value[1][1], -7 * 0.9, 0.3);
    go_home(&outing);
}

static void fails_when_told(const migrad_pose *pose, const double *points, size_t count,
                            double *shape, double *gradient, double *hessian, void *user_data)
{
    one_sided(pose, points, count, shape, gradient, hessian, &(double){0});
    int *calls_left = user_data;
    *calls_left -= *calls_left > 0;
    for (size_t i = 0; *calls_left == 0 && i < count; i++)
        shape[i] = NAN;
}

static migrad_checkpoint save(const migrad_mission *mission)
{
    migrad_checkpoint checkpoint = {0};
    OK(migrad_mission_save(mission, &checkpoint, &error));
    return checkpoint;
}

static void expect_alike(const migrad_mission *mission, const migrad_mission *twin)
{
    const migrad_checkpoint a = save(mission), b = save(twin);
    TRUE(a.length == b.length && same_bytes(a.bytes, b.bytes, a.length));
    free(a.bytes);
    free(b.bytes);
}

/* The callback fails from ever later calls on, until the plan goes through. */
TEST_EACH(a_failed_plan_changes_nothing, 3)
{
    int calls_left[2] = {-1, -1}, failures = 0;
    struct outing outings[2];
    const migrad_limits limits = {sizeof limits, .endurance = 30};
    for (int i = 0; i < 2; i++) {
        const migrad_model sensor = {sizeof sensor,
                                     MIGRAD_CUSTOM,
                                     .range = 2,
                                     .leak = 0.01,
                                     .callback = fails_when_told,
                                     .user_data = &calls_left[i]};
        const migrad_belief_options events = {sizeof events, &sensor, .samples = 16};
        outings[i] = set_out(
            make_space(14, 0),
            (migrad_mission_options){.events = &events, .planner = (migrad_planner)_i, .step = 0.5},
            (migrad_world_options){0});
        OK(migrad_mission_limit(outings[i].mission, 1, &limits, &error));
    }
    migrad_robot robots[] = {{0, .pose = {{BASE[0], BASE[1]}}}, {1, .pose = {{9, 3}}}};
    for (int step = 0; step < 40; step++) {
        migrad_plan plans[2][2];
        const size_t count = step < 5 ? 1 : 2;
        const migrad_reading reading = {.pose = robots[0].pose,
                                        .detected = step == 9 ? MIGRAD_YES : MIGRAD_NO};
        for (int i = 0; i < 2; i++)
            OK(migrad_mission_observe(outings[i].mission, &reading, 1, &error));
        for (int calls = 0;; calls = 3 * calls + 1, failures++) {
            calls_left[0] = calls;
            if (migrad_mission_plan(outings[0].mission, robots, count, plans[0], NULL, NULL) ==
                MIGRAD_OK)
                break;
            expect_alike(outings[0].mission, outings[1].mission);
        }
        calls_left[0] = -1;
        OK(migrad_mission_plan(outings[1].mission, robots, count, plans[1], NULL, &error));
        for (size_t i = 0; i < count; i++) {
            SAME(&plans[0][i].next, &plans[1][i].next, 1);
            robots[i].pose = plans[0][i].next;
        }
    }
    TRUE(failures > 4);
    go_home(&outings[0]);
    go_home(&outings[1]);
}
