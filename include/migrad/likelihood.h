/** @file
 * The chance that a point triggers a robot: μ for a sensor, α for a hazard (eqs. 1-7).
 *
 * Equations are numbered as in Schwager et al. See core.h for units and errors.
 */
#ifndef MIGRAD_LIKELIHOOD_H
#define MIGRAD_LIKELIHOOD_H

#include <migrad/space.h>

/** How the chance falls with the distance d. */
typedef enum migrad_shape {
    MIGRAD_LOGISTIC = 0,    /**< 1 / (1 + exp(steepness (d − range))). */
    MIGRAD_GAUSSIAN = 1,    /**< exp(−d² / 2 range²). */
    MIGRAD_EXPONENTIAL = 2, /**< exp(−d / range). */
    MIGRAD_DISK = 3,        /**< 1 within range, else 0. */
    MIGRAD_CUSTOM = 4       /**< Given by a callback, and 0 beyond range. */
} migrad_shape;

/** Which way a camera points. */
typedef enum migrad_look {
    MIGRAD_AHEAD = 0, /**< Along the heading and, in a 3-dimensional area, the pitch. */
    MIGRAD_DOWN = 1   /**< Its footprint grows with height, as the shape fades with distance. */
} migrad_look;

/**
 * A shape of your own, for `count` points given as x, y, z.
 *
 * Write a value in [0, 1] for each to `shape`. If `gradient` is not NULL, write #MIGRAD_AXES
 * derivatives by the pose for each point; if `hessian` is not NULL, that many squared. Both arrive
 * zeroed. It must be a pure function, safe to call from the threads that you ask for.
 */
typedef void (*migrad_shape_callback)(const migrad_pose *pose, const double *points, size_t count,
                                      double *shape, double *gradient, double *hessian,
                                      void *user_data);

/**
 * A sensor or a failure model, as a plain value that the library copies.
 *
 * Each point triggers the robot independently with the chance
 * `floor + (1 − floor − miss) · shape`, and so does the leak.
 */
typedef struct migrad_model {
    uint64_t size;        /**< `sizeof` this struct. */
    migrad_shape shape;   /**< Default logistic. */
    uint32_t derivatives; /**< The orders that `callback` supplies, 0 to 2; the rest are found by
                               central differences. */
    double range;         /**< The shape's length: its radius, σ, scale or support. Required. */
    double steepness;     /**< Of a logistic, per unit length. Default 2 / range. */
    double miss;          /**< The chance of no trigger where the shape is 1. */
    double floor;         /**< The chance of a trigger from a point at any distance. */
    double leak;          /**< The chance of a trigger with no cause: false positives of a sensor,
                               background failures of a robot. */
    migrad_shape_callback callback; /**< For #MIGRAD_CUSTOM. */
    void *user_data;                /**< Passed to `callback`; must outlive whatever uses it. */
    double field_of_view;   /**< A camera's full angle in radians; its edges are smooth. Default all
                                 round. With #MIGRAD_CUSTOM it only says that heading matters. */
    migrad_look looks;      /**< Which way that camera points. Default ahead. */
    uint32_t through_walls; /**< Nonzero ignores the map's walls, as radiation does. */
} migrad_model;

/**
 * Evaluates μ or α, without the leak, for `count` points given as x, y, z. Any thread.
 *
 * `chance` takes `count` values. `gradient` (`count` × #MIGRAD_AXES) and `hessian`
 * (that many times #MIGRAD_AXES) are by the pose, and may be NULL. At the tip of a cone they are 0.
 */
MIGRAD_API migrad_status migrad_model_evaluate(const migrad_model *model, const migrad_space *space,
                                               const migrad_pose *pose, const double *points,
                                               size_t count, double *chance, double *gradient,
                                               double *hessian, migrad_error *error);

#endif
