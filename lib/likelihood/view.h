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
    float blur, rate, floor, height;
    float axis[3], rise, edge, edge_rate; // of a camera; `rise` is 0 if it sees all heights

    float cutoff;    // a chance up to this counts as 0
    float exposure;  // the periods that the chances are for
    bool gives_logs; // of the chance of no trigger, in place of the chances
};

/* `pose` and `sight` must outlive the view. `sight` is read only if walls block the model. */
void migrad_view_init(struct view *view, const struct likelihood *model, const migrad_pose *pose,
                      const struct sight *sight);

static inline void view_expose(struct view *view, double exposure)
{
    view->exposure = (float)clamp(exposure, 1e-20, 1e20);
}

/* Writes PACK chances for each pack, which are 0 in vacant lanes. If a callback fails, its points
 * get 0 too. */
typedef migrad_status view_function(const struct view *view, const struct pack *packs, size_t count,
                                    float *chance, migrad_error *error);
SIMD_DECLARE(view_function, migrad_view_chances);

#endif
