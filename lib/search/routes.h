/* Finding and choosing routes on the roadmap. */
#ifndef MIGRAD_SEARCH_ROUTES_H
#define MIGRAD_SEARCH_ROUTES_H

#include "search/mission.h"

struct best_route {
    uint32_t goal;      // or NO_NODE
    double rate;        // the points that it would earn in a step
    bool has_appeal;    // some node that the search reached is worth going for
    bool is_barred;     // the cap on risk hid one, for now
    bool needs_renewal; // one can be reached only with fresh endurance
    bool is_exhaustive; // it reached every node that it could
};

/* Searches out from the robot for the route that earns fastest. */
struct best_route migrad_route_search(const struct turn *turn, size_t most_nodes);

/* Searches nearby and then, if nothing there appeals, everywhere. Sets whether the robot is idle.
 */
struct best_route migrad_route_seek(const struct turn *turn);

/* Makes the last search's best the robot's route, and claims it. */
void migrad_route_adopt(const struct turn *turn, struct best_route best);

/* Extends the route by a straight leg, if that is drivable and its known risk is at most `risk`. */
bool migrad_route_extend(const struct turn *turn, const double to[3], double risk);

/* Makes the route the quickest way to a place, where a known `risk` is as bad as a step. Returns
 * the known risk of the way; infinity, and no route, if none was found among `most_nodes`. */
double migrad_route_to(const struct turn *turn, const double to[3], double risk, size_t most_nodes);

/* Makes the route the shortest way off the path of a teammate that has asked for it. */
void migrad_route_aside(const struct turn *turn);

/* Makes the route a way to the base that its endurance suffices for. */
void migrad_route_home(const struct turn *turn);

#endif
