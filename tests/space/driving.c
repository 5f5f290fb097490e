#include "clearance.h"
#include "space/space.h"
#include "space/version1.h"
#include "support/fixtures.h"

#define ZONE(...) \
    { \
        sizeof(migrad_zone), (const double[]){__VA_ARGS__}, \
            sizeof(double[]){__VA_ARGS__} / (2 * sizeof(double)) \
    }

enum { WIDTH = 40, HEIGHT = 30 };

static migrad_space *create(migrad_space_options options)
{
    migrad_space *space;
    options.size = sizeof options;
    OK(migrad_space_create(&options, &space, &error));
    return space;
}

static bool has_room_at(const migrad_space *space, double x, double y)
{
    return space_is_drivable(space, (double[3]){x, y}, (double[3]){x, y});
}

/* A map at some angle, with a few occupied pixels. It lasts until the next call. */
static migrad_space_options scattered_map(struct random *random)
{
    static int8_t pixels[WIDTH * HEIGHT];
    for (size_t i = 0; i < LENGTH(pixels); i++)
        pixels[i] = random_uniform(random) < 0.012 ? 100 : 0;
    const double yaw = 7 * random_uniform(random), radius = 0.2 * square(random_uniform(random));
    return (migrad_space_options){.occupancy = pixels,
                                  .width = WIDTH,
                                  .height = HEIGHT,
                                  .resolution = 0.05,
                                  .origin = {-3, 70},
                                  .yaw = yaw,
                                  .robot_radius = radius};
}

TEST_EACH(a_move_is_allowed_just_if_the_robot_clears_every_pixel, 20)
{
    struct random random = test_random(_i);
    const migrad_space_options map = scattered_map(&random);
    migrad_space *space = create(map);
    int allowed = 0;
    for (int i = 0; i < 1000; i++) {
        // some moves are along the map's axes, and some go nowhere
        const double x = WIDTH * random_uniform(&random), y = HEIGHT * random_uniform(&random);
        const double east = i % 3 ? 30 * random_uniform(&random) - 15 : 0,
                     north = i % 5 ? 30 * random_uniform(&random) - 15 : 0;
        double from[3] = {0}, to[3] = {0};
        map_position(&map, x, y, from);
        map_position(&map, x + east, y + north, to);
        TRUE(space_is_drivable(space, from, to) ==
             (map_clearance(&map, from, to) > map.robot_radius));
        allowed += space_is_drivable(space, from, to);
    }
    TRUE(allowed > 10);
    migrad_space_destroy(space);
}

TEST_EACH(the_mesh_is_open_just_where_the_robot_fits, 10)
{
    struct random random = test_random(_i);
    const migrad_space_options map = scattered_map(&random);
    migrad_space *space = create(map);
    const struct driving *driving = &space->driving;
    for (uint32_t row = 0; row < driving->mesh.height; row++) {
        bool is_open[2 * WIDTH] = {0};
        for (uint32_t i = driving->row_starts[row]; i < driving->row_starts[row + 1]; i++)
            memset(is_open + driving->runs.at[i].start, true,
                   driving->runs.at[i].end - driving->runs.at[i].start);
        for (uint32_t column = 0; column < driving->mesh.width; column++) {
            double at[3] = {0};
            map_position(&map, column / 2.0, row / 2.0, at);
            TRUE(is_open[column] == (map_clearance(&map, at, at) > map.robot_radius));
        }
    }
    migrad_space_destroy(space);
}

/* With a turned map or none, and with a radius or none. */
TEST_EACH(robots_keep_their_radius_from_keep_outs_however_thin, 4)
{
    static const int8_t FREE[100 * 100];
    const migrad_zone zones[] = {
        ZONE(1, 1, 4, 1, 4, 4, 1, 4),  ZONE(2, 2, 5, 2, 5, 5, 2, 5), // it overlaps the first
        ZONE(6, 1, 9, 4, 6, 1.000001), ZONE(7, 7, 7.000001, 7, 7, 7.000001),
        ZONE(1, 7.5, 3, 7.5, 2, 7.5),  ZONE(4, 8, 5, 9, 6, 8, 5, 20)};
    const double radius = _i % 2 ? 0.3 : 0, pixel = _i < 2 ? 0.01 : 0.2;
    migrad_space *space = create((migrad_space_options){.max = {10, 10},
                                                        .occupancy = _i < 2 ? NULL : FREE,
                                                        .width = 100,
                                                        .height = 100,
                                                        .resolution = pixel,
                                                        .origin = {0, -7},
                                                        .yaw = 0.4,
                                                        .robot_radius = radius,
                                                        .keep_out = zones,
                                                        .keep_out_count = LENGTH(zones)});
    TRUE(space_has_obstacles(space) && !has_room_at(space, 3, 3));
    TRUE(!space_is_drivable(space, (double[3]){6, 6}, (double[3]){8, 8}));
    TRUE(floor_is_open(&space->floor, space->floor.free, (double[3]){3, 3}));
    struct random random = test_random(_i);
    for (int i = 0; i < 20000; i++) {
        const migrad_pose from = random_pose(&random, 10, 0), to = random_pose(&random, 10, 0);
        double clearance = INFINITY, to_edge = INFINITY;
        for (const migrad_zone *zone = zones; zone < zones + LENGTH(zones); zone++)
            clearance = fmin(clearance,
                             polygon_clearance((struct polygon){zone->corners, zone->corner_count},
                                               from.position, to.position));
        for (int axis = 0; space->floor.free && axis < 2; axis++)
            to_edge =
                fmin(to_edge, 5 - fmax(fabs(from.position[axis] - 5), fabs(to.position[axis] - 5)));
        TRUE(space_is_drivable(space, from.position, to.position)
                 ? clearance > radius
                 : fmin(clearance, to_edge) < radius + 1.5 * pixel);
    }
    migrad_space_destroy(space);
}

