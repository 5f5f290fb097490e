/* From a chain of nodes to straight legs that a robot can drive, and along those. */
#include "core/random.h"
#include "search/mission.h"

#include <string.h>

struct drawing {
    const struct turn *turn;
    double pen[3], shift[3];
    uint32_t node; // whose piece of floor the pen is in or beside
};

static bool draw_to(struct drawing *drawing, const double at[3])
{
    struct agent *agent = drawing->turn->agent;
    if (agent->waypoint_count == MAX_WAYPOINTS)
        return false;
    memcpy(agent->waypoints[agent->waypoint_count++], at, sizeof drawing->pen);
    memcpy(drawing->pen, at, sizeof drawing->pen);
    return true;
}

static bool draw_leg(struct drawing *drawing, uint32_t node)
{
    const struct roadmap *roadmap = &drawing->turn->mission->roadmap;
    double at[3], shifted[3], corner[3];
    for (int axis = 0; axis < 3; axis++) {
        at[axis] = axis < roadmap->space->dimensions ? roadmap->nodes.at[node].at[axis]
                                                     : drawing->pen[axis];
        shifted[axis] = at[axis] + drawing->shift[axis];
    }
    const uint32_t via = drawing->node;
    drawing->node = node;
    if (migrad_space_excess(roadmap->space, shifted) == 0 &&
        migrad_roadmap_locate(roadmap, shifted) == node &&
        roadmap_is_clear(roadmap, drawing->pen, shifted))
        return draw_to(drawing, shifted);
    while (!roadmap_is_clear(roadmap, drawing->pen, at)) {
        // the two nodes' pieces touch, or else they see each other
        double last[3] = {roadmap->nodes.at[via].at[0], roadmap->nodes.at[via].at[1],
                          drawing->pen[2]};
        if (!migrad_roadmap_corner(roadmap, drawing->pen, via, node, corner) &&
            !migrad_roadmap_corner(roadmap, drawing->pen, via, via, corner))
            memcpy(corner, last, sizeof last);
        if (distance(corner, drawing->pen) == 0 ||
            !roadmap_is_clear(roadmap, drawing->pen, corner) || !draw_to(drawing, corner))
            return false;
    }
    return draw_to(drawing, at);
}

void migrad_waypoints_draw(const struct turn *turn, const uint32_t *nodes, size_t count)
{
    const migrad_mission *mission = turn->mission;
    struct agent *agent = turn->agent;
    struct drawing drawing = {turn, .node = turn->start};
    memcpy(drawing.pen, turn->robot->pose.position, sizeof drawing.pen);
    agent->passed = agent->waypoint_count = 0;
    if (count && distance(turn->foothold, drawing.pen) > 0)
        draw_to(&drawing, turn->foothold);

    // routes are shifted off the lattice, since a spot that was read before gives little
    struct random random = random_stream(mission->events->options.seed, RANDOM_ROUTES,
                                         (uint64_t)(agent - mission->agents.at), mission->step);
    const bool shifts = mission->options.planner == MIGRAD_LOOKAHEAD &&
                        turn->sensor->model.shape != MIGRAD_DISK && mission->options.max_risk == 0;
    for (int axis = 0; shifts && axis < 3; axis++)
        drawing.shift[axis] =
            0.8 * (random_uniform(&random) - 0.5) * mission->roadmap.grid.side[axis];
    for (size_t i = 0; i < count && draw_leg(&drawing, nodes[i]);)
        i++;
}

void migrad_waypoints_follow(const struct turn *turn, migrad_pose *next)
{
    struct agent *agent = turn->agent;
    *next = turn->robot->pose;
    const double *from = turn->robot->pose.position;
    for (bool is_first = true; has_route(agent); is_first = false) {
        // where this leg leaves the circle of one stride
        const double *waypoint = agent->waypoints[agent->passed],
                     length = distance_squared(next->position, waypoint);
        double along = 0, ahead[3];
        for (int axis = 0; axis < 3; axis++)
            along += (waypoint[axis] - next->position[axis]) * (next->position[axis] - from[axis]);
        const double room = MAX(square(turn->stride) - distance_squared(next->position, from), 0);
        const double share =
            length > 0 ? (sqrt(along * along + length * room) - along) / length : 1;
        for (int axis = 0; axis < 3; axis++)
            ahead[axis] =
                share < 1 ? next->position[axis] + share * (waypoint[axis] - next->position[axis])
                          : waypoint[axis];
        // a step is straight, so it may not cut through a wall
        if (!is_first && !roadmap_is_clear(&turn->mission->roadmap, from, ahead))
            return;
        memcpy(next->position, ahead, sizeof ahead);
        if (share < 1)
            return;
        agent->passed++;
    }
}
