/* Keeping robots apart: who is in whose way, who waits, and who makes way. */
#ifndef MIGRAD_SEARCH_TRAFFIC_H
#define MIGRAD_SEARCH_TRAFFIC_H

#include "search/mission.h"

/* A teammate that a move comes too close to, or NULL. Those that have not had their turn are taken
 * to stay, so staying is always allowed. Robots that are too close already may part. */
const struct turn *migrad_traffic_in_the_way(const struct turn *turn, const double to[3]);

/* Whether a straight leg passes too close to a teammate that is standing still, for a robot that
 * has been held up. */
bool migrad_traffic_is_jammed(const struct turn *turn, const double from[3], const double to[3]);

/* Whether a robot on its way home must wait for its base to be free. Whoever is on it is asked off.
 */
bool migrad_traffic_must_queue(const struct turn *turn);

/* Asks `other` to get off the robot's way to `waypoint`, if the robot has the right of way. */
void migrad_traffic_ask_for_way(const struct turn *turn, const struct turn *other,
                                const double waypoint[3]);

/* Whether a place is off the way that a robot has been asked to leave. */
bool migrad_traffic_is_clear_of_way(const struct agent *agent, const double at[3]);

static inline bool is_yielding(const struct turn *turn)
{
    return turn->mission->step < turn->agent->yields_until;
}

#endif
