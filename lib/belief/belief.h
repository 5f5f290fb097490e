/* What every kind of belief shares, and what each must supply. */
#ifndef MIGRAD_BELIEF_BELIEF_H
#define MIGRAD_BELIEF_BELIEF_H

#include "belief/hypotheses.h"
#include "belief/ledger.h"
#include "belief/log.h"
#include "belief/prior.h"
#include "belief/strength.h"
#include "belief/tracker.h"
#include "core/checkpoint.h"
#include "space/polygon.h"

/* What a caller hands over in one call: readings, or else measurements. */
struct delivery {
    const migrad_reading *readings;
    const migrad_measurement *measurements;
    size_t count;
    bool *is_new; // or NULL
};

/* What one reading from a pose would bring. */
struct prospect {
    double trigger;               // its chance, the leak included
    double unseen, unseen_powers; // Σ k and Σ k^1.5 over the points that nothing has yet hinted at
    double information;           // about the other points
    double vagueness;             // of those: 0 if the samples agree on them, and 1 if they do not
    double unexplored; // the part of `trigger` that is due to points that nothing singles out
};

enum { MAX_SURVEYED = 64 };

/* The share of its peak to which a survey follows a model. A small risk matters, where a small
 * chance of detecting does not. */
static const double SENSOR_SURVEYED = 0.01, FAILURE_SURVEYED = 1e-5;

/* Fastest for poses that are close together. `sights` are what each sees, or NULL if that is not
 * known yet. `memory` has survey_size() bytes. Threads may call it at once. */
typedef migrad_status survey_function(const migrad_belief *belief, const struct likelihood *model,
                                      const migrad_pose *poses, const struct sight *sights,
                                      size_t count, void *memory, struct prospect *prospects,
                                      migrad_error *error);

struct edit;
struct unfound;

struct filter {
    /* Sets `state` even when it fails, for destroy(). */
    migrad_status (*create)(migrad_belief *belief, migrad_error *error);
    void (*destroy)(migrad_belief *belief);

    /* An update of `observations` in two phases, so that two beliefs can change together or not at
     * all. prepare(), failed or not, is followed by finish(), which cannot fail. */
    migrad_status (*prepare)(migrad_belief *belief, migrad_error *error);
    void (*finish)(migrad_belief *belief, bool commit);

    void (*summarise)(const migrad_belief *belief, migrad_belief_summary *summary);
    void (*marginals)(const migrad_belief *belief, double *marginals);
    /* Appends to the tracker's `found`; false if memory runs out. */
    bool (*detect)(migrad_belief *belief);

    struct hypotheses (*hypotheses)(const migrad_belief *belief);
    /* Fills one robot's table. Threads may call it at once. */
    migrad_status (*tabulate)(const migrad_belief *belief, const struct likelihood *model,
                              const migrad_pose *pose, const struct table *table,
                              migrad_error *error);

    /* Robots further apart than this read independently. */
    double (*independence)(const migrad_belief *belief);

    size_t (*survey_size)(const migrad_belief *belief);
    survey_function *survey;
    /* The belief's clock when a survey near `position` last changed, or 0. */
    uint64_t (*changed)(const migrad_belief *belief, const double position[3]);

    void (*archive)(migrad_belief *belief, struct archive *archive);
    /* The state has been moved to another handle, or to another space with the same box. */
    void (*rehome)(migrad_belief *belief);

    /* Passes to `take` at least the points for which the model is above `share` of its peak. NULL
     * if the filter takes only yes or no. Threads may call it at once. */
    migrad_status (*list_points)(const migrad_belief *belief, const struct likelihood *model,
                                 const migrad_pose *pose, double share, batch_function *take,
                                 void *context, migrad_error *error);

    /* Makes changed() differ round a place, although no reading has come. It may be NULL. */
    void (*touch)(migrad_belief *belief, const double position[3], double reach);
    migrad_status (*coverage)(const migrad_belief *belief, double *coverage, migrad_error *error);
    /* As migrad_unfound_count(), but it leaves `unfound` alone if it gives up. */
    bool (*unfound)(migrad_belief *belief, struct polygon zone, double enough,
                    struct unfound *unfound);
    /* Refuses a zone in which the filter can hold no point. It may be NULL. */
    migrad_status (*check_zone)(const migrad_belief *belief, struct polygon zone,
                                migrad_error *error);

