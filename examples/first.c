/* Three robots search a simulated field for two events. */
#include <migrad/migrad.h>

int main(void)
{
    const migrad_space_options field = {.size = sizeof field, .max = {20, 20}};
    const migrad_model sensor = {.size = sizeof sensor, .range = 2, .miss = 0.05, .leak = 0.01};
    const migrad_belief_options events = {.size = sizeof events, .sensors = &sensor, .expected = 2};
    const migrad_mission_options search = {.size = sizeof search, .events = &events, .step = 0.5};
    const migrad_world_options truth = {.size = sizeof truth, .event_count = 2, .robot_count = 3};
    migrad_space *space = NULL;
    migrad_mission *mission = NULL;
    migrad_world *world = NULL;
    const migrad_detection *found = NULL;
    size_t count = 0;
    migrad_error error;
    bool failed = migrad_space_create(&field, &space, &error) ||
                  migrad_mission_create(space, &search, &mission, &error) ||
                  migrad_world_create(mission, &truth, &world, &error);
    for (int step = 0; step < 300 && !failed; step++)
        failed = migrad_world_step(world, NULL, &error); // sense, filter, plan and move
    if (failed || migrad_belief_detect(migrad_mission_events(mission), &found, &count, &error))
        fprintf(stderr, "%s\n", error.message);
    for (size_t i = 0; i < count; i++)
        printf("(%.1f, %.1f) with probability %.2f\n", found[i].position[0], found[i].position[1],
               found[i].probability);
    migrad_world_destroy(world);
    migrad_mission_destroy(mission);
    migrad_space_destroy(space);
    return count == 0;
}
