/* The work is in short passes, which the processor overlaps better than one long one. They hold a
 * shape as the odds against it, 1 / shape − 1, which keeps its precision near both 0 and 1. */
#include "likelihood/view.h"

#include "core/floats.h"
#include "core/status.h"
#include "likelihood/shapes.h"
#include "likelihood/sighting.h"

static const float HIDDEN = 1e18F; // the odds against a shape of 0

struct offsets {
    floats x, y, z;
};

INLINE struct offsets offsets_of(const struct view *view, const struct pack *packs, size_t point)
{
    floats along[3];
    for (int axis = 0; axis < 3; axis++)
        along[axis] =
            to_floats(INTS(PACKED(packs, point, axis)) - view->origin[axis]) * view->unit[axis] +
            view->rest[axis];
    return (struct offsets){along[0], along[1], along[2]};
}

INLINE floats squared(struct offsets to)
{
    return to.x * to.x + to.y * to.y + to.z * to.z;
}

/* Writes the odds or, for the shapes that have one, their exponent. */
INLINE void radial(const struct view *restrict view, const struct pack *packs, size_t count,
                   float *restrict odds)
{
    const migrad_shape shape = view->shape;
    const float start = shape == MIGRAD_LOGISTIC ? 1 : 0;
    for (size_t i = 0; i < count; i += WIDTH) {
        const floats length = squared(offsets_of(view, packs, i)) + view->blur;
        if (shape == MIGRAD_INVERSE_SQUARE)
            FLOATS(odds + i) = length;
        else if (shape == MIGRAD_DISK)
            FLOATS(odds + i) = floats_where(length > 1, floats_all(HIDDEN));
        else if (shape == MIGRAD_GAUSSIAN)
            FLOATS(odds + i) = view->steepness * length;
        else
            FLOATS(odds + i) = view->steepness * (floats_sqrt(length) - start);
    }
}

INLINE void exponentiate(migrad_shape shape, size_t count, float *odds)
{
    for (size_t i = 0; shape == MIGRAD_LOGISTIC && i < count; i += WIDTH)
        FLOATS(odds + i) = floats_exp(FLOATS(odds + i));
    for (size_t i = 0; (shape == MIGRAD_GAUSSIAN || shape == MIGRAD_EXPONENTIAL) && i < count;
         i += WIDTH)
        FLOATS(odds + i) = -floats_chance(FLOATS(odds + i));
}

static void apply_window(const struct view *restrict view, const struct pack *packs, size_t count,
                         float *restrict odds)
{
    float power[BATCH];
    for (size_t i = 0; i < count; i += WIDTH) {
        struct offsets to = offsets_of(view, packs, i);
        to.z *= view->rise;
        const floats length = floats_sqrt(squared(to)),
                     ahead = view->axis[0] * to.x + view->axis[1] * to.y + view->axis[2] * to.z,
                     cosine = floats_select(length > 0, ahead / length, floats_all(1));
        FLOATS(power + i) = view->edge_rate * (view->edge - cosine);
    }
    for (size_t i = 0; i < count; i += WIDTH)
        FLOATS(odds + i) =
            floats_min(FLOATS(odds + i) + (1 + FLOATS(odds + i)) * floats_exp(FLOATS(power + i)),
                       floats_all(HIDDEN));
}

INLINE ints is_seen(const struct view *view, struct offsets to)
{
    const floats east = to.x + view->from_eye[0], north = to.y + view->from_eye[1];
    const floats side = 1 + east / (floats_abs(east) + floats_abs(north) + 1e-20F),
                 turn = 2 - floats_select(north < 0, -side, side);
    const ints ray = to_ints(turn * (RAYS / 4.0F)) & (RAYS - 1);
    const floats depth = to_floats(look_up_byte(view->sight->depth, ray)) * view->depth_unit;
    return east * east + north * north <= depth * depth;
}

INLINE ints is_in_support(const struct view *view, const struct pack *packs, size_t point)
{
    const struct offsets to = offsets_of(view, packs, point);
    ints is_near = (INTS(PACKED(packs, point, 0)) >= 0) & (squared(to) <= 1);
    if (view->sight)
        is_near &= is_seen(view, to);
    return is_near;
}

static migrad_status ask(const struct view *view, const struct pack *packs, const uint32_t *asked,
                         size_t count, float *odds, migrad_error *error)
{
    double points[BATCH][3], values[BATCH];
    for (size_t i = 0; i < count; i++)
        pack_position(view->model->space, packs, asked[i], points[i]);
    TRY(migrad_shape_custom(view->model, view->pose, points[0], count, values, NULL, NULL, error));
    for (size_t i = 0; i < count; i++)
        odds[asked[i]] = (float)((1 - values[i]) / (values[i] + 1 / (double)HIDDEN));
    return MIGRAD_OK;
}

