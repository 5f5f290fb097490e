/* What every kind of belief shares, and what each must supply. */
#ifndef MIGRAD_BELIEF_BELIEF_H
#define MIGRAD_BELIEF_BELIEF_H

#include "belief/hypotheses.h"
#include "belief/prior.h"
#include "belief/tracker.h"
#include "core/archive.h"

/* One yes or no from one model. A linked belief makes up to two of a reading. */
struct trial {
    migrad_pose pose;
    double exposure;
    uint32_t model, triggered;
};

struct filter {
    /* Sets `state` even when it fails, for destroy(). */
    migrad_status (*create)(migrad_belief *belief, migrad_error *error);
    void (*destroy)(migrad_belief *belief);

    /* An update of `trials` in two phases, so that two beliefs can change together or not at all.
     * prepare(), failed or not, is followed by finish(), which cannot fail. */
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

    void (*archive)(migrad_belief *belief, struct archive *archive);
};

struct migrad_belief {
    struct pool pool;
    const migrad_space *space;
    migrad_belief_options options; // our own copy, with defaults filled in
    struct likelihood *models;     // the sensors, then the failure model
    size_t model_count;
    const struct likelihood *failure; // or NULL
    struct prior prior;
    const struct filter *filter;
    void *state;
    LIST(struct trial) trials; // of the update under way
    uint64_t readings, pending;
    struct tracker tracker;
};

/* The two phases of migrad_belief_update(). */
migrad_status migrad_belief_prepare(migrad_belief *belief, const migrad_reading *readings,
                                    size_t count, migrad_error *error);
void migrad_belief_finish(migrad_belief *belief, bool commit);

/* A belief with the same options, for an archive to be read into. */
migrad_status migrad_belief_create_like(const migrad_belief *belief, migrad_belief **fresh,
                                        migrad_error *error);
void migrad_belief_archive(migrad_belief *belief, struct archive *archive);

#endif
