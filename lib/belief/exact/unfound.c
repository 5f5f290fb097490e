/* What is unfound in an exact belief: the weight of the maps that hold a cell which is not listed.
 */
#include "belief/unfound.h"

#include "belief/exact/exact.h"
#include "core/status.h"

/* Sets `is_open` to 1 for each single that is in the zone, and has no likely or judged finding.
 * The findings start with the filter's, which are in the order of the points. */
static void mark_open(const struct maps *maps, struct polygon zone, double *is_open)
{
    const struct tracker *tracker = &maps->belief->tracker;
    size_t next = 0;
    for (size_t point = 0; point < maps->point_count; point++) {
        const double *at = maps->points + 3 * point;
        bool is_found = false;
        if (next < tracker->found.count &&
            distance_squared(tracker->found.at[next].detection.position, at) == 0) {
            const struct finding *finding = &tracker->found.at[next++];
            is_found = finding->verdict || finding->detection.probability > LIKELY;
        }
        is_open[1 + point] = !is_found && polygon_holds(zone, at);
    }
}

static double chance_of_any(const struct maps *maps, double *is_open)
{
    is_open[0] = 0;
    for (size_t set = 1 + maps->point_count; set < maps->set_count; set++)
        is_open[set] = MAX(is_open[maps->sets[set].rest], is_open[maps->sets[set].single]);
    for (size_t lane = 0; lane < BLOCK; lane++)
        is_open[maps->set_count + lane] = 0;
    double sum = 0;
    for (size_t block = 0; block < maps->block_count; block++) {
        const struct block sets = maps->blocks[block];
        for (size_t lane = 0; lane < BLOCK; lane++)
            sum += maps->weight[BLOCK * block + lane] *
                   MAX(is_open[sets.head], is_open[sets.tail + lane]);
    }
    return MIN(sum / maps->total, 1);
}

/* A prior above a half lists every cell before any has been searched. */
static bool has_doubtful_finding(const struct tracker *tracker, double doubt)
{
    for (size_t i = 0; i < tracker->found.count; i++) {
        const double probability = tracker->found.at[i].detection.probability;
        if (!tracker->found.at[i].verdict && probability > LIKELY && probability < 1 - doubt)
            return true;
    }
    return false;
}

bool migrad_exact_unfound(migrad_belief *belief, struct polygon zone, double enough,
                          struct unfound *unfound)
{
    const struct exact *exact = belief->state;
    const struct maps *maps = exact->now;
    if (!migrad_belief_find(belief))
        return false;
    // finding has left the marginals in the first row of the scratch
    const double *mass = maps->hits;
    double *is_open = maps->hits + maps->set_room, expected = 0;
    mark_open(maps, zone, is_open);
    for (size_t set = 1; set <= maps->point_count; set++) {
        if (is_open[set] * mass[set] > enough)
            return true;
        expected += is_open[set] * mass[set];
    }
    *unfound = (struct unfound){expected, chance_of_any(maps, is_open),
                                exact->stage.level < belief->options.refine_count ||
                                    has_doubtful_finding(&belief->tracker, enough)};
    return true;
}

/* An exact belief's points stand at the centres of its cells. */
migrad_status migrad_exact_check_zone(const migrad_belief *belief, struct polygon zone,
                                      migrad_error *error)
{
    const struct grid *grid = &((const struct exact *)belief->state)->now->grid;
    const double *listed = belief->options.centres;
    for (size_t cell = 0; cell < grid->count; cell++) {
        double centre[3];
        grid_centre(grid, cell, centre);
        if (polygon_holds(zone, listed ? listed + 3 * cell : centre))
            return MIGRAD_OK;
    }
    return REFUSE(error, "the zone holds the centre of none of the exact belief's cells");
}
