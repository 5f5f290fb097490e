/* A factor's table as a decision tree, which branches only on the parents that its entries name. So
 * a wildcard takes no memory. */
#ifndef MIGRAD_POMDP_DIAGRAM_H
#define MIGRAD_POMDP_DIAGRAM_H

#include "pomdp/model.h"

#include <migrad/factored.h>

/* A case gives each variable a value, in its slot. A state variable has a second slot, after all
 * the others, for its next value. */
struct variables {
    migrad_variable *at;
    size_t count;
};

enum { MAX_VARIABLES = 256 };

static inline uint32_t slot_of_variable(const struct variables *variables, uint32_t index)
{
    return index & MIGRAD_NEXT ? (index & ~MIGRAD_NEXT) + (uint32_t)variables->count : index;
}

static const uint32_t LEAF = 0x80000000U;

/* A branch is its slot, and then a link for each value. A link is the place of a branch, or LEAF
 * and the number of a leaf. A leaf is a row of the child's probabilities, or of one reward. */
struct diagram {
    LIST(uint32_t) branches;
    LIST(struct row_span) leaves;
    LIST(uint32_t) index;
    LIST(double) value;
    uint32_t root;
    size_t widest;           // leaf
    bool has_now, has_later; // parents: states before the step; next values or observations
};

/* The factor's variables must have been checked. `work` counts down what all factors may take. */
migrad_status migrad_diagram_build(struct diagram *diagram, const migrad_factor *factor,
                                   const struct variables *variables, size_t *work,
                                   migrad_error *error);
void migrad_diagram_free(struct diagram *diagram);

/* Adds to `used` a bit for each slot that it reads, modulo 64. */
static inline struct sparse diagram_leaf(const struct diagram *diagram, const uint32_t *values,
                                         uint64_t *used)
{
    uint32_t link = diagram->root;
    while (!(link & LEAF)) {
        const uint32_t slot = diagram->branches.at[link];
        *used |= (uint64_t)1 << slot % 64;
        link = diagram->branches.at[link + 1 + values[slot]];
    }
    const struct row_span span = diagram->leaves.at[link & ~LEAF];
    return (struct sparse){diagram->index.at + span.first, diagram->value.at + span.first,
                           span.count};
}

/* Writes "a = 1, b = good" for some of a factor's variables, for a message. */
void migrad_describe_case(const struct variables *variables, const uint32_t *indices, size_t count,
                          const uint32_t *values, char *text, size_t size);

#endif
