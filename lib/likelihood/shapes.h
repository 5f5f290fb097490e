/* The shapes, without floor and miss, for at most BATCH points. Derivatives arrive zeroed. */
#ifndef MIGRAD_LIKELIHOOD_SHAPES_H
#define MIGRAD_LIKELIHOOD_SHAPES_H

#include "likelihood/likelihood.h"

enum { BATCH = 128 };

/* A built-in shape, averaged over a pose's error. */
struct profile {
    migrad_shape shape;
    double range, height;
    double rate; // of the exponent: by distance or, in a Gaussian, by its square
    double blur; // added to the squared distance
};

struct profile migrad_shape_profile(const struct likelihood *likelihood, double position_error);

SIMD_DECLARE(radial_function, migrad_shape_radial);

/* A camera's window is a logistic edge in the cosine of the angle from its axis. */
struct camera {
    double axis[3], turned[3]; // the latter by the heading
    double edge, rate;
    bool is_level; // it looks along the floor, and sees all heights
};

struct camera migrad_shape_camera(const struct likelihood *likelihood, const migrad_pose *pose);

/* Multiplies a shape and its derivatives by a camera's window. */
void migrad_shape_window(const struct likelihood *likelihood, const migrad_pose *pose,
                         const double *points, size_t count, double *shape, double *gradient,
                         double *hessian);

migrad_status migrad_shape_custom(const struct likelihood *likelihood, const migrad_pose *pose,
                                  const double *points, size_t count, double *shape,
                                  double *gradient, double *hessian, migrad_error *error);

#endif
