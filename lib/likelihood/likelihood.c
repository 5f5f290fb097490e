#include "core/scalar.h"
#include "core/status.h"
#include "likelihood/shapes.h"

#include <string.h>

/* A logistic of steepness c is close to a normal edge whose deviation is this over c. */
static const double NORMAL_EDGE = 1.7;

/* A point is placed to this share of the scale: by yes or no, and at best by counts under an
 * inverse square. Sightings place it within this many of their errors, which holds 96% of single
 * ones. */
static const double PLACED_BY_SHAPE = 0.5, PLACED_BY_INVERSE_SQUARE = 1.0 / 6, PLACED_BY_ERRORS = 4;

/* An inverse square's scale is at most this share of the area's diagonal. */
static const double WIDEST_SCALE = 0.125;

/* In ranges or radians: single precision cannot place a sighting more closely. */
static const double LEAST_ERROR = 1e-6;

/* Refuses the fields that belong to another kind of sensor, which would be silently ignored. */
static migrad_status check_report(const migrad_model *model, migrad_error *error)
{
    if ((unsigned)model->reports > MIGRAD_COUNTS)
        return REFUSE(error, "reports is %d, which is not a migrad_report", (int)model->reports);
    TRY(migrad_check_amount(model->rate, "the rate", error));
    TRY(migrad_check_amount(model->range_error, "the error of the range", error));
    TRY(migrad_check_amount(model->range_share, "the error's share of the range", error));
    TRY(migrad_check_amount(model->bearing_error, "the error of the bearing", error));
    TRY(migrad_check_amount(model->location_error, "the error of the location", error));
    const bool counts = model->reports == MIGRAD_COUNTS,
               has_error = model->range_error + model->range_share + model->bearing_error +
                               model->location_error >
                           0;
    const double errors[] = {model->range_error / model->range, model->range_share,
                             model->bearing_error, model->location_error / model->range};
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++) {
        if (errors[i] > 0 && errors[i] < LEAST_ERROR)
            return REFUSE(error,
                          "an error of a sighting is below the limit of %g ranges or radians",
                          LEAST_ERROR);
    }
    if (has_error != (model->reports == MIGRAD_SIGHTINGS))
        return REFUSE(error, has_error ? "only a sensor that reports sightings has errors"
                                       : "a sensor that reports sightings needs their error: of "
                                         "the range, the bearing or the location");
    if (counts != (model->rate > 0))
        return REFUSE(error, counts ? "a sensor that reports counts needs a positive rate"
                                    : "only a sensor that reports counts has a rate");
    if (model->shape == MIGRAD_INVERSE_SQUARE && !counts)
        return REFUSE(error, "an inverse square is a shape only for a sensor that reports counts");
    if (model->reports != MIGRAD_YES_NO && model->floor != 0)
        return REFUSE(error, "only a yes-or-no model has a floor");
    if (counts && model->miss != 0)
        return REFUSE(error, "a sensor that reports counts has a rate, and no miss");
    return (model->reports == MIGRAD_YES_NO ? migrad_check_probability : migrad_check_amount)(
        model->leak, "the leak (false_positive or background)", error);
}

static migrad_status check_model(const migrad_model *model, migrad_error *error)
{
    if ((unsigned)model->shape > MIGRAD_INVERSE_SQUARE)
        return REFUSE(error, "shape %d is not a migrad_shape", (int)model->shape);
    if ((model->shape == MIGRAD_CUSTOM) != (model->callback != NULL))
        return REFUSE(error, "a callback and the shape MIGRAD_CUSTOM go together");
    if (!(model->range > 1e-100 && model->range < 1e100))
        return REFUSE(error,
                      "the range (or sigma, scale or core) is %g; it must be positive and finite",
                      model->range);
    TRY(migrad_check_amount(model->steepness, "steepness", error));
    TRY(migrad_check_probability(model->miss, "miss (or survive_near)", error));
    TRY(migrad_check_probability(model->floor, "floor", error));
    TRY(check_report(model, error));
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
    const double decay = -log(share), blur = position_error / NORMAL_EDGE;
    switch (model->shape) {
    case MIGRAD_LOGISTIC:
        return model->range + decay * hypot(1 / model->steepness, blur);
    case MIGRAD_DISK:
        return model->range + decay * blur;
    case MIGRAD_GAUSSIAN:
        return hypot(model->range, position_error) * sqrt(2 * decay);
    case MIGRAD_EXPONENTIAL:
        return model->range * decay;
    case MIGRAD_INVERSE_SQUARE:
        return sqrt((square(likelihood->scale) + square(model->range)) / share -
                    square(model->range));
    default:
        return model->range;
    }
}

