/* A lawnmower. Its lanes run along y, one footprint apart, and its path is counted in the roadmap's
 * cells, lane by lane. Each robot has a stretch of the path that its own sensor would mow. */
#include "search/claims.h"
#include "search/endurance.h"
#include "search/field.h"
#include "search/planners/planner.h"
#include "search/routes.h"
#include "search/waypoints.h"

struct mower {
    uint64_t first, length; // of its stretch
    uint64_t swept;         // cells, over all its passes
};

struct lanes {
    size_t apart[2], across, count, length;
};

static struct lanes lanes_of(const struct turn *turn)
{
    const struct grid *grid = &turn->mission->chart->roadmap.grid;
    struct lanes lanes = {.length = grid->cells[1]};
    for (size_t i = 0; i < 2; i++)
        lanes.apart[i] = (size_t)clamp(2 * turn->footprint.radius * grid->per_side[2 * i] + 0.05, 1,
                                       (double)grid->cells[2 * i]);
    lanes.across = divide_up(grid->cells[0], lanes.apart[0]);
    lanes.count = lanes.across * (turn->mission->events->prior.grid.dimensions == 3
                                      ? divide_up(grid->cells[2], lanes.apart[1])
                                      : 1);
    return lanes;
}

/* The ground that a robot mows in a step. */
static double pace_of(const struct turn *turn)
{
    return turn->robot->state == MIGRAD_ROBOT_LOST ? 0 : turn->footprint.radius * turn->stride;
}

/* From left to right, by their paces. Each goes on from the same share of its stretch, if asked. */
static void share_out(const migrad_mission *mission, bool keeps_progress)
{
    static const double MOST_PASSES = 1e9; // so that their cells can be counted
    const struct turn *turns = mission->turns.at;
    for (size_t i = 0; i < mission->turns.count; i++) {
        double before = 0, all = 1e-300;
        for (size_t j = 0; j < mission->turns.count; j++) {
            const double gap = turns[i].robot->pose.position[0] - turns[j].robot->pose.position[0];
            before += gap > 0 || (gap == 0 && j < i) ? pace_of(&turns[j]) : 0;
            all += pace_of(&turns[j]);
        }
        struct mower *mower = planner_state(mission, i);
        const struct lanes lanes = lanes_of(&turns[i]);
        const double cells = (double)(lanes.count * lanes.length),
                     passes =
                         keeps_progress ? (double)mower->swept / (double)MAX(mower->length, 1) : 0;
        mower->first = (uint64_t)round(cells * before / all);
        mower->length =
            MAX((uint64_t)round(cells * (before + pace_of(&turns[i])) / all) - mower->first, 1);
        mower->swept = (uint64_t)(MIN(passes, MOST_PASSES) * (double)mower->length);
        turns[i].agent->due = 0;
    }
}

static void begin(migrad_mission *mission, unsigned news)
{
    for (size_t i = 0; i < mission->turns.count; i++) { // a checkpoint may hold anything
        const struct mower *mower = planner_state(mission, i);
        if (!mower->length || MAX(mower->first, mower->length) > mission->chart->roadmap.grid.count)
            news |= NEW_CHART;
    }
    if (news)
        share_out(mission, !(news & NEW_TEAM));
}

/* Each pass runs back the way that the last came, between its lanes. */
static uint32_t node_reached(const struct turn *turn, const struct mower *mower, struct lanes lanes)
{
    const struct roadmap *roadmap = &turn->mission->chart->roadmap;
    const struct grid *grid = &roadmap->grid;
    const size_t pass = mower->swept / mower->length, done = mower->swept % mower->length;
    const size_t place = mower->first + (pass % 2 ? mower->length - 1 - done : done),
                 lane = place / lanes.length;
    const size_t shift = pass % 2 * lanes.apart[0] / 2 + pass / 2;
    const size_t x =
        lane % lanes.across * lanes.apart[0] + (lanes.apart[0] / 2 + shift) % lanes.apart[0];
    const size_t y = lane % 2 ? lanes.length - 1 - place % lanes.length : place % lanes.length;
    const size_t z = lane / lanes.across * lanes.apart[1] + lanes.apart[1] / 2;
    const bool is_solid = turn->mission->events->prior.grid.dimensions == 3;
    const double at[3] = {grid_middle(grid, 0, MIN(x, grid->cells[0] - 1)), grid_middle(grid, 1, y),
                          is_solid ? grid_middle(grid, 2, MIN(z, grid->cells[2] - 1))
                                   : turn->footprint.z};
    return roadmap->cell_nodes[grid_cell(grid, at)];
}

