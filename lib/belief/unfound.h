/* The points that nothing in the list of detections stands for. docs/signoff.md derives it. */
#ifndef MIGRAD_BELIEF_UNFOUND_H
#define MIGRAD_BELIEF_UNFOUND_H

#include "belief/belief.h"

struct unfound {
    double expected, probability;
    bool is_provisional; // the detections are to be refined yet, or are in doubt themselves
};

/* What stands in for a figure that was not worked out, since its chance is at least `enough`. */
static const struct unfound TOO_MUCH = {INFINITY, 1};

/* Gives up once the chance is seen to reach `enough`, unless that is 1. False if
 * memory runs out, which it seldom needs after migrad_unfound_reserve(). */
bool migrad_unfound_count(migrad_belief *belief, struct polygon zone, double enough,
                          struct unfound *unfound);

bool migrad_unfound_reserve(migrad_belief *belief);

#endif
