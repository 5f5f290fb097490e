/* Which moves a robot may make, and the nearest place where it fits. */
#include "space/driving.h"

#include "core/scalar.h"

/* In pixels. Near a wall, a move is tested this far at a time, and a diameter more. */
enum { STRIDE = 8 };

/* In pixels. A search for an open point goes this much further than asked, since polygons are
 * rounded to pixels; and no further than the limit, since it may try each point. */
enum { SEARCH_SLACK = 2, SEARCH_LIMIT = 500 };

/* In pixels. A robot keeps this much more than its radius, against rounding. */
static const double MARGIN = 1e-7;

/* All that a disc covers as it goes from `a` to `b`, in pixels. */
struct capsule {
    double a[2], b[2], direction[2], radius;
};

/* The greatest x, times `sign`, that a capsule has in a row of pixels; -infinity if it has none. */
static double reach_in_row(const struct capsule *capsule, double row, double sign)
{
    const double *a = capsule->a, *b = capsule->b, *direction = capsule->direction,
                 radius = capsule->radius;
    // it is convex, so that is at the height nearest to its tip
    const double y = clamp(sign * a[0] > sign * b[0] ? a[1] : b[1], row, row + 1);
    double most = -INFINITY;
    for (int i = 0; i < 2; i++) {
        const double *end = i ? b : a, half_chord_squared = square(radius) - square(y - end[1]);
        if (half_chord_squared >= 0)
            most = MAX(most, sign * end[0] + sqrt(half_chord_squared));
    }
    if (a[1] == b[1])
        return most;
    // or on its straight side, at this share of the way
    const double share =
        (y + sign * copysign(radius, direction[1]) * direction[0] - a[1]) / (b[1] - a[1]);
    const double side = sign * (a[0] + share * (b[0] - a[0])) + radius * fabs(direction[1]);
    return share >= 0 && share <= 1 ? MAX(most, side) : most;
}

static bool is_open_under(const struct floor *floor, const struct capsule *capsule)
{
    const double *a = capsule->a, *b = capsule->b;
    double low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        low[axis] = MIN(a[axis], b[axis]) - capsule->radius;
        high[axis] = MAX(a[axis], b[axis]) + capsule->radius;
    }
    if (floor_index(floor, low) == SIZE_MAX || floor_index(floor, high) == SIZE_MAX)
        return false;
    for (uint32_t row = (uint32_t)low[1]; row <= (uint32_t)high[1]; row++) {
        const uint8_t *pixels = floor->free + row * floor->width;
        if (pixels[(uint32_t)low[0]] > high[0] - low[0] + 1)
            continue;
        const double left = MAX(-reach_in_row(capsule, row, -1), low[0]),
                     right = MIN(reach_in_row(capsule, row, 1), high[0]);
        if (left <= right && memchr(pixels + (size_t)left, 0, (size_t)right - (size_t)left + 1))
            return false;
    }
    return true;
}

bool migrad_driving_is_clear(const struct driving *driving, const double from[3],
                             const double to[3])
{
    const struct floor *floor = &driving->floor;
    if (!floor->free || driving->radius == 0)
        return migrad_floor_is_clear(floor, floor->free, from, to);
    double a[2], b[2];
    floor_place(floor, from, a);
    floor_place(floor, to, b);
    if (floor_index(floor, b) == SIZE_MAX)
        return false;
    const double length = sqrt(square(b[0] - a[0]) + square(b[1] - a[1]));
    struct capsule part = {.b = {a[0], a[1]}, .radius = driving->radius + MARGIN};
    for (int axis = 0; axis < 2 && length > 0; axis++)
        part.direction[axis] = (b[axis] - a[axis]) / length;
    double gone = 0;
    do {
        const size_t pixel = floor_index(floor, part.b);
        if (pixel == SIZE_MAX || !floor->free[pixel])
            return false;
        // leap across open floor, and look at the pixels only near a wall
        const double room = floor->free[pixel] - 1 - part.radius;
        gone = MIN(gone + (room >= 1 ? room : STRIDE + 2 * part.radius), length);
        for (int axis = 0; axis < 2; axis++) {
            part.a[axis] = part.b[axis];
            part.b[axis] = a[axis] + gone * part.direction[axis];
        }
        if (room < 1 && !is_open_under(floor, &part))
            return false;
    } while (gone < length);
    return true;
}

