/* Drawing the fence and the keep-out polygons on pixels. */
#include "space/polygon.h"

#include "core/status.h"

enum { MAX_CORNERS = 1 << 16 };

/* In pixels. An edge is this thick, which is more than rounding can move it or a ray. */
static const double HAIR = 1e-3;

struct canvas {
    const struct floor *floor;
    double *corners; // of the polygon that is being drawn, in pixels
    uint8_t *flips;  // 1 where a row enters or leaves that polygon
};

migrad_status migrad_polygon_check(struct polygon polygon, const char *name, migrad_error *error)
{
    if (!polygon.corners || polygon.count < 3 || polygon.count > MAX_CORNERS)
        return REFUSE(error, "%s needs from 3 to %d corners", name, MAX_CORNERS);
    for (size_t i = 0; i < 2 * polygon.count; i++) {
        if (!(fabs(polygon.corners[i]) < 1e100))
            return REFUSE(error, "corner %zu of %s is not finite", i / 2, name);
    }
    return MIGRAD_OK;
}

/* Which of `count` columns or rows the range from `a` to `b` touches. */
static struct span touched(double a, double b, size_t count)
{
    return (struct span){(size_t)clamp(MIN(a, b) - HAIR, 0, (double)count),
                         (size_t)clamp(MAX(a, b) + HAIR + 1, 0, (double)count)};
}

/* Gives `value` to every pixel that the edge from `corner` touches. */
static void draw_edge(const struct floor *floor, struct polygon polygon, size_t corner,
                      uint8_t value)
{
    const double *a = polygon.corners + 2 * corner, *b = polygon_next(polygon, corner);
    const struct span rows = touched(a[1], b[1], floor->height);
    for (size_t row = rows.start; row < rows.end; row++) {
        double x[2] = {a[0], b[0]}; // where it enters and leaves the row
        for (int side = 0; side < 2 && a[1] != b[1]; side++) {
            const double y = (double)row + (side ? 1 + HAIR : -HAIR);
            x[side] = a[0] + clamp((y - a[1]) / (b[1] - a[1]), 0, 1) * (b[0] - a[0]);
        }
        const struct span columns = touched(x[0], x[1], floor->width);
        memset(floor->free + row * floor->width + columns.start, value,
               columns.end - columns.start);
    }
}

/* Gives `value` to the pixels whose centres the polygon holds. */
static void fill(const struct canvas *canvas, struct polygon polygon, uint8_t value)
{
    const struct floor *floor = canvas->floor;
    const struct box box = polygon_bounds(
        polygon, &(struct box){.high = {(double)floor->width, (double)floor->height}});
    const struct span columns = touched(box.low[0], box.high[0], floor->width),
                      rows = touched(box.low[1], box.high[1], floor->height);
    for (size_t corner = 0; corner < polygon.count; corner++) {
        const struct span crossed = touched(polygon.corners[2 * corner + 1],
                                            polygon_next(polygon, corner)[1], floor->height);
        for (size_t row = crossed.start; row < crossed.end; row++) {
            const double crossing = polygon_crossing(polygon, corner, (double)row + 0.5);
            const double column = MAX(ceil(crossing - 0.5), (double)columns.start);
            if (column < (double)columns.end)
                canvas->flips[row * floor->width + (size_t)column] ^= 1;
        }
    }
    for (size_t row = rows.start; row < rows.end; row++) {
        uint8_t is_inside = 0;
        for (size_t column = columns.start; column < columns.end; column++) {
            const size_t pixel = row * floor->width + column;
            is_inside ^= canvas->flips[pixel];
            canvas->flips[pixel] = 0;
            floor->free[pixel] = is_inside ? value : floor->free[pixel];
        }
    }
}

/* A polygon in pixels. It lasts until the next call. */
static struct polygon place(const struct canvas *canvas, const double *corners, size_t count)
{
    for (size_t i = 0; i < 2 * count; i += 2)
        floor_place(canvas->floor, (double[3]){corners[i], corners[i + 1]}, canvas->corners + i);
    return (struct polygon){canvas->corners, count};
}

/* Whether an edge of the fence runs along a side of the box, and the fence holds the box there.
 * Robots stay in the box anyway, so it bars none unless they must keep a radius from it. */
static bool bars_nothing(const struct floor *floor, const migrad_space_options *options,
                         size_t corner)
{
    const struct polygon fence = {options->fence, options->fence_count};
    const double *a = fence.corners + 2 * corner, *b = polygon_next(fence, corner),
                 hair = HAIR * floor->resolution;
    bool is_along = false;
    double inside[3] = {0};
    for (int axis = 0; axis < 2; axis++) {
        const double min = options->min[axis] + hair, max = options->max[axis] - hair;
        is_along |=
            MAX(fabs(a[axis] - options->min[axis]), fabs(b[axis] - options->min[axis])) < hair ||
            MAX(fabs(a[axis] - options->max[axis]), fabs(b[axis] - options->max[axis])) < hair;
        inside[axis] = (clamp(a[axis], min, max) + clamp(b[axis], min, max)) / 2;
    }
    return options->robot_radius == 0 && is_along && polygon_holds(fence, inside);
}

static void draw_fence(const struct canvas *canvas, const migrad_space_options *options)
{
    const struct polygon fence = place(canvas, options->fence, options->fence_count);
    fill(canvas, fence, 1);
    // a pixel that both kinds of edge touch ends up blocked
    for (int is_open = 1; is_open >= 0; is_open--) {
        for (size_t corner = 0; corner < fence.count; corner++) {
            if (bars_nothing(canvas->floor, options, corner) == is_open)
                draw_edge(canvas->floor, fence, corner, (uint8_t)is_open);
        }
    }
}

static void draw_keep_out(const struct canvas *canvas, const migrad_zone *zone)
{
    const struct polygon polygon = place(canvas, zone->corners, zone->corner_count);
    fill(canvas, polygon, 0);
    for (size_t corner = 0; corner < polygon.count; corner++)
        draw_edge(canvas->floor, polygon, corner, 0);
}

bool migrad_polygons_draw(const struct floor *floor, const migrad_space_options *options)
{
    const size_t count = floor->width * floor->height;
    const struct canvas canvas = {floor, calloc(MAX_CORNERS, 2 * sizeof(double)), calloc(count, 1)};
    const bool has_room = canvas.corners && canvas.flips;
    if (has_room && options->fence_count)
        draw_fence(&canvas, options);
    else
        memset(floor->free, 1, count);
    for (size_t i = 0; has_room && i < options->keep_out_count; i++)
        draw_keep_out(&canvas, &options->keep_out[i]);
    free(canvas.corners);
    free(canvas.flips);
    return has_room;
}
