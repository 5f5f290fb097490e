#include "support/missions.h"

static const migrad_belief_options EVENTS = {sizeof EVENTS, &SENSOR, .expected = 3};
static const migrad_belief_options HAZARDS = {sizeof HAZARDS, .failure = &FAILURE, .expected = 1};
static const double TRUTH[] = {4, 20, 0, 20, 21, 0, 19, 4, 0}, HAZARD[] = {12, 12, 0},
                    BASE[] = {1, 1, 0};

static migrad_world_options three_events(void)
{
    return (migrad_world_options){.seed = 1,
                                  .events = TRUTH,
                                  .event_count = 3,
                                  .hazards = HAZARD,
                                  .hazard_count = 1,
                                  .robot_count = 3,
                                  .base = BASE};
}

TEST_EACH(each_planner_finds_the_events_in_small_steps_inside_the_area, 3)
{
    struct outing outing = set_out(
        make_space(24, 0),
        (migrad_mission_options){
            .events = &EVENTS, .hazards = &HAZARDS, .planner = (migrad_planner)_i, .step = 0.5},
        three_events());
    while (take_step(&outing) && outing.view.steps < 1000) {
        for (size_t i = 0; i < 3; i++) {
            const double *at = outing.view.robots[i].pose.position;
            TRUE(outing.view.readings[i].failed == MIGRAD_YES ||
                 distance(at, outing.view.readings[i].pose.position) <= 0.5 + 1e-12);
            TRUE(fmin(at[0], at[1]) >= 0 && fmax(at[0], at[1]) <= 24);
        }
    }
    TRUE(net_found(&outing, 1) == 3 && outing.view.lost <= 4);
    go_home(&outing);
}

TEST(a_mission_is_done_only_when_little_is_left)
{
    static double marginals[48 * 48];
    struct outing outing =
        set_out(make_space(24, 0), (migrad_mission_options){.events = &EVENTS, .step = 0.5},
                (migrad_world_options){.robot_count = 2, .base = BASE});
    while (take_step(&outing))
        TRUE(outing.view.steps < 2000);
    double left = 0;
    OK(migrad_belief_marginals(migrad_mission_events(outing.mission), marginals, LENGTH(marginals),
                               &error));
    for (size_t cell = 0; cell < LENGTH(marginals); cell++)
        left += marginals[cell];
    TRUE(outing.state == MIGRAD_MISSION_DONE && left < 0.05);
    go_home(&outing);
}

TEST_EACH(no_step_is_riskier_than_the_cap, 3)
{
    struct outing outing = set_out(make_space(24, 0),
                                   (migrad_mission_options){.events = &EVENTS,
                                                            .hazards = &HAZARDS,
                                                            .planner = (migrad_planner)_i,
                                                            .step = 0.5,
                                                            .max_risk = 0.004},
                                   three_events());

    const migrad_belief_options known = {sizeof known, .failure = &FAILURE, .kind = MIGRAD_EXACT,
                                         .cells = {1, 1}, .probability = 1};
    struct outing wary = set_out(make_space(24, 0),
                                 (migrad_mission_options){.events = &EVENTS,
                                                          .hazards = &known,
                                                          .planner = (migrad_planner)_i,
                                                          .step = 0.5,
                                                          .max_risk = 1e-4},
                                 three_events());
    double furthest = 0;
    for (int step = 0; step < 300; step++) {
        take_step(&outing);
        furthest = MAX(furthest, distance(outing.view.robots[0].pose.position, BASE));
        take_step(&wary);
        for (size_t i = 0; i < 3; i++)
            TRUE(0.9 * exp(-distance_squared(wary.view.robots[i].pose.position, HAZARD) / 3.125) <=
                 1e-4);
    }
    // unknown hazards are above the cap at first, yet the robots get going
    TRUE(outing.state == MIGRAD_MISSION_RUNNING && furthest > 3);

    go_home(&outing);
    go_home(&wary);
}

TEST(robots_join_and_leave_and_keep_their_routes)
{
    struct outing outing =
        set_out(make_space(60, 0), (migrad_mission_options){.events = &EVENTS, .step = 0.1},
                (migrad_world_options){0});
    migrad_robot robots[3] = {
        {7, .pose = {{5, 5}}}, {3, .pose = {{50, 50}}}, {9, .pose = {{30, 5}}}};
    migrad_plan before[2], after[3];
    migrad_mission_state state;
    OK(migrad_mission_plan(outing.mission, robots, 2, before, NULL, &error));
    robots[0] = robots[2];
    OK(migrad_mission_plan(outing.mission, robots, 2, after, NULL, &error));
    SAME(before[1].goal, after[1].goal, 3);
    TRUE(after[0].status == MIGRAD_PLAN_MOVE &&
         distance(after[0].route, robots[0].pose.position) <
             distance(after[0].route, before[0].next.position) - 10);
    robots[0].state = MIGRAD_ROBOT_LOST;
    OK(migrad_mission_plan(outing.mission, robots, 1, after, &state, &error));
    TRUE(after[0].status == MIGRAD_PLAN_NONE && state == MIGRAD_MISSION_TEAM_LOST);
    go_home(&outing);
}

TEST(a_robot_leaves_its_teammates_goal_alone)
{
    double goals[2][3];
    for (int i = 0; i < 2; i++) {
        struct outing outing =
            set_out(make_space(60, 0), (migrad_mission_options){.events = &EVENTS, .step = 0.5},
                    (migrad_world_options){0});
        migrad_robot robots[2] = {{0, .pose = {{30, 1}}},
                                  {1, MIGRAD_ROBOT_TEAMMATE, .pose = {{30, 1}}}};
        migrad_plan plans[2];
        memcpy(robots[1].goal, goals[0], i ? sizeof *goals : 0);
        OK(migrad_mission_plan(outing.mission, robots, 1 + (size_t)i, plans, NULL, &error));
        memcpy(goals[i], plans[0].goal, sizeof *goals);
        go_home(&outing);
    }
    TRUE(distance(goals[0], goals[1]) > 4);
}

/* The team is large enough for the work to be shared. */
TEST(threads_do_not_change_a_mission)
{
    enum { ROBOTS = 40 };
    migrad_robot ends[2][ROBOTS];
    for (int i = 0; i < 2; i++) {
        struct outing outing = set_out(
            make_space(90, 0),
            (migrad_mission_options){.events = &EVENTS,
                                     .hazards = &HAZARDS,
                                     .threads = 1 + 2 * (uint64_t)i,
                                     .step = 0.5},
            (migrad_world_options){.event_count = 20, .hazard_count = 2, .robot_count = ROBOTS});
        while (outing.view.steps < 60)
            take_step(&outing);
        memcpy(ends[i], outing.view.robots, sizeof *ends);
        go_home(&outing);
    }
    SAME(ends[0], ends[1], ROBOTS);
}

TEST_EACH(linked_hazards_and_three_dimensions_are_searched, 2)
{
    const migrad_model mild = {sizeof mild, MIGRAD_GAUSSIAN, .range = 0.5, .miss = 0.5};
    const migrad_belief_options events = {sizeof events, &SENSOR, .failure = _i ? NULL : &mild,
                                          .expected = 2};
    const double truth[] = {3, 9, 4 * _i, 9, 4, 2 * _i};
    struct outing outing = set_out(
        make_space(12, 6 * _i), (migrad_mission_options){.events = &events, .step = 0.5},
        (migrad_world_options){.events = truth, .event_count = 2, .robot_count = 3, .base = BASE});
    while (outing.view.steps < 300)
        take_step(&outing);
    TRUE(net_found(&outing, 1) == 2);
    go_home(&outing);
}
