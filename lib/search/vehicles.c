/* The calls of vehicles.h. */
#include "core/status.h"
#include "search/turns.h"
#include "search/value.h"

/* Such as DBL_MAX. */
static const double NO_LIMIT = 1e100;

static migrad_status check_base(const migrad_space *space, const double base[3],
                                migrad_error *error)
{
    double at[3] = {base[0], base[1], space->dimensions == 3 ? base[2] : space->min[2]};
    if (!isfinite(at[0] + at[1] + at[2]) || migrad_space_excess(space, at) > 0)
        return REFUSE(error, "the base at (%.10g, %.10g) is outside the area", at[0], at[1]);
    if (!floor_is_open(&space->floor, space->floor.free, at) || !space_find_foothold(space, at, 0))
        return REFUSE(error, "the base at (%.10g, %.10g) is not where a robot may be", at[0],
                      at[1]);
    return MIGRAD_OK;
}

static migrad_status check_limits(const migrad_mission *mission, const migrad_limits *limits,
                                  migrad_error *error)
{
    const migrad_space *space = mission->space;
    TRY(FIELD("step", migrad_check_amount(limits->step, "the step", error)));
    TRY(FIELD("endurance", migrad_check_amount(limits->endurance, "the endurance", error)));
    TRY(FIELD("separation", migrad_check_amount(limits->separation, "the separation", error)));
    TRY(FIELD("turn", migrad_check_amount(limits->turn, "the turn", error)));
    if (limits->base)
        TRY(FIELD("base", check_base(space, limits->base, error)));
    const double step = limits->step > 0
                            ? limits->step
                            : controller_stride(mission->controller, mission->events->models);
    if (limits->endurance > 0 && limits->endurance < 4 * step)
        return FIELD("endurance",
                     REFUSE(error,
                            "an endurance of %g is too short to leave the base and return: it "
                            "must be at least 4 steps of %g",
                            limits->endurance, step));
    if (limits->separation >= distance(space->min, space->max))
        return FIELD("separation",
                     REFUSE(error,
                            "a separation of %g does not fit in the area, which is %g across",
                            limits->separation, distance(space->min, space->max)));
    return MIGRAD_OK;
}

migrad_status migrad_mission_limit(migrad_mission *mission, uint32_t robot,
                                   const migrad_limits *limits, migrad_error *error)
{
    if (!mission || !limits)
        return REFUSE(error, "need a mission and limits");
    migrad_limits own;
    TRY(migrad_adopt(&own, sizeof own, limits, "limits", error));
    TRY(check_limits(mission, &own, error));
    if (!RESERVE(mission->vehicles, mission->vehicles.count + 1))
        return NO_MEMORY(error, "the limits");
    struct vehicle *vehicle = migrad_vehicle_add(mission, robot);
    vehicle->is_checked &= !own.base || distance(own.base, vehicle->base) == 0;
    vehicle->step = MIN(own.step, NO_LIMIT / 2);
    vehicle->endurance = own.endurance < NO_LIMIT ? own.endurance : 0;
    vehicle->separation = own.separation;
    vehicle->turn = own.turn < M_PI ? own.turn : 0;
    vehicle->is_returning &= vehicle->endurance > 0;
    if (own.base) {
        memcpy(vehicle->base, own.base, sizeof vehicle->base);
        vehicle->has_base = true;
    }
    return MIGRAD_OK;
}

migrad_status migrad_mission_gauge(migrad_mission *mission, uint32_t robot, double remaining,
                                   migrad_error *error)
{
    struct vehicle *vehicle = mission ? migrad_vehicle_find(mission, robot) : NULL;
    if (!vehicle || vehicle->endurance == 0)
        return REFUSE(error, "need a mission in which robot %u has an endurance", robot);
    if (!(remaining >= 0 && remaining <= vehicle->endurance))
        return REFUSE(error, "what remains, %g, must be from 0 to the endurance of %g", remaining,
                      vehicle->endurance);
    vehicle->travelled = vehicle->endurance - remaining;
    vehicle->is_tracked = false; // the gauge has counted the move since the last plan
    return MIGRAD_OK;
}

