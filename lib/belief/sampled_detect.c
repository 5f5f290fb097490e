/* Detections: take the densest cluster, one point per chain, again and again. */
#include "belief/sampled.h"

#include <string.h>

enum { SEED_CHAINS = 32, SHIFTS = 3 };

/* A point's mark is the percentage of chains in its cluster, as far as that is known, or this. */
enum { TAKEN = 255 };

struct search {
    const struct sampled *sampled;
    double centre[3], resolution;
    struct point *nearest; // of each chain; it has no layer if there is none
    struct ranked *gaps;   // squared, likewise
    size_t inside;         // chains with a point within the resolution
    double least;          // the share of the chains that a cluster needs now
    struct tracker *tracker;
    bool has_room;
};

static uint8_t *mark_of(const struct point *point)
{
    return &point->layer->mark[point->lane];
}

static void consider(void *context, const struct point *point)
{
    struct search *search = context;
    const double gap = distance_squared(point->at, search->centre);
    if (*mark_of(point) != TAKEN && gap < search->gaps[point->chain].key) {
        search->gaps[point->chain].key = gap;
        search->nearest[point->chain] = *point;
    }
}

/* Finds each chain's nearest point within twice the resolution, and gives their weighted mean. */
static void look(struct search *search, double mean[3])
{
    const struct chains *chains = &search->sampled->chains;
    const struct box box = box_around(search->centre, 2 * search->resolution);
    for (size_t chain = 0; chain < chains->count; chain++) {
        search->gaps[chain].key = square(2 * search->resolution);
        search->nearest[chain].layer = NULL;
    }
    migrad_chains_visit(chains, chains->count, &box, consider, search);
    double sum[3] = {0}, total = 1e-300;
    search->inside = 0;
    for (size_t chain = 0; chain < chains->count; chain++) {
        const double weight = 1 - search->gaps[chain].key / square(2 * search->resolution);
        search->inside += search->gaps[chain].key <= square(search->resolution);
        for (int axis = 0; search->nearest[chain].layer && axis < 3; axis++)
            sum[axis] += weight * (search->nearest[chain].at[axis] - search->centre[axis]);
        total += weight;
    }
    for (int axis = 0; axis < 3; axis++)
        mean[axis] = search->centre[axis] + sum[axis] / total;
}

static migrad_detection take_cluster(struct search *search)
{
    const struct sampled *sampled = search->sampled;
    size_t members = 0;
    for (size_t chain = 0; chain < sampled->chains.count; chain++) {
        if (search->nearest[chain].layer) {
            *mark_of(&search->nearest[chain]) = TAKEN;
            search->gaps[members++] = search->gaps[chain];
        }
    }
    sort_descending(search->gaps, members);
    // errors of position need not average out, so half their variance is added
    const double errors = sampled->error_squares[1] / MAX(sampled->error_squares[0], 1);
    migrad_detection detection = {
        .probability = (double)search->inside / (double)sampled->chains.count,
        .radius = sqrt(search->gaps[members / 32].key +
                       (sampled->dimensions == 3 ? 7.8 : 6) * errors / 2)};
    memcpy(detection.position, search->centre, sizeof search->centre);
    return detection;
}

/* Without triggers to support it, a point is in a cluster only where the prior is dense. */
static bool is_promising(const struct search *search, const struct point *point)
{
    const struct sampled *sampled = search->sampled;
    const double volume = sampled->dimensions == 3 ? 4.2 * pow(search->resolution, 3)
                                                   : M_PI * square(search->resolution);
    return point->layer->support[point->lane] > 0.2 ||
           volume * prior_density(&sampled->belief->prior, point->at) > LEAST_REPORTED / 2;
}

/* Takes the cluster that a point leads to, if enough chains share it. Else notes how many do. */
static void try_seed(void *context, const struct point *seed)
{
    struct search *search = context;
    const double chains = (double)search->sampled->chains.count;
    if (*mark_of(seed) == TAKEN || *mark_of(seed) < search->least * 100 ||
        !is_promising(search, seed))
        return;
    double mean[3];
    memcpy(mean, seed->at, sizeof mean);
    for (int shift = 0;
         shift <= SHIFTS && (shift < 2 || (double)search->inside >= 0.7 * LEAST_REPORTED * chains);
         shift++) {
        memcpy(search->centre, mean, sizeof mean);
        look(search, mean);
    }
    *mark_of(seed) = (uint8_t)(100 * (double)search->inside / chains);
    if ((double)search->inside >= search->least * chains)
        search->has_room &= APPEND(search->tracker->found, take_cluster(search));
}

bool migrad_sampled_detect(migrad_belief *belief)
{
    static const double LEVELS[] = {0.9, 0.7, 0.5, 0.25, 0.1};
    const struct sampled *sampled = belief->state;
    const struct chains *chains = &sampled->chains;
    struct search search = {sampled,
                            .resolution = belief->models->model.range / 2,
                            .nearest = sampled->nearest,
                            .gaps = sampled->gaps,
                            .tracker = &belief->tracker,
                            .has_room = true};
    for (const struct bundle *bundle = chains->bundles;
         bundle < chains->bundles + chains->count / PACK; bundle++) {
        for (size_t layer = 0; layer < bundle->layers.count; layer++)
            memset(bundle->layers.at[layer].mark, 100, PACK);
    }
    for (size_t level = 0; level < sizeof LEVELS / sizeof *LEVELS; level++) {
        search.least = LEVELS[level];
        migrad_chains_visit(chains, MIN(chains->count, SEED_CHAINS), &sampled->area, try_seed,
                            &search);
    }
    return search.has_room;
}