/* The callback is asked only about points that are in sight and within its support. */
static migrad_status call_back(const struct view *view, const struct pack *packs, size_t count,
                               float *odds, migrad_error *error)
{
    uint32_t asked[BATCH];
    for (size_t i = 0; i < count; i += WIDTH)
        FLOATS(odds + i) = floats_all(HIDDEN);
    for (size_t i = 0, waiting = 0; i < count; i += WIDTH) {
        waiting += list_lanes(is_in_support(view, packs, i), (uint32_t)i, asked + waiting);
        if (waiting && (waiting + WIDTH > BATCH || i + WIDTH == count)) {
            TRY(ask(view, packs, asked, waiting, odds, error));
            waiting = 0;
        }
    }
    return MIGRAD_OK;
}

/* Hides what is outside a camera's window, or behind a wall. */
static void mask(const struct view *view, const struct pack *packs, size_t count, float *odds)
{
    for (size_t i = 0; view->edge_rate > 0 && i < count; i += BATCH)
        apply_window(view, packs + i / PACK, MIN(count - i, BATCH), odds + i);
    for (size_t i = 0; view->sight && i < count; i += WIDTH)
        FLOATS(odds + i) = floats_select(is_seen(view, offsets_of(view, packs, i)),
                                         FLOATS(odds + i), floats_all(HIDDEN));
}

INLINE migrad_status find_odds(const struct view *const *views, size_t view_count,
                               const struct pack *packs, size_t count, float *const *odds,
                               migrad_error *error)
{
    migrad_status status = MIGRAD_OK;
    for (size_t i = 0; i < view_count; i++) {
        if (views[i]->shape != MIGRAD_CUSTOM) {
            radial(views[i], packs, count, odds[i]);
            continue;
        }
        const migrad_status own = call_back(views[i], packs, count, odds[i], error);
        status = own == MIGRAD_OK ? status : own;
    }
    for (size_t i = 0; i < view_count; i++)
        exponentiate(views[i]->shape, count, odds[i]);
    for (size_t i = 0; i < view_count; i++) {
        if ((views[i]->edge_rate > 0 || views[i]->sight) && views[i]->shape != MIGRAD_CUSTOM)
            mask(views[i], packs, count, odds[i]);
    }
    return status;
}

INLINE ints is_felt(const struct view *view, const struct pack *packs, size_t point, floats odds)
{
    return (INTS(PACKED(packs, point, 0)) >= 0) & (odds < view->faintest);
}

migrad_status SIMD_NAME(migrad_view_chances)(const struct view *view, const struct pack *packs,
                                             size_t count, float *numbers, migrad_error *error)
{
    const size_t points = PACK * count;
    const migrad_status status = find_odds(&view, 1, packs, points, &numbers, error);
    const float floor = view->floor, height = view->height;
    for (size_t i = 0; i < points; i += WIDTH) {
        const floats odds = FLOATS(numbers + i);
        FLOATS(numbers + i) =
            floats_where(is_felt(view, packs, i, odds), floor + height / (1 + odds));
    }
    for (size_t i = 0; view->model->model.reports != MIGRAD_YES_NO && i < points; i += WIDTH)
        FLOATS(numbers + i) = floats_chance(FLOATS(numbers + i));
    return status;
}

/* −log(1 − k) is log(1 + k / (1 − k)), and those odds need no subtraction. */
INLINE void odds_of_firing(const struct view *restrict view, const struct pack *packs, size_t count,
                           float *restrict numbers)
{
    for (size_t i = 0; i < count; i += WIDTH) {
        const floats odds = FLOATS(numbers + i), quiet = (1 - view->floor) * odds + view->miss,
                     fired = view->floor * (1 + odds) + view->height;
        FLOATS(numbers + i) = floats_where(is_felt(view, packs, i, odds), fired / quiet);
    }
}

INLINE void rates_of_odds(const struct view *restrict view, size_t count, float *restrict numbers)
{
    const floats certain = floats_all(CERTAIN_RATE * MAX(view->exposure, 1));
    for (size_t i = 0; i < count; i += WIDTH) {
        const floats odds = FLOATS(numbers + i);
        FLOATS(numbers + i) =
            floats_select(odds < INFINITY, view->exposure * floats_log1p(odds), certain);
    }
}

/* A sighting's squared error, in its widths, and the product of its precisions. */
struct misfits {
    float misfit[BATCH], precision[BATCH];
};

static void add_location(const struct view *restrict view, const struct pack *packs, size_t count,
                         struct misfits *restrict misfits)
{
    const float *seen = view->sighting.offset, each = 1 / view->sighting.variance,
                height = view->sighting.has & MIGRAD_HAS_HEIGHT ? 1.0F : 0.0F;
    for (size_t i = 0; i < count; i += WIDTH) {
        const struct offsets to = offsets_of(view, packs, i);
        FLOATS(misfits->misfit + i) =
            each *
            squared((struct offsets){to.x - seen[0], to.y - seen[1], (to.z - seen[2]) * height});
        FLOATS(misfits->precision + i) = floats_all(each * each * (height > 0 ? each : 1));
    }
}

