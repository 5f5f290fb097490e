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
    OK(drive_stored(first.mission, &robot, 0, 30));
    OK(migrad_mission_save(first.mission, &file, &error));
    OK(migrad_mission_restore(second.mission, &file, &error));
    migrad_robot twin = robot;
    OK(drive_stored(first.mission, &robot, 30, 120));
    OK(drive_stored(second.mission, &twin, 30, 120));
    SAME(&robot, &twin, 1);
    expect_state(second.mission, save(first.mission));
    TRUE(summary_of(handle).readings == 120);
    go_home(&first);
    go_home(&second);
}

TEST_EACH(version_1_files_open_whole, STORED_MISSIONS)
{
    char path[64];
    snprintf(path, sizeof path, "tests/data/checkpoints/version-1-%d", _i);
    struct outing outing = stored(_i);
    const migrad_detection *found;
    size_t count;
    OK(migrad_mission_restore(outing.mission, &(migrad_checkpoint){path}, &error));
    OK(migrad_belief_detect(migrad_mission_events(outing.mission), &found, &count, &error));
    TRUE(count > 0 && distance(found->position, (double[3]){4.5, 1.5}) < 2);
    // it goes on, and knows which readings it has had
    OK(drive_stored(outing.mission, &(migrad_robot){.pose = {{0.5, 0.5}}}, 70, 90));
    TRUE(summary_of(migrad_mission_events(outing.mission)).readings == 90);
    go_home(&outing);
}

TEST(a_damaged_or_foreign_checkpoint_is_refused_and_changes_nothing)
{
    struct outing outing = stored(0), other = stored(1);
    migrad_robot robot = {.pose = {{0.5, 0.5}}};
    OK(drive_stored(outing.mission, &robot, 0, 10));
    migrad_checkpoint old = save(outing.mission);
    OK(drive_stored(outing.mission, &robot, 10, 20));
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
    struct outing outing = stored(0);
    const migrad_reading news[] = {{1, 0, 1, {{1, 3}}, .failed = MIGRAD_YES},
                                   {2, 0, 1, {{5, 3}}, .detected = MIGRAD_YES}};
    OK(migrad_mission_observe(outing.mission, news, 2, &error));
    OK(drive_stored(outing.mission, &(migrad_robot){.pose = {{0.5, 0.5}}}, 0, 5));
    const migrad_checkpoint before = save(outing.mission);
    OK(migrad_mission_observe(outing.mission, news, 2, &error));
    expect_state(outing.mission, before);
    go_home(&outing);
}
