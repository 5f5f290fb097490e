#include "search/mission.h"
#include "support/envelope.h"
#include "support/missions.h"

enum { NEAR_DOOR = 1, FAR_DOOR = 2, BOTH_DOORS = 3, ROBOTS = 2 };

static const double EVENTS[][3] = {{2, 8}, {9, 2}, {10, 10}};
static const migrad_belief_options BELIEF = {sizeof BELIEF, &SENSOR, .expected = 3};
static const migrad_belief_options HAZARDS = {sizeof HAZARDS, .failure = &FAILURE, .cells = {2, 2},
                                              .expected = 0.01};

/* Two rooms of 6 x 12. The robots start in the left one, by the near door. */
static bool is_wall(int doors, double x, double y)
{
    return x >= 6 && x < 6.2 && !(doors & NEAR_DOOR && y >= 1 && y < 2) &&
           !(doors & FAR_DOOR && y >= 9 && y < 10);
}

static migrad_space *make_rooms(int doors)
{
    static int8_t pixels[120][120];
    for (int y = 0; y < 120; y++) {
        for (int x = 0; x < 120; x++)
            pixels[y][x] = is_wall(doors, 0.05 + x / 10.0, 0.05 + y / 10.0) ? 100 : 0;
    }
    migrad_space *space;
    OK(migrad_space_create(
        &(migrad_space_options){sizeof(migrad_space_options), .occupancy = pixels[0], .width = 120,
                                .height = 120, .resolution = 0.1, .robot_radius = 0.1},
        &space, &error));
    return space;
}

static migrad_space *make_fenced(double width, double fence)
{
    migrad_space *space;
    OK(migrad_space_create(
        &(migrad_space_options){sizeof(migrad_space_options), .max = {width, 12},
                                .fence = (const double[]){0, 0, fence, 0, fence, 12, 0, 12},
                                .fence_count = fence > 0 ? 4 : 0},
        &space, &error));
    return space;
}

static struct outing search(migrad_space *space, migrad_mission_options options)
{
    static const migrad_pose STARTS[ROBOTS] = {{{4, 1.5}}, {{3, 2}}};
    options.events = options.events ? options.events : &BELIEF;
    options.step = 0.5;
    return set_out(space, options,
                   (migrad_world_options){.seed = 1,
                                          .events = EVENTS[0],
                                          .event_count = LENGTH(EVENTS),
                                          .starts = STARTS,
                                          .robot_count = ROBOTS});
}

/* The old space goes at once. */
static void remap(struct outing *outing, migrad_space *space)
{
    OK(migrad_mission_remap(outing->mission, space, &error));
    migrad_space_destroy(outing->space);
    outing->space = space;
}

static void take_steps(struct outing *outing, int steps)
{
    while (steps--)
        take_step(outing);
}

static void run_to_the_end(struct outing *outing)
{
    for (int steps = 0; take_step(outing); steps++)
        TRUE(steps < 3000);
}

static bool meets_wall(int doors, const double *from, const double *to)
{
    bool does = false;
    for (int part = 0; part <= 100; part++)
        does |= is_wall(doors, from[0] + (to[0] - from[0]) * part / 100,
                        from[1] + (to[1] - from[1]) * part / 100);
    return does;
}

/* Whether a robot's last step did. */
static bool went_through(const struct outing *outing, int doors)
{
    bool did = false;
    for (size_t i = 0; i < ROBOTS; i++)
        did |= meets_wall(doors, outing->view.readings[i].pose.position,
                          outing->view.robots[i].pose.position);
    return did;
}

/* Whether any leg of the routes that the robots would be given now does. */
static bool routes_meet_wall(const struct outing *outing, int doors)
{
    migrad_plan plans[ROBOTS];
    bool does = false;
    OK(migrad_mission_plan(outing->mission, outing->view.robots, ROBOTS, plans, NULL, &error));
    for (const migrad_plan *plan = plans; plan < plans + ROBOTS; plan++) {
        for (size_t leg = 0; leg < plan->route_length; leg++)
            does |= meets_wall(doors, leg ? plan->route + 3 * leg - 3 : plan->next.position,
                               plan->route + 3 * leg);
    }
    return does;
}

static migrad_checkpoint save(const migrad_mission *mission)
{
    migrad_checkpoint saved = {0};
    OK(migrad_mission_save(mission, &saved, &error));
    return saved;
}

