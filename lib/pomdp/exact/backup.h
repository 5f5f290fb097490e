/* One exact step of value iteration, by incremental pruning. */
#ifndef MIGRAD_POMDP_BACKUP_H
#define MIGRAD_POMDP_BACKUP_H

#include "core/parallel.h"
#include "pomdp/exact/prune.h"

struct worker {
    struct packed_vectors packs[2];
    uint32_t *states;
    double *seen; // per state
};

struct backup {
    struct pool pool;
    const migrad_pomdp *model;
    struct budget *budget;
    const struct prune_kernels *kernels;
    size_t threads;
    struct pruner *pruners;
    struct worker *workers;

    const struct alpha_matrix *previous;
    size_t first_action;       // of the projections
    struct vectors *projected; // for each observation of some actions
    struct vectors sum, spare, candidates, parts[MAX_CHUNKS];
};

/* Here and below, false means that the budget has stopped the solve. */
bool migrad_backup_init(struct backup *backup, const migrad_pomdp *model, struct budget *budget);
void migrad_backup_free(struct backup *backup);

/* `previous` is NULL if every value after this step is 0. */
bool migrad_backup_run(struct backup *backup, const struct alpha_matrix *previous, double epsilon,
                       struct vectors *result);

/* Keeps the vectors of `set` that add more than `epsilon` somewhere. */
bool migrad_backup_prune(struct backup *backup, const struct vectors *set, double epsilon,
                         struct vectors *result);

#endif
