/* From a chain of nodes to straight legs that a robot can drive, and along those. */
#ifndef MIGRAD_SEARCH_WAYPOINTS_H
#define MIGRAD_SEARCH_WAYPOINTS_H

#include "search/mission.h"

/* Makes `nodes` the robot's route. It is moved by `shift`, unless that is NULL, where it can be. */
void migrad_waypoints_draw(const struct turn *turn, const uint32_t *nodes, size_t count,
                           const double shift[3]);

/* Appends a place; false if the route is full, or no straight move leads there from its end. */
bool migrad_waypoints_append(const struct turn *turn, const double at[3]);

/* What is left of the route. */
double migrad_waypoints_length(const struct turn *turn);

/* Writes where one step along the route leads. Returns the waypoints that are then behind it. */
uint64_t migrad_waypoints_follow(const struct turn *turn, double next[3]);

/* The length of the legs from a place, in or beside node `via`, to node `to`. */
double migrad_way_length(const struct roadmap *roadmap, const double from[3], uint32_t via,
                         uint32_t to);

/* Where the route ends, or else where the robot is. */
static inline const double *route_end(const struct turn *turn)
{
    const struct agent *agent = turn->agent;
    return has_route(agent) ? agent->waypoints[agent->waypoint_count - 1]
                            : turn->robot->pose.position;
}

#endif
