/* Checkpoints of a mission. */
#include "belief/storage.h"
#include "core/status.h"
#include "search/storage.h"
#include "search/turns.h"
#include "search/version1.h"
#include "space/storage.h"

/* The space itself has been read ahead, by move_to_saved_space(). */
static void archive_space(void *object, struct archive *archive)
{
    migrad_mission *mission = object;
    ARCHIVE_LIST(archive, "history", mission->spaces);
    if (!archive->reading)
        migrad_space_write(mission->space, archive);
}

static void archive_mission(void *object, struct archive *archive)
{
    migrad_mission *mission = object;
    if (archive->reading || mission->spaces.count)
        migrad_archive_section(archive, "space", SECTION_REQUIRED, archive_space, mission);
    migrad_archive_section(archive, "events", SECTION_REQUIRED, migrad_belief_archive,
                           mission->events);
    if (separate_hazards(mission))
        migrad_archive_section(archive, "hazards", SECTION_REQUIRED, migrad_belief_archive,
                               mission->hazards);
    migrad_plans_archive(mission, archive);
}

static uint64_t fingerprint(const migrad_mission *mission)
{
    const migrad_mission_options *options = &mission->options;
    const uint64_t beliefs[2] = {migrad_belief_fingerprint(mission->events),
                                 mission->hazards ? migrad_belief_fingerprint(mission->hazards)
                                                  : 0};
    uint64_t sum = migrad_checksum(0, beliefs, sizeof beliefs);
    FINGERPRINT(sum, "planner", options->planner);
    FINGERPRINT(sum, "objective", options->objective);
    FINGERPRINT(sum, "step", options->step);
    FINGERPRINT(sum, "max_risk", options->max_risk);
    FINGERPRINT(sum, "duration", (double)options->duration);
    FINGERPRINT(sum, "done_below", options->done_below);
    FINGERPRINT(sum, "loss_price", mission->has_price ? 1 + mission->loss_price : 0);
    FINGERPRINT(sum, "risk_budget", isfinite(mission->risk_budget) ? 1 + mission->risk_budget : 0);
    return sum;
}

static struct subject subject_of(const migrad_mission *mission)
{
    return (struct subject){CHECKPOINT_MISSION, fingerprint(mission), archive_mission,
                            &migrad_mission_version_1, (void *)mission};
}

migrad_status migrad_mission_save(const migrad_mission *mission, migrad_checkpoint *checkpoint,
                                  migrad_error *error)
{
    if (!mission || !checkpoint)
        return REFUSE(error, "need a mission and a checkpoint");
    const struct subject subject = subject_of(mission);
    return migrad_checkpoint_write(&subject, checkpoint, error);
}

/* The caller may hold the beliefs' handles, so those stay, and their contents move. */
static void exchange(migrad_mission *ours, migrad_mission *fresh)
{
    migrad_belief_exchange(ours->events, fresh->events);
    if (separate_hazards(ours))
        migrad_belief_exchange(ours->hazards, fresh->hazards);
    SWAP(*ours, *fresh);
    SWAP(ours->events, fresh->events);
    SWAP(ours->hazards, fresh->hazards);
}

static migrad_status create_like(const migrad_mission *mission, const migrad_space *space,
                                 migrad_mission **fresh, migrad_error *error)
{
    migrad_mission_options options = mission->options;
    options.events = &mission->events->given;
    options.hazards = separate_hazards(mission) ? &mission->hazards->given : NULL;
    options.loss_price = mission->has_price ? &mission->loss_price : NULL;
    options.risk_budget = isfinite(mission->risk_budget) ? &mission->risk_budget : NULL;
    TRY(migrad_mission_create(space, &options, fresh, error));
    (*fresh)->is_replaced = mission->is_replaced;
    return MIGRAD_OK;
}

/* Robots that the checkpoint has no limits for keep those that the handle has. */
static migrad_status keep_limits(const migrad_mission *mission, migrad_mission *fresh,
                                 migrad_error *error)
{
    if (!RESERVE(fresh->vehicles, fresh->vehicles.count + mission->vehicles.count))
        return NO_MEMORY(error, "the limits");
    for (size_t i = 0; i < mission->vehicles.count; i++) {
        const struct vehicle *vehicle = &mission->vehicles.at[i];
        if (!migrad_vehicle_find(fresh, vehicle->id))
            *migrad_vehicle_add(fresh, vehicle->id) = *vehicle;
        migrad_vehicle_find(fresh, vehicle->id)->attempt = 0;
    }
    return MIGRAD_OK;
}

/* Unless the saved mission has had the first or the present space of this one, it is for another
 * site. This one then stays where it is, and its fingerprint does not match. */
static void read_space(void *object, struct archive *archive)
{
    struct subject *subject = object;
    migrad_mission *mission = subject->object, *moved = NULL;
    ARCHIVE_LIST(archive, "history", mission->spaces);
    if (!archive_is_loading(archive) ||
        !(has_had(mission, mission->first_space) || has_had(mission, mission->space->fingerprint)))
        return;
    const migrad_space *space = migrad_space_read(mission->space, archive);
    if (!space || space == mission->space)
        return;
    archive_has_room(archive, create_like(mission, space, &moved, NULL) != MIGRAD_ERR_MEMORY);
    if (archive_require(archive, moved)) {
        moved->first_space = mission->first_space;
        exchange(mission, moved);
    }
    migrad_mission_destroy(moved);
    subject->fingerprint = fingerprint(mission);
}

static void move_to_saved_space(void *object, struct archive *archive)
{
    migrad_archive_section(archive, "space", SECTION_REQUIRED, read_space, object);
}

migrad_status migrad_mission_restore(migrad_mission *mission, const migrad_checkpoint *checkpoint,
                                     migrad_error *error)
{
    if (!mission || !checkpoint)
        return REFUSE(error, "need a mission and a checkpoint");
    migrad_mission *fresh;
    TRY(create_like(mission, mission->space, &fresh, error));
    struct subject subject = subject_of(fresh);
    subject.prepare = move_to_saved_space;
    fresh->first_space = mission->first_space;
    migrad_status status = migrad_checkpoint_read(&subject, checkpoint, error);
    if (status == MIGRAD_OK)
        status = keep_limits(mission, fresh, error);
    if (status == MIGRAD_OK)
        exchange(mission, fresh);
    migrad_mission_destroy(fresh);
    return status;
}
