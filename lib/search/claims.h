/* Each robot claims what its route will see, and the others discount that. */
#ifndef MIGRAD_SEARCH_CLAIMS_H
#define MIGRAD_SEARCH_CLAIMS_H

#include "search/mission.h"
#include "search/tuning.h"

enum { FULL_CLAIM = 256 };

void migrad_claims_release(const struct chart *chart, struct agent *agent);

/* Replaces the robot's claims by those round `count` nodes. It uses the chart's tree. */
void migrad_claims_stake(const struct turn *turn, const uint32_t *nodes, size_t count);

/* The share of a node's value that claims leave. */
static inline float unclaimed_share(const struct chart *chart, uint32_t node)
{
    return 1 - (float)(DEFERENCE / FULL_CLAIM) * (float)MIN(chart->claimed[node], FULL_CLAIM);
}

#endif