static bool would_save(const migrad_mission *mission, migrad_checkpoint wanted)
{
    const migrad_checkpoint saved = save(mission);
    const bool is_same =
        saved.length == wanted.length && same_bytes(saved.bytes, wanted.bytes, saved.length);
    free(saved.bytes);
    return is_same;
}

/* A rehearsal finds the step at which a robot goes through a door. That one closes just before. */
TEST_EACH(a_team_goes_round_a_door_that_closes, 3)
{
    const migrad_mission_options options = {.planner = _i};
    struct outing outing = search(make_rooms(BOTH_DOORS), options);
    int steps = 0;
    for (take_step(&outing); !went_through(&outing, 0); take_step(&outing))
        TRUE(++steps < 3000);
    const int left_open = went_through(&outing, FAR_DOOR) ? FAR_DOOR : NEAR_DOOR;
    go_home(&outing);

    outing = search(make_rooms(BOTH_DOORS), options);
    take_steps(&outing, steps);
    remap(&outing, make_rooms(left_open));
    for (steps = 0; steps < 100 || net_found(&outing, SENSOR.range) < 3; steps++) {
        take_step(&outing);
        TRUE(steps < 5000 && !went_through(&outing, left_open));
    }
    go_home(&outing);
}

/* The robot's own stack may follow a route to its end, so it must not wait to find the door shut.
 */
TEST(no_route_leads_through_a_closed_door)
{
    struct outing outing = search(make_rooms(FAR_DOOR), (migrad_mission_options){0});
    for (int steps = 0; !routes_meet_wall(&outing, 0); steps++) {
        take_step(&outing);
        TRUE(steps < 1000);
    }
    remap(&outing, make_rooms(NEAR_DOOR));
    TRUE(!routes_meet_wall(&outing, NEAR_DOOR));
    go_home(&outing);
}

TEST(a_door_that_opens_revives_a_mission)
{
    struct outing outing = search(make_rooms(0), (migrad_mission_options){0});
    run_to_the_end(&outing);
    TRUE(net_found(&outing, SENSOR.range) <= 1);
    remap(&outing, make_rooms(FAR_DOOR));
    TRUE(take_step(&outing));
    run_to_the_end(&outing);
    NEAR(net_found(&outing, SENSOR.range), 3, 0);
    go_home(&outing);
}

TEST_EACH(more_ground_is_searched_once_it_is_mapped, 2)
{
    struct outing outing =
        search(make_fenced(12, 0),
               (migrad_mission_options){.planner = _i ? MIGRAD_SWEEP : MIGRAD_LOOKAHEAD});
    take_steps(&outing, 30);
    remap(&outing, make_fenced(24, 0));
    for (int steps = 0;
         MAX(outing.view.robots[0].pose.position[0], outing.view.robots[1].pose.position[0]) < 20;
         steps++) {
        take_step(&outing);
        TRUE(steps < 400);
    }
    go_home(&outing);
}

TEST(tours_give_way_to_a_new_fence)
{
    static const migrad_model DISK = {sizeof DISK, MIGRAD_DISK, .range = 1};
    const migrad_belief_options events = {sizeof events, &DISK, .expected = 3};
    struct outing outing =
        search(make_fenced(12, 0), (migrad_mission_options){.events = &events, .duration = 100});
    take_step(&outing);
    remap(&outing, make_fenced(12, 6));
    for (int step = 0; step < 100; step++) {
        take_step(&outing);
        TRUE(outing.view.robots[0].pose.position[0] <= 6 &&
             outing.view.robots[1].pose.position[0] <= 6);
    }
    go_home(&outing);
}

