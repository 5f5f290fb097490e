/* Makes a turn for each robot: its limits, its footprint, and its place on the chart. */
#ifndef MIGRAD_SEARCH_TURNS_H
#define MIGRAD_SEARCH_TURNS_H

#include "search/mission.h"

/* The record of the robot with this id, or NULL. */
struct vehicle *migrad_vehicle_find(const migrad_mission *mission, uint32_t id);
/* Likewise, but adds one if need be, for which there must be room. */
struct vehicle *migrad_vehicle_add(migrad_mission *mission, uint32_t id);

/* Fills in a turn as far as its footprint. `before` is another that may have the same, or NULL. */
migrad_status migrad_turn_init(migrad_mission *mission, const migrad_robot *robot,
                               const struct turn *before, struct turn *turn, migrad_error *error);

/* For the footprints of some turns. */
struct spacing migrad_spacing_for(const migrad_mission *mission, const struct turn *turns,
                                  size_t count);

/* Fills in the mission's turns, but for their agents. If the team needs a new chart, that takes the
 * place of the mission's, even if this then fails; the caller has the old one. Else nothing that
 * lasts is changed. */
migrad_status migrad_turns_prepare(migrad_mission *mission, const migrad_robot *robots,
                                   size_t count, migrad_error *error);

/* Gives each turn its agent. Returns whether the team has changed. It cannot fail. */
bool migrad_turns_commit(migrad_mission *mission);

#endif
