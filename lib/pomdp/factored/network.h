/* A factored model's variables and factors. Its rows are multiplied out when it is created, and its
 * rewards are looked up in their factors. */
#ifndef MIGRAD_POMDP_NETWORK_H
#define MIGRAD_POMDP_NETWORK_H

#include "pomdp/factored/diagram.h"

/* A variable as a digit of the number of a state, an action or an observation. */
struct digit {
    uint32_t variable, base;
    size_t weight;
};

/* Most significant first. */
struct digits {
    struct digit *at;
    size_t count;
};

struct network {
    struct variables variables; // their names last only while the model is created
    struct digits digits[3];  // of each migrad_pomdp_set; without the observed states for the last
    migrad_factor *factors;   // likewise for their arrays
    struct diagram *diagrams; // of each factor
    size_t factor_count;
    uint32_t *factor_of[3]; // of each variable, from 1, for each kind of probability
};

/* Sets the slots, from `offset` on, of the variables that make up a number. */
static inline void spell(struct digits digits, size_t number, uint32_t *values, size_t offset)
{
    for (const struct digit *digit = digits.at; digit < digits.at + digits.count; digit++)
        values[offset + digit->variable] = (uint32_t)(number / digit->weight % digit->base);
}

/* Returns `status`. If that is a failure, the factor is blamed. */
migrad_status migrad_blame_factor(size_t factor, migrad_status status, migrad_error *error);

/* Fills in the model's start, rows and expected rewards. */
migrad_status migrad_network_multiply(migrad_pomdp *model, migrad_error *error);

#endif