/* A third robot has wrongly cleared the right half: by a dead sensor, or from poses on the left. */
TEST_EACH(ground_that_was_wrongly_cleared_is_searched_again, 2)
{
    enum { WRONG = 4 * 12 * 24 };
    static migrad_measurement wrong[WRONG];
    struct outing outing =
        search(make_rooms(FAR_DOOR), (migrad_mission_options){.hazards = &HAZARDS});
    for (int i = 0; i < WRONG; i++) {
        const int column = i / 24 % 12;
        wrong[i] = (migrad_measurement){sizeof *wrong,
                                        {9,
                                         0,
                                         i + 1,
                                         {{6.25 + column / 2.0, 0.25 + i % 24 / 2.0}},
                                         .detected = MIGRAD_NO,
                                         .failed = MIGRAD_NO}};
    }
    OK(migrad_mission_measure(outing.mission, wrong, WRONG, NULL, &error));
    run_to_the_end(&outing);
    TRUE(net_found(&outing, SENSOR.range) <= 1);

    for (int i = 0; i < WRONG; i++)
        wrong[i].reading.pose = (migrad_pose){{0.5, 0.5}};
    const migrad_span span = {sizeof span, 9};
    OK(_i ? migrad_mission_amend(outing.mission, wrong, WRONG, &error)
          : migrad_mission_retract(outing.mission, &span, 1, NULL, &error));
    double coverage[4];
    OK(migrad_belief_coverage(migrad_mission_hazards(outing.mission), coverage, 4, &error));
    TRUE(coverage[1] < 0.5); // the lower right quarter
    TRUE(take_step(&outing));
    run_to_the_end(&outing);
    NEAR(net_found(&outing, SENSOR.range), 3, 0);
    go_home(&outing);
}

/* The belief about events has no objection to this failure, but nothing could have caused it. */
TEST(an_amendment_changes_both_beliefs_or_neither)
{
    const migrad_belief_options hazards = {sizeof hazards, .failure = &FAILURE,
                                           .kind = MIGRAD_EXACT, .cells = {2, 1},
                                           .prior = (const double[]){0, 0}};
    struct outing outing =
        search(make_fenced(12, 0), (migrad_mission_options){.hazards = &hazards});
    take_steps(&outing, 10);
    const migrad_checkpoint before = save(outing.mission);
    migrad_measurement amended = outing.view.measurements[0];
    amended.reading.detected = MIGRAD_NO;
    amended.reading.failed = MIGRAD_YES;
    FAILS(migrad_mission_amend(outing.mission, &amended, 1, &error), MIGRAD_ERR_IMPOSSIBLE, "");
    REFUSED(migrad_mission_amend(NULL, &amended, 1, &error), "need a mission");
    REFUSED(migrad_mission_retract(NULL, NULL, 0, NULL, &error), "need a mission");
    REFUSED(migrad_mission_remap(outing.mission, NULL, &error), "need a mission and a space");
    TRUE(would_save(outing.mission, before));
    free(before.bytes);
    go_home(&outing);
}

static void expect_owned(migrad_mission *mission, const migrad_space *space)
{
    REFUSED(migrad_belief_remap(migrad_mission_events(mission), space, &error),
            "migrad_mission_remap");
    REFUSED(migrad_belief_remap(migrad_mission_hazards(mission), space, &error),
            "migrad_mission_remap");
}

/* A replay and each kind of restore put other contents behind a belief's handle. */
TEST(only_its_mission_remaps_a_belief)
{
    struct outing outing =
        search(make_fenced(12, 0), (migrad_mission_options){.hazards = &HAZARDS});
    migrad_space *other = make_fenced(14, 0);
    migrad_belief *events = migrad_mission_events(outing.mission), *copy;
    take_steps(&outing, 3);
    expect_owned(outing.mission, other);
    remap(&outing, make_fenced(13, 0));
    expect_owned(outing.mission, other);
    const migrad_checkpoint saved = save(outing.mission);
    OK(migrad_mission_restore(outing.mission, &saved, &error));
    expect_owned(outing.mission, other);
    migrad_checkpoint own = {0};
    OK(migrad_belief_save(events, &own, &error));
    OK(migrad_belief_restore(events, &own, &error));
    expect_owned(outing.mission, other);

    OK(migrad_belief_copy(events, &copy, &error));
    OK(migrad_belief_restore(copy, &own, &error));
    OK(migrad_belief_remap(copy, other, &error));
    migrad_belief_destroy(copy);
    migrad_space_destroy(other);
    free(own.bytes);
    free(saved.bytes);
    go_home(&outing);
}

