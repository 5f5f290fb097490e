#include "space/lattice.h"

#include "core/checkpoint.h"
#include "core/scalar.h"
#include "core/status.h"
#include "space/polygon.h"
#include "space/version1.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_KEEP_OUTS = 1 << 16 };

/* Squares of lengths must stay finite. */
static const double LONGEST = 1e100;

migrad_status migrad_box_check(const migrad_space_options *box, migrad_error *error)
{
    for (int axis = 0; axis < 3; axis++) {
        const double min = box->min[axis], max = box->max[axis];
        if (!(fabs(min) < LONGEST && fabs(max) < LONGEST &&
              (min < max || (axis == 2 && min == max))))
            return FIELD(
                fabs(min) < LONGEST ? "max" : "min",
                REFUSE(error,
                       "the area runs from %g to %g along %c; min must be finite and below max",
                       min, max, "xyz"[axis]));
    }
    return MIGRAD_OK;
}

/* Of a map, only which pixels are free matters. */
static uint64_t add_free_pixels(uint64_t sum, const struct floor *floor)
{
    uint8_t is_free[1024];
    const size_t pixels = floor->free ? floor->width * floor->height : 0;
    for (size_t first = 0; first < pixels; first += sizeof is_free) {
        const size_t count = MIN(pixels - first, sizeof is_free);
        for (size_t i = 0; i < count; i++)
            is_free[i] = floor->free[first + i] != 0;
        sum = migrad_checksum(sum, is_free, count);
    }
    return sum;
}

static uint64_t fingerprint(const migrad_space_options *options, const struct floor *floor)
{
    uint64_t sum = add_free_pixels(0, floor);
    sum = migrad_fingerprint_add(sum, "min", options->min, 3);
    sum = migrad_fingerprint_add(sum, "max", options->max, 3);
    sum = migrad_fingerprint_add(sum, "fence", options->fence, 2 * options->fence_count);
    for (size_t i = 0; i < options->keep_out_count; i++) {
        const migrad_zone *zone = &options->keep_out[i];
        FINGERPRINT(sum, "keep_out", (double)zone->corner_count);
        sum = migrad_fingerprint_add(sum, "corners", zone->corners, 2 * zone->corner_count);
    }
    FINGERPRINT(sum, "robot_radius", options->robot_radius);
    if (options->occupancy)
        FINGERPRINT(sum, "map", options->width, options->height, options->resolution,
                    options->origin[0], options->origin[1], options->yaw);
    return sum;
}

/* Checks the keep-out polygons, and points `options` at copies of them. */
static migrad_status adopt_keep_outs(migrad_space_options *options, struct pool *pool,
                                     migrad_error *error)
{
    if (options->keep_out_count > MAX_KEEP_OUTS)
        return FAIL(error, MIGRAD_ERR_LIMIT, "the limit is %d keep-out polygons", MAX_KEEP_OUTS);
    if (options->keep_out_count && !options->keep_out)
        return REFUSE(error, "keep_out_count is set, but keep_out is NULL");
    migrad_zone *zones;
    if (!TAKE(pool, zones, options->keep_out_count))
        return NO_MEMORY(error, "the keep-out polygons");
    for (size_t i = 0; i < options->keep_out_count; i++) {
        migrad_zone *zone = &zones[i];
        char name[48];
        snprintf(name, sizeof name, "keep-out polygon %zu", i);
        TRY(migrad_adopt(zone, sizeof *zone, NTH(options->keep_out, i), name, error));
        TRY(migrad_polygon_check((struct polygon){zone->corners, zone->corner_count}, name, error));
        zone->corners =
            migrad_pool_copy(pool, zone->corners, zone->corner_count, 2 * sizeof(double));
    }
    options->keep_out = zones;
    return MIGRAD_OK;
}

/* Builds what robots see and drive by, and fills in `given`. */
static migrad_status build_floors(migrad_space *space, migrad_space_options *options,
                                  migrad_error *error)
{
    struct pool *pool = &space->pool;
    TRY(migrad_floor_init(&space->floor, pool, options, error));
    TRY(FIELD("keep_out", adopt_keep_outs(options, pool, error)));
    options->fence =
        migrad_pool_copy(pool, options->fence, options->fence_count, 2 * sizeof(double));
    space->given = *options;
    space->given.occupancy = NULL;
    if (!pool->failed)
        space->floor.drivable = migrad_v1_drivable(&space->floor, options, pool);
    if (pool->failed)
        return NO_MEMORY(error, "the space");
    return migrad_driving_init(&space->driving, &space->floor, pool, options, error);
}

migrad_status migrad_space_create(const migrad_space_options *options, migrad_space **space,
                                  migrad_error *error)
{
    if (!options || !space)
        return REFUSE(error, "need options and a place for the space");
    migrad_space_options box;
    TRY(migrad_adopt(&box, sizeof box, options, "space options", error));

    migrad_space *made = calloc(1, sizeof *made);
    if (!made)
        return NO_MEMORY(error, "the space");
    const migrad_status status = build_floors(made, &box, error);
    if (status != MIGRAD_OK) {
        migrad_space_destroy(made);
        return status;
    }
    made->robot_radius = box.robot_radius;
    memcpy(made->min, box.min, sizeof made->min);
    memcpy(made->max, box.max, sizeof made->max);
    made->dimensions = box.min[2] < box.max[2] ? 3 : 2;
    for (int axis = 0; axis < made->dimensions; axis++) {
        made->unit[axis] = (box.max[axis] - box.min[axis]) / LATTICE;
        made->per_unit[axis] = 1 / made->unit[axis];
    }
    made->fingerprint = fingerprint(&box, &made->floor);
    *space = made;
    return MIGRAD_OK;
}

void migrad_space_destroy(migrad_space *space)
{
    while (space) {
        migrad_space *next = atomic_load(&space->restored);
        free(space->driving.runs.at);
        migrad_pool_free(&space->pool);
        free(space);
        space = next;
    }
}

void migrad_space_bounds(const migrad_space *space, double min[3], double max[3])
{
    memcpy(min, space->min, sizeof space->min);
    memcpy(max, space->max, sizeof space->max);
}

migrad_status migrad_pose_check(const migrad_pose *pose, migrad_error *error)
{
    const double *at = pose->position;
    if (!(fabs(at[0]) + fabs(at[1]) + fabs(at[2]) < LONGEST))
        return REFUSE(error, "the position (%g, %g, %g) is not finite", at[0], at[1], at[2]);
    if (!isfinite(pose->heading + pose->pitch + pose->roll))
        return REFUSE(error, "the heading, pitch or roll is not finite");
    return migrad_check_amount(pose->position_error, "position_error", error);
}

void migrad_space_clamp(const migrad_space *space, double position[3])
{
    for (int axis = 0; axis < (space->dimensions == 3 ? 3 : 2); axis++)
        position[axis] = clamp(position[axis], space->min[axis], space->max[axis]);
}

double migrad_space_excess(const migrad_space *space, const double position[3])
{
    double inside[3] = {position[0], position[1], position[2]};
    migrad_space_clamp(space, inside);
    return distance(inside, position);
}
