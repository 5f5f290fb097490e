#include "belief/sampled/sampled.h"
#include "core/file.h"
#include "search/mission.h"
#include "support/envelope.h"
#include "support/missions.h"
#include "support/stored.h"

static struct outing stored(int which)
{
    struct outing outing = {0};
    OK(create_stored(which, &outing.space, &outing.mission));
    return outing;
}

static migrad_checkpoint save(const migrad_mission *mission)
{
    migrad_checkpoint checkpoint = {0};
    OK(migrad_mission_save(mission, &checkpoint, &error));
    return checkpoint;
}

/* Frees the checkpoint. */
static void expect_state(const migrad_mission *mission, migrad_checkpoint wanted)
{
    const migrad_checkpoint got = save(mission);
    TRUE(got.length == wanted.length && same_bytes(got.bytes, wanted.bytes, got.length));
    free(got.bytes);
    free(wanted.bytes);
}

TEST_EACH(a_mission_resumes_with_the_same_bits, STORED_MISSIONS)
{
    struct outing first = stored(_i), second = stored(_i);
    const migrad_belief *handle = migrad_mission_events(second.mission);
    migrad_robot robot = {.pose = {{0.5, 0.5}}};
    migrad_checkpoint file = {scratch_path("mission")};
    OK(drive_stored(_i, first.mission, &robot, 0, 30));
    OK(migrad_mission_save(first.mission, &file, &error));
    OK(migrad_mission_restore(second.mission, &file, &error));
    migrad_robot twin = robot;
    OK(drive_stored(_i, first.mission, &robot, 30, 120));
    OK(drive_stored(_i, second.mission, &twin, 30, 120));
    SAME(&robot, &twin, 1);
    expect_state(second.mission, save(first.mission));
    TRUE(summary_of(handle).readings == 120);
    go_home(&first);
    go_home(&second);
}

static struct outing opened(int version, int which)
{
    struct outing outing = stored(which);
    OK(migrad_mission_restore(outing.mission, &(migrad_checkpoint){stored_path(version, which)},
                              &error));
    return outing;
}

/* The event is found, and a list that was stored with the belief comes again, with its ids. */
static void expect_the_stored_detections(migrad_belief *belief, bool has_list)
{
    migrad_detection before[32];
    const migrad_detection *found;
    size_t count;
    const size_t count_before = belief->tracker.reported.count;
    TRUE((count_before > 0) == has_list && count_before <= LENGTH(before));
    for (size_t i = 0; i < count_before; i++)
        before[i] = belief->tracker.reported.at[i];
    OK(migrad_belief_detect(belief, &found, &count, &error));
    TRUE(count > 0 && distance(found->position, STORED_EVENT) < 2);
    for (size_t i = 0; i < count_before && (!i || before[i].probability > 0.8); i++) {
        size_t same = 0;
        while (same + 1 < count && found[same].id != before[i].id)
            same++;
        TRUE(found[same].id == before[i].id);
        TRUE(distance(found[same].position, before[i].position) <= before[i].radius / 2);
        NEAR(found[same].probability, before[i].probability, 0.2);
    }
}

static void expect_whole(int version, int which, uint64_t steps)
{
    struct outing outing = opened(version, which);
    migrad_mission *mission = outing.mission;
    TRUE(summary_of(mission->events).readings == steps);
    TRUE(mission->step == steps && mission->agents.count == 1);
    TRUE(mission->agents.at->waypoint_count > 0 || mission->agents.at->status == MIGRAD_PLAN_HOLD);
    expect_the_stored_detections(mission->events, version > 1 || which == STORED_FENCED);

    // it goes on from where it was, and knows which readings it has had
    migrad_robot robot = {0};
    memcpy(robot.pose.position, mission->agents.at->expected, sizeof robot.pose.position);
    OK(drive_stored(which, mission, &robot, steps - 10, steps + 10));
    TRUE(summary_of(mission->events).readings == steps + 10);
    go_home(&outing);
}

TEST_EACH(version_1_files_open_whole, VERSION_1_MISSIONS)
{
    expect_whole(1, _i, VERSION_1_STEPS);
}

TEST_EACH(version_2_files_open_whole, STORED_MISSIONS)
{
    expect_whole(2, _i, VERSION_2_STEPS);
}

/* What release 1.0 holds after it opens each file: all its triggers, and its grid at one place. */
static const struct {
    int which;
    double triggers, thinning;
} EVIDENCE[] = {
    {STORED_ON_A_MAP, 22, 18.488033}, {STORED_TOURS, 42, 0.725699}, {STORED_FENCED, 10, 4.389990}};

