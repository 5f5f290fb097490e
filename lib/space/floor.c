/* Building a floor plan from a map. */
#include "space/floor.h"

#include "core/scalar.h"
#include "core/status.h"
#include "space/polygon.h"

enum {
    DEFAULT_FREE_BELOW = 20, // what a map server's usual free_thresh of 0.196 calls free
    FENCE_PIXELS = 1024,     // the fingerprints of version-1 checkpoints depend on it
    MAX_SIDE = 1 << 20,
    MAX_RADIUS = 250
};

static migrad_status check_map(const migrad_space_options *options, migrad_error *error)
{
    if (!options->width || !options->height || !(options->resolution > 1e-100) ||
        !isfinite(options->resolution + options->origin[0] + options->origin[1] + options->yaw))
        return REFUSE(
            error,
            "a map needs a width, a height, a positive resolution, and a finite origin and yaw");
    if ((uint64_t)options->width * options->height > MAX_PIXELS ||
        MAX(options->width, options->height) > MAX_SIDE)
        return FAIL(error, MIGRAD_ERR_LIMIT, "a map of %u x %u pixels is past the limit of %d",
                    options->width, options->height, MAX_PIXELS);
    return MIGRAD_OK;
}

static migrad_status check(const migrad_space_options *options, migrad_error *error)
{
    TRY(FIELD("robot_radius",
              migrad_check_amount(options->robot_radius, "the robots' radius", error)));
    if (options->fence_count)
        TRY(FIELD("fence",
                  migrad_polygon_check((struct polygon){options->fence, options->fence_count},
                                       "the fence", error)));
    if (options->free_below > OCCUPIED)
        return FIELD("free_below",
                     REFUSE(error, "free_below is %zu, but a value of %d is always a wall",
                            (size_t)options->free_below, OCCUPIED));
    return options->occupancy ? FIELD("occupancy", check_map(options, error)) : MIGRAD_OK;
}

static void bound_map(const struct floor *floor, migrad_space_options *options)
{
    const double width = (double)floor->width * floor->resolution,
                 height = (double)floor->height * floor->resolution;
    const double edges[2][2] = {{floor->cos * width, -floor->sin * height},
                                {floor->sin * width, floor->cos * height}};
    for (int axis = 0; axis < 2; axis++) {
        options->min[axis] = floor->origin[axis] + MIN(edges[axis][0], 0) + MIN(edges[axis][1], 0);
        options->max[axis] = floor->origin[axis] + MAX(edges[axis][0], 0) + MAX(edges[axis][1], 0);
    }
}

static migrad_status lay_out(struct floor *floor, migrad_space_options *options,
                             migrad_error *error)
{
    if (options->occupancy) {
        *floor = (struct floor){options->width,
                                options->height,
                                options->resolution,
                                1 / options->resolution,
                                {options->origin[0], options->origin[1]},
                                cos(options->yaw),
                                sin(options->yaw)};
        if (options->min[0] == options->max[0] && options->min[1] == options->max[1])
            bound_map(floor, options);
    }
    TRY(migrad_box_check(options, error));
    if (!options->occupancy) {
        const double width = options->max[0] - options->min[0],
                     height = options->max[1] - options->min[1],
                     side = MAX(width, height) / FENCE_PIXELS;
        *floor = (struct floor){(size_t)ceil(width / side),
                                (size_t)ceil(height / side),
                                side,
                                1 / side,
                                {options->min[0], options->min[1]},
                                1,
                                0};
    }
    if (options->robot_radius * floor->per_length > MAX_RADIUS &&
        (options->occupancy || options->fence_count || options->keep_out_count))
        return FIELD("robot_radius",
                     FAIL(error, MIGRAD_ERR_LIMIT,
                          "the robots' radius is past the limit of %d pixels", MAX_RADIUS));
    return MIGRAD_OK;
}

/* Opens the pixels that are free in the map, and in the box. */
static void open_pixels(const struct floor *floor, const migrad_space_options *options,
                        uint8_t *restrict layer)
{
    const uint8_t free_below =
        options->free_below ? (uint8_t)options->free_below : DEFAULT_FREE_BELOW;
    for (uint32_t row = 0; row < floor->height; row++) {
        uint32_t start = 0, end = (uint32_t)floor->width;
        while (start < end && !floor_centre_is_in(floor, options, start, row))
            start++;
        while (start < end && !floor_centre_is_in(floor, options, end - 1, row))
            end--;
        const int8_t *occupancy = options->occupancy;
        for (size_t pixel = row * floor->width + start, last = row * floor->width + end;
             pixel < last; pixel++)
            layer[pixel] = (uint8_t)occupancy[pixel] < free_below;
    }
}

migrad_status migrad_floor_init(struct floor *floor, struct pool *pool,
                                migrad_space_options *options, migrad_error *error)
{
    TRY(check(options, error));
    TRY(lay_out(floor, options, error));
    if (!options->occupancy)
        return MIGRAD_OK;
    const size_t count = floor->width * floor->height;
    TAKE(pool, floor->free, count + 3); // it is also read in words
    if (!TAKE(pool, floor->to_free, count))
        return NO_MEMORY(error, "the map");
    open_pixels(floor, options, floor->free);
    migrad_floor_measure(floor, floor->free);
    migrad_floor_find_ways(floor);
    return MIGRAD_OK;
}
