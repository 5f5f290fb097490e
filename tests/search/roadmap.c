#include "search/roadmap.h"
#include "support/fixtures.h"

enum { WIDTH = 60, HEIGHT = 45, PIXELS = WIDTH * HEIGHT };

static void flood(const int8_t *pixels, int *regions, int x, int y, int region)
{
    if (x < 0 || x == WIDTH || y < 0 || y == HEIGHT || pixels[y * WIDTH + x] ||
        regions[y * WIDTH + x])
        return;
    regions[y * WIDTH + x] = region;
    for (int way = -1; way <= 1; way += 2) {
        flood(pixels, regions, x + way, y, region);
        flood(pixels, regions, x, y + way, region);
    }
}

/* On random mazes at any angle. */
TEST_EACH(a_roadmap_joins_what_the_pixels_join, 12)
{
    int8_t pixels[PIXELS];
    int regions[PIXELS] = {0};
    uint32_t nodes[PIXELS];
    struct random random = test_random(_i);
    for (size_t i = 0; i < PIXELS; i++)
        pixels[i] = random_uniform(&random) < 0.42 ? 100 : 0;
    migrad_space *space;
    struct roadmap roadmap = {0};
    OK(migrad_space_create(
        &(migrad_space_options){sizeof(migrad_space_options), .occupancy = pixels, .width = WIDTH,
                                .height = HEIGHT, .resolution = 1, .yaw = 0.6 * _i},
        &space, &error));
    TRUE(migrad_roadmap_build(&roadmap, space, 2, 2 + _i));
    for (int i = 0; i < PIXELS; i++) {
        double at[3] = {0};
        flood(pixels, regions, i % WIDTH, i / WIDTH, 1 + i);
        floor_centre(&space->floor, (size_t)i, at);
        nodes[i] = migrad_roadmap_locate(&roadmap, at);
        TRUE((nodes[i] == NO_NODE) == (pixels[i] != 0));
        for (int j = 0; !pixels[i] && j < i; j += 1 + i / 100)
            TRUE(pixels[j] ||
                 roadmap_joins(&roadmap, nodes[i], nodes[j]) == (regions[i] == regions[j]));
    }
    migrad_roadmap_free(&roadmap);
    migrad_space_destroy(space);
}

/* Among scattered blocks, with a radius, from any place where a robot fits. */
TEST_EACH(corners_lead_to_every_neighbouring_node, 24)
{
    int8_t pixels[PIXELS];
    struct random random = test_random(_i);
    for (size_t i = 0; i < PIXELS; i++)
        pixels[i] = random_uniform(&random) < 0.3 / (1 + square(_i % 6)) ? 100 : 0;
    migrad_space *space;
    struct roadmap roadmap = {0};
    OK(migrad_space_create(
        &(migrad_space_options){sizeof(migrad_space_options), .occupancy = pixels, .width = WIDTH,
                                .height = HEIGHT, .resolution = 1, .yaw = 0.6 * _i,
                                .robot_radius = 0.45 * (_i % 6)},
        &space, &error));
    TRUE(migrad_roadmap_build(&roadmap, space, 2, 2 + _i));
    for (int trial = 0; trial < 300; trial++) {
        double at[3] = {0};
        floor_centre(&space->floor, (size_t)(PIXELS * random_uniform(&random)), at);
        at[0] += random_uniform(&random) - 0.5;
        if (!space_find_foothold(space, at, 0))
            continue;
        const uint32_t via = migrad_roadmap_locate(&roadmap, at);
        TRUE(via != NO_NODE);
        const struct node *node = &roadmap.nodes.at[via];
        uint32_t to = via;
        for (uint32_t edge = node->first_edge; edge < node[1].first_edge; edge++) {
            const uint32_t other = roadmap.edges.at[edge].to;
            to = pieces_touch(&roadmap, node->piece, roadmap.nodes.at[other].piece) &&
                         random_uniform(&random) < 0.5
                     ? other
                     : to;
        }
        for (int moves = 0; !roadmap_is_clear(&roadmap, at, roadmap.nodes.at[to].at); moves++) {
            double corner[3];
            TRUE(moves < 50 && migrad_roadmap_corner(&roadmap, at, via, to, corner) &&
                 roadmap_is_clear(&roadmap, at, corner));
            memcpy(at, corner, sizeof at);
        }
    }
    migrad_roadmap_free(&roadmap);
    migrad_space_destroy(space);
}
