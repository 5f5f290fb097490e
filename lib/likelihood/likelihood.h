/* A checked model, ready to evaluate. */
#ifndef MIGRAD_LIKELIHOOD_LIKELIHOOD_H
#define MIGRAD_LIKELIHOOD_LIKELIHOOD_H

#include "core/scalar.h"
#include "core/vector.h"
#include "space/sight.h"

#include <math.h>
#include <migrad/likelihood.h>

enum { AXES = MIGRAD_AXES, AXES_SQUARED = AXES * AXES };

struct likelihood;
typedef void radial_function(const struct likelihood *likelihood, const migrad_pose *pose,
                             const double *points, size_t count, double *shape, double *gradient,
                             double *hessian);

struct likelihood {
    migrad_model model; // with its defaults filled in
    const migrad_space *space;
    const struct vector_math *math;
    radial_function *radial;
    sight_function *trace;
    double cone_slope; // of a camera that looks down: its footprint's radius over its height; or 0
    bool is_camera, directional; // the latter if the heading matters
    bool is_blocked;             // by walls

    bool has_strength; // whether a point's strength scales its rate

    // these stay as they were given, when the range is learnt
    double scale; // the length over which it senses: its range, unless that is only a core
    double finest, coarsest; // how closely it places a point, at best and at worst
};

static inline bool likelihood_has_edges(const struct likelihood *likelihood)
{
    return likelihood->model.shape == MIGRAD_DISK || likelihood->is_camera ||
           likelihood->is_blocked;
}

/* How far the response rises from its floor, where the shape is 1. */
static inline double model_height(const migrad_model *model)
{
    if (model->reports == MIGRAD_COUNTS)
        return model->rate;
    const double height = 1 - model->floor - model->miss;
    return height > 0 ? height : 0;
}

/* Below these shares of its peak, a shape does little, and next to nothing. */
static const double WEAK = 0.02, FAINT = 1e-3;

/* The response that those are shares of. An inverse square has no plateau, and its peak says little
 * of how far it senses, so it is taken at its scale. */
static inline double likelihood_peak(const struct likelihood *likelihood)
{
    const migrad_model *model = &likelihood->model;
    return model->floor +
           model_height(model) / (model->shape == MIGRAD_INVERSE_SQUARE
                                      ? square(likelihood->scale) + square(model->range)
                                      : 1);
}

/* A response, or the leak, as the mean number of triggers in one period. Rates add up over points,
 * and grow with strength and exposure, for every kind of sensor. */
static inline double rate_of(const migrad_model *model, double response)
{
    return model->reports == MIGRAD_YES_NO ? -log1p(-response) : response;
}

/* The inverse: what a reading reports on average under a total rate. */
static inline double mean_triggers(const migrad_model *model, double rate)
{
    return model->reports == MIGRAD_YES_NO ? -expm1(-rate) : rate;
}

/* The distance beyond which the shape is below `share` of its peak. */
double migrad_likelihood_reach(const struct likelihood *likelihood, double share,
                               double position_error);

/* The radius of the ground that a camera which looks down has in view. Any other has no bound. */
static inline double likelihood_footprint(const struct likelihood *likelihood,
                                          const migrad_pose *pose)
{
    return likelihood->cone_slope > 0
               ? likelihood->cone_slope * MAX(pose->position[2] - likelihood->space->min[2], 0)
               : INFINITY;
}

/* Likewise the distance along the ground beyond which its soft edge leaves less than `share`. */
double migrad_camera_spread(const struct likelihood *likelihood, const migrad_pose *pose,
                            double share);

/* `isa` is resolved. */
migrad_status migrad_likelihood_init(struct likelihood *likelihood, const migrad_model *model,
                                     const migrad_space *space, migrad_isa isa,
                                     migrad_error *error);

static inline void likelihood_set_space(struct likelihood *likelihood, const migrad_space *space)
{
    likelihood->space = space;
    likelihood->is_blocked = space->floor.free && !likelihood->model.through_walls;
}

/* Sets `scale`, `finest` and `coarsest` for points of a typical strength, which is otherwise 1. */
void migrad_likelihood_set_scale(struct likelihood *likelihood, double strength);

/* As migrad_model_evaluate(); `hessian` needs `gradient`. Only a callback can make it fail. */
migrad_status migrad_likelihood_evaluate(const struct likelihood *likelihood,
                                         const migrad_pose *pose, const double *points,
                                         size_t count, double *chance, double *gradient,
                                         double *hessian, migrad_error *error);

/* Traces what a pose sees, if walls block the model, as far as its shape is above `share`. */
static inline void trace_sight(const struct likelihood *likelihood, const migrad_pose *pose,
                               double share, struct sight *sight)
{
    if (likelihood->is_blocked)
        likelihood->trace(sight, &likelihood->space->floor, pose->position,
                          migrad_likelihood_reach(likelihood, share, pose->position_error));
}

/* Turns each chance k into exposure · log(1 − k), the log of the chance of no trigger. */
void migrad_likelihood_log_quiet(const struct likelihood *likelihood, double exposure,
                                 double *chance, size_t count);

/* A chance per period, as a chance over `exposure` periods. */
static inline double chance_over(double chance, double exposure)
{
    return exposure == 1 ? chance : -expm1(exposure * log1p(-chance));
}

#endif
