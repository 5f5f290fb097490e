/* Robots pass the doors that they fit, and stay clear of walls and polygons. */
#include "../space/clearance.h"
#include "search/mission.h"
#include "support/envelope.h"
#include "support/missions.h"
#include "support/stored.h"

enum { WIDTH = 64, HEIGHT = 40, WALL = 28, PLANNERS = 3 };

static const double PIXEL = 0.2;
static const migrad_belief_options BELIEF = {sizeof BELIEF, &SENSOR, .expected = 3};

/* Two rooms, with one gap in the wall between them. */
struct rooms {
    int8_t pixels[HEIGHT][WIDTH];
    migrad_space_options map;
    double gap, left[3], right[3]; // its width, and a place in each room
};

/* The wall's upper part starts `up` pixels above the end of its lower part, and `aside` pixels to
 * the right of it. With none aside, the gap is a plain door. */
static void build_rooms(struct rooms *rooms, struct random *random, int up, int aside)
{
    const int sill = 12 + (int)(8 * random_uniform(random)),
              thickness = 1 + (int)(4 * random_uniform(random));
    for (int y = 0; y < HEIGHT; y++) {
        const int wall = y < sill || !aside ? WALL : WALL + thickness + aside;
        for (int x = 0; x < WIDTH; x++)
            rooms->pixels[y][x] =
                x >= wall && x < wall + thickness && (y < sill || y >= sill + up) ? 100 : 0;
    }
    const double yaw = random_uniform(random) < 0.3 ? 0 : 7 * random_uniform(random);
    rooms->map =
        (migrad_space_options){sizeof rooms->map,   .occupancy = rooms->pixels[0],
                               .width = WIDTH,      .height = HEIGHT,
                               .resolution = PIXEL, .origin = {500 * random_uniform(random), -3},
                               .yaw = yaw};
    rooms->gap = PIXEL * hypot(up, aside);
    map_position(&rooms->map, 8.3, 8.1, rooms->left);
    map_position(&rooms->map, WIDTH - 8.4, HEIGHT - 8.2, rooms->right);
}

static migrad_space *create(const migrad_space_options *options)
{
    migrad_space *space;
    OK(migrad_space_create(options, &space, &error));
    return space;
}

/* Goes round corners from `at` to a node next to `via`, and checks each move. */
static void drive(const struct roadmap *roadmap, const struct rooms *rooms, double at[3],
                  uint32_t via, uint32_t to)
{
    const double *goal = roadmap->nodes.at[to].at;
    for (int moves = 0; distance(at, goal) > 0; moves++) {
        double next[3] = {goal[0], goal[1]};
        if (!roadmap_is_clear(roadmap, at, goal))
            TRUE(migrad_roadmap_corner(roadmap, at, via, to, next));
        TRUE(moves < 10 && map_clearance(&rooms->map, at, next) > rooms->map.robot_radius);
        memcpy(at, next, sizeof next);
    }
}

/* Whether the roadmap joins the rooms. If so, a robot drives from the left one to the right. */
static bool passes(const struct rooms *rooms, double side)
{
    migrad_space *space = create(&rooms->map);
    struct roadmap roadmap = {0};
    TRUE(migrad_roadmap_build(&roadmap, space, 2, side));
    const uint32_t start = migrad_roadmap_locate(&roadmap, rooms->left),
                   goal = migrad_roadmap_locate(&roadmap, rooms->right);
    const bool joins = roadmap_joins(&roadmap, start, goal);
    uint32_t queue[WIDTH * HEIGHT] = {goal}, onward[WIDTH * HEIGHT], count = 1;
    memset(onward, 0xFF, sizeof onward);
    onward[goal] = goal;
    for (uint32_t i = 0; i < count; i++) {
        const struct node *node = &roadmap.nodes.at[queue[i]];
        for (uint32_t edge = node->first_edge; edge < node[1].first_edge; edge++) {
            if (onward[roadmap.edges.at[edge].to] == NO_NODE)
                onward[queue[count++] = roadmap.edges.at[edge].to] = queue[i];
        }
    }
    double at[3] = {rooms->left[0], rooms->left[1]};
    for (uint32_t via = start, to = start; joins; via = to, to = onward[to]) {
        drive(&roadmap, rooms, at, via, to);
        if (to == goal)
            break;
    }
    migrad_roadmap_free(&roadmap);
    migrad_space_destroy(space);
    return joins;
}

