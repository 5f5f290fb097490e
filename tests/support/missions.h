/* A mission in a world. */
#ifndef MIGRAD_TEST_MISSIONS_H
#define MIGRAD_TEST_MISSIONS_H

#include "core/scalar.h"
#include "support/fixtures.h"

struct outing {
    migrad_space *space;
    migrad_mission *mission;
    migrad_world *world;
    migrad_world_view view;
    migrad_mission_state state;
};

/* Takes over the space. There is a world only if it has robots. */
static inline struct outing set_out(migrad_space *space, migrad_mission_options mission,
                                    migrad_world_options world)
{
    struct outing outing = {space, .view = {sizeof outing.view}};
    mission.size = sizeof mission;
    world.size = sizeof world;
    OK(migrad_mission_create(space, &mission, &outing.mission, &error));
    if (world.robot_count) {
        OK(migrad_world_create(outing.mission, &world, &outing.world, &error));
        OK(migrad_world_look(outing.world, &outing.view, &error));
    }
    return outing;
}

/* False once the mission has ended. */
static inline bool take_step(struct outing *outing)
{
    OK(migrad_world_step(outing->world, &outing->state, &error));
    OK(migrad_world_look(outing->world, &outing->view, &error));
    return outing->state == MIGRAD_MISSION_RUNNING;
}

/* How many true events have a likely detection within `within`, less the detections that have none.
 */
static inline int net_found(const struct outing *outing, double within)
{
    const migrad_detection *found;
    size_t count;
    int net = 0;
    OK(migrad_belief_detect(migrad_mission_events(outing->mission), &found, &count, &error));
    for (size_t i = 0; i < count && found[i].probability > 0.5; i++) {
        bool is_true = false;
        for (size_t event = 0; event < outing->view.event_count; event++)
            is_true |= distance(found[i].position, outing->view.events + 3 * event) <= within;
        net += is_true ? 1 : -1;
    }
    return net;
}

static inline void go_home(struct outing *outing)
{
    migrad_world_destroy(outing->world);
    migrad_mission_destroy(outing->mission);
    migrad_space_destroy(outing->space);
}

#endif
