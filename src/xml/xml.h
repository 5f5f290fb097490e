/* The module for SARSOP's files: .policy and POMDPX. */
#ifndef MIGRAD_XML_H
#define MIGRAD_XML_H

#include <migrad/factored.h>

/* A policy's vectors. Each is for one value of the fully observed variables, and has a number for
 * each value of the hidden ones. */
struct alpha_vectors {
    size_t length, observed_count, count;
    double *values; // [vector][hidden value]
    uint32_t *actions, *observed;
};

/* Gives a policy's vectors one at a time, so that none need be held twice. */
struct vector_source {
    size_t length, observed_count, count;
    void (*next)(void *context, double *values, uint32_t *action, uint32_t *observed);
    void *context;
};

enum {
    MOST_COLUMNS = 128,
    MOST_MEGABYTES = 128,
    MOST_NODES = 1000000 // elements and attributes, which take up to 400 bytes each
};

/* A CondProb or a Func. It is as a migrad_factor, but may be the joint table of many children. */
struct pomdpx_table {
    migrad_factor_kind kind;
    uint32_t columns[MOST_COLUMNS]; // the parents' variables, and then the children's
    size_t width, children;
    uint32_t *keys; // [entry][column], or NULL if the values are every case in order
    double *values; // [entry]
    size_t count;
    const char *reward; // a Func's variable
    int line;
};

struct pomdpx {
    double discount; // NaN if the file has none
    migrad_variable *variables;
    const char **next_names; // of the state variables, after the step
    const char **rewards;
    struct pomdpx_table *tables;
    size_t variable_count, reward_count, table_count;
};

/* The calls of tool.h, which a module cannot link to. */
struct tool_calls {
    void (*quit)(int status, const char *format, ...);
    void *(*keep)(size_t count, size_t size);
    void *(*resize)(void *array, size_t count, size_t size);
};

/* Those that return false have failed, and have written the cause. */
struct xml {
    /* Checks against `length` and `observed_count`, which are set. The caller frees the arrays. */
    bool (*read_policy)(const char *path, struct alpha_vectors *policy, migrad_error *error);
    bool (*write_policy)(FILE *stream, const struct vector_source *policy, migrad_error *error);
    /* Quits if the file is bad. The caller frees the tables, with their keys and values. */
    struct pomdpx (*read_model)(const char *path, const struct tool_calls *tool);
    bool (*write_model)(FILE *stream, const struct pomdpx *model, migrad_error *error);
};

#endif
