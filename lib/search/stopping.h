/* What is still unfound: whether the mission goes on, and what a robot is worth to it. */
#ifndef MIGRAD_SEARCH_STOPPING_H
#define MIGRAD_SEARCH_STOPPING_H

#include "search/mission.h"
#include "search/tuning.h"

static inline bool is_stuck(const struct turn *turn)
{
    return turn->field && (double)turn->agent->stalled > LONGEST_STALL;
}

/* Both follow a plan's turns. */
migrad_mission_state migrad_mission_state_now(const migrad_mission *mission);
void migrad_mission_price_loss(migrad_mission *mission, bool has_new_team);

#endif