    /* Makes room for as many more readings as the options reserve; false if memory runs out. */
    bool (*reserve)(migrad_belief *belief);
    /* Either replays the edited log, or makes sure that mend() can follow it, which cannot fail. */
    migrad_status (*prepare_edit)(struct edit *edit, migrad_error *error);
    void (*mend)(const struct edit *edit);
};

struct migrad_belief {
    struct pool pool;
    const migrad_space *space;
    migrad_belief_options given;   // the caller's options, pointing at our copies of their arrays
    migrad_belief_options options; // our own copy, with defaults filled in
    struct likelihood *models;     // the sensors as they have been learnt, then the failure model
    size_t model_count;
    const struct likelihood *failure; // or NULL
    double margin;                    // how far outside the area a reading may be
    struct prior prior;
    struct strength strength;
    struct log log;
    const struct filter *filter;
    void *state;
    LIST(struct observation) observations; // of the update under way
    LIST(bool) is_new;                     // of each of its readings
    uint64_t readings, pending;
    struct ledger ledger;
    struct tracker tracker;
    struct sequences retracted;
    uint64_t edits, renewed; // how many, and the clock when one last changed every survey
    // the readings of a version-1 checkpoint, and those of them that were numbered
    uint64_t unlogged_readings;
    struct ledger unlogged;
    bool is_owned; // by a mission, whose planner reads the same space
};

/* It moves on with every reading, and with every edit, although that may take readings away. */
static inline uint64_t belief_clock(const migrad_belief *belief)
{
    return (belief->edits << 36) + belief->readings + belief->pending;
}

static inline bool is_retracted(const migrad_belief *belief, const migrad_reading *reading)
{
    return migrad_sequences_find(&belief->retracted, reading) != SIZE_MAX;
}

/* How many follow it in the log. */
static inline size_t sightings_of(const migrad_belief *belief,
                                  const struct observation *observation)
{
    return belief->models[observation->model].model.reports == MIGRAD_SIGHTINGS
               ? observation->triggers
               : 0;
}

static inline void describe_grid(const struct grid *grid, migrad_belief_summary *summary)
{
    for (int axis = 0; axis < 3; axis++)
        summary->cells[axis] = axis < grid->dimensions ? grid->cells[axis] : 0;
    summary->cell_count = grid->count;
}

/* How many times as many hypotheses it has as a sampled belief does by default, to judge work by.
 */
static inline double relative_size(const migrad_belief *belief)
{
    return (double)(belief->filter->hypotheses(belief).block_count * BLOCK) / 128;
}

/* Whether an observation from an archive is one that an update could have made. */
bool migrad_observation_is_sound(const migrad_belief *belief,
                                 const struct observation *observation);

/* As migrad_log_read(), but it passes over a frame's sightings too. */
size_t migrad_belief_read(const migrad_belief *belief, size_t record,
                          struct observation *observation);

/* Points the belief at a space with the same box. */
void migrad_belief_set_space(migrad_belief *belief, const migrad_space *space);

/* The steps of an update. The first copies and checks one of a delivery; the second appends it to
 * the log and to `observations`; and the third enters those in the log's zones. */
migrad_status migrad_belief_unwrap(const migrad_belief *belief, const struct delivery *delivery,
                                   size_t i, migrad_measurement *measurement, migrad_error *error);
migrad_status migrad_belief_stage(migrad_belief *belief, const migrad_measurement *measurement,
                                  migrad_error *error);
void migrad_belief_index_observations(migrad_belief *belief);
/* Returns `status`. If that is a failure, the message then says which of several it was. */
migrad_status migrad_blame_reading(const struct delivery *delivery, size_t i, migrad_status status,
                                   migrad_error *error);

/* An update, and its two phases. */
migrad_status migrad_belief_take(migrad_belief *belief, const struct delivery *delivery,
                                 migrad_error *error);
migrad_status migrad_belief_prepare(migrad_belief *belief, const struct delivery *delivery,
                                    migrad_error *error);
void migrad_belief_finish(migrad_belief *belief, const struct delivery *delivery, bool commit);

#endif
