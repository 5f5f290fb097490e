/* One step's plans. All that can fail is prepared first, but for a model's callback: a mission that
 * has one keeps a copy of its planner's state to go back to. */
#include "belief/unfound.h"
#include "core/status.h"
#include "search/claims.h"
#include "search/endurance.h"
#include "search/planners/planner.h"
#include "search/routes.h"
#include "search/steer.h"
#include "search/stopping.h"
#include "search/storage.h"
#include "search/traffic.h"
#include "search/tuning.h"
#include "search/turns.h"

/* The scale of values fades over this many crossings, unless a survey renews it. */
static const double FADING = 4;

static void heed_failure(const struct turn *turn, const double at[3])
{
    struct agent *agent = turn->agent;
    const double reach = alarm_reach(turn->mission);
    bool is_near = distance(turn->robot->pose.position, at) < reach;
    for (size_t i = agent->passed; i < agent->waypoint_count; i++)
        is_near |= distance(agent->waypoints[i], at) < reach;
    agent->due = is_near ? 0 : agent->due;
}

/* A robot that is not where it was sent, or is near news, plans again. */
static void heed_news(const struct turn *turn)
{
    const migrad_mission *mission = turn->mission;
    struct agent *agent = turn->agent;
    const double *at = turn->robot->pose.position;
    if (distance(at, agent->expected) > 2 * MAX(turn->stride, mission->chart->roadmap.side) ||
        agent->status == MIGRAD_PLAN_NONE || agent->status == MIGRAD_PLAN_STRANDED ||
        (has_route(agent) &&
         !space_is_drivable(mission->space, at, agent->waypoints[agent->passed])))
        drop_route(agent);
    for (size_t i = 0; i < mission->alarm_count; i++) {
        const struct alarm *alarm = &mission->alarms[i];
        if (alarm->is_failure)
            heed_failure(turn, alarm->at);
        else if (distance(at, alarm->at) < 2 * turn->stride + 3 * turn->robot->pose.position_error)
            agent->heard = mission->step;
    }
}

/* Its route is not known, so it is taken to be straight. */
static void claim_for_teammate(const struct turn *turn)
{
    enum { SAMPLES = 8 };
    uint32_t nodes[SAMPLES];
    size_t count = 0;
    for (int i = 0; i < SAMPLES; i++) {
        double at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = turn->robot->goal[axis] +
                       (turn->robot->pose.position[axis] - turn->robot->goal[axis]) * i / SAMPLES;
        nodes[count] = migrad_roadmap_locate(&turn->mission->chart->roadmap, at);
        count += nodes[count] != NO_NODE;
    }
    migrad_claims_stake(turn, nodes, count);
}

/* What must be known of every robot before any is planned for. */
static void brief(const struct turn *turn)
{
    struct agent *agent = turn->agent;
    if (has_endurance(turn))
        migrad_endurance_track(turn);
    if (turn->field) {
        turn->field->position_error =
            MAX(turn->field->position_error, turn->robot->pose.position_error);
        heed_news(turn);
        return;
    }
    agent->status =
        turn->robot->state == MIGRAD_ROBOT_READY ? MIGRAD_PLAN_STRANDED : MIGRAD_PLAN_NONE;
    agent->risk = 0;
    memcpy(agent->expected, turn->next.position, sizeof agent->expected);
    drop_route(agent);
    if (turn->robot->state == MIGRAD_ROBOT_TEAMMATE)
        claim_for_teammate(turn);
    else
        migrad_claims_release(turn->mission->chart, agent);
}

/* The planner steers a robot until one more step could leave it without its reserve. */
static void choose_route(struct turn *turn)
{
    const migrad_mission *mission = turn->mission;
    struct agent *agent = turn->agent;
    struct vehicle *vehicle = turn->vehicle;
    const uint32_t goal = agent->goal;
    if (mission->step == agent->yields_until)
        drop_route(agent);
    if (is_yielding(turn) && !agent->due) {
        migrad_route_aside(turn);
        agent->due = agent->yields_until;
        agent->status = has_route(agent) ? MIGRAD_PLAN_MOVE : MIGRAD_PLAN_HOLD;
    }
    if (!vehicle->is_returning && !is_yielding(turn))
        mission->planner->route(turn);
    if (!has_endurance(turn) || (vehicle->is_returning && is_yielding(turn)))
        return;
    vehicle->is_returning |=
        vehicle->travelled > 0 && endurance_left(turn) < migrad_reserve_at(turn, turn->foothold) +
                                                             (1 + HAZARD_MARGIN) * turn->stride;
    if (vehicle->is_returning &&
        (agent->status != MIGRAD_PLAN_RETURN || !has_route(agent) || !agent->due)) {
        // a goal that is given up again and again may be beyond its reach
        if (agent->status != MIGRAD_PLAN_RETURN && goal != NO_NODE)
            mission->chart->lingered[goal] += (float)(PATIENCE / 4);
        migrad_claims_release(mission->chart, agent);
        migrad_route_home(turn);
        agent->status = MIGRAD_PLAN_RETURN;
        agent->yields_until = 0;
        agent->due = UINT64_MAX;
    }
}

