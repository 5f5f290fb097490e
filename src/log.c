#include "log.h"

#include "table.h"

#include <jansson.h>

enum column { X, Y, DETECTED, ROBOT, Z, HEADING, TIME, FAILED, POSITION_ERROR, REQUIRED = ROBOT };
static const char *const COLUMNS[] = {"x",       "y",    "detected", "robot",          "z",
                                      "heading", "time", "failed",   "position_error", NULL};

struct logged_robot {
    size_t sensor, rows;
    struct log_entry last; // the first waits here until the second gives its interval
};

struct log {
    const struct scenario *scenario;
    bool timed;      // whether any model has a period
    json_t *numbers; // of the robots, by name
    struct logged_robot *robots;
    void (*take)(const struct log_entry *entry, void *context);
    void *context;
};

static migrad_answer read_answer(struct row *row, enum column column)
{
    static const char *const ANSWERS[] = {"0", "1", "false", "true", "no",  "yes", "f", "t",
                                          "n", "y", "0.0",   "1.0",  "0,0", "1,0", NULL};
    static const char *const UNKNOWN[] = {"unknown", "na",   "n/a", "#n/a", "nan",
                                          "null",    "none", "-",   "?",    NULL};
    const char *cell = row->cells[column];
    if (!cell || !*cell)
        return MIGRAD_UNKNOWN;
    const int answer = find_word(cell, ANSWERS);
    if (answer >= 0)
        return answer % 2 ? MIGRAD_YES : MIGRAD_NO;
    if (find_word(cell, UNKNOWN) >= 0)
        return MIGRAD_UNKNOWN;
    const double value = strchr("01", *cell) ? cell_number(row, column) : -1;
    if (value != 0 && value != 1)
        reject_cell(row, column, "use 1 or 0, true or false, yes or no, or leave it empty");
    return value == 1 ? MIGRAD_YES : MIGRAD_NO;
}

static double read_quantity(struct row *row, enum column column)
{
    static const char *const LENGTHS[] = {"m", NULL}, *const TIMES[] = {"s", "sec", NULL};
    static const char *const ANGLES[] = {"rad", "radians", "deg", "degrees", "°", NULL};
    if (!row->cells[column])
        quit(BAD_INPUT, "%s:%zu: this scenario needs a column %s", row->path, row->line,
             COLUMNS[column]);
    const char *const *units = column == HEADING ? ANGLES : column == TIME ? TIMES : LENGTHS;
    const int unit = *row->units[column] ? find_word(row->units[column], units) : 0;
    if (unit < 0)
        quit(BAD_INPUT, "%s: column %s is in %s; it must be in %s", row->path, COLUMNS[column],
             row->units[column], list_words(units));
    return cell_number(row, column) * (unit > 1 ? M_PI / 180 : 1);
}

static size_t find_sensor(const struct scenario *scenario, const struct row *row)
{
    const size_t sensors = scenario->events.sensor_count;
    if (sensors == 1)
        return 0;
    if (!row->cells[ROBOT])
        quit(BAD_INPUT, "%s:%zu: with several sensors, the log needs a column robot", row->path,
             row->line);
    char *end;
    const int named = find_word(row->cells[ROBOT], scenario->names);
    const size_t number = strtoul(row->cells[ROBOT], &end, 10),
                 sensor = named >= 0 ? (size_t)named : number;
    if (sensor >= sensors || (named < 0 && (*end || end == row->cells[ROBOT])))
        reject_cell(row, ROBOT,
                    "to know its sensor, number the robots from 0 or list them in team.names");
    return sensor;
}

static size_t find_robot(struct log *log, const struct row *row)
{
    const char *name = row->cells[ROBOT] ? row->cells[ROBOT] : "";
    const json_t *known = json_object_get(log->numbers, name);
    if (known)
        return (size_t)json_integer_value(known);
    const size_t robot = json_object_size(log->numbers);
    if (json_object_set_new_nocheck(log->numbers, name, json_integer((json_int_t)robot)))
        quit(BAD_INPUT, "not enough memory");
    log->robots = resize(log->robots, robot + 1, sizeof *log->robots);
    log->robots[robot] = (struct logged_robot){.sensor = find_sensor(log->scenario, row)};
    return robot;
}

