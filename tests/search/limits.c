/* Limits are checked from the flown paths alone. */
#include "search/mission.h"
#include "support/missions.h"
#include "support/rooms.h"

enum { ROBOTS = 3 };

static const migrad_belief_options EVENTS = {sizeof EVENTS, &SENSOR, .expected = 2, .samples = 32};
static const double BASE[] = {2, 2, 0}, BEYOND[] = {10, 7, 0};

static struct outing limited(migrad_space *space, migrad_mission_options options,
                             const migrad_limits *limits, size_t count)
{
    options.events = options.events ? options.events : &EVENTS;
    options.step = 0.4;
    struct outing outing = set_out(space, options, (migrad_world_options){0});
    for (uint32_t i = 0; i < count; i++) {
        migrad_limits own = limits[i];
        own.size = sizeof own;
        OK(migrad_mission_limit(outing.mission, i, &own, &error));
    }
    const migrad_world_options world = {sizeof world, .events = BEYOND, .event_count = 1,
                                        .robot_count = count, .base = BASE};
    OK(migrad_world_create(outing.mission, &world, &outing.world, &error));
    return outing;
}

static void expect_turn_within(const migrad_pose *from, const migrad_pose *to, double most)
{
    const double east = to->position[0] - from->position[0],
                 north = to->position[1] - from->position[1];
    TRUE(fabs(remainder(to->heading - from->heading, 2 * M_PI)) <= most + 1e-9);
    NEAR(east * cos(to->heading) + north * sin(to->heading), hypot(east, north), 1e-9);
}

/* Cases vary the planner, the walls, and whether the sensor is a camera with a limit on turning. */
TEST_EACH(every_planner_keeps_every_limit_and_still_finds, 12)
{
    const bool has_walls = _i / 3 % 2, turns = _i >= 6;
    const double turn = turns ? 0.5 : 0;
    const migrad_limits limits[ROBOTS] = {
        {.step = 0.25, .endurance = 50, .separation = 0.6, .turn = turn},
        {.step = 0.5, .endurance = 45, .turn = turn},
        {.step = 0.4, .endurance = 60, .separation = 0.8, .turn = turn}};
    migrad_model sensor = SENSOR;
    sensor.field_of_view = turns ? 2 : 0;
    const migrad_belief_options events = {sizeof events, &sensor, .expected = 2, .samples = 32};
    struct outing outing =
        limited(has_walls ? make_rooms(0.1, 0) : make_space(12, 0),
                (migrad_mission_options){.events = &events, .planner = (migrad_planner)(_i % 3)},
                limits, ROBOTS);
    double travelled[ROBOTS] = {0}, longest[ROBOTS] = {0};
    int renewals = 0;
    for (int step = 0; step < 900; step++) {
        take_step(&outing);
        for (size_t i = 0; i < ROBOTS; i++) {
            const migrad_pose *from = &outing.view.readings[i].pose,
                              *to = &outing.view.robots[i].pose;
            const double length = distance(from->position, to->position);
            longest[i] = MAX(longest[i], length);
            TRUE((travelled[i] += length) <= limits[i].endurance);
            if (distance(to->position, BASE) < 1e-9) {
                renewals += travelled[i] > 20;
                travelled[i] = 0;
            }
            if (turns)
                expect_turn_within(from, to, turn);
            TRUE(!has_walls || step % 8 || !touches_wall(from->position, to->position, 0.1));
            for (size_t j = 0; j < i; j++)
                TRUE(distance(to->position, outing.view.robots[j].pose.position) >=
                     MAX(limits[i].separation, limits[j].separation));
        }
    }
    for (size_t i = 0; i < ROBOTS; i++)
        NEAR(longest[i], limits[i].step, 1e-6);
    TRUE(renewals >= 2 && (_i % 3 == MIGRAD_GRADIENT || net_found(&outing, 1) == 1));
    go_home(&outing);
}

/* The base is near a corner, and all come back at about the same time. */
TEST_EACH(robots_queue_for_a_base_that_they_share, 6)
{
    enum { MOST = 5 };
    const size_t count = 3 + _i % 3;
    migrad_limits limits[MOST];
    for (size_t i = 0; i < count; i++)
        limits[i] = (migrad_limits){.endurance = 70, .separation = 2.5, .turn = _i < 3 ? 0 : 0.6};
    struct outing outing = limited(make_space(60, 0), (migrad_mission_options){0}, limits, count);
    double travelled[MOST] = {0};
    int sorties[MOST] = {0};
    for (int step = 0; step < 1000; step++) {
        take_step(&outing);
        for (size_t i = 0; i < count; i++) {
            const double *at = outing.view.robots[i].pose.position;
            TRUE((travelled[i] += distance(outing.view.readings[i].pose.position, at)) <= 70);
            if (distance(at, BASE) < 1e-9) {
                sorties[i] += travelled[i] > 20;
                travelled[i] = 0;
            }
        }
    }
    for (size_t i = 0; i < count; i++)
        TRUE(sorties[i] >= 2 && outing.mission->agents.at[i].stalled < 100);
    go_home(&outing);
}

