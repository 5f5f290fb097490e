/* migrad replay: filters a log, then evaluates the team at its start. */
#include "commands.h"
#include "export.h"
#include "log.h"
#include "recorder.h"
#include "report.h"

enum { MAX_BATCH = 1024 };

struct replay {
    const char *path;
    const struct scenario *scenario;
    migrad_mission *mission;
    struct recorder *recorder;
    bool by_step; // batches end where a robot repeats, as in the live run
    migrad_reading readings[MAX_BATCH + 1];
    size_t lines[MAX_BATCH + 1], count;
};

static void flush(struct replay *replay)
{
    migrad_error error;
    if (migrad_mission_observe(replay->mission, replay->readings, replay->count, NULL) !=
        MIGRAD_OK) {
        // a refused batch changed nothing, so the row at fault can be sought
        for (size_t i = 0; i < replay->count; i++) {
            if (migrad_mission_observe(replay->mission, &replay->readings[i], 1, &error) !=
                MIGRAD_OK)
                quit(BAD_INPUT, "%s:%zu: %s", replay->path, replay->lines[i], error.message);
        }
    }
    if (replay->count)
        record_step(replay->recorder, replay->readings, replay->count);
    replay->count = 0;
}

static void add(struct replay *replay, migrad_reading reading, double exposure, size_t line)
{
    reading.exposure = exposure;
    replay->readings[replay->count] = reading;
    replay->lines[replay->count++] = line;
}

static double exposure_of(double interval, double period)
{
    return period > 0 ? interval / period : 0;
}

static void take_entry(const struct log_entry *entry, void *context)
{
    struct replay *replay = context;
    migrad_reading reading = entry->reading;
    bool ends = replay->count >= MAX_BATCH;
    for (size_t i = 0; replay->by_step && i < replay->count; i++)
        ends |= replay->readings[i].robot == reading.robot;
    if (ends)
        flush(replay);
    const double sensing =
        exposure_of(entry->interval, replay->scenario->sensor_periods[reading.sensor]);
    const double risking = exposure_of(entry->interval, replay->scenario->failure_period);
    if (sensing != risking && reading.failed == MIGRAD_NO) { // one reading has one exposure
        reading.failed = MIGRAD_UNKNOWN;
        add(replay, reading, sensing, entry->line);
        reading.failed = MIGRAD_NO;
        reading.detected = MIGRAD_UNKNOWN;
    }
    add(replay, reading, reading.failed == MIGRAD_UNKNOWN ? sensing : risking, entry->line);
}

/* Only an exact belief on one grid gives the same result however the readings are batched. */
static bool minds_batches(const migrad_belief_options *belief)
{
    return belief && (belief->kind != MIGRAD_EXACT || belief->refine_count);
}

static void filter_log(const char *path, const struct scenario *scenario, migrad_mission *mission,
                       struct recorder *recorder)
{
    struct replay *replay = keep(1, sizeof *replay);
    replay->path = path;
    replay->scenario = scenario;
    replay->mission = mission;
    replay->recorder = recorder;
    replay->by_step = recorder || minds_batches(scenario->mission.events) ||
                      minds_batches(scenario->mission.hazards);
    read_log(path, scenario, take_entry, replay);
    flush(replay);
}

void replay(int argc, char **argv)
{
    int objective = -1;
    uint64_t seed = 1;
    const char *plot = NULL, *prefix = NULL;
    struct report_request request = {0};
    const struct flag flags[] = {
        {"objective", "O", "what to learn from: ", .choice = &objective, .choices = OBJECTIVES},
        {"seed", "N", "for a sampled belief (default 1)", .count = &seed},
        {"hessian", NULL, "add the Hessian to the JSON", .on = &request.hessian},
        {"plot", "FILE", "draw the mission, as .png, .svg or .pdf", .text = &plot},
        {"export", "PREFIX", "write the maps for ROS, and the detections as CSV", .text = &prefix},
        {0},
    };
    struct command_line line = {"replay SCENARIO [LOG.csv]",
                                "Filters a log, then evaluates the team at its start.", .least = 1,
                                .most = 2};
    read_arguments(argc, argv, flags, &line);
    struct scenario scenario;
    read_scenario(&scenario, &line);
    if (objective >= 0)
        scenario.mission.objective = (migrad_objective)objective;

    // a world with nothing in it places the team
    scenario.world.event_count = scenario.world.hazard_count = 0;
    migrad_mission *mission = start_mission(&scenario, seed, line.threads);
    migrad_world *world = scenario.world.robot_count ? start_world(&scenario, mission, 0) : NULL;
    migrad_world_view view = {.size = sizeof view};
    if (world)
        MUST(migrad_world_look(world, &view, &failure));

    struct recorder *recorder = start_recorder(plot, &scenario, mission);
    const double start = seconds_now();
    if (line.files[1])
        filter_log(line.files[1], &scenario, mission, recorder);
    const double filtering = seconds_now() - start;
    request.robots = view.robots;
    request.robot_count = view.robot_count;
    request.timing = line.timing;
    json_t *report = report_mission(&scenario, mission, &request);
    if (line.timing)
        put_number(json_object_get(report, "seconds"), "log", filtering);
    finish_recorder(recorder, NULL);
    export_mission(prefix, &scenario, mission);
    (line.json ? print_json : print_summary)(report);
    json_decref(report);
    migrad_world_destroy(world);
    migrad_mission_destroy(mission);
    close_scenario(&scenario);
}
