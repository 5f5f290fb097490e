#include "core/scalar.h"
#include "core/status.h"
#include "likelihood/shapes.h"

#include <string.h>

static migrad_status check_model(const migrad_model *model, migrad_error *error)
{
    if ((unsigned)model->shape > MIGRAD_CUSTOM)
        return REFUSE(error, "shape %d is not a migrad_shape", (int)model->shape);
    if ((model->shape == MIGRAD_CUSTOM) != (model->callback != NULL))
        return REFUSE(error, "a callback and the shape MIGRAD_CUSTOM go together");
    if (!(model->range > 1e-100 && model->range < 1e100))
        return REFUSE(error, "the range (or sigma, or scale) is %g; it must be positive and finite",
                      model->range);
    TRY(migrad_check_amount(model->steepness, "steepness", error));
    TRY(migrad_check_probability(model->miss, "miss (or survive_near)", error));
    TRY(migrad_check_probability(model->floor, "floor", error));
    TRY(migrad_check_probability(model->leak, "the leak (false_positive or background)", error));
    if (model->floor + model->miss > 1 + 1e-12)
        return REFUSE(error, "floor (%g) and miss (%g) add up to more than 1", model->floor,
                      model->miss);
    if ((unsigned)model->looks > MIGRAD_DOWN ||
        (model->looks == MIGRAD_DOWN &&
         !(model->field_of_view > 0 && model->field_of_view <= M_PI)))
        return REFUSE(error,
                      "a camera looks ahead, or down with a field_of_view of at most half a turn");
    if (!(model->field_of_view >= 0 && model->field_of_view <= 2 * M_PI))
        return REFUSE(error, "field_of_view is %g radians, outside [0, 2 pi]",
                      model->field_of_view);
    return MIGRAD_OK;
}

double migrad_likelihood_reach(const struct likelihood *likelihood, double share,
                               double position_error)
{
    const migrad_model *model = &likelihood->model;
    const double decay = -log(share), blur = position_error / 1.7;
    switch (model->shape) {
    case MIGRAD_LOGISTIC:
        return model->range + decay * hypot(1 / model->steepness, blur);
    case MIGRAD_DISK:
        return model->range + decay * blur;
    case MIGRAD_GAUSSIAN:
        return hypot(model->range, position_error) * sqrt(2 * decay);
    case MIGRAD_EXPONENTIAL:
        return model->range * decay;
    default:
        return model->range;
    }
}

migrad_status migrad_likelihood_init(struct likelihood *likelihood, const migrad_model *model,
                                     const migrad_space *space, migrad_isa isa, migrad_error *error)
{
    migrad_model *own = &likelihood->model;
    TRY(migrad_adopt(own, sizeof *own, model, "model", error));
    TRY(check_model(own, error));
    if (own->steepness == 0)
        own->steepness = 2 / own->range;
    likelihood->space = space;
    likelihood->math = SIMD_PICK(isa, migrad_vector_math);
    likelihood->is_camera = own->field_of_view > 0 && own->field_of_view < 2 * M_PI;
    likelihood->directional = likelihood->is_camera && own->looks == MIGRAD_AHEAD;
    likelihood->is_blocked = space->floor.free && !own->through_walls;
    likelihood->sight = NULL;
    likelihood->radial = SIMD_PICK(isa, migrad_shape_radial);
    return MIGRAD_OK;
}

/* The derivatives of a batch, zeroed; NULL if they are not wanted. */
static double *cleared(double *derivatives, size_t first, size_t count, size_t width)
{
    return derivatives ? memset(derivatives + first * width, 0, count * width * sizeof(double))
                       : NULL;
}

static void rescale(double *values, size_t count, double base, double height)
{
    for (size_t i = 0; values && i < count; i++)
        values[i] = base + height * values[i];
}

