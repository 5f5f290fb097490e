/* A user's shape: checked, cut off at its support, and differenced where it has no derivatives. */
#include "core/scalar.h"
#include "core/status.h"
#include "likelihood/shapes.h"

#include <string.h>

struct batch {
    const migrad_model *model;
    const double *points;
    size_t count;
};

/* Moves the pose along an axis by about `share` of that axis's scale, and returns how far. */
static double nudge(const migrad_model *model, migrad_pose *pose, size_t axis, double share)
{
    double *coordinate = axis == MIGRAD_HEADING ? &pose->heading : &pose->position[axis];
    const double before = *coordinate;
    *coordinate += axis == MIGRAD_HEADING ? share : share * model->range;
    return *coordinate - before;
}

static void call(const struct batch *batch, const migrad_pose *pose, double *shape,
                 double *gradient, double *hessian);

/* Central differences of the values (`width` 1) or of the gradients (`width` AXES). */
static void difference(const struct batch *batch, const migrad_pose *pose, size_t width,
                       double *result)
{
    const double share = width == 1 ? 1e-5 : 1e-4;
    for (size_t axis = 0; axis < AXES; axis++) {
        double shape[2][BATCH], gradient[2][BATCH * AXES], span = 0;
        for (int side = 0; side < 2; side++) {
            migrad_pose moved = *pose;
            span += fabs(nudge(batch->model, &moved, axis, side ? share : -share));
            memset(gradient[side], 0, batch->count * AXES * sizeof(double));
            call(batch, &moved, shape[side], width == 1 ? NULL : gradient[side], NULL);
        }
        for (size_t i = 0; i < batch->count * width; i++)
            result[AXES * i + axis] =
                (width == 1 ? shape[1][i] - shape[0][i] : gradient[1][i] - gradient[0][i]) / span;
    }
}

static void call(const struct batch *batch, const migrad_pose *pose, double *shape,
                 double *gradient, double *hessian)
{
    const migrad_model *model = batch->model;
    model->callback(pose, batch->points, batch->count, shape,
                    model->derivatives >= 1 ? gradient : NULL,
                    model->derivatives >= 2 ? hessian : NULL, model->user_data);
    if (gradient && model->derivatives < 1)
        difference(batch, pose, 1, gradient);
    if (hessian && model->derivatives < 2)
        difference(batch, pose, AXES, hessian);
}

/* Zeroes the derivatives of a point beyond the support; false if others are not finite. */
static bool settle(double *derivatives, size_t point, size_t width, bool beyond)
{
    double sum = 0;
    for (size_t i = point * width; derivatives && i < (point + 1) * width; i++)
        sum += derivatives[i] = beyond ? 0 : derivatives[i];
    return isfinite(sum);
}

migrad_status migrad_shape_custom(const struct likelihood *likelihood, const migrad_pose *pose,
                                  const double *points, size_t count, double *shape,
                                  double *gradient, double *hessian, migrad_error *error)
{
    call(&(struct batch){&likelihood->model, points, count}, pose, shape, gradient, hessian);
    for (size_t i = 0; i < count; i++) {
        const bool beyond =
            distance_squared(pose->position, points + 3 * i) > square(likelihood->model.range);
        shape[i] = beyond ? 0 : shape[i];
        if (!(shape[i] >= 0 && shape[i] <= 1))
            return migrad_check_probability(shape[i], "a value from the model's callback", error);
        if (gradient &&
            !(settle(gradient, i, AXES, beyond) && settle(hessian, i, AXES_SQUARED, beyond)))
            return REFUSE(error, "a derivative of the model's callback is not finite");
    }
    return MIGRAD_OK;
}
