/* Building the pixels and the mesh that robots drive by. */
#include "space/driving.h"

#include "core/status.h"
#include "space/polygon.h"

/* In pixels. An open point has this much to spare, so that rounding cannot block a move to it. */
static const double SPARE = 1e-5;

/* Without a map, the edge of the box is no wall. So the pixels go further than a robot reaches. */
static void add_border(struct floor *floor, double radius)
{
    const size_t border = (size_t)radius + 3;
    floor->width += 2 * border;
    floor->height += 2 * border;
    for (int axis = 0; axis < 2; axis++)
        floor->origin[axis] -= (double)border * floor->resolution;
}

/* Gives `floor`, a copy of `map`, a layer of its own. False if memory runs out. */
static bool add_polygons(struct floor *floor, const struct floor *map, struct pool *pool,
                         const migrad_space_options *options)
{
    const size_t count = floor->width * floor->height;
    if (!TAKE(pool, floor->free, count) || !migrad_polygons_draw(floor, options))
        return false;
    for (size_t pixel = 0; map->free && pixel < count; pixel++)
        floor->free[pixel] &= map->free[pixel] != 0;
    migrad_floor_measure(floor, floor->free);
    return true;
}

/* Whether every pixel of the box has room for a robot. The floor must have a border. */
static bool is_all_open(const struct driving *driving, const migrad_space_options *box)
{
    const struct floor *floor = &driving->floor;
    double low[2], high[2];
    floor_place(floor, box->min, low);
    floor_place(floor, box->max, high);
    for (size_t row = (size_t)low[1]; row <= (size_t)high[1]; row++) {
        for (size_t column = (size_t)low[0]; column <= (size_t)high[0]; column++) {
            if (floor->free[row * floor->width + column] < driving->radius + 1)
                return false;
        }
    }
    return true;
}

static void lay_out_mesh(struct driving *driving)
{
    struct floor *mesh = &driving->mesh;
    *mesh = driving->floor;
    mesh->free = NULL;
    driving->points_per_pixel = driving->radius > 0 ? 2 : 1;
    if (driving->points_per_pixel == 1)
        return;
    mesh->width *= 2;
    mesh->height *= 2;
    mesh->resolution /= 2;
    mesh->per_length *= 2;
    // the first point is the first pixel's outer corner
    mesh->origin[0] -= (mesh->cos - mesh->sin) * mesh->resolution / 2;
    mesh->origin[1] -= (mesh->sin + mesh->cos) * mesh->resolution / 2;
}

/* For robots with no radius. */
static bool add_open_pixels(struct driving *driving, uint32_t row)
{
    const struct floor *floor = &driving->floor;
    for (struct span open = {0};
         next_open(floor->free + row * floor->width, floor->width, &open);) {
        if (!APPEND(driving->runs, ((struct run){(uint32_t)open.start, (uint32_t)open.end})))
            return false;
    }
    return true;
}

/* The nearest blocked pixels in a column, as the mesh's rows in which they end and begin. */
struct opening {
    uint32_t bottom, top;
};

/* How many rows of the mesh lie between `row` and a block in a column of pixels. Rows must be asked
 * for in order. */
static uint32_t gap_in_column(const struct floor *floor, size_t column, uint32_t row,
                              struct opening *opening)
{
    if (row > opening->top) {
        const uint8_t *pixels = floor->free + column;
        size_t next = row / 2;
        if (!pixels[next * floor->width])
            return 0;
        opening->bottom = 2 * (uint32_t)next;
        while (next < floor->height && pixels[next * floor->width])
            next += pixels[next * floor->width];
        opening->top = 2 * (uint32_t)next;
    }
    return MIN(row - opening->bottom, opening->top - row);
}

/* Takes the points from `column` on out of the runs of a row, which must be the last. */
static void close_from(struct driving *driving, uint32_t row, double column)
{
    while (driving->runs.count > driving->row_starts[row]) {
        struct run *last = &driving->runs.at[driving->runs.count - 1];
        if (last->start < column) {
            last->end = (uint32_t)MIN(last->end, column);
            return;
        }
        driving->runs.count--;
    }
}

