/* When each planner picks a new route, and which. */
#include "search/mission.h"

#include <string.h>

enum { PARKED_STEPS = 40 };

static const double NEAR_NODES = 700;

/* In the time that it takes to travel one range: between plans, and while there is nothing to do.
 */
static const double REPLAN = 1.5, REST = 8;

static uint64_t steps_for(const struct turn *turn, double ranges)
{
    return (uint64_t)clamp(ranges * turn->sensor->model.range / turn->stride, 2, 1e9);
}

/* Searches nearby and then, if that finds nothing new, everywhere. That is slow, so robots take
 * turns, and share an empty result. Sets `is_idle` if nothing is left that the robot can reach. */
static struct findings seek(struct turn *turn)
{
    migrad_mission *mission = turn->mission;
    struct agent *agent = turn->agent;
    const uint64_t barren = turn->outlook->barren[turn->start];
    const bool was_barren = barren && mission->step - barren < steps_for(turn, REST);
    struct findings found =
        migrad_route_search(turn, NO_NODE, (size_t)(was_barren ? NEAR_NODES / 4 : NEAR_NODES));
    if (!found.is_novel && !found.is_exhaustive && !was_barren &&
        mission->last_wide_search != mission->step) {
        mission->last_wide_search = mission->step;
        found = migrad_route_search(turn, NO_NODE, SIZE_MAX);
    }
    agent->is_idle = !found.is_novel && !found.is_barred && (was_barren || found.is_exhaustive);
    return found;
}

void migrad_plan_lookahead(struct turn *turn)
{
    migrad_mission *mission = turn->mission;
    struct agent *agent = turn->agent;
    if (migrad_tours_continue(turn) || !is_due(turn))
        return;
    migrad_claim(mission, agent, NULL, 0, 0);
    const struct findings found = seek(turn);
    migrad_route_adopt(turn, found.goal);
    agent->status = has_route(agent)  ? MIGRAD_PLAN_MOVE
                    : found.is_barred ? MIGRAD_PLAN_BLOCKED
                                      : MIGRAD_PLAN_HOLD;
    // a long way is worth a long look only now and then
    const double ranges =
        (double)agent->waypoint_count * mission->roadmap.side / turn->sensor->model.range;
    agent->due =
        mission->step + steps_for(turn, agent->is_idle ? 2 * REPLAN : MAX(REPLAN, ranges / 3));
}

/* The other planners still look round now and then, to know when they are done. */
static struct findings look_round(struct turn *turn)
{
    migrad_claim(turn->mission, turn->agent, NULL, 0, 0);
    turn->agent->looked = turn->mission->step;
    return seek(turn);
}

/* Eq. 15 stalls on any local maximum, such as a corner. Like any ascent, it needs restarts. */
void migrad_plan_gradient(struct turn *turn, const migrad_pose *next)
{
    static const double WORTHWHILE = 4;
    struct agent *agent = turn->agent;
    const double *at = turn->robot->pose.position;
    agent->status = MIGRAD_PLAN_MOVE;
    if (agent->due > turn->mission->step && agent->goal != NO_NODE && has_route(agent))
        return;
    if (distance(at, agent->anchor) > 3 * turn->stride || !agent->looked) {
        memcpy(agent->anchor, at, sizeof agent->anchor);
        agent->looked = turn->mission->step;
        agent->is_idle = false;
    } else if (turn->mission->step >= agent->looked + PARKED_STEPS) {
        const struct findings found = look_round(turn);
        if (found.goal != NO_NODE && found.is_novel &&
            worth_of(turn, found.goal).gain > WORTHWHILE * worth_of(turn, turn->start).gain) {
            migrad_route_adopt(turn, found.goal);
            agent->due = UINT64_MAX;
            return;
        }
    }
    agent->goal = NO_NODE;
    agent->passed = 0;
    agent->waypoint_count = 1;
    memcpy(agent->waypoints[0], next->position, sizeof next->position);
}

/* The lawnmower's lanes run along y, two ranges apart. Its path is counted in cells, lane by lane.
 */
struct lanes {
    size_t apart[2], across, count, length;
};