TEST_EACH(the_evidence_of_version_1_is_imported, LENGTH(EVIDENCE))
{
    struct outing outing = opened(1, EVIDENCE[_i].which);
    const struct sampled *sampled = outing.mission->events->state;
    const struct imported *imported = &sampled->imported;
    double triggers = 0;
    for (size_t i = 0; i < sampled->factors.list.count; i++)
        triggers += sampled->factors.list.at[i].triggers;
    TRUE(triggers == EVIDENCE[_i].triggers);
    NEAR(imported->thinning.at[grid_cell(&imported->grid, (double[3]){1.3, 2.7})],
         EVIDENCE[_i].thinning, 1e-5);
    go_home(&outing);
}

TEST_EACH(an_imported_mission_is_saved_whole, VERSION_1_MISSIONS)
{
    struct outing imported = opened(1, _i), reopened = stored(_i);
    const migrad_checkpoint saved = save(imported.mission);
    OK(migrad_mission_restore(reopened.mission, &saved, &error));
    expect_state(reopened.mission, saved);
    migrad_robot robot = {.pose = {{4.5, 2.5}}}, twin = robot;
    OK(drive_stored(_i, imported.mission, &robot, VERSION_1_STEPS, VERSION_2_STEPS));
    OK(drive_stored(_i, reopened.mission, &twin, VERSION_1_STEPS, VERSION_2_STEPS));
    expect_state(reopened.mission, save(imported.mission));
    go_home(&imported);
    go_home(&reopened);
}

/* The first entry along a path of names, which ends with NULL. */
static char *entry_at(migrad_checkpoint checkpoint, const char *const *path)
{
    char *entry = checkpoint.bytes;
    for (char *end = entry + checkpoint.length; *path; path++) {
        char name[NAME_BYTES] = {0};
        memcpy(name, *path, strlen(*path));
        entry = memmem(entry, end - entry, name, sizeof name);
        ck_assert_msg(entry, "there is no entry %s", *path);
    }
    return entry;
}

#define ENTRY(checkpoint, ...) entry_at(checkpoint, (const char *[]){__VA_ARGS__, NULL})

static migrad_status restore_mended(migrad_mission *mission, migrad_checkpoint checkpoint)
{
    mend_envelope(checkpoint.bytes, checkpoint.length);
    return migrad_mission_restore(mission, &checkpoint, &error);
}

/* Renaming an entry makes one that is unknown, and one that is missing. */
TEST(an_unknown_entry_is_passed_over_unless_it_is_required)
{
    struct outing outing = opened(2, STORED_ON_A_MAP);
    migrad_checkpoint newer = save(outing.mission);
    *ENTRY(newer, "detections") = *ENTRY(newer, "step") = '?';
    OK(restore_mended(outing.mission, newer));
    TRUE(summary_of(outing.mission->events).readings == VERSION_2_STEPS);
    TRUE(outing.mission->step == 0 && outing.mission->events->tracker.last_id == 0);

    *ENTRY(newer, "ledger") = '?';
    FAILS(restore_mended(outing.mission, newer), MIGRAD_ERR_FORMAT, "newer than");
    free(newer.bytes);
    go_home(&outing);
}

TEST_EACH(a_route_outlives_a_cache_that_does_not_fit, STORED_MISSIONS)
{
    struct outing outing = opened(2, _i);
    const struct agent before = *outing.mission->agents.at;
    migrad_checkpoint other = save(outing.mission);
    ENTRY(other, "planner")[ENTRY_BYTES]++;
    const bool sweeps = outing.mission->options.planner == MIGRAD_SWEEP;
    char stretch[3 * sizeof(uint64_t)];
    memcpy(stretch, outing.mission->planner_states.at, sweeps ? sizeof stretch : 0);
    OK(restore_mended(outing.mission, other));
    const struct agent *after = outing.mission->agents.at;
    TRUE(!outing.mission->chart->fields.count && after->claim_count == 0);
    TRUE(after->waypoint_count == before.waypoint_count && after->passed == before.passed);
    SAME(after->waypoints, before.waypoints, before.waypoint_count);
    TRUE(!sweeps || same_bytes(stretch, outing.mission->planner_states.at, sizeof stretch));
    OK(drive_stored(_i, outing.mission, &(migrad_robot){.pose = {{4.5, 2.5}}}, 100, 110));
    TRUE(outing.mission->chart->fields.count);
    free(other.bytes);
    go_home(&outing);
}

