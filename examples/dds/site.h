/* The site that the team searches. Every process builds the same one from the seed. */
#ifndef SITE_H
#define SITE_H

#include <migrad/migrad.h>

enum { TEAM_SIZE = 5 };

struct site {
    migrad_space *space;
    migrad_mission *mission;
    migrad_world *world;
    migrad_world_view truth;
};

extern migrad_error error;

/* Exits with the message in `error` unless the call succeeded. */
void check(migrad_status status);

struct site site_create(uint64_t seed);
void site_destroy(struct site *site);

/* Stands in for the hardware: fills in what happens to a robot at the reading's pose. */
void site_sense(const struct site *site, migrad_reading *reading);

/* The readings in the mission's filters, without repeats. */
uint64_t site_readings(const struct site *site);

/* Ends a line with that number, and how many of the true events the mission has found. */
void site_print_score(const struct site *site);

#endif
