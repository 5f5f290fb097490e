/* The names of a model's states, actions or observations. */
#ifndef MIGRAD_POMDP_NAMES_H
#define MIGRAD_POMDP_NAMES_H

#include "core/memory.h"

#include <migrad/pomdp.h>

/* Zeroed, it has no names. */
struct names {
    const char **text;
    uint32_t *slots; // open addressing; 1 + the index
    size_t mask;
};

/* "state", "action" or "observation". */
const char *migrad_set_name(migrad_pomdp_set set);

/* Copies and checks them. `*at_fault` is the index of one that is refused. */
migrad_status migrad_names_init(struct names *names, struct pool *pool, migrad_pomdp_set set,
                                const char *const *text, size_t count, size_t *at_fault,
                                migrad_error *error);

uint32_t migrad_names_find(const struct names *names, const char *text, size_t length);

/* The name, or else the number, for a message or a file. */
const char *migrad_names_show(const struct names *names, uint32_t index, char number[16]);

#endif
