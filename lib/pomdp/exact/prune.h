/* Pruning: keeps the vectors that are best at some belief. One is dropped only with a proof,
 * checked apart from the linear program that found it, that the rest come within epsilon of it
 * everywhere. */
#ifndef MIGRAD_POMDP_PRUNE_H
#define MIGRAD_POMDP_PRUNE_H

#include "pomdp/exact/vectors.h"

enum fate { OPEN, KEPT, DROPPED };

enum { RECENT = 32, MAX_SUPPORT = 1024 };

/* Vectors this close, as a share of their values, differ only by rounding. */
static const double ROUNDING = 1e-13;

/* Vectors that `own` must beat. Those that mattered lately are tried first. */
struct rivals {
    const struct alpha_matrix *matrix;
    const uint32_t *ids; // the row of each, or NULL if they are in order
    const double *rows, *own;
    size_t skip;
    struct alpha_matrix recent;
    uint32_t recent_ids[RECENT];
    size_t oldest;
};

/* The simplex method's state; see witness.h. */
struct tableau {
    size_t dims, width, room, support;
    double *basic, *is_slack;
    uint32_t *states; // of the support
    double *belief;   // on those states
    double **columns; // of their slacks
    double **leads;   // for each row that holds a weight, the lead that it weighs
    double **spare;   // unused storage for both
    double *storage;
    size_t spare_count;
    double level;
};

/* One thread's memory, and the result of its last call. */
struct pruner {
    struct budget *budget;
    double epsilon;
    bool is_callers; // whether it runs on the caller's thread
    size_t work;     // since the budget was last polled

    struct reusable memory;
    struct tableau tableau;
    struct rivals rivals[2]; // the kept vectors, and those that bound a region
    double *lowered, *scores, *probe, *blend, *fence;
    uint32_t *probe_states;

    uint8_t *fates;
    uint32_t *leaders; // the best vector at each one's witness
    struct alpha_matrix kept;
    uint32_t *kept_ids;
    double *witnesses; // for each vector of the pack, `width` long
};

/* Those that return false have been stopped by the budget. */
struct prune_kernels {
    /* Leaves the result in pruners[0]. `seeds`, if any, is the set that was packed. */
    bool (*prune)(struct pruner *pruners, size_t threads, const struct packed_vectors *pack,
                  const struct vectors *seeds);

    /* Readies a pruner for the calls below. Nothing that it did before will affect them. */
    bool (*ready)(struct pruner *pruner, const struct packed_vectors *pack, size_t region_count);

    /* Prunes `pack` over only the beliefs where `vector` is the best of `region`. `witness` is one.
     */
    bool (*prune_within)(struct pruner *pruner, const struct packed_vectors *pack,
                         const struct packed_vectors *region, size_t vector, const double *witness);

    /* A bound, `guess` or more, on how far any vector of `above` rises over those of `below`. */
    double (*rise)(struct pruner *pruner, const struct packed_vectors *above,
                   const struct packed_vectors *below, double guess, double slack);
};

SIMD_DECLARE(const struct prune_kernels, migrad_prune_kernels);

#endif