static migrad_pose read_pose(const struct scenario *scenario, struct row *row, size_t sensor)
{
    migrad_pose pose = {.position = {0, 0, scenario->min[2]},
                        .position_error = scenario->world.position_error};
    pose.position[0] = read_quantity(row, X);
    pose.position[1] = read_quantity(row, Y);
    if (scenario->dimensions == 3)
        pose.position[2] = read_quantity(row, Z);
    else if (row->cells[Z] &&
             fabs(strtod(row->cells[Z], NULL) - scenario->min[2]) > scenario->sensors[sensor].range)
        reject_cell(row, Z,
                    "that is past the sensor's range, but the scenario has no heights; give the "
                    "team's positions a z, or rename the column");
    if (is_directional(scenario, sensor))
        pose.heading = read_quantity(row, HEADING);
    if (row->cells[POSITION_ERROR] && *row->cells[POSITION_ERROR])
        pose.position_error = read_quantity(row, POSITION_ERROR);
    return pose;
}

static void take_row(struct row *row, void *context)
{
    struct log *log = context;
    struct log_entry entry = {
        .reading = {.detected = read_answer(row, DETECTED), .failed = read_answer(row, FAILED)},
        .line = row->line};
    if (!entry.reading.detected && !entry.reading.failed && !*row->cells[X] && !*row->cells[Y])
        return; // a note or a gap, with no reading in it
    entry.reading.robot = (uint32_t)find_robot(log, row);
    struct logged_robot *robot = &log->robots[entry.reading.robot];
    entry.reading.sensor = robot->sensor;
    entry.reading.pose = read_pose(log->scenario, row, robot->sensor);
    if (log->timed && row->cells[TIME]) {
        entry.reading.time = read_quantity(row, TIME);
        entry.interval = robot->rows ? entry.reading.time - robot->last.reading.time : 0;
        if (robot->rows && entry.interval <= 0)
            reject_cell(row, TIME,
                        "with a period, each robot's times must rise; sort the log by time");
        robot->last.interval = entry.interval;
        if (robot->rows == 1)
            log->take(&robot->last, log->context);
        robot->last = entry;
        if (robot->rows++ == 0)
            return;
    }
    log->take(&entry, log->context);
}

void read_log(const char *path, const struct scenario *scenario,
              void (*take)(const struct log_entry *entry, void *context), void *context)
{
    struct log log = {scenario, scenario->failure_period > 0, json_object(), NULL, take, context};
    for (size_t i = 0; i < scenario->events.sensor_count; i++)
        log.timed |= scenario->sensor_periods[i] > 0;
    read_table(path, COLUMNS, REQUIRED, take_row, &log);
    for (size_t robot = 0; log.robots && robot < json_object_size(log.numbers); robot++) {
        if (log.robots[robot].rows == 1)
            take(&log.robots[robot].last, context);
    }
    json_decref(log.numbers);
    free(log.robots);
}

void write_log_header(FILE *stream, const struct scenario *scenario)
{
    fprintf(stream, "robot,step,x,y,%sheading,detected,failed\n",
            scenario->dimensions == 3 ? "z," : "");
}

void write_log_row(FILE *stream, const struct scenario *scenario, const migrad_reading *reading)
{
    static const char *const ANSWERS[] = {
        [MIGRAD_UNKNOWN] = "", [MIGRAD_NO] = "0", [MIGRAD_YES] = "1"};
    fprintf(stream, "%u,%llu,", reading->robot, (unsigned long long)reading->sequence);
    for (size_t axis = 0; axis < scenario->dimensions; axis++)
        fprintf(stream, "%.17g,", reading->pose.position[axis]);
    fprintf(stream, "%.17g,%s,%s\n", reading->pose.heading, ANSWERS[reading->detected],
            ANSWERS[reading->failed]);
}
