/* The work is in short passes, which the processor overlaps better than one long one. */
#include "likelihood/view.h"

#include "core/floats.h"
#include "core/status.h"
#include "likelihood/shapes.h"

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

static void radial(const struct view *restrict view, const struct pack *packs, size_t count,
                   float *restrict shape)
{
    const float start = view->shape == MIGRAD_LOGISTIC ? 1 : 0;
    for (size_t i = 0; i < count; i += WIDTH) {
        const floats length = squared(offsets_of(view, packs, i)) + view->blur;
        if (view->shape == MIGRAD_DISK)
            FLOATS(shape + i) = floats_where(length <= 1, floats_all(1));
        else if (view->shape == MIGRAD_GAUSSIAN)
            FLOATS(shape + i) = view->rate * length;
        else
            FLOATS(shape + i) = view->rate * (floats_sqrt(length) - start);
    }
    for (size_t i = 0; view->shape != MIGRAD_DISK && i < count; i += WIDTH)
        FLOATS(shape + i) = floats_exp(FLOATS(shape + i));
    for (size_t i = 0; view->shape == MIGRAD_LOGISTIC && i < count; i += WIDTH)
        FLOATS(shape + i) = 1 / (1 + FLOATS(shape + i));
}

static void apply_window(const struct view *restrict view, const struct pack *packs, size_t count,
                         float *restrict shape)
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
        FLOATS(shape + i) /= 1 + floats_exp(FLOATS(power + i));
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
                         size_t count, float *shape, migrad_error *error)
{
    double points[BATCH][3], values[BATCH];
    for (size_t i = 0; i < count; i++)
        pack_position(view->model->space, packs, asked[i], points[i]);
    TRY(migrad_shape_custom(view->model, view->pose, points[0], count, values, NULL, NULL, error));
    for (size_t i = 0; i < count; i++)
        shape[asked[i]] = (float)values[i];
    return MIGRAD_OK;
}

/* The callback is asked only about points that are in sight and within its support. */
static migrad_status call_back(const struct view *view, const struct pack *packs, size_t count,
                               float *shape, migrad_error *error)
{
    uint32_t asked[BATCH];
    memset(shape, 0, count * sizeof *shape);
    for (size_t i = 0, waiting = 0; i < count; i += WIDTH) {
        waiting += list_lanes(is_in_support(view, packs, i), (uint32_t)i, asked + waiting);
        if (waiting && (waiting + WIDTH > BATCH || i + WIDTH == count)) {
            TRY(ask(view, packs, asked, waiting, shape, error));
            waiting = 0;
        }
    }
    return MIGRAD_OK;
}

/* log(1 − chance). A chance near 1 has lost that to rounding, which matters once a small exposure
 * scales it, so it is found again in double precision. */
INLINE floats log_quiet(const struct view *view, const struct pack *packs, size_t first,
                        floats chance)
{
    floats logs = floats_log_complement(chance);
    if (view->exposure >= 1 || view->shape == MIGRAD_DISK)
        return logs;
    for (unsigned lanes = mask_bits(chance > 0.9999F); lanes; lanes &= lanes - 1) {
        const size_t lane = (size_t)__builtin_ctz(lanes);
        struct likelihood seen = *view->model;
        double at[3], precise;
        seen.is_blocked = false;
        pack_position(seen.space, packs, first + lane, at);
        if (migrad_likelihood_evaluate(&seen, view->pose, at, 1, &precise, NULL, NULL, NULL) ==
            MIGRAD_OK)
            logs[lane] = (float)log1p(-precise);
    }
    return logs;
}

/* 1 − exp(power), by its series where that would cancel. */
INLINE floats one_less_exp(floats power)
{
    return floats_select(power > -0.003F, -power * (1 + power / 2), 1 - floats_exp(power));
}

static void finish(const struct view *restrict view, const struct pack *packs, size_t count,
                   float *restrict chance)
{
    for (size_t i = 0; view->sight && i < count; i += WIDTH)
        FLOATS(chance + i) =
            floats_where(is_seen(view, offsets_of(view, packs, i)), FLOATS(chance + i));
    for (size_t i = 0; i < count; i += WIDTH) {
        const floats value =
            floats_min(view->floor + view->height * FLOATS(chance + i), floats_all(1));
        FLOATS(chance + i) =
            floats_where((INTS(PACKED(packs, i, 0)) >= 0) & (value > view->cutoff), value);
    }
    for (size_t i = 0; (view->exposure != 1 || view->gives_logs) && i < count; i += WIDTH)
        FLOATS(chance + i) = view->exposure * log_quiet(view, packs, i, FLOATS(chance + i));
    for (size_t i = 0; view->exposure != 1 && !view->gives_logs && i < count; i += WIDTH)
        FLOATS(chance + i) = one_less_exp(FLOATS(chance + i));
}

migrad_status SIMD_NAME(migrad_view_chances)(const struct view *view, const struct pack *packs,
                                             size_t count, float *chance, migrad_error *error)
{
    const size_t points = PACK * count;
    migrad_status status = MIGRAD_OK;
    if (view->shape == MIGRAD_CUSTOM) {
        status = call_back(view, packs, points, chance, error);
    } else {
        radial(view, packs, points, chance);
        for (size_t i = 0; view->edge_rate > 0 && i < points; i += BATCH)
            apply_window(view, packs + i / PACK, MIN(points - i, BATCH), chance + i);
    }
    finish(view, packs, points, chance);
    return status;
}
