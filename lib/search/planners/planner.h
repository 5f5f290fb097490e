/* What a planner must supply. It chooses routes; the mission keeps robots within their limits. */
#ifndef MIGRAD_SEARCH_PLANNER_H
#define MIGRAD_SEARCH_PLANNER_H

#include "search/mission.h"

/* What has changed since the last plan, as bits. */
enum plan_news { NEW_TEAM = 1, NEW_CHART = 2 };

struct planner {
    /* The bytes that it keeps for each robot. They start as zeros. */
    size_t state_size;
    /* The part of a plan that may fail, and so must change nothing. It may be NULL. */
    migrad_status (*prepare)(migrad_mission *mission, const migrad_robot *robots, size_t count,
                             migrad_error *error);
    /* Its work for the whole team, before any route. It may be NULL. */
    void (*begin)(migrad_mission *mission, unsigned news);
    /* Sets the route and the status of one robot, unless it keeps them. */
    void (*route)(struct turn *turn);
    /* Its states in a checkpoint: columns of the table of robots, and a part of the chart's cache.
     * Either may be NULL. */
    archive_function *archive, *cache;
};

extern const struct planner migrad_lookahead_planner, migrad_gradient_planner, migrad_sweep_planner;

static inline void *planner_state(const migrad_mission *mission, size_t robot)
{
    return mission->planner_states.at + robot * mission->planner->state_size;
}

#endif
