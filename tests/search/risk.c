#include "support/missions.h"

static const migrad_belief_options EVENTS = {sizeof EVENTS, &SENSOR, .expected = 2, .samples = 32};
static const migrad_belief_options HAZARDS = {sizeof HAZARDS, .failure = &FAILURE, .expected = 3};
static const double BASE[] = {1, 1, 0}, MIDDLE[] = {8, 8, 0};

/* One that is sure to be in the middle of the area. */
static migrad_belief_options known_hazard(const migrad_model *failure)
{
    return (migrad_belief_options){sizeof(migrad_belief_options), .failure = failure,
                                   .kind = MIGRAD_EXACT, .cells = {1, 1}, .probability = 1};
}

static double true_risk(const double at[3])
{
    return 0.9 * exp(-distance_squared(at, MIDDLE) / (2 * 1.25 * 1.25));
}

/* The hazard does no real harm here, so that all of the path counts. */
static double exposure_with(migrad_planner planner, const double *price)
{
    const migrad_belief_options hazards = known_hazard(&FAILURE);
    struct outing outing = set_out(make_space(16, 0),
                                   (migrad_mission_options){.events = &EVENTS,
                                                            .hazards = &hazards,
                                                            .planner = planner,
                                                            .step = 0.5,
                                                            .loss_price = price},
                                   (migrad_world_options){0});
    migrad_robot robot = {.pose = {{1, 1}}};
    double exposure = 0;
    for (int step = 0; step < 250; step++) {
        const migrad_reading reading = {.pose = robot.pose, .detected = MIGRAD_NO};
        migrad_plan plan;
        OK(migrad_mission_observe(outing.mission, &reading, 1, &error));
        OK(migrad_mission_plan(outing.mission, &robot, 1, &plan, NULL, &error));
        robot.pose = plan.next;
        exposure += true_risk(robot.pose.position);
    }
    go_home(&outing);
    return exposure;
}

TEST_EACH(every_planner_keeps_off_a_known_hazard_by_default, 3)
{
    TRUE(exposure_with((migrad_planner)_i, NULL) < 0.1);
}

TEST(a_lower_price_takes_more_risk)
{
    const double dear = exposure_with(MIGRAD_LOOKAHEAD, &(double){100}),
                 free_of_charge = exposure_with(MIGRAD_LOOKAHEAD, &(double){0});
    TRUE(dear < 0.005 && free_of_charge > 0.3);
}

static migrad_plan_details details_of(const migrad_mission *mission)
{
    migrad_plan_details details = {sizeof details};
    OK(migrad_mission_describe(mission, 0, &details, &error));
    return details;
}

/* As the world has it, and then as the options say. */
TEST_EACH(the_default_price_follows_whether_robots_are_replaced, 4)
{
    const bool is_replaced = _i % 2;
    const uint64_t said = _i < 2 ? MIGRAD_UNKNOWN : is_replaced ? MIGRAD_YES : MIGRAD_NO;
    struct outing outing =
        set_out(make_space(60, 0),
                (migrad_mission_options){.events = &EVENTS, .hazards = &HAZARDS, .replaced = said},
                (migrad_world_options){.robot_count = 4,
                                       .no_replacement = said ? is_replaced : !is_replaced});
    take_step(&outing);
    NEAR(details_of(outing.mission).loss_price, is_replaced ? 0.5 : 2 + 2.0 / 4, 0.05);
    go_home(&outing);
}

TEST(the_risk_at_a_pose_is_the_models)
{
    const migrad_belief_options hazards = known_hazard(&FAILURE);
    struct outing outing =
        set_out(make_space(16, 0), (migrad_mission_options){.events = &EVENTS, .hazards = &hazards},
                (migrad_world_options){0});
    migrad_pose pose = {{10, 9}};
    double risk, blurred;
    OK(migrad_mission_risk(outing.mission, &pose, &risk, &error));
    NEAR(risk, true_risk(pose.position), 1e-9);
    pose = (migrad_pose){{13, 8}, .position_error = 1};
    OK(migrad_mission_risk(outing.mission, &pose, &blurred, &error));
    const double variance = 1.25 * 1.25 + 1;
    NEAR(blurred, 0.9 * 1.25 * 1.25 / variance * exp(-25 / (2 * variance)), 1e-9);
    pose.heading = NAN;
    REFUSED(migrad_mission_risk(outing.mission, &pose, &risk, &error), "not finite");
    go_home(&outing);
}

