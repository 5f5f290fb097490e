/* The exact filter: every map of the first grid, then the most probable maps of finer ones. */
#ifndef MIGRAD_BELIEF_EXACT_H
#define MIGRAD_BELIEF_EXACT_H

#include "belief/exact/refine.h"

struct stage {
    uint64_t level;    // 0 is the first grid
    double expected;   // the prior's count on a finer grid
    uint64_t searched; // the length of the history when maps were last sought
    uint64_t blocked;  // or when the next grid last ruled the history out
    uint64_t marked;   // the length of the history when the entropy last fell markedly
    double marked_entropy;
};

struct exact {
    struct maps first, finer[2], *now;
    struct stage stage;
    struct grid *grids; // of each level
    struct refiner *refiner;
    LIST(struct observation) history; // kept only if there are finer grids
    weight_list map_weights; // from `map_prior`, which is asked only once, in the order asked

    // the update under way: either a new peak for `now`, or a list that replaces it
    double peak;
    struct maps *next;
    struct stage next_stage;
    size_t history_before;
};

enum { DEFAULT_REFINED_MAPS = 8192 };

static inline size_t maps_kept(const migrad_belief_options *options)
{
    return options->refined_maps ? options->refined_maps : DEFAULT_REFINED_MAPS;
}

extern const struct filter migrad_exact_filter;

/* Creates a belief with the same prior per map as another, if that has one. */
migrad_status migrad_exact_create_like(const migrad_belief *belief, const migrad_space *space,
                                       migrad_belief_options options, migrad_belief **fresh,
                                       migrad_error *error);

migrad_status migrad_exact_prepare(migrad_belief *belief, migrad_error *error);
void migrad_exact_finish(migrad_belief *belief, bool commit);
migrad_status migrad_exact_coverage(const migrad_belief *belief, double *coverage,
                                    migrad_error *error);
void migrad_exact_archive(migrad_belief *belief, struct archive *archive);

/* unfound.c */
bool migrad_exact_unfound(migrad_belief *belief, struct polygon zone, double enough,
                          struct unfound *unfound);
migrad_status migrad_exact_check_zone(const migrad_belief *belief, struct polygon zone,
                                      migrad_error *error);

#endif
