#include "space/grid.h"
#include "support/fixtures.h"

TEST(cells_run_from_min_with_x_fastest)
{
    migrad_space *space = make_space(8, 4);
    struct grid grid;
    double centre[3];
    OK(migrad_grid_init(&grid, space, (uint32_t[]){4, 2, 2}, &error));
    grid_centre(&grid, 13, centre);
    TRUE(centre[0] == 3 && centre[1] == 6 && centre[2] == 3 && grid_cell(&grid, centre) == 13);
    TRUE(grid_cell(&grid, (double[]){-5, 99, 0}) == 4);
    OK(migrad_grid_init(&grid, space, (uint32_t[]){4, 2, 0}, &error));
    grid_centre(&grid, 7, centre);
    TRUE(grid.dimensions == 2 && centre[2] == 0);
    FAILS(migrad_grid_init(&grid, space, (uint32_t[]){100000, 100000, 0}, &error), MIGRAD_ERR_LIMIT,
          "limit");
    REFUSED(migrad_grid_init(&grid, space, (uint32_t[]){0, 2, 0}, &error), "at least one");
    ck_assert_str_eq(migrad_error_field(&error), "cells");
    migrad_space_destroy(space);
}

TEST(a_bad_box_is_refused)
{
    migrad_space *space;
    migrad_space_options box = {sizeof box, .max = {1, NAN}};
    REFUSED(migrad_space_create(&box, &space, &error), "along y");
    box.max[1] = 0;
    REFUSED(migrad_space_create(&box, &space, &error), "along y");
    REFUSED(migrad_space_create(NULL, &space, &error), "need");
}

static migrad_space *make_costmap(uint64_t free_below, uint64_t size)
{
    static const int8_t COSTS[] = {0, 19, 20, 49, 98, 99, 100, -1};
    const migrad_space_options options = {
        size,        .occupancy = COSTS, .width = 8,
        .height = 1, .resolution = 1,    .free_below = free_below};
    migrad_space *space;
    OK(migrad_space_create(&options, &space, &error));
    return space;
}

TEST(free_below_sets_which_values_are_free)
{
    static const size_t FREE_PIXELS[][2] = {{0, 2}, {1, 1}, {20, 2}, {50, 4}, {99, 5}, {100, 6}};
    // a caller of 1.0, whose struct ends before the field
    migrad_space *old = make_costmap(99, offsetof(migrad_space_options, free_below));
    for (size_t i = 0; i < LENGTH(FREE_PIXELS); i++) {
        migrad_space *space = make_costmap(FREE_PIXELS[i][0], sizeof(migrad_space_options));
        for (size_t pixel = 0; pixel < 8; pixel++)
            TRUE((space->floor.free[pixel] != 0) == (pixel < FREE_PIXELS[i][1]));
        TRUE((space->fingerprint == old->fingerprint) == (FREE_PIXELS[i][1] == 2));
        migrad_space_destroy(space);
    }
    migrad_space_destroy(old);
}

#define ONE_PIXEL(value) \
    .occupancy = (const int8_t[]){value}, .width = 1, .height = 1, .resolution = 1

TEST(a_refusal_names_its_option)
{
    struct {
        const char *field;
        migrad_space_options options;
    } faults[] = {
        {"min", {.min = {NAN, 0}, .max = {1, 1}}},
        {"max", {.max = {1, -1}}},
        {"fence", {.max = {1, 1}, .fence_count = 2}},
        {"fence", {ONE_PIXEL(0), .fence = (const double[]){5, 5, 6, 5, 5, 6}, .fence_count = 3}},
        {"occupancy", {.occupancy = (const int8_t[]){0}}},
        {"occupancy", {ONE_PIXEL(100), .robot_radius = 0.1}},
        {"robot_radius", {.max = {1, 1}, .robot_radius = -1}},
        {"robot_radius", {ONE_PIXEL(0), .robot_radius = 2}},
        {"robot_radius", {ONE_PIXEL(0), .robot_radius = 300}},
        {"keep_out", {.max = {1, 1}, .keep_out_count = 1}},
        {"keep_out",
         {.max = {1, 1},
          .keep_out =
              &(migrad_zone){sizeof(migrad_zone), (const double[]){-1, -1, 4, -1, -1, 4}, 3},
          .keep_out_count = 1}},
        {"free_below", {ONE_PIXEL(0), .free_below = 101}},
    };
    for (size_t i = 0; i < LENGTH(faults); i++) {
        migrad_space *space;
        faults[i].options.size = sizeof faults[i].options;
        TRUE(migrad_space_create(&faults[i].options, &space, &error) != MIGRAD_OK);
        ck_assert_str_eq(migrad_error_field(&error), faults[i].field);
    }
}
