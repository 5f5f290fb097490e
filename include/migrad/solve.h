/** @file
 * Solving a POMDP.
 *
 * Values are discounted rewards. See core.h for errors and ownership.
 */
#ifndef MIGRAD_SOLVE_H
#define MIGRAD_SOLVE_H

#include <migrad/policy.h>

/** How to solve. */
typedef enum migrad_method {
    MIGRAD_AUTOMATIC = 0,           /**< Exact with a horizon, or while cheap; else point-based. */
    MIGRAD_INCREMENTAL_PRUNING = 1, /**< Exact, at every belief. */
    MIGRAD_POINT_BASED = 2          /**< Anytime, with bounds at the start; no horizon. */
} migrad_method;

/** Why a solver stopped. Each of these comes with a policy. */
typedef enum migrad_stop {
    MIGRAD_STOP_NOT_YET = 0,      /**< In a report of progress. */
    MIGRAD_STOP_HORIZON = 1,      /**< It planned every step. */
    MIGRAD_STOP_CONVERGED = 2,    /**< It reached the precision. */
    MIGRAD_STOP_TIME_LIMIT = 3,   /**< Time ran out. */
    MIGRAD_STOP_MEMORY_LIMIT = 4, /**< Memory ran out. */
    MIGRAD_STOP_CANCELLED = 5     /**< The callback asked it to. */
} migrad_stop;

/** How far a solver got. Values are at the start belief. */
typedef struct migrad_solve_report {
    uint64_t size;        /**< `sizeof` this struct. */
    migrad_method method; /**< The one in use. */
    migrad_stop stopped;  /**< Why it ended. */
    uint64_t iterations;  /**< Complete stages, or trials. */
    uint64_t vectors;     /**< In the policy's longest plan. */
    double value;         /**< Of the policy's vectors. */
    double lower;         /**< The optimal value is at least this; NaN if not known. */
    double upper;         /**< And at most this. */
    double seconds;       /**< Since the call began. */
} migrad_solve_report;

/** Called on the caller's thread, after each stage and about 20 times a second. False cancels. */
typedef bool (*migrad_progress)(const migrad_solve_report *report, void *user_data);

/** Describes a solve. */
typedef struct migrad_solve_options {
    uint64_t size;        /**< `sizeof` this struct. */
    migrad_method method; /**< Default automatic. */
    migrad_isa isa;       /**< Default the best. */
    uint64_t threads;     /**< Default 1. */
    uint64_t horizon;     /**< Steps to plan for. Default no end, which needs a discount
                               below 1. */

    /**
     * The value that one pruning may lose. By default 1e-9, less if the rewards are small, and
     * within the precision if rows were rounded.
     */
    double epsilon;
    /**
     * The error in value at which to stop. Default 1e-6 if exact and 1e-3 if point-based, or less
     * if the rewards are small.
     */
    double precision;
    /** Seconds. Default none, but 10 if point-based with no precision. */
    double time_limit;

    uint64_t memory_limit;         /**< Bytes, apart from the model. Default half the machine's. */
    const migrad_policy *terminal; /**< The values when no step is left. Default 0. */
    uint64_t keep_stages;          /**< Nonzero keeps every stage even with no horizon. */
    migrad_progress progress;      /**< Or NULL. */
    void *user_data;               /**< Passed to `progress`. */
    /**
     * Nonzero makes the point-based method give a graph too. The vectors and the value are then
     * what that graph earns, which may be less than tracking the belief would. Since 1.1.
     */
    uint64_t needs_graph;
    /** A probability for each state, to solve from in place of the model's start. Since 1.1. */
    const double *belief;
    /**
     * A policy for this model with no horizon, such as a stored one, for the point-based method to
     * improve on. Its values must be ones that it earns; the solve is refused if its bounds show
     * that they are not. The result holds all of its vectors, unless `belief` is given too. Then it
     * may hold only those that the solve built on, and is for the decision at that belief alone:
     * keep the stored policy for the next warm start. Since 1.1.
     */
    const migrad_policy *warm_start;
} migrad_solve_options;

/**
 * Solves a model. At a limit, or if cancelled, it returns the best policy so far.
 * `options` and `report` may be NULL. The caller destroys the policy. Any thread.
 */
MIGRAD_API migrad_status migrad_pomdp_solve(const migrad_pomdp *model,
                                            const migrad_solve_options *options,
                                            migrad_policy **policy, migrad_solve_report *report,
                                            migrad_error *error);

#endif
