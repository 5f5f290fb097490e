/* Blocks of states, such that the robot always knows which block it is in. A vector then need span
 * only one: the hidden part of the state. */
#ifndef MIGRAD_POMDP_PARTITION_H
#define MIGRAD_POMDP_PARTITION_H

#include "pomdp/model.h"

struct partition {
    struct pool pool;
    size_t count;
    uint32_t *block_of, *rank_of; // each state's block, and its place in that
    uint32_t *members, *firsts; // the states of each block, rising; where those start, and one more
};

/* Each is false if memory runs out. The first makes `count` equal runs of states. */
bool migrad_partition_evenly(struct partition *partition, size_t states, size_t count);

/* The finest blocks that hold every belief which `start` leads to, and one of the states that it
 * does not reach. It makes one block if that would gain little, or take long to find out. */
bool migrad_partition_from(struct partition *partition, const migrad_pomdp *model,
                           const double *start);

static inline size_t block_size(const struct partition *partition, size_t block)
{
    return partition->firsts[block + 1] - partition->firsts[block];
}

static inline const uint32_t *block_members(const struct partition *partition, size_t block)
{
    return partition->members + partition->firsts[block];
}

#endif