static struct lanes lanes_of(const migrad_mission *mission)
{
    const struct grid *grid = &mission->roadmap.grid;
    const migrad_model *model = &mission->events->models->model;
    const double swath =
        2 * migrad_likelihood_reach(mission->events->models, 0.5, 0) *
        (model->looks == MIGRAD_DOWN ? MIN(tan(model->field_of_view / 2) / 2, 0.8) : 1);
    struct lanes lanes = {.length = grid->cells[1]};
    for (size_t i = 0; i < 2; i++)
        lanes.apart[i] =
            (size_t)clamp(swath * grid->per_side[2 * i] + 0.01, 1, (double)grid->cells[2 * i]);
    lanes.across = divide_up(grid->cells[0], lanes.apart[0]);
    lanes.count = lanes.across * (mission->events->prior.grid.dimensions == 3
                                      ? divide_up(grid->cells[2], lanes.apart[1])
                                      : 1);
    return lanes;
}

void migrad_sweep_share_out(migrad_mission *mission, const migrad_robot *robots, size_t count)
{
    const struct lanes lanes = lanes_of(mission);
    size_t ready = 0;
    for (size_t i = 0; i < count; i++)
        ready += robots[i].state != MIGRAD_ROBOT_LOST;
    for (size_t i = 0; i < count; i++) {
        size_t rank = 0; // from left to right
        for (size_t j = 0; j < count; j++) {
            const double gap = robots[i].pose.position[0] - robots[j].pose.position[0];
            rank += robots[j].state != MIGRAD_ROBOT_LOST && (gap > 0 || (gap == 0 && j < i));
        }
        struct agent *agent = &mission->agents.at[i];
        agent->sweep_first = chunk_start(lanes.count * lanes.length, rank, ready + !ready);
        agent->sweep_length = MAX(
            chunk_start(lanes.count * lanes.length, rank + 1, ready + !ready) - agent->sweep_first,
            1);
        agent->swept = agent->due = 0;
    }
}

/* Each pass runs back the way that the last came, between its lanes. */
static uint32_t sweep_node(const struct turn *turn, struct lanes lanes)
{
    const struct agent *agent = turn->agent;
    const struct grid *grid = &turn->mission->roadmap.grid;
    const size_t pass = agent->swept / agent->sweep_length,
                 done = agent->swept % agent->sweep_length;
    const size_t place = agent->sweep_first + (pass % 2 ? agent->sweep_length - 1 - done : done),
                 lane = place / lanes.length;
    const size_t shift = pass % 2 * lanes.apart[0] / 2 + pass / 2;
    const size_t x =
        lane % lanes.across * lanes.apart[0] + (lanes.apart[0] / 2 + shift) % lanes.apart[0];
    const size_t y = lane % 2 ? lanes.length - 1 - place % lanes.length : place % lanes.length;
    const size_t z = lane / lanes.across * lanes.apart[1] + lanes.apart[1] / 2;
    // a camera that looks down flies at half its range
    const double height = turn->sensor->model.looks == MIGRAD_DOWN
                              ? grid->min[2] + turn->sensor->model.range / 2
                              : turn->robot->pose.position[2];
    const bool is_solid = turn->mission->events->prior.grid.dimensions == 3;
    const double at[3] = {grid_middle(grid, 0, MIN(x, grid->cells[0] - 1)), grid_middle(grid, 1, y),
                          is_solid ? grid_middle(grid, 2, MIN(z, grid->cells[2] - 1)) : height};
    return turn->mission->roadmap.cell_nodes[grid_cell(grid, at)];
}

void migrad_plan_sweep(struct turn *turn)
{
    static const float KNOWN_DANGER = 2e-3F;
    migrad_mission *mission = turn->mission;
    struct agent *agent = turn->agent;
    if (mission->step >= agent->looked + steps_for(turn, REST))
        look_round(turn);
    const bool arrives =
        has_route(agent) && agent->passed + 1 == agent->waypoint_count &&
        distance(turn->robot->pose.position, agent->waypoints[agent->passed]) < turn->stride;
    if (!is_due(turn) && !arrives)
        return;
    const struct lanes lanes = lanes_of(mission);
    uint32_t target = NO_NODE;
    for (size_t tries = 0; tries < agent->sweep_length; tries++, agent->swept++) {
        target = sweep_node(turn, lanes);
        if (target != NO_NODE && target != turn->start &&
            roadmap_joins(&mission->roadmap, turn->start, target) &&
            worth_of(turn, target).known < KNOWN_DANGER)
            break;
    }
    const struct findings found =
        migrad_route_search(turn, target, target == NO_NODE ? 0 : SIZE_MAX);
    migrad_route_adopt(turn, found.goal);
    agent->swept += found.goal == NO_NODE;
    agent->status = has_route(agent) ? MIGRAD_PLAN_MOVE : MIGRAD_PLAN_BLOCKED;
    agent->due = mission->step + steps_for(turn, has_route(agent) ? REST : 0);
}