/* A search for the nearest open point. Lengths are in steps of the mesh. */
struct point_search {
    const struct driving *driving, *path; // the way to the point must be clear by `path`
    const double *from;
    double place[2], reach, least_squared;
    struct mesh_point found;
};

/* False if the point is too far, so that those beyond it are too. */
static bool try_point(struct point_search *search, struct mesh_point point)
{
    const double along = point.column + 0.5 - search->place[0],
                 across = point.row + 0.5 - search->place[1];
    if (fabs(along) > search->reach || square(along) + square(across) >= search->least_squared)
        return false;
    double at[3] = {0};
    mesh_position(search->driving, point, at);
    if (migrad_driving_is_clear(search->path, search->from, at)) {
        search->least_squared = square(along) + square(across);
        search->found = point;
    }
    return true;
}

/* The first run of a row that ends after `column`, or else the first of the next row. */
static uint32_t run_from(const struct driving *driving, uint32_t row, double column)
{
    uint32_t low = driving->row_starts[row], high = driving->row_starts[row + 1];
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (driving->runs.at[middle].end > column)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void try_row(struct point_search *search, uint32_t row)
{
    const struct driving *driving = search->driving;
    const double left = search->place[0] - search->reach, right = search->place[0] + search->reach;
    for (uint32_t i = run_from(driving, row, left);
         i < driving->row_starts[row + 1] && driving->runs.at[i].start <= right; i++) {
        const struct run run = driving->runs.at[i];
        const uint32_t nearest = (uint32_t)clamp(search->place[0], run.start, run.end - 1);
        for (uint32_t column = nearest;
             column < run.end && try_point(search, (struct mesh_point){column, row});)
            column++;
        for (uint32_t column = nearest;
             column > run.start && try_point(search, (struct mesh_point){column - 1, row});)
            column--;
    }
}

/* Looks up to `pixels` away along each axis, the nearest rows first. */
static bool find_nearest(const struct driving *driving, const struct driving *path,
                         const double from[3], double pixels, struct mesh_point *found)
{
    struct point_search search = {driving, path, from, .least_squared = INFINITY};
    search.reach = (MIN(pixels, SEARCH_LIMIT) + SEARCH_SLACK) * driving->points_per_pixel;
    floor_place(&driving->mesh, from, search.place);
    for (int away = 0; away <= search.reach && square(MAX(away - 0.5, 0)) < search.least_squared;
         away++) {
        for (int side = away ? -1 : 1; side <= 1; side += 2) {
            const double row = search.place[1] + side * away;
            if (row >= 0 && row < (double)driving->mesh.height)
                try_row(&search, (uint32_t)row);
        }
    }
    *found = search.found;
    return isfinite(search.least_squared);
}

bool migrad_driving_enter(const struct driving *driving, const double position[3],
                          struct mesh_point *entry)
{
    if (!migrad_driving_is_clear(driving, position, position))
        return false;
    // with no radius, it is the centre of the robot's own pixel, unless that is outside the box
    if (driving->radius == 0) {
        double place[2];
        floor_place(&driving->mesh, position, place);
        *entry = (struct mesh_point){(uint32_t)place[0], (uint32_t)place[1]};
        const uint32_t run = run_from(driving, entry->row, entry->column);
        if (run < driving->row_starts[entry->row + 1] &&
            driving->runs.at[run].start <= entry->column)
            return true;
    }
    return find_nearest(driving, driving, position, driving->radius, entry);
}

bool migrad_driving_snap(const struct driving *driving, const struct floor *map, double position[3],
                         double within)
{
    struct mesh_point point;
    if (!driving->floor.free || migrad_driving_enter(driving, position, &point))
        return true;
    // on the way, its centre crosses no kind of obstacle that it is not in already
    struct driving centre = {0};
    if (floor_is_open(&driving->floor, driving->floor.free, position))
        centre.floor = driving->floor;
    else if (floor_is_open(map, map->free, position))
        centre.floor = *map;
    if (!find_nearest(driving, &centre, position, within * map->per_length, &point))
        return false;
    mesh_position(driving, point, position);
    return true;
}