/* The true sensor reaches further than the model says, and has more false positives. */
static void survey_with_a_wrong_model(migrad_belief *belief, int seed, int readings)
{
    static const migrad_model TRUTH = {sizeof TRUTH, .range = 2.6, .steepness = 1, .miss = 0.05,
                                       .leak = 0.05};
    static const double EVENTS[] = {5, 5, 0, 15, 6, 0, 9, 15, 0};
    struct random random = test_random(seed);
    while (readings--) {
        const migrad_reading reading =
            sense(&TRUTH, belief->space, random_pose(&random, 20, 0), EVENTS, 3, &random);
        OK(migrad_belief_update(belief, &reading, 1, &error));
    }
}

/* With the sampler's cache it goes on with the same bits, and without, it rebuilds the same sums.
 */
TEST_EACH(what_was_learnt_is_restored, 2)
{
    const bool keeps_cache = _i;
    const migrad_belief_options options = {.sensors = &SENSOR, .expected = 3, .samples = 32};
    migrad_space *space = make_space(20, 0);
    migrad_belief *beliefs[2] = {make_belief(space, options), make_belief(space, options)};
    migrad_checkpoint saved = {0};
    survey_with_a_wrong_model(beliefs[0], 1, 3000);
    OK(migrad_belief_save(beliefs[0], &saved, &error));
    ENTRY(saved, "sampler")[ENTRY_BYTES] ^= !keeps_cache;
    mend_envelope(saved.bytes, saved.length);
    OK(migrad_belief_restore(beliefs[1], &saved, &error));
    const migrad_model *learnt = &beliefs[0]->models->model, *restored = &beliefs[1]->models->model;
    TRUE(learnt->leak > SENSOR.leak && restored->leak == learnt->leak);
    TRUE(restored->range == learnt->range &&
         beliefs[1]->strength.alike == beliefs[0]->strength.alike);

    const struct sampled *first = beliefs[0]->state, *second = beliefs[1]->state;
    for (size_t i = 0; i < first->factors.totals.count; i += 97)
        NEAR(second->factors.totals.at[i], first->factors.totals.at[i], 1e-4);
    const size_t middle = thinning_row(&first->thinning, first->thinning.grid.cells[1] / 2, 0) + 1;
    NEAR(second->thinning.sums[BY_STRENGTH][middle] / first->thinning.sums[BY_STRENGTH][middle], 1,
         0.01);
    for (int i = 0; i < 2; i++)
        survey_with_a_wrong_model(beliefs[i], 2, 1000);
    NEAR(log(restored->leak / learnt->leak), 0, keeps_cache ? 0 : 0.5);
    if (keeps_cache) {
        NEAR(summary_of(beliefs[1]).expected, summary_of(beliefs[0]).expected, 0);
        SAME(second->factors.totals.at, first->factors.totals.at, first->factors.totals.count);
    }
    free(saved.bytes);
    migrad_belief_destroy(beliefs[0]);
    migrad_belief_destroy(beliefs[1]);
    migrad_space_destroy(space);
}

static const struct {
    int which;
    const char *path[4];
} UNSOUND[] = {{STORED_MEASURED, {"log", "words"}},
               {STORED_MEASURED, {"detections", "position"}},
               {STORED_MEASURED, {"samples", "chain_count"}},
               {STORED_MEASURED, {"samples", "chain"}},
               {STORED_MEASURED, {"samples", "position"}},
               {STORED_MEASURED, {"samples", "strength"}},
               {STORED_MEASURED, {"samples", "support"}},
               {STORED_MEASURED, {"learnt", "range"}},
               {STORED_MEASURED, {"learnt", "leak"}},
               {STORED_FENCED, {"imported", "cells"}},
               {STORED_FENCED, {"imported", "thinning"}},
               {STORED_FENCED, {"imported", "model"}},
               {STORED_FENCED, {"imported", "count"}},
               {STORED_FENCED, {"imported", "eye"}},
               {STORED_EXACT, {"exact", "level"}},
               {STORED_EXACT, {"history", "exposure"}},
               {STORED_EXACT, {"exact", "map_count"}},
               {STORED_EXACT, {"exact", "sets"}},
               {STORED_EXACT, {"exact", "log_weights"}},
               {STORED_TOURS, {"spacing"}},
               {STORED_TOURS, {"robots", "status"}},
               {STORED_TOURS, {"robots", "waypoint_count"}},
               {STORED_TOURS, {"robots", "waypoints"}},
               {STORED_TOURS, {"robots", "accepted_risk"}}};