static void make_plans(migrad_mission *mission, bool has_new_chart)
{
    struct turn *turns = mission->turns.at;
    struct chart *chart = mission->chart;
    mission->step++;
    chart->surveyed = 0;
    for (size_t i = 0; has_new_chart && i < mission->agents.count; i++) {
        mission->agents.at[i].goal = NO_NODE;
        mission->agents.at[i].claim_count = mission->agents.at[i].due = 0;
    }
    const unsigned news = (migrad_turns_commit(mission) ? NEW_TEAM : 0) |
                          (has_new_chart || mission->must_rethink ? NEW_CHART : 0);
    mission->must_rethink = false;
    migrad_mission_price_loss(mission, news);
    for (size_t i = 0; i < chart->fields.count; i++) {
        const struct footprint *footprint = &chart->fields.at[i]->footprint;
        chart->fields.at[i]->best /= 1 + footprint->stride / footprint->radius / FADING;
    }
    for (size_t i = 0; i < mission->turns.count; i++) {
        brief(&turns[i]);
        mission->is_charted |= !turns[i].agent->is_lost;
    }
    if (mission->planner->begin)
        mission->planner->begin(mission, news);
    for (size_t i = 0; i < mission->turns.count; i++) {
        if (turns[i].field) {
            choose_route(&turns[i]);
            migrad_steer(&turns[i]);
        }
    }
    mission->alarm_count = 0;
}

static void write_plan(const struct turn *turn, migrad_plan *plan)
{
    const struct agent *agent = turn->agent;
    const bool goes_on = has_route(agent);
    *plan = (migrad_plan){turn->next,
                          {0},
                          goes_on ? agent->waypoints[agent->passed] : agent->expected,
                          goes_on ? (uint32_t)(agent->waypoint_count - agent->passed) : 1,
                          is_stuck(turn) ? MIGRAD_PLAN_BLOCKED : agent->status};
    memcpy(plan->goal, plan->route + 3 * (size_t)(plan->route_length - 1), sizeof plan->goal);
}

static bool has_callback(const migrad_belief *belief)
{
    bool has_one = false;
    for (size_t i = 0; belief && i < belief->model_count; i++)
        has_one |= belief->models[i].model.callback != NULL;
    return has_one;
}

static migrad_status prepare(migrad_mission *mission, const migrad_robot *robots, size_t count,
                             migrad_error *error)
{
    TRY(migrad_team_check(mission->events, mission->hazards, robots, count, error));
    if (!migrad_unfound_reserve(mission->events) ||
        ((has_callback(mission->events) || has_callback(mission->hazards)) &&
         !migrad_plans_keep(mission)))
        return NO_MEMORY(error, "the plans");
    TRY(migrad_turns_prepare(mission, robots, count, error));
    return mission->planner->prepare ? mission->planner->prepare(mission, robots, count, error)
                                     : MIGRAD_OK;
}

migrad_status migrad_mission_plan(migrad_mission *mission, const migrad_robot *robots, size_t count,
                                  migrad_plan *plans, migrad_mission_state *state,
                                  migrad_error *error)
{
    if (!mission || (count && !plans))
        return REFUSE(error, "need a mission and room for the plans");
    struct chart *spare = mission->chart;
    const migrad_status status = prepare(mission, robots, count, error);
    const bool has_new_chart = mission->chart != spare;
    if (status != MIGRAD_OK)
        SWAP(mission->chart, spare);
    if (has_new_chart)
        migrad_chart_destroy(spare);
    TRY(status);

    mission->status = MIGRAD_OK;
    mission->error = error;
    make_plans(mission, has_new_chart);
    if (mission->status != MIGRAD_OK) {
        migrad_plans_undo(mission);
        return mission->status;
    }
    for (size_t i = 0; i < count; i++)
        write_plan(&mission->turns.at[i], &plans[i]);
    if (state)
        *state = migrad_mission_state_now(mission);
    return MIGRAD_OK;
}
