/* A model from one pose, for many packed points: values only, in single precision. */
#ifndef MIGRAD_LIKELIHOOD_VIEW_H
#define MIGRAD_LIKELIHOOD_VIEW_H

#include "likelihood/likelihood.h"
#include "space/lattice.h"

/* Lengths are in the model's ranges. */
struct view {
    const struct likelihood *model;
    const migrad_pose *pose;
    const struct sight *sight; // NULL if no wall can hide a point

    // a point's offset from the pose is (step − origin) · unit + rest
    int32_t origin[3];
    float unit[3], rest[3];
    float from_eye[2], depth_unit;

    migrad_shape shape;
    float blur, steepness, floor, height, miss;
    float axis[3], rise, edge, edge_rate; // of a camera; `rise` is 0 if it sees all heights

    float faintest; // the odds against the shape, past which a point counts for nothing
    float exposure; // the periods that the rates are for

    /* If `has` is not 0, each rate is weighted by the density of this sighting. */
    struct {
        uint32_t has;
        float offset[3], range, direction[2];            // from the pose
        float variance, variance_share, bearing, across; // as in struct sighting_errors
    } sighting;
};

/* The rate of a point that is certain to trigger, which could otherwise be neither interpolated
 * nor outweighed. A brief exposure does not lessen it. */
static const float CERTAIN_RATE = 40;

/* `pose` and `sight` must outlive the view. `sight` is read only if walls block the model. */
void migrad_view_init(struct view *view, const struct likelihood *model, const migrad_pose *pose,
                      const struct sight *sight);

/* Ignores points whose shape is below `share` of its peak. */
void migrad_view_cut_off(struct view *view, double share);

/* Narrows a view to one sighting, and returns what turns a density into the view's units. */
double migrad_view_aim(struct view *view, const migrad_sighting *sighting);

static inline void view_expose(struct view *view, double exposure)
{
    view->exposure = (float)clamp(exposure, 1e-20, 1e20);
}

/* Each writes PACK numbers for each pack, for points of strength 1: the chance of at least one
 * trigger in a period, or the mean number of triggers in the exposure. Vacant lanes get 0, and so
 * do the points of a callback that fails. */
typedef migrad_status view_function(const struct view *view, const struct pack *packs, size_t count,
                                    float *numbers, migrad_error *error);
SIMD_DECLARE(view_function, migrad_view_chances);
SIMD_DECLARE(view_function, migrad_view_rates);

/* The rates of several views, each in its own array. For a few packs this is far faster than one
 * view after another, whose passes would each wait for the one before. */
typedef migrad_status views_function(const struct view *const *views, size_t view_count,
                                     const struct pack *packs, size_t count, float *const *rates,
                                     migrad_error *error);
SIMD_DECLARE(views_function, migrad_views_rates);

#endif
