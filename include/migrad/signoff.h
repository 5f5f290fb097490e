/** @file
 * Whether a search is finished: what may still be unfound.
 *
 * All of this is since 1.1. See core.h for units, errors and ownership.
 */
#ifndef MIGRAD_SIGNOFF_H
#define MIGRAD_SIGNOFF_H

#include <migrad/belief.h>

/** A mission's `done_below`, unless it sets one. */
#define MIGRAD_DONE_BELOW 0.05

/** The points that no detection above 0.5 stands for, and that no verdict is about. */
typedef struct migrad_unfound {
    uint64_t size;      /**< `sizeof` this struct. */
    double expected;    /**< Their mean number. */
    double probability; /**< The chance that there is any. */
} migrad_unfound;

/**
 * Fills in `unfound`, whose `size` you set, for `zone` or, if that is NULL, the whole area.
 *
 * A detection stands for one point within its tolerance or, if the belief is exact, in its cell.
 * Points that are hard to detect are allowed for, as far as the belief's `strength` has them.
 * The last list of migrad_belief_detect(), and the ids, stay as they are.
 */
MIGRAD_API migrad_status migrad_belief_unfound(migrad_belief *belief, const migrad_zone *zone,
                                               migrad_unfound *unfound, migrad_error *error);

#endif
