/* What a step at a place is worth, and what it risks. */
#ifndef MIGRAD_SEARCH_VALUE_H
#define MIGRAD_SEARCH_VALUE_H

#include "search/mission.h"
#include "search/tuning.h"

/* For up to MAX_SURVEYED poses that are close together. `sights` are what they see, or NULL.
 * `memory` has the chart's `survey_room`. Threads may call it at once. */
migrad_status migrad_value_survey(const migrad_mission *mission, const struct footprint *footprint,
                                  const migrad_pose *poses, const struct sight *sights,
                                  size_t count, void *memory, struct node_value *values,
                                  migrad_error *error);

/* What finding earns in a step over ground that is as rich as the prior's average. */
double migrad_value_usual(const migrad_mission *mission, const struct footprint *footprint);

/* The known risk that is worth taking for a step of a route that earns at this rate. */
double migrad_value_fair_risk(const struct turn *turn, double rate);

/* Chances of failing on a straight move. */
struct move_risk {
    double known, worst_known; // from known hazards: in all, and at its worst place
    double unknown;            // from the others
    double caused;             // from any hazard
    double total;              // with the leak
};

/* Its poses are as wrong as the robot's, and `blur` more. */
struct move_risk migrad_value_risk(const struct turn *turn, const double to[3], double blur);

/* Points a camera where it would earn most, within its limit on turning. */
void migrad_value_aim(const struct turn *turn, migrad_pose *pose);

static inline double risk_blur(const migrad_mission *mission)
{
    return RISK_BLUR * mission->chart->roadmap.side;
}

/* The share of a node's value that is left. */
static inline float interest_in(const struct chart *chart, uint32_t node)
{
    const float tried = chart->lingered[node] * (float)(1 / PATIENCE);
    return 1 / (1 + tried * tried);
}

static inline bool may_wait(const struct chart *chart, uint32_t node)
{
    return chart->lingered[node] < LONGEST_WAIT;
}

/* A place's one value: what it earns, less the price of its known risk. */
static inline float net_value(const migrad_mission *mission, struct node_value value)
{
    return value.finding + value.placing - (float)mission->loss_price * value.stake;
}

#endif
