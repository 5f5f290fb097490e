/* The state of a mission's plans, as a part of its checkpoint, and as a copy to go back to. */
#ifndef MIGRAD_SEARCH_STORAGE_H
#define MIGRAD_SEARCH_STORAGE_H

#include "search/mission.h"

/* All of a mission but its space and its beliefs. Reading replaces what it has. */
void migrad_plans_archive(void *object, struct archive *archive);

/* The first is false if memory runs out. */
bool migrad_plans_keep(migrad_mission *mission);
void migrad_plans_undo(migrad_mission *mission);

#endif
