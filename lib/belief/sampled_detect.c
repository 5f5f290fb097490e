/* Detections: take the densest cluster, one point per chain, again and again. */
#include "belief/sampled.h"

#include <string.h>

enum { SEED_CHAINS = 32, SHIFTS = 3 };

struct search {
    const struct sampled *sampled;
    double centre[3], resolution;
    struct point **nearest; // of each chain
    struct ranked *gaps;    // squared, likewise
    size_t inside;          // chains with a point within the resolution
};

static bool is_taken(const struct point *point)
{
    return point->mark == TAKEN;
}

static void consider(void *context, size_t chain, struct point *point)
{
    struct search *search = context;
    const double gap = distance_squared(point->at, search->centre);
    if (!is_taken(point) && gap < search->gaps[chain].key) {
        search->gaps[chain].key = gap;
        search->nearest[chain] = point;
    }
}

/* Finds each chain's nearest point within twice the resolution, and gives their weighted mean. */
static void look(struct search *search, double mean[3])
{
    const struct chains *chains = &search->sampled->chains;
    const struct box box = box_around(search->centre, 2 * search->resolution);
    for (size_t chain = 0; chain < chains->count; chain++) {
        search->gaps[chain].key = square(2 * search->resolution);
        search->nearest[chain] = NULL;
    }
    chains_visit(chains, 0, chains->count, &box, consider, search);
    double sum[3] = {0}, total = 1e-300;
    search->inside = 0;
    for (size_t chain = 0; chain < chains->count; chain++) {
        const double weight = 1 - search->gaps[chain].key / square(2 * search->resolution);
        search->inside += search->gaps[chain].key <= square(search->resolution);
        for (int axis = 0; search->nearest[chain] && axis < 3; axis++)
            sum[axis] += weight * (search->nearest[chain]->at[axis] - search->centre[axis]);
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
        if (search->nearest[chain]) {
            search->nearest[chain]->mark = TAKEN;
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
    return point->support > 0.2 ||
           volume * prior_density(&sampled->belief->prior, point->at) > LEAST_REPORTED / 2;
}

/* Takes the cluster that a point leads to, if enough chains share it. Else notes how many do. */
static bool try_seed(struct search *search, struct point *seed, double least,
                     struct tracker *tracker)
{
    const double chains = (double)search->sampled->chains.count;
    if (is_taken(seed) || seed->mark < least * 100 || !is_promising(search, seed))
        return true;
    double mean[3];
    memcpy(mean, seed->at, sizeof mean);
    for (int shift = 0;
         shift <= SHIFTS && (shift < 2 || (double)search->inside >= 0.7 * LEAST_REPORTED * chains);
         shift++) {
        memcpy(search->centre, mean, sizeof mean);
        look(search, mean);
    }
    seed->mark = (uint8_t)(100 * (double)search->inside / chains);
    return (double)search->inside < least * chains || APPEND(tracker->found, take_cluster(search));
}

bool migrad_sampled_detect(migrad_belief *belief)
{
    static const double LEVELS[] = {0.9, 0.7, 0.5, 0.25, 0.1};
    const struct sampled *sampled = belief->state;
    const struct chains *chains = &sampled->chains;
    struct search search = {sampled, .resolution = belief->models->model.range / 2,
                            .nearest = sampled->nearest, .gaps = sampled->gaps};
    for (const struct chain *chain = chains->all; chain < chains->all + chains->count; chain++) {
        for (size_t slot = 0; slot < chain->points.count; slot++)
            chain->points.at[slot].mark = 100;
    }
    for (size_t level = 0; level < sizeof LEVELS / sizeof *LEVELS; level++) {
        for (const struct chain *chain = chains->all;
             chain < chains->all + MIN(chains->count, SEED_CHAINS); chain++) {
            for (size_t tile = 0; tile < chains->tiles.count; tile++) {
                for (uint32_t slot =
                         chains->heads[tile * chains->count + (size_t)(chain - chains->all)];
                     slot; slot = chain->points.at[slot - 1].next) {
                    if (!try_seed(&search, &chain->points.at[slot - 1], LEVELS[level],
                                  &belief->tracker))
                        return false;
                }
            }
        }
    }
    return true;
}