static void add_range(const struct view *restrict view, const struct pack *packs, size_t count,
                      struct misfits *restrict misfits)
{
    for (size_t i = 0; i < count; i += WIDTH) {
        const floats length = squared(offsets_of(view, packs, i)),
                     gap = floats_sqrt(length) - view->sighting.range,
                     precision =
                         1 / (view->sighting.variance + view->sighting.variance_share * length);
        FLOATS(misfits->misfit + i) = gap * gap * precision;
        FLOATS(misfits->precision + i) = precision;
    }
}

static void add_bearing(const struct view *restrict view, const struct pack *packs, size_t count,
                        struct misfits *restrict misfits)
{
    const float *direction = view->sighting.direction;
    for (size_t i = 0; i < count; i += WIDTH) {
        const struct offsets to = offsets_of(view, packs, i);
        const floats squared_ground = to.x * to.x + to.y * to.y + 1e-20F,
                     ground = floats_sqrt(squared_ground), east = to.x - ground * direction[0],
                     north = to.y - ground * direction[1],
                     per_across = 1 / floats_min(view->sighting.bearing * squared_ground +
                                                     view->sighting.across,
                                                 (float)WIDEST_BEARING * squared_ground);
        FLOATS(misfits->misfit + i) += (east * east + north * north) * per_across;
        FLOATS(misfits->precision + i) *= squared_ground * per_across;
    }
}

/* Multiplies by migrad_sighting_density(), without its constant factor. */
static void apply_sighting(const struct view *restrict view, const struct pack *packs, size_t count,
                           float *restrict rates)
{
    const uint32_t has = view->sighting.has;
    const int dimensions = sighting_dimensions(has);
    struct misfits misfits;
    if (has & MIGRAD_HAS_LOCATION)
        add_location(view, packs, count, &misfits);
    else if (has & MIGRAD_HAS_RANGE)
        add_range(view, packs, count, &misfits);
    for (size_t i = 0; dimensions == 1 && has & MIGRAD_HAS_BEARING && i < count; i += WIDTH) {
        FLOATS(misfits.misfit + i) = floats_all(0);
        FLOATS(misfits.precision + i) = floats_all(1);
    }
    if (has & MIGRAD_HAS_BEARING)
        add_bearing(view, packs, count, &misfits);
    for (size_t i = 0; i < count; i += WIDTH) {
        // the power of the tail is (4 + dimensions) / 2, and the root takes any half
        const floats tail = 1 / (1 + floats_min(FLOATS(misfits.misfit + i), floats_all(1e6F)) *
                                         (1.0F / STUDENT_FREEDOM));
        floats whole = tail * tail, rooted = FLOATS(misfits.precision + i);
        if (dimensions > 1)
            whole *= tail;
        if (dimensions != 2)
            rooted *= tail;
        FLOATS(rates + i) *= whole * floats_sqrt(rooted);
    }
}

/* For sightings and counts, whose rates are in proportion to the shape. */
static void rates_of_shapes(const struct view *view, const struct pack *packs, size_t count,
                            float *numbers)
{
    const float height = (float)MIN((double)view->height * view->exposure, 1e20);
    for (size_t i = 0; i < count; i += WIDTH) {
        const floats odds = FLOATS(numbers + i);
        FLOATS(numbers + i) = floats_where(is_felt(view, packs, i, odds), height / (1 + odds));
    }
    for (size_t i = 0; view->sighting.has && i < count; i += BATCH)
        apply_sighting(view, packs + i / PACK, MIN(count - i, BATCH), numbers + i);
}

migrad_status SIMD_NAME(migrad_views_rates)(const struct view *const *views, size_t view_count,
                                            const struct pack *packs, size_t count,
                                            float *const *rates, migrad_error *error)
{
    const size_t points = PACK * count;
    const migrad_status status = find_odds(views, view_count, packs, points, rates, error);
    for (size_t i = 0; i < view_count; i++) {
        if (views[i]->model->model.reports == MIGRAD_YES_NO)
            odds_of_firing(views[i], packs, points, rates[i]);
        else
            rates_of_shapes(views[i], packs, points, rates[i]);
    }
    for (size_t i = 0; i < view_count; i++) {
        if (views[i]->model->model.reports == MIGRAD_YES_NO)
            rates_of_odds(views[i], points, rates[i]);
    }
    return status;
}

migrad_status SIMD_NAME(migrad_view_rates)(const struct view *view, const struct pack *packs,
                                           size_t count, float *numbers, migrad_error *error)
{
    return SIMD_NAME(migrad_views_rates)(&view, 1, packs, count, &numbers, error);
}
