#include "support/missions.h"
#include "support/rooms.h"

static const double BASE[] = {2, 2, 0}, BEYOND[] = {8, 6, 0};

/* Cases vary the planner, the radius, and a camera. */
TEST_EACH(robots_go_round_walls_to_find_what_is_behind_them, 9)
{
    const double radius = _i / 3 == 1 ? 0.3 : 0;
    migrad_model sensor = SENSOR;
    sensor.field_of_view = _i >= 6 ? M_PI / 2 : 0;
    const migrad_belief_options events = {sizeof events, &sensor, .expected = 2};
    struct outing outing = set_out(
        make_rooms(radius, 0),
        (migrad_mission_options){
            .events = &events, .planner = (migrad_planner)(_i % 3), .step = 0.25},
        (migrad_world_options){.events = BEYOND, .event_count = 1, .robot_count = 2, .base = BASE});
    while (take_step(&outing) && outing.view.steps < 1500) {
        for (size_t i = 0; i < 2; i++)
            TRUE(!touches_wall(outing.view.readings[i].pose.position,
                               outing.view.robots[i].pose.position, radius));
    }
    TRUE(net_found(&outing, 1) == 1);
    // the closet can be neither seen nor reached, and does not keep the mission going
    TRUE(_i % 3 || outing.state == MIGRAD_MISSION_OUT_OF_REACH);
    TRUE(outing.state != MIGRAD_MISSION_DONE);
    go_home(&outing);
}

TEST(every_leg_of_a_route_is_clear)
{
    const migrad_belief_options events = {sizeof events, &SENSOR, .cells = {2, 1},
                                          .prior = (double[]){0, 1}};
    struct outing outing = set_out(make_rooms(0.2, 0), (migrad_mission_options){.events = &events},
                                   (migrad_world_options){0});
    migrad_robot robot = {.pose = {{5.9, 1}}}; // too close to the wall
    migrad_plan plan;
    OK(migrad_mission_plan(outing.mission, &robot, 1, &plan, NULL, &error));
    TRUE(plan.route_length > 4 && (plan.goal[0] > 6.2 || plan.goal[1] > 8) &&
         plan.next.position[0] < 5.9);
    for (size_t i = 1; i < plan.route_length; i++)
        TRUE(!touches_wall(plan.route + 3 * (i - 1), plan.route + 3 * i, 0.2));

    go_home(&outing);
}

TEST_EACH(a_stranded_robot_stays_and_the_rest_go_on, 3)
{
    const migrad_belief_options events = {sizeof events, &SENSOR};
    struct outing outing =
        set_out(make_rooms(0.2, 0),
                (migrad_mission_options){.events = &events, .planner = (migrad_planner)_i},
                (migrad_world_options){0});
    migrad_robot robots[] = {{0, .pose = {{15, 5}}}, {1, .pose = {{2, 3}}}};
    migrad_plan plans[2];
    for (int step = 0; step < 2; step++) {
        OK(migrad_mission_plan(outing.mission, robots, 2, plans, &outing.state, &error));
        TRUE(plans[0].status == (step ? MIGRAD_PLAN_MOVE : MIGRAD_PLAN_STRANDED));
        TRUE((distance(plans[0].next.position, robots[0].pose.position) > 0) == step);
        TRUE(plans[1].status == MIGRAD_PLAN_MOVE && outing.state == MIGRAD_MISSION_RUNNING);
        robots[0].pose.position[0] = 8;
    }
    go_home(&outing);
}

TEST_EACH(a_drone_climbs_to_search_the_ground, 2)
{
    const migrad_model camera = {
        sizeof camera,       .range = 4, .miss = 0.05, .leak = 0.01, .field_of_view = M_PI / 2,
        .looks = MIGRAD_DOWN};
    const migrad_belief_options ground = {sizeof ground, &camera, .cells = {24, 24}};
    struct outing outing = set_out(
        make_rooms(0, 6),
        (migrad_mission_options){
            .events = &ground, .planner = _i ? MIGRAD_SWEEP : MIGRAD_LOOKAHEAD, .step = 0.5},
        (migrad_world_options){.events = BEYOND, .event_count = 1, .robot_count = 2});
    double heights = 0;
    while (take_step(&outing) && outing.view.steps < 400)
        heights += outing.view.robots[0].pose.position[2];
    TRUE(net_found(&outing, 1) == 1 && heights > 1.5 * (double)outing.view.steps);
    go_home(&outing);
}

/* In 450 steps, their swaths could just cover the area. Cases vary whether the duration is known,
 * and whether there is an event, which takes a detour. */
TEST_EACH(tours_cover_nearly_all_and_still_find, 3)
{
    static double marginals[40 * 40];
    const migrad_model disk = {sizeof disk, MIGRAD_DISK, .range = 1, .miss = 0.01};
    const migrad_belief_options events = {sizeof events, &disk, .cells = {40, 40}};
    const bool has_event = _i == 2;
    const uint64_t steps = has_event ? 700 : 450;
    struct outing outing = set_out(
        make_space(30, 0),
        (migrad_mission_options){.events = &events, .step = 0.5, .duration = _i ? steps : 0},
        (migrad_world_options){.events = BEYOND,
                               .event_count = has_event,
                               .seed = 1,
                               .robot_count = 2,
                               .base = (double[3]){15, 15}});
    while (outing.view.steps < steps)
        take_step(&outing);
    OK(migrad_belief_marginals(migrad_mission_events(outing.mission), marginals, LENGTH(marginals),
                               &error));
    double left = 0;
    for (size_t cell = 0; cell < LENGTH(marginals); cell++)
        left += marginals[cell];
    TRUE(net_found(&outing, 0.5) == has_event && left < has_event + (_i ? 0.07 : 0.12));
    go_home(&outing);
}
