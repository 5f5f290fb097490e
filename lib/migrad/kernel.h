/* The information of one jointly evaluated group of robots. */
#ifndef MIGRAD_MIGRAD_KERNEL_H
#define MIGRAD_MIGRAD_KERNEL_H

#include "belief/hypotheses.h"
#include "core/memory.h"
#include "core/parallel.h"

enum { MAX_GROUP = 12, HESSIAN_COLUMNS = 2 };

enum method {
    SAFE,            // no hazards
    LINKED_READINGS, // I(S;Y), where the events are the hazards
    LINKED_BOTH,     // I(S;Y,F), likewise
    READINGS,        // I(S;Y)
    BOTH             // I(S;Y,F)
};

/* The events or the hazards, as each robot sees them. */
struct side {
    struct hypotheses list;
    const double *planes[MAX_GROUP]; // of each robot's table
    size_t stride;
    double no_leak[MAX_GROUP];
};

struct group {
    enum method method;
    size_t robots;
    size_t axis_count; // 0 for the value alone
    struct side events, hazards;
    size_t columns[HESSIAN_COLUMNS]; // the coordinates by which to differentiate the gradient
    size_t threads;
    void *memory; // kernel_bytes() of it, aligned to a cache line
};

/* Coordinates are numbered robot by robot, axis_count each. */
struct group_result {
    double value;
    double derivatives[MAX_GROUP * AXES][1 + HESSIAN_COLUMNS]; // the gradient, then the columns
};

typedef void kernel_function(const struct group *group, struct group_result *result);
SIMD_DECLARE(kernel_function, migrad_gradient_kernel);
SIMD_DECLARE(kernel_function, migrad_hessian_kernel);

static inline size_t kernel_outcomes(enum method method, size_t robots)
{
    size_t outcomes = 1;
    while (robots--)
        outcomes *= method == LINKED_BOTH ? 3 : 2;
    return outcomes;
}

/* Memory is counted in slots, which hold one number per outcome and per coordinate. */
enum { NAMED_SLOTS = 7, SHARED_SLOTS = NAMED_SLOTS + MAX_CHUNKS / 2 };

static inline size_t kernel_slot(enum method method, size_t robots)
{
    return kernel_outcomes(method, robots) + robots * (1 + AXES);
}

static inline size_t kernel_worker_slots(enum method method, size_t robots)
{
    return 3 + (method == READINGS ? robots / 2 : 0);
}

static inline size_t kernel_bytes(enum method method, size_t robots, size_t threads, bool hessian)
{
    const size_t slots = SHARED_SLOTS + threads * kernel_worker_slots(method, robots);
    return slots * kernel_slot(method, robots) * CACHE_LINE * (hessian ? 1 + HESSIAN_COLUMNS : 1);
}

#endif