TEST(a_keep_out_does_not_make_a_wall_of_the_areas_edge)
{
    migrad_space *space =
        create((migrad_space_options){.max = {10, 7},
                                      .robot_radius = 0.5,
                                      .keep_out = (migrad_zone[]){ZONE(10.2, 3, 11, 3, 11, 4)},
                                      .keep_out_count = 1});
    TRUE(has_room_at(space, 0, 0) && has_room_at(space, 10, 7) && !has_room_at(space, 9.8, 3));
    migrad_space_destroy(space);
}

TEST(a_foothold_is_not_beyond_a_keep_out)
{
    // the strip between the two is too narrow, and the nearest room is across the thin one
    const migrad_zone zones[] = {ZONE(5, -1, 5, 11, 5.01, 11),
                                 ZONE(5.5, -1, 11, -1, 11, 11, 5.5, 11)};
    migrad_space *space = create((migrad_space_options){
        .max = {10, 10}, .robot_radius = 0.3, .keep_out = zones, .keep_out_count = 2});
    double beside[3] = {4.9, 5};
    TRUE(space_find_foothold(space, beside, 0) && beside[0] < 4.7 && beside[0] > 4.68);
    TRUE(!space_find_foothold(space, (double[3]){5.1, 5}, 1));
    migrad_space_destroy(space);
}

TEST(bad_keep_outs_are_refused_with_the_cause)
{
    migrad_zone zones[] = {ZONE(-1, -1, 6, -1, 6, 11, -1, 11), ZONE(0, 0, 1, 1)};
    const migrad_space_options options = {sizeof options, .max = {10, 10}, .keep_out = zones,
                                          .keep_out_count = 2};
    migrad_space *space;
    REFUSED(migrad_space_create(&options, &space, &error), "keep-out polygon 1 needs from 3");
    zones[1] = (migrad_zone)ZONE(0, 0, 1, 1, 2, NAN);
    REFUSED(migrad_space_create(&options, &space, &error), "corner 2 of keep-out polygon 1 is not");
    zones[1] = (migrad_zone)ZONE(5, 0, 10, 0, 10, 10, 5, 10);
    REFUSED(migrad_space_create(&options, &space, &error), "no place for a robot");
    zones[0].size = 0;
    REFUSED(migrad_space_create(&options, &space, &error), "keep-out polygon 0: set `size`");
}

TEST(keep_outs_may_come_from_a_newer_header)
{
    const struct {
        migrad_zone zone;
        uint64_t unknown;
    } zones[] = {{{sizeof *zones, (double[]){1, 1, 2, 1, 1, 2}, 3}},
                 {{sizeof *zones, (double[]){5, 5, 8, 5, 5, 8}, 3}}};
    migrad_space *space = create(
        (migrad_space_options){.max = {10, 10}, .keep_out = &zones[0].zone, .keep_out_count = 2});
    TRUE(!has_room_at(space, 6, 6));
    migrad_space_destroy(space);
}

/* The area's height is no whole number of pixels. */
TEST_EACH(a_fence_along_the_areas_edge_bars_nothing, 8)
{
    const double top = 7 + _i / 700.0, whole[] = {0, 0, 10, 0, 10, top, 0, top},
                 notched[] = {0, 0, 4, 0, 5, 3, 6, 0, 10, 0, 10, top, 0, top},
                 beside[] = {0, 0, -5, 0, -5, top, 0, top};
    migrad_space_options options = {sizeof options, .max = {10, top}, .fence = whole,
                                    .fence_count = 4};
    migrad_space *space = create(options);
    TRUE(!space_has_obstacles(space));
    migrad_space_destroy(space);
    options.fence = beside;
    REFUSED(migrad_space_create(&options, &space, &error), "no place");
    options.fence = notched;
    options.fence_count = 7;
    space = create(options);
    for (size_t side = 0; side < 4; side++) {
        const double *from = whole + 2 * side, *to = whole + 2 * ((side + 1) % 4);
        TRUE(space_is_drivable(space, (double[3]){from[0], from[1]}, (double[3]){to[0], to[1]}) ==
             (side > 0));
    }
    migrad_space_destroy(space);
}

/* A robot of 2.9 pixels fits a corridor of 6, but 1.0 gave it no pixel there. */
TEST(version_1_keeps_its_own_rule)
{
    static const int8_t FREE[20 * 6];
    migrad_space *space = create((migrad_space_options){
        .occupancy = FREE, .width = 20, .height = 6, .resolution = 1, .robot_radius = 2.9});
    const uint8_t *old = migrad_v1_drivable(&space->floor, &space->given, &space->pool);
    TRUE(has_room_at(space, 10, 3) && !next_open(old, LENGTH(FREE), &(struct span){0}));
    migrad_space_destroy(space);
}
