/* The shapes, without floor and miss, for at most BATCH points. Derivatives arrive zeroed. */
#ifndef MIGRAD_LIKELIHOOD_SHAPES_H
#define MIGRAD_LIKELIHOOD_SHAPES_H

#include "likelihood/likelihood.h"

enum { BATCH = 128 };

SIMD_DECLARE(radial_function, migrad_shape_radial);

/* Multiplies a shape and its derivatives by a camera's window. */
void migrad_shape_window(const struct likelihood *likelihood, const migrad_pose *pose,
                         const double *points, size_t count, double *shape, double *gradient,
                         double *hessian);

migrad_status migrad_shape_custom(const struct likelihood *likelihood, const migrad_pose *pose,
                                  const double *points, size_t count, double *shape,
                                  double *gradient, double *hessian, migrad_error *error);

#endif