/* Sequences 1 to 10 have arrived, and two readings without a number. */
TEST_EACH(a_retraction_counts_the_readings_that_it_withdraws, 2)
{
    struct outing outing =
        search(make_fenced(12, 0), (migrad_mission_options){.hazards = &HAZARDS});
    for (uint64_t i = 0; i < 12; i++) {
        const migrad_reading reading = {
            7, 1, i <= 10 ? i : 0, {{3, 3}}, .detected = MIGRAD_NO, .failed = MIGRAD_NO};
        OK(migrad_mission_observe(outing.mission, &reading, 1, &error));
    }
    // a wrong epoch, some, a repeat, an overlap with some still to come, the rest, and no more
    static const uint64_t CASES[][4] = {{0, 0, 0, 0},  {1, 3, 6, 4}, {1, 3, 6, 0},
                                        {1, 5, 20, 4}, {1, 0, 0, 2}, {1, 0, 0, 0}};
    migrad_belief *events = migrad_mission_events(outing.mission);
    for (size_t i = 0; i < LENGTH(CASES); i++) {
        const migrad_span span = {sizeof span, 7, (uint32_t)CASES[i][0], CASES[i][1], CASES[i][2]};
        uint64_t withdrawn = 99;
        OK(_i ? migrad_mission_retract(outing.mission, &span, 1, &withdrawn, &error)
              : migrad_belief_retract(events, &span, 1, &withdrawn, &error));
        TRUE(withdrawn == CASES[i][3]);
    }
    go_home(&outing);
}

static migrad_space *make_nth(bool has_map, int n)
{
    return has_map ? make_rooms(BOTH_DOORS - n) : make_fenced(12 + n, n ? 9 : 0);
}

/* The mission has had spaces 0, 1 and 2. */
TEST_EACH(a_checkpoint_carries_its_map, 6)
{
    const bool has_map = _i < 3;
    const migrad_mission_options options = {.hazards = &HAZARDS};
    struct outing original = search(make_nth(has_map, 0), options);
    for (int n = 1; n <= 2; n++) {
        take_steps(&original, 10);
        remap(&original, make_nth(has_map, n));
    }
    take_steps(&original, 5);
    const migrad_checkpoint saved = save(original.mission);
    struct outing restored = search(make_nth(has_map, _i % 3), options),
                  stranger = search(make_nth(has_map, 3), options);
    FAILS(migrad_mission_restore(stranger.mission, &saved, &error), MIGRAD_ERR_FORMAT,
          "another area, map");
    for (int again = 0; again < 2; again++)
        OK(migrad_mission_restore(restored.mission, &saved, &error));
    TRUE(would_save(restored.mission, saved));
    for (int step = 0; step < 20; step++) {
        take_step(&original);
        migrad_robot robots[ROBOTS] = {{0}, {1}};
        migrad_plan plans[ROBOTS];
        for (int i = 0; i < ROBOTS; i++)
            robots[i].pose = original.view.readings[i].pose;
        OK(migrad_mission_measure(restored.mission, original.view.measurements, ROBOTS, NULL,
                                  &error));
        OK(migrad_mission_plan(restored.mission, robots, ROBOTS, plans, NULL, &error));
        for (int i = 0; i < ROBOTS; i++)
            SAME(plans[i].next.position, original.view.robots[i].pose.position, 3);
    }
    free(saved.bytes);
    go_home(&stranger);
    go_home(&restored);
    go_home(&original);
}

TEST(a_damaged_map_is_refused)
{
    struct outing outing = search(make_rooms(BOTH_DOORS), (migrad_mission_options){0});
    const migrad_checkpoint before = save(outing.mission);
    remap(&outing, make_rooms(FAR_DOOR));
    const migrad_checkpoint saved = save(outing.mission);
    FAILS(migrad_mission_restore(outing.mission, &before, &error), MIGRAD_ERR_FORMAT,
          "another area, map");
    remap(&outing, make_rooms(BOTH_DOORS));
    OK(migrad_mission_restore(outing.mission, &before, &error));
    static const char FIELDS[][NAME_BYTES] = {"width", "robot_radius", "free"};
    for (size_t i = 0; i < LENGTH(FIELDS); i++) {
        char *field = memmem(saved.bytes, saved.length, FIELDS[i], NAME_BYTES);
        field[ENTRY_BYTES + 3] ^= 1;
        mend_envelope(saved.bytes, saved.length);
        FAILS(migrad_mission_restore(outing.mission, &saved, &error), MIGRAD_ERR_FORMAT,
              "not consistent");
        field[ENTRY_BYTES + 3] ^= 1;
    }
    TRUE(would_save(outing.mission, before));
    free(before.bytes);
    free(saved.bytes);
    go_home(&outing);
}
