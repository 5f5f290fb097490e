/** @file
 * Melo and Ribeiro's POMDP on any topological map: move, or pay to ask a teammate where you are.
 */
#ifndef MIGRAD_NAVIGATION_H
#define MIGRAD_NAVIGATION_H

#include <migrad/pomdp.h>

/** A node of the map. Zeroed, it is a place with nothing to see and nobody to ask. */
typedef struct migrad_place {
    uint32_t landmark; /**< What a robot that moves here sees, counted from 1; 0 for nothing. */
    uint32_t teammate; /**< Who answers here, counted from 1. The reply tells only that, so a
                            number of its own tells the place. */
    double reply;      /**< The chance that the teammate answers. */
    double reward;     /**< For arriving: positive at the goal, negative in a trap. */
} migrad_place;

/** A one-way edge of the map. A move for which a place has no edge leaves the robot there. */
typedef struct migrad_passage {
    uint32_t from; /**< A place. */
    uint32_t move; /**< The action that takes it, counted from 0. */
    uint32_t to;   /**< A place. Edges that share `from` and `move` are equally likely. */
} migrad_passage;

/** Describes the task. */
typedef struct migrad_navigation {
    uint64_t size;                  /**< `sizeof` this struct. */
    const migrad_place *places;     /**< They become the states. */
    uint64_t place_count;           /**< How many. */
    const migrad_passage *passages; /**< The edges. */
    uint64_t passage_count;         /**< How many. */
    uint64_t goal;                  /**< The place where the task ends. */
    const double *start;            /**< For each place. Default uniform, apart from the goal. */
    double slip;                    /**< The chance that a move leaves the robot where it was. */
    double overlook;                /**< The chance of not seeing a landmark. */
    double move_cost;               /**< Of each move. */
    double ask_cost;                /**< Of each question. */
    double discount;                /**< Default 0.95. */
} migrad_navigation;

/**
 * Builds the model. Its actions are `move0`, `move1`, ... and last `ask`. Its observations are
 * `nothing`, `goal`, then `landmark1`, ... and `teammate1`, ... The caller frees it with
 * migrad_pomdp_destroy(). Any thread.
 * @retval MIGRAD_ERR_LIMIT It is too large.
 */
MIGRAD_API migrad_status migrad_navigation_build(const migrad_navigation *task,
                                                 migrad_pomdp **model, migrad_error *error);

#endif