static double cells_apart(const struct turn *turn, uint32_t node)
{
    const struct roadmap *roadmap = &turn->mission->chart->roadmap;
    return distance(roadmap->nodes.at[node].at, roadmap->nodes.at[turn->start].at) / roadmap->side +
           0.1;
}

/* Skips what the robot cannot safely reach of its stretch. Returns where it stops, or NO_NODE. */
static uint32_t next_node(const struct turn *turn, struct mower *mower)
{
    const struct lanes lanes = lanes_of(turn);
    // the cells that one step can pass without leaving a gap between its readings
    const size_t nearby =
        (size_t)(MIN(turn->stride, turn->footprint.radius) / turn->mission->chart->roadmap.side);
    for (size_t tries = 0; tries < mower->length; tries++, mower->swept++) {
        const uint32_t node = node_reached(turn, mower, lanes);
        if (node != NO_NODE && node != turn->start &&
            (tries > nearby || cells_apart(turn, node) >= (double)nearby) &&
            roadmap_joins(&turn->mission->chart->roadmap, turn->start, node) &&
            (!has_endurance(turn) || 2 * (migrad_reserve_at_node(turn, node) + 2 * turn->stride) <
                                         turn->vehicle->endurance) &&
            (!turn->mission->hazards || value_at(turn, node).known < KNOWN_DANGER))
            return node;
    }
    return NO_NODE;
}

static void route(struct turn *turn)
{
    const migrad_mission *mission = turn->mission;
    struct agent *agent = turn->agent;
    struct mower *mower = planner_state(mission, turn->index);
    if (mission->step >=
        agent->looked + steps_for(turn, REST)) { // to know when nothing is in reach
        migrad_route_seek(turn);
        agent->looked = mission->step;
    }
    const bool arrives = has_route(agent) && migrad_waypoints_length(turn) < turn->stride;
    if (!is_due(turn) && !arrives)
        return;
    // it passes the cell that it is about to reach, and one that it keeps being turned back from
    if ((arrives || agent->stalled > steps_for(turn, REPLAN)) &&
        agent->goal == node_reached(turn, mower, lanes_of(turn)))
        mower->swept++;

    migrad_claims_release(mission->chart, agent);
    const uint32_t target = next_node(turn, mower);
    agent->waypoint_count = agent->passed = 0;
    if (target != NO_NODE) {
        const double *node = mission->chart->roadmap.nodes.at[target].at;
        const double to[3] = {node[0], node[1],
                              mission->space->dimensions == 3 ? node[2] : turn->foothold[2]};
        migrad_route_to(turn, to, KNOWN_DANGER, SIZE_MAX);
    }
    if (!has_route(agent)) { // its lane is barred, so it searches what it can meanwhile
        mower->swept++;
        migrad_route_adopt(turn, migrad_route_seek(turn));
    }
    agent->status = has_route(agent) ? MIGRAD_PLAN_MOVE : MIGRAD_PLAN_BLOCKED;
    agent->due = mission->step + steps_for(turn, has_route(agent) ? REST : 0);
}

static void archive_mowers(void *object, struct archive *archive)
{
    const migrad_mission *mission = object;
    struct mower *mowers = planner_state(mission, 0);
    ARCHIVE_MEMBER(archive, "sweep_first", mowers, mission->agents.count, first);
    ARCHIVE_MEMBER(archive, "sweep_length", mowers, mission->agents.count, length);
    ARCHIVE_MEMBER(archive, "swept", mowers, mission->agents.count, swept);
}

const struct planner migrad_sweep_planner = {sizeof(struct mower), .begin = begin, .route = route,
                                             .archive = archive_mowers};
