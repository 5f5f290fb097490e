#include "site.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { SIDE = 36, EVENTS = 16, HAZARDS = 2 };

static const migrad_model sensor = {
    .size = sizeof sensor, .range = 2, .steepness = 2, .miss = 0.05, .leak = 0.01};
static const migrad_model failure = {
    .size = sizeof failure, .shape = MIGRAD_GAUSSIAN, .range = 1, .miss = 0.1};

migrad_error error;

void check(migrad_status status)
{
    if (status != MIGRAD_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

struct site site_create(uint64_t seed)
{
    const migrad_space_options area = {.size = sizeof area, .max = {SIDE, SIDE}};
    const migrad_belief_options events = {
        .size = sizeof events, .sensors = &sensor, .expected = EVENTS, .seed = seed};
    const migrad_belief_options hazards = {
        .size = sizeof hazards, .failure = &failure, .expected = HAZARDS, .seed = seed};
    const migrad_mission_options mission = {
        .size = sizeof mission, .events = &events, .hazards = &hazards, .step = 0.5};
    const migrad_world_options world = {.size = sizeof world,
                                        .seed = seed,
                                        .event_count = EVENTS,
                                        .hazard_count = HAZARDS,
                                        .clearance = 6,
                                        .robot_count = TEAM_SIZE};
    struct site site = {.truth.size = sizeof site.truth};
    check(migrad_space_create(&area, &site.space, &error));
    check(migrad_mission_create(site.space, &mission, &site.mission, &error));
    check(migrad_world_create(site.mission, &world, &site.world, &error));
    check(migrad_world_look(site.world, &site.truth, &error));
    return site;
}

void site_destroy(struct site *site)
{
    migrad_world_destroy(site->world);
    migrad_mission_destroy(site->mission);
    migrad_space_destroy(site->space);
}

static migrad_answer trigger(const struct site *site, const migrad_model *model,
                             const migrad_pose *pose, const double *points, size_t count)
{
    double quiet = 1 - model->leak;
    for (size_t i = 0; i < count; i++) {
        double chance;
        check(migrad_model_evaluate(model, site->space, pose, points + 3 * i, 1, &chance, NULL,
                                    NULL, &error));
        quiet *= 1 - chance;
    }
    return drand48() < quiet ? MIGRAD_NO : MIGRAD_YES;
}

void site_sense(const struct site *site, migrad_reading *reading)
{
    reading->failed = trigger(site, &failure, &reading->pose, site->truth.hazards, HAZARDS);
    reading->detected = reading->failed == MIGRAD_YES
                            ? MIGRAD_NO
                            : trigger(site, &sensor, &reading->pose, site->truth.events, EVENTS);
}

uint64_t site_readings(const struct site *site)
{
    migrad_belief_summary summary = {.size = sizeof summary};
    check(migrad_belief_summarise(migrad_mission_events(site->mission), &summary, &error));
    return summary.readings;
}

/* An event is found if a likely detection of its own is within half the sensor's range. */
void site_print_score(const struct site *site)
{
    const migrad_detection *detections;
    size_t count;
    check(migrad_belief_detect(migrad_mission_events(site->mission), &detections, &count, &error));
    bool is_found[EVENTS] = {false};
    int found = 0;
    for (size_t i = 0; i < count && detections[i].probability >= 0.5; i++) {
        const double *guess = detections[i].position;
        for (size_t j = 0; j < EVENTS; j++) {
            const double *event = site->truth.events + 3 * j;
            if (!is_found[j] &&
                hypot(guess[0] - event[0], guess[1] - event[1]) <= sensor.range / 2) {
                is_found[j] = true;
                found++;
                break;
            }
        }
    }
    printf("%" PRIu64 " readings, found %d of %d\n", site_readings(site), found, EVENTS);
    fflush(stdout);
}