/* Plain doors, gaps at 45 degrees, and gaps at other angles. Cells are from 3 to 80 pixels wide. */
TEST_EACH(a_robot_passes_a_gap_just_if_it_fits, 300)
{
    struct random random = test_random(_i);
    const int up = 1 + _i / 3 % (_i % 3 ? 8 : 12),
              aside = _i % 3 < 2 ? _i % 3 * up : 1 + _i / 24 % 8;
    const double side = PIXEL * 3 * pow(27, random_uniform(&random)),
                 spare = aside && aside != up ? 0.45 : 0.001;
    struct rooms rooms = {0};
    build_rooms(&rooms, &random, up, aside);
    rooms.map.robot_radius = (rooms.gap - spare * PIXEL) / 2;
    TRUE(passes(&rooms, side));
    rooms.map.robot_radius *= random_uniform(&random);
    TRUE(passes(&rooms, side));
    rooms.map.robot_radius = (rooms.gap + 0.001 * PIXEL) / 2;
    TRUE(!passes(&rooms, side));
}

static struct outing search(migrad_space *space, int planner, const double start[3],
                            const double event[3])
{
    return set_out(space,
                   (migrad_mission_options){.events = &BELIEF, .planner = planner, .step = 0.5},
                   (migrad_world_options){.seed = 1,
                                          .events = event,
                                          .event_count = 1,
                                          .starts = &(migrad_pose){{start[0], start[1]}},
                                          .robot_count = 1});
}

/* Each planner, with doors of 3 to 8 pixels. The robot is a little narrower, or a little wider. */
TEST_EACH(a_mission_goes_through_a_door_just_if_its_robot_fits, 8 * PLANNERS)
{
    const int trial = _i / PLANNERS;
    const bool fits = trial < 6;
    struct random random = test_random(trial);
    struct rooms rooms = {0};
    build_rooms(&rooms, &random, 3 + trial % 6, 0);
    rooms.map.robot_radius = rooms.gap / 2 + (fits ? -0.01 : 0.01) * PIXEL;
    struct outing outing = search(create(&rooms.map), _i % PLANNERS, rooms.left, rooms.right);
    bool has_passed = false;
    for (int step = 0; step < 1500 && !has_passed && take_step(&outing); step++) {
        const double *from = outing.view.readings[0].pose.position,
                     *to = outing.view.robots[0].pose.position;
        TRUE(map_clearance(&rooms.map, from, to) > rooms.map.robot_radius);
        double place[2];
        floor_place(&outing.space->floor, to, place);
        has_passed = place[0] > WALL + 8;
    }
    TRUE(has_passed == fits);
    go_home(&outing);
}

static const double SCREEN[] = {5, -1, 5.000001, -1, 5, 8},
                    FIELD[] = {6.5, 4, 7.5, 4, 7.5, 5, 6.5, 5};
static const migrad_zone KEEP_OUT[] = {{sizeof *KEEP_OUT, SCREEN, 3}, {sizeof *KEEP_OUT, FIELD, 4}};

static migrad_space *make_fields(const migrad_zone *keep_out, size_t count, double radius)
{
    return create(&(migrad_space_options){sizeof(migrad_space_options), .max = {10, 10},
                                          .robot_radius = radius, .keep_out = keep_out,
                                          .keep_out_count = count});
}

TEST_EACH(a_mission_finds_an_event_in_a_keep_out_from_outside, 2 * PLANNERS)
{
    const double radius = _i < PLANNERS ? 0 : 0.2;
    struct outing outing = search(make_fields(KEEP_OUT, 2, radius), _i % PLANNERS, (double[3]){0},
                                  (double[3]){7.3, 4.5});
    for (int step = 0; step < 600 && take_step(&outing); step++) {
        for (const migrad_zone *zone = KEEP_OUT; zone < KEEP_OUT + 2; zone++)
            TRUE(polygon_clearance((struct polygon){zone->corners, zone->corner_count},
                                   outing.view.readings[0].pose.position,
                                   outing.view.robots[0].pose.position) > radius);
    }
    TRUE(net_found(&outing, 1) == 1);
    go_home(&outing);
}