TEST(a_robot_whose_base_stays_taken_is_blocked)
{
    struct outing outing = limited(make_space(20, 0), (migrad_mission_options){0},
                                   &(migrad_limits){.endurance = 30, .separation = 2}, 1);
    migrad_robot robots[] = {{0, .pose = {{9, 2}}}, {1, MIGRAD_ROBOT_TEAMMATE, .pose = {{2, 2}}}};
    migrad_plan plans[2];
    for (int step = 0; step < 400; step++) {
        OK(migrad_mission_plan(outing.mission, robots, 2, plans, &outing.state, &error));
        robots[0].pose = plans[0].next;
    }
    migrad_plan_details details = {sizeof details};
    OK(migrad_mission_describe(outing.mission, 0, &details, &error));
    TRUE(plans[0].status == MIGRAD_PLAN_BLOCKED && outing.state == MIGRAD_MISSION_OUT_OF_REACH);
    TRUE(details.remaining > details.home_distance);
    go_home(&outing);
}

TEST(what_endurance_cannot_reach_is_out_of_reach)
{
    struct outing outing = limited(make_space(40, 0), (migrad_mission_options){0},
                                   &(migrad_limits){.endurance = 24}, 1);
    double furthest = 0;
    while (take_step(&outing)) {
        furthest = MAX(furthest, distance(outing.view.robots->pose.position, BASE));
        TRUE(outing.view.steps < 10000);
    }
    TRUE(outing.state == MIGRAD_MISSION_OUT_OF_REACH && furthest > 9 && furthest <= 12);
    go_home(&outing);
}

TEST(a_gauge_sends_a_robot_home_and_a_checkpoint_remembers)
{
    const migrad_limits limits = {sizeof limits, .endurance = 100, .base = BASE};
    struct outing first = limited(make_space(20, 0), (migrad_mission_options){0}, &limits, 1),
                  second = set_out(make_space(20, 0),
                                   (migrad_mission_options){.events = &EVENTS, .step = 0.4},
                                   (migrad_world_options){0});
    migrad_robot robot = {.pose = {{12, 2}}};
    migrad_plan plan;
    OK(migrad_mission_plan(first.mission, &robot, 1, &plan, NULL, &error));
    TRUE(plan.status == MIGRAD_PLAN_MOVE);
    REFUSED(migrad_mission_gauge(first.mission, 0, 101, &error), "remains");
    OK(migrad_mission_gauge(first.mission, 0, 11, &error));
    migrad_checkpoint saved = {0};
    OK(migrad_mission_save(first.mission, &saved, &error));
    OK(migrad_mission_restore(second.mission, &saved, &error));
    OK(migrad_mission_plan(second.mission, &robot, 1, &plan, NULL, &error));
    migrad_plan_details details = {sizeof details};
    OK(migrad_mission_describe(second.mission, 0, &details, &error));
    TRUE(plan.status == MIGRAD_PLAN_RETURN && distance(plan.goal, BASE) == 0);
    NEAR(details.remaining, 11, 1e-12);
    NEAR(details.home_distance, 10, 1e-12);
    // at its base, it waits while the gauge is low
    robot.pose = (migrad_pose){{BASE[0], BASE[1]}};
    for (int step = 0; step < 4; step++) {
        OK(migrad_mission_gauge(second.mission, 0, step < 3 ? 0.5 : 100, &error));
        OK(migrad_mission_plan(second.mission, &robot, 1, &plan, NULL, &error));
        TRUE((distance(plan.next.position, BASE) > 0) == (step == 3));
    }
    REFUSED(migrad_mission_describe(second.mission, 1, &details, &error), "no robot 1");
    free(saved.bytes);
    go_home(&first);
    go_home(&second);
}

TEST(limits_that_cannot_be_met_are_refused_with_the_cause)
{
    const struct {
        migrad_limits limits;
        const char *cause;
    } cases[] = {{{.step = -1}, "step"},
                 {{.turn = NAN}, "turn"},
                 {{.endurance = 1}, "too short"},
                 {{.separation = 20}, "does not fit"},

                 {{.base = (double[3]){20, 2}}, "outside the area"},
                 {{.base = (double[3]){6.1, 2}}, "not where a robot may be"}};
    struct outing outing =
        set_out(make_rooms(0, 0), (migrad_mission_options){.events = &EVENTS, .step = 0.4},
                (migrad_world_options){0});
    for (size_t i = 0; i < LENGTH(cases); i++) {
        migrad_limits limits = cases[i].limits;
        limits.size = sizeof limits;
        REFUSED(migrad_mission_limit(outing.mission, 0, &limits, &error), cases[i].cause);
    }
    const migrad_limits limits = {sizeof limits, .endurance = 12, .base = BASE, .separation = 3};
    OK(migrad_mission_limit(outing.mission, 0, &limits, &error));
    migrad_plan plans[2];
    // the first is 5 from the base, but 15 by the door; the second is in the closet
    const migrad_robot far = {.pose = {{7, 2}}}, shut_in = {.pose = {{11, 1}}},
                       twins[] = {{.pose = {{1, 1}}}, {.pose = {{5, 5}}}};
    REFUSED(migrad_mission_plan(outing.mission, &far, 1, plans, NULL, &error),
            "past its endurance");
    REFUSED(migrad_mission_plan(outing.mission, &shut_in, 1, plans, NULL, &error), "no way");
    REFUSED(migrad_mission_plan(outing.mission, twins, 2, plans, NULL, &error), "have the id 0");
    const migrad_world_options crowded = {sizeof crowded, .robot_count = 2,
                                          .starts = (migrad_pose[]){{{1, 1}}, {{2, 1}}}};
    REFUSED(migrad_world_create(outing.mission, &crowded, &outing.world, &error), "start 1 apart");
    go_home(&outing);
}