/* Exact for a Gaussian, and matched in width otherwise. */
struct profile migrad_shape_profile(const struct likelihood *likelihood, double position_error)
{
    const migrad_model *model = &likelihood->model;
    const int dimensions = likelihood->space->dimensions;
    struct profile profile = {model->shape, model->range, 1, model->steepness,
                              (dimensions - 1) * square(position_error)};
    if (model->shape == MIGRAD_GAUSSIAN) {
        if (position_error > 0) {
            profile.range = hypot(model->range, position_error);
            profile.height = pow(model->range / profile.range, dimensions);
        }
        profile.rate = -0.5 / square(profile.range);
        profile.blur = 0;
    } else if (model->shape == MIGRAD_EXPONENTIAL) {
        profile.rate = -1 / model->range;
    } else if (model->shape == MIGRAD_INVERSE_SQUARE) {
        profile.height = 1 / square(model->range);
    } else if (model->shape != MIGRAD_CUSTOM && position_error > 0) {
        const double edge = model->shape == MIGRAD_DISK ? 0 : 1 / model->steepness;
        profile.shape = MIGRAD_LOGISTIC;
        profile.rate = 1 / hypot(edge, position_error / NORMAL_EDGE);
    }
    return profile;
}

void migrad_likelihood_set_scale(struct likelihood *likelihood, double strength)
{
    const migrad_model *model = &likelihood->model;
    likelihood->scale = model->range;
    likelihood->finest = likelihood->coarsest = PLACED_BY_SHAPE * model->range;
    if (model->shape == MIGRAD_INVERSE_SQUARE) {
        // where a second's counts from a point equal the background's or, if that is low, one
        const double level = sqrt(strength * model->rate / MAX(model->leak, 1)),
                     widest =
                         WIDEST_SCALE * distance(likelihood->space->min, likelihood->space->max);
        likelihood->scale = fmax(MIN(level, widest), model->range);
        likelihood->finest = PLACED_BY_INVERSE_SQUARE * likelihood->scale;
        likelihood->coarsest = likelihood->scale;
    } else if (model->reports == MIGRAD_SIGHTINGS) {
        // a range or a bearing alone crosses with others, so the larger error stands for both
        const double usual = model->range / 2,
                     worst = fmax(MAX(model->location_error, model->bearing_error * usual),
                                  hypot(model->range_error, model->range_share * usual));
        likelihood->finest = MIN(likelihood->finest, PLACED_BY_ERRORS * worst);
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
    likelihood_set_space(likelihood, space);
    likelihood->math = SIMD_PICK(isa, migrad_vector_math);
    likelihood->is_camera = own->field_of_view > 0 && own->field_of_view < 2 * M_PI;
    likelihood->directional = likelihood->is_camera && own->looks == MIGRAD_AHEAD;
    likelihood->cone_slope =
        own->looks == MIGRAD_DOWN && own->shape != MIGRAD_CUSTOM ? tan(own->field_of_view / 2) : 0;
    likelihood->has_strength = true;
    likelihood->trace = SIMD_PICK(isa, migrad_sight_trace);
    likelihood->radial = SIMD_PICK(isa, migrad_shape_radial);
    migrad_likelihood_set_scale(likelihood, 1);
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

/* The edges of shadows are sharp, so they add nothing to the derivatives. */
static void hide(const struct likelihood *likelihood, const migrad_pose *pose, const double *points,
                 size_t count, double *shape, double *gradient, double *hessian)
{
    const struct floor *floor = &likelihood->space->floor;
    double eye[3];
    place_eye(floor, pose->position, eye);
    for (size_t i = 0; i < count; i++) {
        if (shape[i] > 1e-12 && migrad_floor_is_clear(floor, floor->free, eye, points + 3 * i))
            continue;
        shape[i] = 0;
        cleared(gradient, i, 1, AXES);
        cleared(hessian, i, 1, AXES_SQUARED);
    }
}

migrad_status migrad_likelihood_evaluate(const struct likelihood *likelihood,
                                         const migrad_pose *pose, const double *points,
                                         size_t count, double *chance, double *gradient,
                                         double *hessian, migrad_error *error)
{
    const migrad_model *model = &likelihood->model;
    const double height = model_height(model);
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
