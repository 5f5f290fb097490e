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