TEST_EACH(a_long_step_does_not_leap_over_a_hazard, 3)
{
    const migrad_model mine = {sizeof mine, MIGRAD_DISK, .range = 0.8};
    const migrad_belief_options hazards = known_hazard(&mine);
    struct outing outing = set_out(
        make_space(16, 0),
        (migrad_mission_options){
            .events = &EVENTS, .hazards = &hazards, .planner = (migrad_planner)_i, .step = 5},
        (migrad_world_options){
            .robot_count = 2, .base = BASE, .hazards = MIDDLE, .hazard_count = 1});
    for (int step = 0; step < 200; step++) {
        take_step(&outing);
        for (int i = 0; i <= 40; i++) {
            const double *from = outing.view.readings[i % 2].pose.position,
                         *to = outing.view.robots[i % 2].pose.position;
            const double at[3] = {from[0] + (to[0] - from[0]) * i / 40,
                                  from[1] + (to[1] - from[1]) * i / 40};
            TRUE(distance(at, MIDDLE) > 0.65);
        }
    }
    go_home(&outing);
}

TEST_EACH(a_budget_of_risk_ends_the_mission_within_it, 3)
{
    const double budget = 0.5;
    struct outing outing = set_out(make_space(30, 0),
                                   (migrad_mission_options){.events = &EVENTS,
                                                            .hazards = &HAZARDS,
                                                            .planner = (migrad_planner)_i,
                                                            .step = 0.5,
                                                            .risk_budget = &budget},
                                   (migrad_world_options){.robot_count = 2, .base = BASE});
    double sum = 0, risk;
    while (take_step(&outing)) {
        for (size_t i = 0; i < 2; i++) {
            OK(migrad_mission_risk(outing.mission, &outing.view.robots[i].pose, &risk, &error));
            sum += risk;
        }
        TRUE(outing.view.steps < 2000);
    }
    TRUE(outing.state == MIGRAD_MISSION_OUT_OF_REACH && sum <= budget && sum > 0.8 * budget);
    NEAR(details_of(outing.mission).risk_taken, sum, 0.02);
    go_home(&outing);
}

TEST(a_robot_that_the_cap_hems_in_is_blocked)
{
    struct outing outing =
        set_out(make_space(16, 0),
                (migrad_mission_options){.events = &EVENTS, .hazards = &HAZARDS, .max_risk = 1e-3},
                (migrad_world_options){0});
    const migrad_robot robot = {.pose = {{8, 8}}};
    const migrad_reading survived = {
        .pose = robot.pose, .detected = MIGRAD_NO, .failed = MIGRAD_NO};
    migrad_plan plan;
    OK(migrad_mission_observe(outing.mission, &survived, 1, &error));
    OK(migrad_mission_plan(outing.mission, &robot, 1, &plan, NULL, &error));
    TRUE(plan.status == MIGRAD_PLAN_BLOCKED && distance(plan.next.position, MIDDLE) == 0);
    go_home(&outing);
}

TEST(mines_that_have_been_sensed_are_not_driven_onto)
{
    const migrad_model detector = {sizeof detector, .range = 0.5, .steepness = 15, .miss = 0.05,
                                   .leak = 0.01},
                       mine = {sizeof mine, MIGRAD_DISK, .range = 0.15, .miss = 0.2};
    int lost = 0, found = 0;
    for (uint64_t seed = 0; seed < 4; seed++) {
        const migrad_belief_options mines = {sizeof mines, &detector, .failure = &mine,
                                             .expected = 5, .seed = seed};
        struct outing outing =
            set_out(make_space(6, 0), (migrad_mission_options){.events = &mines, .step = 0.2},
                    (migrad_world_options){.seed = seed,
                                           .event_count = 5,
                                           .clearance = 1,
                                           .robot_count = 2,
                                           .base = BASE,
                                           .no_replacement = true});
        while (take_step(&outing) && outing.view.steps < 300)
            continue;
        lost += (int)outing.view.lost;
        found += net_found(&outing, 0.25);
        go_home(&outing);
    }
    TRUE(lost <= 1 && found >= 17);
}