struct likelihood migrad_likelihood_at(const struct likelihood *likelihood, const migrad_pose *pose,
                                       double reach, struct sight *sight)
{
    struct likelihood copy = *likelihood;
    if (copy.is_blocked && sight->unit == 0)
        migrad_sight_trace(sight, &copy.space->floor, pose->position, reach);
    copy.sight = sight;
    return copy;
}

/* The edges of shadows are sharp, so they add nothing to the derivatives. */
static void hide(const struct likelihood *likelihood, const migrad_pose *pose, const double *points,
                 size_t count, double *shape, double *gradient, double *hessian)
{
    double is_seen[BATCH];
    for (size_t i = 0; !likelihood->sight && i < count; i++)
        is_seen[i] = shape[i] > 1e-12;
    migrad_sight_mask(likelihood->sight, &likelihood->space->floor, pose->position, points, count,
                      is_seen);
    for (size_t i = 0; i < count; i++)
        shape[i] *= is_seen[i];
    for (size_t i = 0; gradient && i < count; i++) {
        rescale(gradient + AXES * i, AXES, 0, is_seen[i]);
        rescale(hessian ? hessian + AXES_SQUARED * i : NULL, AXES_SQUARED, 0, is_seen[i]);
    }
}

migrad_status migrad_likelihood_evaluate(const struct likelihood *likelihood,
                                         const migrad_pose *pose, const double *points,
                                         size_t count, double *chance, double *gradient,
                                         double *hessian, migrad_error *error)
{
    const migrad_model *model = &likelihood->model;
    const double height = MAX(1 - model->floor - model->miss, 0);
    for (size_t first = 0; first < count;
         first += BATCH, points += (size_t)3 * BATCH, chance += BATCH) {
        const size_t batch = MIN(count - first, BATCH);
        double *slope = cleared(gradient, first, batch, AXES);
        double *bend = cleared(hessian, first, batch, AXES_SQUARED);
        if (model->shape == MIGRAD_CUSTOM)
            TRY(migrad_shape_custom(likelihood, pose, points, batch, chance, slope, bend, error));
        else
            likelihood->radial(likelihood, pose, points, batch, chance, slope, bend);
        if (likelihood->is_camera && model->shape != MIGRAD_CUSTOM)
            migrad_shape_window(likelihood, pose, points, batch, chance, slope, bend);
        if (likelihood->is_blocked)
            hide(likelihood, pose, points, batch, chance, slope, bend);
        likelihood->math->affine(chance, batch, model->floor, height);
        rescale(slope, batch * AXES, 0, height);
        rescale(bend, batch * AXES_SQUARED, 0, height);
    }
    return MIGRAD_OK;
}

void migrad_likelihood_log_quiet(const struct likelihood *likelihood, double exposure,
                                 double *chance, size_t count)
{
    rescale(chance, count, 0, -1);
    likelihood->math->log1p(chance, count);
    rescale(chance, count, 0, exposure);
}

migrad_status migrad_model_evaluate(const migrad_model *model, const migrad_space *space,
                                    const migrad_pose *pose, const double *points, size_t count,
                                    double *chance, double *gradient, double *hessian,
                                    migrad_error *error)
{
    if (!model || !space || !pose || !points || !chance || (hessian && !gradient))
        return REFUSE(error, "need a model, a space, a pose, points, room for the chances, and "
                             "room for the gradient with the Hessian");
    TRY(migrad_pose_check(pose, error));
    for (size_t i = 0; i < 3 * count; i++) {
        if (!isfinite(points[i]))
            return REFUSE(error, "point %zu is not finite", i / 3);
    }
    struct likelihood likelihood;
    migrad_isa isa = MIGRAD_ISA_BEST;
    TRY(migrad_isa_resolve(&isa, error));
    TRY(migrad_likelihood_init(&likelihood, model, space, isa, error));
    return migrad_likelihood_evaluate(&likelihood, pose, points, count, chance, gradient, hessian,
                                      error);
}