/* For robots with a radius. The nearest block in each column closes the points within the radius of
 * it, and what lies between those is open. */
static bool add_open_points(struct driving *driving, uint32_t row, struct opening *openings)
{
    const struct floor *floor = &driving->floor;
    const double radius = 2 * (driving->radius + SPARE);
    double start = (uint32_t)radius + 1; // of the points that nothing has closed so far
    for (uint32_t column = 0; column <= floor->width; column++) {
        const uint32_t gap =
            column < floor->width ? gap_in_column(floor, column, row, &openings[column]) : 0;
        if (gap > radius)
            continue;
        const double reach = (uint32_t)sqrt(square(radius) - square(gap)), end = 2 * column - reach;
        if (end <= start)
            close_from(driving, row, end);
        else if (!APPEND(driving->runs, ((struct run){(uint32_t)start, (uint32_t)end})))
            return false;
        start = MAX(start, 2 * column + 2 + reach + 1);
    }
    return true;
}

/* Trims the runs of a row, which must be the last, to the box. */
static void end_row(struct driving *driving, uint32_t row, const migrad_space_options *box)
{
    uint32_t kept = driving->row_starts[row];
    for (size_t i = kept; i < driving->runs.count; i++) {
        struct run run = driving->runs.at[i];
        while (run.start < run.end && !floor_centre_is_in(&driving->mesh, box, run.start, row))
            run.start++;
        while (run.start < run.end && !floor_centre_is_in(&driving->mesh, box, run.end - 1, row))
            run.end--;
        if (run.start < run.end)
            driving->runs.at[kept++] = run;
    }
    driving->runs.count = driving->row_starts[row + 1] = kept;
}

/* False if memory runs out. */
static bool build_mesh(struct driving *driving, struct pool *pool, const migrad_space_options *box)
{
    lay_out_mesh(driving);
    struct opening *openings = calloc(driving->floor.width, sizeof *openings);
    bool has_room = openings && TAKE(pool, driving->row_starts, driving->mesh.height + 1);
    for (uint32_t row = 0; has_room && row < driving->mesh.height; row++) {
        has_room = driving->radius > 0 ? add_open_points(driving, row, openings)
                                       : add_open_pixels(driving, row);
        end_row(driving, row, box);
    }
    free(openings);
    return has_room;
}

/* The option to blame when no point is open. */
static const char *tightest_option(const struct floor *map, const migrad_space_options *options)
{
    if (map->free && !next_open(map->free, map->width * map->height, &(struct span){0}))
        return "occupancy";
    return options->keep_out_count ? "keep_out" : options->fence_count ? "fence" : "robot_radius";
}

migrad_status migrad_driving_init(struct driving *driving, const struct floor *map,
                                  struct pool *pool, const migrad_space_options *options,
                                  migrad_error *error)
{
    const bool has_polygons = options->fence_count || options->keep_out_count;
    if (!map->free && !has_polygons)
        return MIGRAD_OK;
    driving->floor = *map;
    driving->radius = options->robot_radius * map->per_length;
    if (!map->free)
        add_border(&driving->floor, driving->radius);
    if (has_polygons && !add_polygons(&driving->floor, map, pool, options))
        return NO_MEMORY(error, "the polygons");
    if (!map->free && is_all_open(driving, options)) {
        driving->floor.free = NULL;
        return MIGRAD_OK;
    }
    if (!build_mesh(driving, pool, options))
        return NO_MEMORY(error, "the map");
    if (driving->runs.count)
        return MIGRAD_OK;
    return FIELD(tightest_option(map, options),
                 REFUSE(error,
                        "the map, the fence%s and the robots' radius leave no place for a robot",
                        options->keep_out_count ? ", the keep-out polygons" : ""));
}
