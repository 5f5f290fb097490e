#ifndef MIGRAD_SEARCH_MISSION_H
#define MIGRAD_SEARCH_MISSION_H

#include "migrad/controller.h"

#include <migrad/search.h>

struct migrad_mission {
    const migrad_space *space;
    migrad_mission_options options;
    migrad_belief *events, *hazards; // the same if linked; hazards may be NULL
    migrad_controller *controller;
    LIST(migrad_pose) next;
};

#endif