migrad_status migrad_mission_describe(const migrad_mission *mission, uint32_t robot,
                                      migrad_plan_details *details, migrad_error *error)
{
    if (!mission || !details)
        return REFUSE(error, "need a mission and a place for the details");
    size_t index = 0;
    while (index < mission->agents.count && mission->agents.at[index].id != robot)
        index++;
    if (index == mission->agents.count)
        return REFUSE(error, "the last plan had no robot %u", robot);
    migrad_plan_details ours;
    TRY(migrad_adopt(&ours, sizeof ours, details, "plan details", error));
    const struct agent *agent = &mission->agents.at[index];
    const struct vehicle *vehicle = migrad_vehicle_find(mission, agent->id);
    ours = (migrad_plan_details){
        sizeof ours,
        agent->risk,
        vehicle && vehicle->endurance > 0 ? vehicle->endurance - vehicle->travelled : INFINITY,
        agent->home_distance,
        mission->loss_price,
        mission->risk_taken};
    migrad_deliver(details, &ours, sizeof ours);
    return MIGRAD_OK;
}

migrad_status migrad_mission_risk(migrad_mission *mission, const migrad_pose *pose, double *risk,
                                  migrad_error *error)
{
    if (!mission || !pose || !risk)
        return REFUSE(error, "need a mission, a pose and a place for the risk");
    TRY(migrad_pose_check(pose, error));
    const migrad_belief *hazards = mission->hazards;
    struct prospect risked = {0};
    if (hazards)
        TRY(hazards->filter->survey(hazards, hazards->failure, pose, NULL, 1,
                                    mission->chart->survey_memory, &risked, error));
    *risk = risked.trigger;
    return MIGRAD_OK;
}

static migrad_status fill_row(const struct turn *turn, const struct grid *grid, size_t first,
                              size_t count, double *value, migrad_error *error)
{
    const migrad_mission *mission = turn->mission;
    migrad_pose poses[MAX_SURVEYED] = {0};
    struct node_value values[MAX_SURVEYED];
    for (size_t i = 0; i < count; i++) {
        poses[i] = turn->robot->pose;
        grid_centre(grid, first + i, poses[i].position);
        if (grid->dimensions == 2)
            poses[i].position[2] = turn->robot->pose.position[2];
    }
    TRY(migrad_value_survey(mission, &turn->footprint, poses, NULL, count,
                            mission->chart->survey_memory, values, error));
    for (size_t i = 0; i < count; i++)
        value[first + i] = net_value(mission, values[i]);
    return MIGRAD_OK;
}

migrad_status migrad_mission_field(migrad_mission *mission, const migrad_robot *robot,
                                   const uint32_t cells[3], double *value, migrad_error *error)
{
    enum { AT_ONCE = 16 }; // cells of a row, which share the work of a survey
    if (!mission || !robot || !cells || !value)
        return REFUSE(error, "need a mission, a robot, a grid and room for the values");
    migrad_robot ready = *robot;
    ready.state = MIGRAD_ROBOT_READY;
    TRY(migrad_team_check(mission->events, mission->hazards, &ready, 1, error));
    struct grid grid;
    struct turn turn;
    TRY(migrad_grid_init(&grid, mission->space, cells, error));
    TRY(migrad_turn_init(mission, &ready, NULL, &turn, error));
    for (size_t row = 0; row < grid.count; row += grid.cells[0]) {
        for (size_t x = 0; x < grid.cells[0]; x += AT_ONCE)
            TRY(fill_row(&turn, &grid, row + x, MIN(grid.cells[0] - x, AT_ONCE), value, error));
    }
    return MIGRAD_OK;
}
