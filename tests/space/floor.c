#include "space/space.h"
#include "support/rooms.h"

TEST(rays_agree_with_small_steps)
{
    migrad_space *space = make_rooms(0, 0);
    struct random random = test_random(0);
    int differences = 0, blocked = 0;
    for (int i = 0; i < 2000; i++) {
        const migrad_pose from = random_pose(&random, 12, 0), to = random_pose(&random, 12, 0);
        if (is_wall(from.position[0], from.position[1]))
            continue;
        const bool is_clear =
            migrad_floor_is_clear(&space->floor, space->floor.free, from.position, to.position);
        TRUE(!is_clear || !touches_wall(from.position, to.position, 0));
        differences += is_clear == touches_wall(from.position, to.position, 0);

        blocked += !is_clear;
    }
    TRUE(blocked > 500 && differences <= 3);
    migrad_space_destroy(space);
}

TEST(a_fence_keeps_robots_in_and_hides_nothing)
{
    const double fence[] = {1, 1, 9, 1, 9, 9, 5, 3, 1, 9};
    migrad_space_options options = {sizeof options, .max = {10, 10}, .fence = fence,
                                    .fence_count = 5, .robot_radius = 0.2};
    migrad_space *space;
    OK(migrad_space_create(&options, &space, &error));
    const double left[3] = {2, 6}, notch[3] = {5, 6}, right[3] = {8, 6};
    TRUE(!space->floor.free && space_is_drivable(space, left, left) &&
         !space_is_drivable(space, notch, notch));
    TRUE(space_is_drivable(space, left, (double[3]){2, 1.22}) &&
         !space_is_drivable(space, left, (double[3]){2, 1.19}));
    TRUE(!space_is_drivable(space, left, right));
    migrad_space_destroy(space);
    options.robot_radius = 2.2;
    REFUSED(migrad_space_create(&options, &space, &error), "no place");
    options.fence_count = 2;
    REFUSED(migrad_space_create(&options, &space, &error), "corners");
    options = (migrad_space_options){sizeof options, .occupancy = (int8_t[1]){0}, .width = 100000,
                                     .height = 100000, .resolution = 1};
    FAILS(migrad_space_create(&options, &space, &error), MIGRAD_ERR_LIMIT, "past the limit");
}

TEST_EACH(each_pixel_knows_the_way_to_a_block_or_to_free_space, 8)
{
    enum { WIDTH = 41, HEIGHT = 23 };
    int8_t pixels[WIDTH * HEIGHT];
    struct random random = test_random(_i);
    for (size_t i = 0; i < LENGTH(pixels); i++)
        pixels[i] = random_uniform(&random) < (_i % 2 ? 0.01 : 0.95) ? 100 : 0;
    migrad_space *space;
    OK(migrad_space_create(&(migrad_space_options){sizeof(migrad_space_options),
                                                   .occupancy = pixels, .width = WIDTH,
                                                   .height = HEIGHT, .resolution = 1},
                           &space, &error));
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const int x = i % WIDTH, y = i / WIDTH;
        double to_block = 1 + fmin(fmin(x, WIDTH - 1 - x), fmin(y, HEIGHT - 1 - y)),
               to_free = INFINITY;
        for (int j = 0; j < WIDTH * HEIGHT; j++) {
            const int east = abs(j % WIDTH - x), north = abs(j / WIDTH - y);
            to_block = pixels[j] ? fmin(to_block, fmax(east, north)) : to_block;
            to_free = pixels[j] ? to_free : fmin(to_free, hypot(east, north));
        }
        NEAR(space->floor.free[i], to_block, 0);
        double at[3] = {x + 0.5, y + 0.5};
        TRUE(migrad_floor_snap(&space->floor, at, 100) &&
             floor_is_open(&space->floor, space->floor.free, at));
        NEAR(hypot(at[0] - x - 0.5, at[1] - y - 0.5), to_free, 0.3);
    }
    migrad_space_destroy(space);
}
