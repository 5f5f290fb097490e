/* What was detected. Each yes, count and sighting multiplies the posterior by a function of the
 * total rate that the leak and a chain's points have for it. Merging those that are alike bounds
 * the work in any one place. */
#ifndef MIGRAD_BELIEF_FACTORS_H
#define MIGRAD_BELIEF_FACTORS_H

#include "belief/sampled/chains.h"
#include "belief/sampled/places.h"
#include "likelihood/view.h"

/* Observations from nearly one pose, at their mean. Links are counted from 1. */
struct factor {
    // it feels the points within `reach` of `core`
    struct box core;
    double reach;
    uint32_t next_in_place, place;

    struct observation mean; // counts add up their exposures
    migrad_sighting sighting;
    double eye[3];    // the first of the poses, from which it sees
    double anchor[3]; // by which it has its tile
    double triggers;
    bool has_strength; // false for failures and imported triggers
    bool is_due;       // for a visit, after an edit
    bool is_discarded; // until the list is sorted

    uint64_t round; // 1 + the last in which counts joined it
    float fresh;    // the share of its exposure that they were

    // the rest follows from the above
    struct view view;
    struct region region; // round all that it feels
    float leak;           // its part of the total rate
    float usual;          // a total that is typical when a point explains the factor
    float precision;      // about how sharply each trigger places a point, per unit area
};

struct factors {
    LIST(struct factor) list;
    LIST(struct sight) sights;   // of each, if there are walls
    LIST(double) totals;         // [factor][chain]: the points' part of the total rate
    LIST(uint32_t) next_in_tile; // of each; kept apart, so that a search need not wait for memory
    struct tile {
        uint32_t first, count;
    } * tiles;       // those of the chains
    double reach;    // the furthest that any feels a point from its tile
    uint32_t vacant; // the next of a place's that wait to be made again
};

struct sampled;

bool migrad_factors_reserve(struct sampled *sampled, size_t more);
void migrad_factors_clear(struct sampled *sampled);

/* Returns the factor that an observation, or one of its sightings, joined or became. There must be
 * room, and the totals are then out of date. */
size_t migrad_factors_add(struct sampled *sampled, struct place *place,
                          const struct observation *observation, const migrad_sighting *sighting);
size_t migrad_factors_import(struct sampled *sampled, const struct observation *mean, double count,
                             const double eye[3]);
/* factor_order.c. Removes those whose first record is `record` or a later one. */
void migrad_factors_drop_from(struct sampled *sampled, size_t record);
/* Empties a place's. Adding its records again then makes each of them where it was. */
void migrad_factors_vacate(struct sampled *sampled, struct place *place);
/* Gives a place's up. The second must follow, once their successors have been added to the `sorted`
 * that there were. It needs room for those again. */
void migrad_factors_discard(struct sampled *sampled, struct place *place);
void migrad_factors_sort(struct sampled *sampled, size_t sorted);

/* Works out the rest of a factor that has been added to. */
void migrad_factors_derive(struct sampled *sampled, size_t index);
/* Likewise of every factor, and what each sees, after the models have changed. */
void migrad_factors_derive_all(struct sampled *sampled);

/* Counts up to `most` that can feel a point in the box, and lists them unless `found` is NULL. */
size_t migrad_factors_near(const struct sampled *sampled, const struct box *box, size_t most,
                           uint32_t *found);
/* How many that would look at. */
size_t migrad_factors_about(const struct sampled *sampled, const struct box *box);

/* The box within `errors` of where a sighting puts its point; false if it gives no one place. */
bool migrad_factor_locate(const struct factor *factor, double errors, struct box *box);

#endif