/* A field that is all ones is a NaN, or out of range. */
TEST_EACH(an_unsound_value_is_refused_and_changes_nothing, LENGTH(UNSOUND))
{
    struct outing outing = opened(2, UNSOUND[_i].which);
    const migrad_checkpoint before = save(outing.mission), damaged = save(outing.mission);
    char *field = entry_at(damaged, UNSOUND[_i].path);
    uint64_t length;
    memcpy(&length, field + ENTRY_BYTES - sizeof length, sizeof length);
    memset(field + ENTRY_BYTES, 0xFF, length);
    FAILS(restore_mended(outing.mission, damaged), MIGRAD_ERR_FORMAT, "not consistent");
    expect_state(outing.mission, before);
    free(damaged.bytes);
    go_home(&outing);
}

/* Its parts have no lengths of their own, so any may be the one that is cut. */
TEST_EACH(a_version_1_file_that_ends_early_is_refused, VERSION_1_MISSIONS)
{
    struct outing outing = opened(1, _i);
    const migrad_checkpoint before = save(outing.mission);
    char *bytes;
    size_t size;
    OK(migrad_file_read(stored_path(1, _i), SIZE_MAX / 2, &bytes, &size, &error));
    for (size_t length = size - 1; length >= ENVELOPE_BYTES; length -= 1 + length / 4)
        FAILS(restore_mended(outing.mission, (migrad_checkpoint){NULL, bytes, length}),
              MIGRAD_ERR_FORMAT, "not consistent");
    expect_state(outing.mission, before);
    free(bytes);
    go_home(&outing);
}

TEST_EACH(any_option_that_changes_the_meaning_of_a_checkpoint_must_match, 8)
{
    migrad_model sensor = {sizeof sensor, .range = 2, .reports = MIGRAD_SIGHTINGS,
                           .range_error = 1};
    migrad_belief_options options = {.sensors = &sensor, .samples = 16, .strength = {1, 2}};
    migrad_space *space = make_space(8, 0);
    migrad_belief *saved = make_belief(space, options);
    *(double *[]){&sensor.range_error,    &sensor.range_share, &sensor.bearing_error,
                  &sensor.location_error, &sensor.leak,        &options.strength[1],
                  &options.tolerance,     &options.expected}[_i] += 0.5;
    migrad_belief *other = make_belief(space, options);
    migrad_checkpoint checkpoint = {0};
    OK(migrad_belief_save(saved, &checkpoint, &error));
    FAILS(migrad_belief_restore(other, &checkpoint, &error), MIGRAD_ERR_FORMAT, "another area");
    free(checkpoint.bytes);
    migrad_belief_destroy(saved);
    migrad_belief_destroy(other);
    migrad_space_destroy(space);
}

TEST(a_damaged_or_foreign_checkpoint_is_refused_and_changes_nothing)
{
    struct outing outing = stored(STORED_ON_A_MAP), other = stored(STORED_EXACT);
    migrad_robot robot = {.pose = {{0.5, 0.5}}};
    OK(drive_stored(STORED_ON_A_MAP, outing.mission, &robot, 0, 10));
    migrad_checkpoint old = save(outing.mission);
    OK(drive_stored(STORED_ON_A_MAP, outing.mission, &robot, 10, 20));
    const migrad_checkpoint before = save(outing.mission);
    for (size_t byte = 0; byte < old.length; byte += 1 + byte / 8) {
        FAILS(migrad_mission_restore(outing.mission, &(migrad_checkpoint){NULL, old.bytes, byte},
                                     &error),
              MIGRAD_ERR_FORMAT, "cut short");
        ((char *)old.bytes)[byte] ^= 4;
        FAILS(migrad_mission_restore(outing.mission, &old, &error), MIGRAD_ERR_FORMAT,
              "is refused");
        ((char *)old.bytes)[byte] ^= 4;
    }
    FAILS(migrad_mission_restore(other.mission, &old, &error), MIGRAD_ERR_FORMAT, "another area");
    FAILS(migrad_belief_restore(migrad_mission_events(outing.mission), &old, &error),
          MIGRAD_ERR_FORMAT, "not of a belief");
    expect_state(outing.mission, before);
    free(old.bytes);
    go_home(&outing);
    go_home(&other);
}

TEST(a_repeated_reading_leaves_the_planner_as_it_was)
{
    struct outing outing = stored(STORED_ON_A_MAP);
    const migrad_reading news[] = {{1, 0, 1, {{1, 3}}, .failed = MIGRAD_YES},
                                   {2, 0, 1, {{5, 3}}, .detected = MIGRAD_YES}};
    OK(migrad_mission_observe(outing.mission, news, 2, &error));
    OK(drive_stored(STORED_ON_A_MAP, outing.mission, &(migrad_robot){.pose = {{0.5, 0.5}}}, 0, 5));
    const migrad_checkpoint before = save(outing.mission);
    OK(migrad_mission_observe(outing.mission, news, 2, &error));
    expect_state(outing.mission, before);
    go_home(&outing);
}
