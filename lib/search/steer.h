/* The step itself. Whichever planner chose the route, this keeps the robot within its limits. */
#ifndef MIGRAD_SEARCH_STEER_H
#define MIGRAD_SEARCH_STEER_H

#include "search/mission.h"

/* Sets the turn's `next`, whose heading arrives as the planner wants it, and the robot's status.
 * Robots take their turns in order, and each keeps clear of the moves of those before it. */
void migrad_steer(struct turn *turn);

#endif