TEST(a_checkpoint_knows_its_keep_outs)
{
    const double start[3] = {1, 1};
    struct outing original = search(make_fields(KEEP_OUT, 1, 0), 0, start, start),
                  other = search(make_fields(KEEP_OUT + 1, 1, 0), 0, start, start),
                  restored = search(make_fields(KEEP_OUT, 1, 0), 0, start, start);
    migrad_space *both = make_fields(KEEP_OUT, 2, 0);
    OK(migrad_mission_remap(original.mission, both, &error));
    migrad_checkpoint saved = {0};
    OK(migrad_mission_save(original.mission, &saved, &error));
    FAILS(migrad_mission_restore(other.mission, &saved, &error), MIGRAD_ERR_FORMAT, "another area");
    OK(migrad_mission_restore(restored.mission, &saved, &error));
    TRUE(restored.mission->space->fingerprint == both->fingerprint);

    char *counts = memmem(saved.bytes, saved.length, "keep_out_counts", sizeof "keep_out_counts");
    counts[ENTRY_BYTES] = 100;
    mend_envelope(saved.bytes, saved.length);
    go_home(&other);
    other = search(make_fields(KEEP_OUT, 1, 0), 0, start, start);
    FAILS(migrad_mission_restore(other.mission, &saved, &error), MIGRAD_ERR_FORMAT,
          "not consistent");
    free(saved.bytes);
    go_home(&restored);
    go_home(&other);
    go_home(&original);
    migrad_space_destroy(both);
}

/* Its routes know nothing of them. */
TEST(a_checkpoint_of_version_1_does_not_open_among_keep_outs)
{
    migrad_space *space;
    migrad_mission *mission, *barred;
    ck_assert(create_stored(STORED_TOURS, &space, &mission) == MIGRAD_OK);
    migrad_space_options options = space->given;
    options.keep_out = KEEP_OUT;
    options.keep_out_count = 1;
    migrad_space *fields = create(&options);
    migrad_mission_options same = mission->options;
    same.events = &mission->events->given;
    same.hazards = mission->hazards ? &mission->hazards->given : NULL;
    const migrad_checkpoint old = {stored_path(1, STORED_TOURS)};
    for (int has_keep_out = 0; has_keep_out < 2; has_keep_out++) {
        OK(migrad_mission_create(has_keep_out ? fields : space, &same, &barred, &error));
        FAILS(migrad_mission_restore(barred, &old, &error),
              has_keep_out ? MIGRAD_ERR_FORMAT : MIGRAD_OK, has_keep_out ? "another area" : "");
        migrad_mission_destroy(barred);
    }
    migrad_mission_destroy(mission);
    migrad_space_destroy(fields);
    migrad_space_destroy(space);
}

/* Each planner, from each corner and the middle of a side, with a radius and with none. */
TEST_EACH(a_robot_may_start_on_a_fence_along_the_areas_edge, 10 * PLANNERS)
{
    static const double FENCE[] = {0, 0, 10, 0, 10, 7, 6, 7, 5, 6, 4, 7, 0, 7},
                        STARTS[5][3] = {{0, 0}, {10, 0}, {10, 7}, {0, 7}, {10, 3}};
    const double *start = STARTS[_i % 5];
    struct outing outing = search(
        create(&(migrad_space_options){sizeof(migrad_space_options), .max = {10, 7}, .fence = FENCE,
                                       .fence_count = 7, .robot_radius = _i % 2 ? 0.4 : 0}),
        _i / 10, start, (double[3]){5, 3});
    double furthest = 0;
    for (int step = 0; step < 20 && take_step(&outing); step++)
        furthest = fmax(furthest, distance(outing.view.robots[0].pose.position, start));
    TRUE(furthest > 2);
    go_home(&outing);
}

TEST(the_controller_backs_away_from_a_keep_out)
{
    migrad_space *space = make_fields(KEEP_OUT, 2, 0.3);
    migrad_belief *belief;
    migrad_controller *controller;
    OK(migrad_belief_create(space, &BELIEF, &belief, &error));
    OK(migrad_controller_create(
        &(migrad_controller_options){sizeof(migrad_controller_options), .step = 0.1}, &controller,
        &error));
    migrad_pose next;
    OK(migrad_controller_step(controller, belief, NULL, &(migrad_robot){.pose = {{4.9, 4}}}, 1,
                              &next, NULL, &error));
    NEAR(next.position[0], 4.8, 0.001);
    migrad_controller_destroy(controller);
    migrad_belief_destroy(belief);
    migrad_space_destroy(space);
}
