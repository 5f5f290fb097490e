/* The module for SARSOP's .policy files. */
#ifndef MIGRAD_XML_H
#define MIGRAD_XML_H

#include <migrad/core.h>

struct alpha_vectors {
    size_t states, count;
    double *values; // [vector][state]
    uint32_t *actions;
};

/* Each returns false, and writes the cause, if it fails. */
struct xml {
    /* Checks against `states`, which is set. The caller frees the arrays. */
    bool (*read_policy)(const char *path, struct alpha_vectors *policy, migrad_error *error);
    bool (*write_policy)(FILE *stream, const struct alpha_vectors *policy, migrad_error *error);
};

#endif
