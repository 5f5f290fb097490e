#include "belief/unfound.h"

#include "core/status.h"

#include <migrad/signoff.h>

enum { MAX_ZONE_CORNERS = 1 << 16 };

/* Room for findings: this many for each point that the prior expects, and some more. */
enum { FINDINGS_PER_POINT = 4, SPARE_FINDINGS = 64 };

bool migrad_unfound_reserve(migrad_belief *belief)
{
    const double points = fmin(belief->prior.total, (double)belief->prior.grid.count);
    return RESERVE(belief->tracker.found, FINDINGS_PER_POINT * (size_t)points + SPARE_FINDINGS);
}

bool migrad_unfound_count(migrad_belief *belief, struct polygon zone, double enough,
                          struct unfound *unfound)
{
    *unfound = TOO_MUCH;
    return belief->filter->unfound(belief, zone, enough, unfound);
}

static migrad_status adopt_zone(const migrad_zone *given, struct polygon *polygon,
                                migrad_error *error)
{
    migrad_zone zone;
    TRY(migrad_adopt(&zone, sizeof zone, given, "zone", error));
    if (!zone.corners || zone.corner_count < 3 || zone.corner_count > MAX_ZONE_CORNERS)
        return REFUSE(error, "a zone needs from 3 to %d corners", MAX_ZONE_CORNERS);
    for (size_t i = 0; i < 2 * zone.corner_count; i++) {
        if (!(fabs(zone.corners[i]) < 1e100))
            return REFUSE(error, "corner %zu of the zone is not finite", i / 2);
    }
    *polygon = (struct polygon){zone.corners, zone.corner_count};
    return MIGRAD_OK;
}

/* Nothing is unfound there, but to say so would sign off a zone whose corners are mistaken. */
static migrad_status check_overlap(const migrad_space *space, struct polygon polygon,
                                   migrad_error *error)
{
    const struct box area = {{space->min[0], space->min[1]}, {space->max[0], space->max[1]}},
                     box = polygon_bounds(polygon, &area);
    return box.low[0] < box.high[0] && box.low[1] < box.high[1]
               ? MIGRAD_OK
               : REFUSE(error, "the zone covers none of the area");
}

migrad_status migrad_belief_unfound(migrad_belief *belief, const migrad_zone *zone,
                                    migrad_unfound *unfound, migrad_error *error)
{
    if (!belief || !unfound)
        return REFUSE(error, "need a belief and a place for the result");
    migrad_unfound result;
    TRY(migrad_adopt(&result, sizeof result, unfound, "unfound", error));
    struct polygon polygon = {0};
    if (zone) {
        TRY(adopt_zone(zone, &polygon, error));
        TRY(check_overlap(belief->space, polygon, error));
        if (belief->filter->check_zone)
            TRY(belief->filter->check_zone(belief, polygon, error));
    }
    struct unfound figure;
    if (!migrad_unfound_count(belief, polygon, 1, &figure))
        return NO_MEMORY(error, "the detections");
    result.expected = figure.expected;
    result.probability = figure.probability;
    migrad_deliver(unfound, &result, sizeof result);
    return MIGRAD_OK;
}
