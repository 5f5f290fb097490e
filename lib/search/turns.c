#include "search/turns.h"

#include "core/status.h"
#include "search/claims.h"
#include "search/endurance.h"
#include "search/planners/planner.h"
#include "search/tuning.h"

static size_t vehicles_below(const migrad_mission *mission, uint32_t id)
{
    size_t low = 0, high = mission->vehicles.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (mission->vehicles.at[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct vehicle *migrad_vehicle_find(const migrad_mission *mission, uint32_t id)
{
    const size_t i = vehicles_below(mission, id);
    return i < mission->vehicles.count && mission->vehicles.at[i].id == id
               ? &mission->vehicles.at[i]
               : NULL;
}

struct vehicle *migrad_vehicle_add(migrad_mission *mission, uint32_t id)
{
    const size_t i = vehicles_below(mission, id);
    struct vehicle *vehicle = &mission->vehicles.at[i];
    if (!migrad_vehicle_find(mission, id)) {
        memmove(vehicle + 1, vehicle, (mission->vehicles.count++ - i) * sizeof *vehicle);
        *vehicle = (struct vehicle){id};
    }
    return vehicle;
}

/* A field lasts for as long as every plan has a robot that uses it. */
static bool is_live(const migrad_mission *mission, const struct value_field *field)
{
    return (field->used && field->used == mission->step) ||
           (field->attempt && field->attempt == mission->attempt);
}

static struct value_field *field_for(const struct turn *turn)
{
    const migrad_mission *mission = turn->mission;
    for (size_t i = 0; mission->chart && i < mission->chart->fields.count; i++) {
        struct value_field *field = mission->chart->fields.at[i];
        if (is_live(mission, field) &&
            migrad_footprint_fits(mission->events, &field->footprint, turn->robot->sensor,
                                  turn->stride, turn->robot->pose.position[2]))
            return field;
    }
    return NULL;
}

migrad_status migrad_turn_init(migrad_mission *mission, const migrad_robot *robot,
                               const struct turn *before, struct turn *turn, migrad_error *error)
{
    *turn = (struct turn){mission, robot, .vehicle = migrad_vehicle_find(mission, robot->id),
                          .sensor = &mission->events->models[robot->sensor], .next = robot->pose};
    turn->vehicle = turn->vehicle ? turn->vehicle : &mission->unlimited;
    turn->stride = turn->vehicle->step > 0 ? turn->vehicle->step
                                           : controller_stride(mission->controller, turn->sensor);
    turn->stride = fmin(turn->stride, distance(mission->space->min, mission->space->max));
    memcpy(turn->foothold, robot->pose.position, sizeof turn->foothold);
    turn->footprint = (struct footprint){robot->sensor, turn->stride, robot->pose.position[2]};
    if (robot->state == MIGRAD_ROBOT_LOST)
        return MIGRAD_OK;
    const struct value_field *field = field_for(turn);
    if (field)
        turn->footprint = field->footprint;
    else if (before && before->footprint.radius > 0 &&
             migrad_footprint_fits(mission->events, &before->footprint, robot->sensor, turn->stride,
                                   robot->pose.position[2]))
        turn->footprint = before->footprint;
    else
        TRY(migrad_footprint_measure(mission->events, &turn->footprint, error));
    return MIGRAD_OK;
}

/* Nodes suit the smallest footprint, and tiles the swath of the robots that search the most. */
struct spacing migrad_spacing_for(const migrad_mission *mission, const struct turn *turns,
                                  size_t count)
{
    static const double LEEWAY = 1.2; // sight allows for a longer range, and for a pose's error
    const migrad_belief *hazards = mission->hazards;
    struct spacing spacing = {hazards ? NODES_BY_HAZARD * hazards->failure->scale : INFINITY};
    if (hazards && hazards->failure->is_blocked)
        spacing.sight = LEEWAY * migrad_likelihood_reach(hazards->failure, FAILURE_SURVEYED, 0);
    for (size_t i = 0; i < mission->events->options.sensor_count; i++)
        spacing.sight =
            fmax(spacing.sight,
                 LEEWAY * migrad_likelihood_reach(&mission->events->models[i], SENSOR_SURVEYED, 0));
    double logs = 0, weights = 0;
    for (size_t i = 0; i < count; i++) {
        const struct footprint *footprint = &turns[i].footprint;
        if (footprint->radius == 0) // it is lost
            continue;
        const double weight = footprint->swath * footprint->stride * (1 - footprint->left + 1e-9);
        spacing.nodes = MIN(spacing.nodes, NODES_BY_SENSOR * footprint->radius);
        logs += weight * log(footprint->swath);
        weights += weight;
    }
    const double *min = mission->space->min, *max = mission->space->max,
                 coverable = (double)mission->options.duration * weights;
    const bool is_hurried = coverable > 0 && coverable < (max[0] - min[0]) * (max[1] - min[1]);
    spacing.tiles =
        weights > 0 ? (is_hurried ? HURRIED_TILE_SWATHS : TILE_SWATHS) * exp(logs / weights) : 0;
    return spacing;
}

static migrad_status rescale(migrad_mission *mission, migrad_error *error)
{
    const struct spacing now = mission->chart->spacing,
                         wanted =
                             migrad_spacing_for(mission, mission->turns.at, mission->turns.count);
    const double leeway = mission->is_charted ? log(RESCALE) : 1e-9;
    if (wanted.tiles == 0 || (fabs(log(wanted.nodes / now.nodes)) <= leeway &&
                              fabs(log(wanted.tiles / now.tiles)) <= leeway))
        return MIGRAD_OK;
    struct chart *chart = make_chart(mission, wanted);
    if (!chart)
        return NO_MEMORY(error, "the roadmap");
    const bool has_room = migrad_chart_inherit(chart, mission->chart);
    mission->chart = chart;
    return has_room ? MIGRAD_OK : NO_MEMORY(error, "the planner's field");
}

/* NULL if memory runs out. */
static struct value_field *claim_field(const struct turn *turn)
{
    const migrad_mission *mission = turn->mission;
    struct chart *chart = mission->chart;
    struct value_field *field = field_for(turn);
    for (size_t i = 0; !field && i < chart->fields.count; i++) {
        if (!is_live(mission, chart->fields.at[i]))
            migrad_chart_clear_field(chart, field = chart->fields.at[i]);
    }
    field = field ? field : migrad_chart_add_field(chart);
    if (field && !is_live(mission, field))
        field->footprint = turn->footprint;
    if (field)
        field->attempt = mission->attempt;
    return field;
}

static migrad_status find_home(struct turn *turn, migrad_error *error)
{
    const migrad_mission *mission = turn->mission;
    struct vehicle *vehicle = turn->vehicle;
    if (vehicle->attempt == mission->attempt)
        return REFUSE(error, "two robots have the id %u, so their endurance cannot be counted",
                      vehicle->id);
    vehicle->attempt = mission->attempt;
    if (space_has_obstacles(mission->space)) {
        turn->home =
            migrad_home_tree(mission->chart, vehicle->has_base ? vehicle->base : turn->foothold);
        if (!turn->home)
            return NO_MEMORY(error, "the way home");
    }
    const double way = vehicle->is_checked ? 0 : migrad_home_distance(turn, turn->foothold);
    if (isinf(way))
        return REFUSE(error, "robot %u has no way to its base", vehicle->id);
    if (way > vehicle->endurance)
        return REFUSE(error, "robot %u is %g from its base, which is past its endurance of %g",
                      vehicle->id, way, vehicle->endurance);
    return MIGRAD_OK;
}

/* A robot that is not to be steered has a field only to keep its footprint in. */
static migrad_status locate(struct turn *turn, migrad_error *error)
{
    const migrad_mission *mission = turn->mission;
    const struct roadmap *roadmap = &mission->chart->roadmap;
    if (turn->robot->state == MIGRAD_ROBOT_LOST)
        return MIGRAD_OK;
    struct value_field *field = claim_field(turn);
    if (!field)
        return NO_MEMORY(error, "the planner's field");
    if (turn->robot->state != MIGRAD_ROBOT_READY ||
        !space_find_foothold(mission->space, turn->foothold, roadmap->side))
        return MIGRAD_OK;
    turn->start = migrad_roadmap_locate(roadmap, turn->foothold);
    turn->field = turn->start == NO_NODE ? NULL : field;
    return turn->field && has_endurance(turn) ? find_home(turn, error) : MIGRAD_OK;
}

migrad_status migrad_turns_prepare(migrad_mission *mission, const migrad_robot *robots,
                                   size_t count, migrad_error *error)
{
    size_t most = mission->agents.count;
    for (size_t i = 0; i < count; i++)
        most += i >= mission->agents.count || mission->agents.at[i].id != robots[i].id;
    if (!RESIZE(mission->turns, count) || !RESERVE(mission->agents, most) ||
        !RESERVE(mission->planner_states, most * mission->planner->state_size))
        return NO_MEMORY(error, "the plans");
    struct turn *turns = mission->turns.at;
    mission->attempt++;
    for (size_t i = 0; i < count; i++) {
        TRY(migrad_turn_init(mission, &robots[i], i ? &turns[i - 1] : NULL, &turns[i], error));
        turns[i].index = i;
    }
    TRY(rescale(mission, error));
    for (size_t i = 0; i < count; i++)
        TRY(locate(&turns[i], error));
    return MIGRAD_OK;
}

static void swap_agents(const migrad_mission *mission, size_t a, size_t b)
{
    char *first = planner_state(mission, a), *second = planner_state(mission, b);
    SWAP(mission->agents.at[a], mission->agents.at[b]);
    for (size_t byte = 0; byte < mission->planner->state_size; byte++)
        SWAP(first[byte], second[byte]);
}

bool migrad_turns_commit(migrad_mission *mission)
{
    struct agent *agents = mission->agents.at;
    bool has_changed = false;
    for (size_t i = 0; i < mission->turns.count; i++) {
        const migrad_robot *robot = mission->turns.at[i].robot;
        size_t known = i;
        while (known < mission->agents.count && agents[known].id != robot->id)
            known++;
        if (known >= mission->agents.count) {
            known = mission->agents.count++;
            agents[known] = (struct agent){robot->id, MIGRAD_PLAN_NONE, .goal = NO_NODE};
            memset(planner_state(mission, known), 0, mission->planner->state_size);
            has_changed = true;
        }
        if (known != i)
            swap_agents(mission, i, known);
        has_changed |= agents[i].is_lost != (robot->state == MIGRAD_ROBOT_LOST);
        agents[i].is_lost = robot->state == MIGRAD_ROBOT_LOST;
        mission->turns.at[i].agent = &agents[i];
    }
    for (; mission->agents.count > mission->turns.count; has_changed = true)
        migrad_claims_release(mission->chart, &agents[--mission->agents.count]);
    for (size_t i = 0; i < mission->chart->fields.count; i++) {
        struct value_field *field = mission->chart->fields.at[i];
        field->used = field->attempt == mission->attempt ? mission->step : 0;
        field->position_error = 0;
    }
    return has_changed;
}
