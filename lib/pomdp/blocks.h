/* A policy whose vectors each span one block of states. Elsewhere a vector stands for `floor`,
 * which any plan earns. */
#ifndef MIGRAD_POMDP_BLOCKS_H
#define MIGRAD_POMDP_BLOCKS_H

#include "pomdp/alpha_matrix.h"
#include "pomdp/partition.h"

struct block_vectors {
    struct alpha_matrix matrix; // its values are ours to free
    size_t first;               // its first vector's number in the policy
};

struct blocks {
    struct partition partition;
    struct block_vectors *at; // in the partition's pool; NULL if the policy has no blocks
    double floor;
    /* So many vectors come first in every block, and are the parts of whole ones. They give a safe
     * action at a belief that straddles blocks, as one does after a missed observation. */
    size_t whole;
};

/* Takes over the partition, and makes its blocks, with no vectors. False if memory runs out. */
bool migrad_blocks_init(struct blocks *blocks, const migrad_pomdp *model,
                        struct partition *partition);
void migrad_blocks_free(struct blocks *blocks);

/* The best vector for a probability for each state. */
struct choice migrad_blocks_best(const struct blocks *blocks, const double *belief);

/* Copies a vector's values at `count` states, or at the first so many if `states` is NULL. */
void migrad_blocks_copy_out(const struct blocks *blocks, size_t vector, const uint32_t *states,
                            size_t count, double *values);

#endif
