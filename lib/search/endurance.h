/* How far a robot is from its base, and how far it may still go. */
#ifndef MIGRAD_SEARCH_ENDURANCE_H
#define MIGRAD_SEARCH_ENDURANCE_H

#include "search/mission.h"

/* The chart's tree for a base where a robot may be, made if need be; NULL if memory runs out. */
const struct home_tree *migrad_home_tree(struct chart *chart, const double base[3]);

/* Writes the robot's base. Over a flat area, it is at the robot's own height. */
void migrad_base_of(const struct turn *turn, double base[3]);

/* The length of the way home from a place; infinite if there is none. */
double migrad_home_distance(const struct turn *turn, const double at[3]);

/* The endurance that a robot at a node or a place must have left, to be sure of getting home. */
double migrad_reserve_at_node(const struct turn *turn, uint32_t node);
double migrad_reserve_at(const struct turn *turn, const double at[3]);

/* Adds the robot's last move to what it has travelled, or renews it at its base. */
void migrad_endurance_track(const struct turn *turn);

static inline bool has_endurance(const struct turn *turn)
{
    return turn->vehicle->endurance > 0;
}

static inline double endurance_left(const struct turn *turn)
{
    return has_endurance(turn) ? turn->vehicle->endurance - turn->vehicle->travelled : INFINITY;
}

#endif
