/* A simulated operator, who gives the right verdict on each candidate once it is placed. */
#include "core/status.h"
#include "search/world/world.h"

/* In tolerances: a candidate is not dismissed this close to an event that is still to be confirmed.
 */
static const double DOUBT = 2;

/* It is an event if one that has not been confirmed is within its tolerance, and no decoy is
 * clearly closer. In doubt, the operator waits for it to be placed better. */
static migrad_ruling inspect(migrad_world *world, const struct finding *finding)
{
    const migrad_detection *detection = &finding->detection;
    size_t event = 0;
    double to_event = INFINITY, to_decoy = INFINITY;
    for (size_t i = 0; i < world->sensed.count; i++) {
        const double gap = distance(world->sensed.at + 3 * i, detection->position);
        if (i >= world->events.count) {
            to_decoy = fmin(to_decoy, gap);
        } else if (gap < to_event && !world->is_confirmed[i]) {
            to_event = gap;
            event = i;
        }
    }
    if (to_event <= fmin(tolerance_of(finding), fmax(to_decoy, detection->radius))) {
        world->is_confirmed[event] = true;
        return MIGRAD_CONFIRMED;
    }
    return to_event > DOUBT * tolerance_of(finding) ? MIGRAD_DISMISSED : MIGRAD_UNJUDGED;
}

migrad_status migrad_operator_judge(migrad_world *world, migrad_error *error)
{
    migrad_belief *events = world->mission->events;
    const struct tracker *tracker = &events->tracker;
    if (!migrad_belief_find(events))
        return NO_MEMORY(error, "the operator");
    for (size_t i = 0; i < tracker->found.count && world->verdict_count < MAX_STEP_VERDICTS; i++) {
        const struct finding *finding = &tracker->found.at[i];
        const migrad_detection *detection = &finding->detection;
        if (finding->verdict || detection->probability <= LIKELY ||
            detection->radius > tolerance_of(finding))
            continue;
        migrad_verdict *verdict = &world->verdicts[world->verdict_count];
        *verdict = (migrad_verdict){sizeof *verdict, inspect(world, finding)};
        memcpy(verdict->position, detection->position, sizeof verdict->position);
        world->verdict_count += verdict->ruling != MIGRAD_UNJUDGED;
    }
    for (size_t i = 0; i < world->verdict_count; i++)
        TRY(migrad_belief_judge(events, &world->verdicts[i], error));
    return MIGRAD_OK;
}
