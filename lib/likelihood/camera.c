/* A camera's window. c is the cosine of the angle from its axis. */
#include "core/scalar.h"
#include "likelihood/shapes.h"

/* The edge is this share of the half angle wide, or less if the field is wide. */
static const double SOFTNESS = 0.06;

struct camera migrad_shape_camera(const struct likelihood *likelihood, const migrad_pose *pose)
{
    const double half = likelihood->model.field_of_view / 2;
    struct camera camera = {
        {0, 0, -1}, {0}, cos(half), 1 / (SOFTNESS * MIN(half, M_PI - half) * sin(half))};
    if (likelihood->directional) {
        camera.is_level = likelihood->space->dimensions == 2;
        const double pitch = camera.is_level ? 0 : pose->pitch;
        camera.axis[0] = camera.turned[1] = cos(pose->heading) * cos(pitch);
        camera.axis[1] = sin(pose->heading) * cos(pitch);
        camera.axis[2] = -sin(pitch);
        camera.turned[0] = -camera.axis[1];
    }
    return camera;
}

double migrad_camera_spread(const struct likelihood *likelihood, const migrad_pose *pose,
                            double share)
{
    // the peak of an inverse square is not its greatest response
    if (likelihood->cone_slope == 0 || likelihood->model.shape == MIGRAD_INVERSE_SQUARE)
        return INFINITY;
    const struct camera camera = migrad_shape_camera(likelihood, pose);
    const double c = camera.edge + log(share) / camera.rate,
                 height = MAX(pose->position[2] - likelihood->space->min[2], 0);
    return c > 0 && height > 0 ? height * sqrt(1 - c * c) / c : INFINITY;
}

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Multiplies one point's derivatives by the window's, by the product and chain rules. */
static void differentiate(const struct camera *camera, const double offset[3], double window,
                          double shape, double *gradient, double *hessian)
{
    const double length = sqrt(dot(offset, offset)), inverse = length > 0 ? 1 / length : 0,
                 *axis = camera->axis;
    const double way[3] = {offset[0] * inverse, offset[1] * inverse, offset[2] * inverse},
                 c = dot(axis, way);
    const double first = camera->rate * window * (1 - window),
                 second = camera->rate * first * (1 - 2 * window);
    double by[AXES] = {[MIGRAD_HEADING] = dot(camera->turned, way)}, twice[AXES][AXES] = {{0}};
    twice[MIGRAD_HEADING][MIGRAD_HEADING] = -(axis[0] * way[0] + axis[1] * way[1]);
    for (int a = 0; a < (camera->is_level ? 2 : 3); a++) {
        by[a] = (c * way[a] - axis[a]) * inverse;
        twice[a][MIGRAD_HEADING] = twice[MIGRAD_HEADING][a] =
            (by[MIGRAD_HEADING] * way[a] - camera->turned[a]) * inverse;
        for (int b = 0; b < (camera->is_level ? 2 : 3); b++)
            twice[a][b] =
                (c * (3 * way[a] * way[b] - (a == b)) - axis[a] * way[b] - way[a] * axis[b]) *
                square(inverse);
    }
    for (int i = 0; hessian && i < AXES_SQUARED; i++) {
        const int a = i / AXES, b = i % AXES;
        hessian[i] = window * hessian[i] +
                     first * (gradient[a] * by[b] + by[a] * gradient[b] + shape * twice[a][b]) +
                     shape * second * by[a] * by[b];
    }
    for (int a = 0; a < AXES; a++)
        gradient[a] = window * gradient[a] + shape * first * by[a];
}

void migrad_shape_window(const struct likelihood *likelihood, const migrad_pose *pose,
                         const double *points, size_t count, double *shape, double *gradient,
                         double *hessian)
{
    const struct camera camera = migrad_shape_camera(likelihood, pose);
    double offsets[BATCH][3], window[BATCH];
    for (size_t i = 0; i < count; i++) {
        for (size_t axis = 0; axis < 3; axis++)
            offsets[i][axis] =
                axis == 2 && camera.is_level ? 0 : points[3 * i + axis] - pose->position[axis];
        const double length = sqrt(dot(offsets[i], offsets[i]));
        window[i] =
            camera.rate * (camera.edge - (length > 0 ? dot(camera.axis, offsets[i]) / length : 1));
    }
    likelihood->math->exp(window, count);
    for (size_t i = 0; i < count; i++)
        window[i] = 1 / (1 + window[i]);
    for (size_t i = 0; gradient && i < count; i++)
        differentiate(&camera, offsets[i], window[i], shape[i], gradient + AXES * i,
                      hessian ? hessian + AXES_SQUARED * i : NULL);
    for (size_t i = 0; i < count; i++)
        shape[i] *= window[i];
}
