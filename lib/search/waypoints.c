#include "search/waypoints.h"

/* Moves `from` to the next corner on its way to node `to`; false if there is none. The pieces of
 * floor of the two nodes touch, or else the nodes see each other. */
static bool turn_corner(const struct roadmap *roadmap, double from[3], uint32_t via, uint32_t to)
{
    double corner[3];
    if (!migrad_roadmap_corner(roadmap, from, via, to, corner) &&
        !migrad_roadmap_corner(roadmap, from, via, via, corner)) {
        memcpy(corner, roadmap->nodes.at[via].at, sizeof corner);
        corner[2] = from[2];
    }
    if (distance(corner, from) == 0 || !roadmap_is_clear(roadmap, from, corner))
        return false;
    memcpy(from, corner, sizeof corner);
    return true;
}

/* Over a flat area, a robot keeps its height. */
static void place_of(const struct roadmap *roadmap, uint32_t node, double z, double at[3])
{
    memcpy(at, roadmap->nodes.at[node].at, 3 * sizeof *at);
    at[2] = roadmap->space->dimensions == 3 ? at[2] : z;
}

double migrad_way_length(const struct roadmap *roadmap, const double from[3], uint32_t via,
                         uint32_t to)
{
    double pen[3] = {from[0], from[1], from[2]}, end[3], length = 0;
    place_of(roadmap, to, from[2], end);
    for (int leg = 0; leg < MAX_WAYPOINTS && !roadmap_is_clear(roadmap, pen, end); leg++) {
        const double before[3] = {pen[0], pen[1], pen[2]};
        if (!turn_corner(roadmap, pen, via, to))
            break;
        length += distance(before, pen);
    }
    return length + distance(pen, end);
}

static bool add_waypoint(struct agent *agent, const double at[3])
{
    if (agent->waypoint_count == MAX_WAYPOINTS)
        return false;
    memcpy(agent->waypoints[agent->waypoint_count++], at, sizeof *agent->waypoints);
    return true;
}

bool migrad_waypoints_append(const struct turn *turn, const double at[3])
{
    struct agent *agent = turn->agent;
    agent->waypoint_count -= MIN(agent->passed, agent->waypoint_count);
    memmove(agent->waypoints, agent->waypoints + agent->passed,
            agent->waypoint_count * sizeof *agent->waypoints);
    agent->passed = 0;
    return space_is_drivable(turn->mission->space, route_end(turn), at) && add_waypoint(agent, at);
}

static bool draw_leg(const struct turn *turn, uint32_t via, uint32_t node, const double shift[3])
{
    const struct roadmap *roadmap = &turn->mission->chart->roadmap;
    double pen[3], at[3], shifted[3];
    memcpy(pen, route_end(turn), sizeof pen);
    place_of(roadmap, node, pen[2], at);
    for (int axis = 0; shift && axis < 3; axis++)
        shifted[axis] = at[axis] + shift[axis];
    if (shift && migrad_space_excess(roadmap->space, shifted) == 0 &&
        migrad_roadmap_locate(roadmap, shifted) == node && roadmap_is_clear(roadmap, pen, shifted))
        return add_waypoint(turn->agent, shifted);
    while (!roadmap_is_clear(roadmap, pen, at)) {
        if (!turn_corner(roadmap, pen, via, node) || !add_waypoint(turn->agent, pen))
            return false;
    }
    return add_waypoint(turn->agent, at);
}

void migrad_waypoints_draw(const struct turn *turn, const uint32_t *nodes, size_t count,
                           const double shift[3])
{
    struct agent *agent = turn->agent;
    agent->passed = agent->waypoint_count = 0;
    if (count && distance(turn->foothold, turn->robot->pose.position) > 0)
        add_waypoint(agent, turn->foothold);
    for (size_t i = 0;
         i < count && draw_leg(turn, i ? nodes[i - 1] : turn->start, nodes[i], shift);)
        i++;
}

double migrad_waypoints_length(const struct turn *turn)
{
    const struct agent *agent = turn->agent;
    const double *from = turn->robot->pose.position;
    double length = 0;
    for (uint64_t i = agent->passed; i < agent->waypoint_count; from = agent->waypoints[i++])
        length += distance(from, agent->waypoints[i]);
    return length;
}

uint64_t migrad_waypoints_follow(const struct turn *turn, double next[3])
{
    const struct agent *agent = turn->agent;
    const double *from = turn->robot->pose.position;
    memcpy(next, from, 3 * sizeof *next);
    uint64_t passed = agent->passed;
    for (; passed < agent->waypoint_count; passed++) {
        // where this leg leaves the circle of one stride
        const double *waypoint = agent->waypoints[passed],
                     length = distance_squared(next, waypoint);
        double along = 0, ahead[3];
        for (int axis = 0; axis < 3; axis++)
            along += (waypoint[axis] - next[axis]) * (next[axis] - from[axis]);
        const double room = MAX(square(turn->stride) - distance_squared(next, from), 0);
        const double share =
            length > 0 ? (sqrt(along * along + length * room) - along) / length : 1;
        for (int axis = 0; axis < 3; axis++)
            ahead[axis] =
                share < 1 ? next[axis] + share * (waypoint[axis] - next[axis]) : waypoint[axis];
        // a step is straight, so it may not cut through a wall
        if (passed > agent->passed && !space_is_drivable(turn->mission->space, from, ahead))
            break;
        memcpy(next, ahead, sizeof ahead);
        if (share < 1)
            break;
    }
    return passed;
}
