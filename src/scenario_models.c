#include "scenario_models.h"

#include "images.h"

static const char *const SHAPES[] = {"logistic", "gaussian", "exponential", "disk", NULL};
static const char *const LOOKS[] = {"ahead", "down", NULL};
static const char *const LENGTHS[] = {"range", "sigma", "scale", "range"};

/* Changes the fields of `model` for which there are keys. */
static void read_model(const struct scenario *scenario, struct setting setting, bool is_sensor,
                       migrad_model *model)
{
    const char *miss = is_sensor ? "miss" : "survive_near",
               *leak = is_sensor ? "false_positive" : "background";
    ALLOW(setting, "model", "range", "steepness", "sigma", "scale", "floor", miss, leak, "period",
          "through_walls", is_sensor ? "field_of_view" : "", is_sensor ? "looks" : "");
    const bool is_new = !model->size;
    model->size = sizeof *model;
    model->shape = (migrad_shape)as_choice(is_new ? need(setting, "model") : get(setting, "model"),
                                           SHAPES, (int)model->shape);
    const char *length = LENGTHS[model->shape];
    for (size_t i = 0; i < LENGTH(LENGTHS); i++) {
        if (strcmp(LENGTHS[i], length) != 0 && get(setting, LENGTHS[i]).node)
            reject(get(setting, LENGTHS[i]), "a %s model has `%s`, not `%s`", SHAPES[model->shape],
                   length, LENGTHS[i]);
    }
    model->range = as_positive(is_new ? need(setting, length) : get(setting, length), model->range);
    model->steepness =
        as_positive(get(setting, "steepness"), is_new ? 2 / model->range : model->steepness);
    model->floor = as_between(get(setting, "floor"), 0, 1, model->floor);
    model->miss = as_between(get(setting, miss), 0, 1, model->miss);
    model->leak = as_between(get(setting, leak), 0, 1, model->leak);

    model->through_walls = as_flag(get(setting, "through_walls"), model->through_walls);
    model->looks = (migrad_look)as_choice(get(setting, "looks"), LOOKS, (int)model->looks);
    if (get(setting, "field_of_view").node)
        model->field_of_view = as_between(get(setting, "field_of_view"), 0.01, 360, 0) / 180 * M_PI;
    if (model->looks == MIGRAD_DOWN && scenario->dimensions == 2 && scenario->world.robot_count)
        reject(
            get(setting, "looks"),
            "a camera that looks down needs a height: give the area or the team's positions a z");

    double chance;
    migrad_error error;
    if (migrad_model_evaluate(model, scenario->space, &(migrad_pose){0}, scenario->min, 1, &chance,
                              NULL, NULL, &error) != MIGRAD_OK)
        reject(setting, "%s: %s", setting.name, error.message);
}

static void read_sensors(struct scenario *scenario)
{
    const struct setting list = get(scenario->root, "sensors");
    const size_t count = list.node ? list_length(list) : 1;
    if (list.node &&
        (get(scenario->root, "sensor").node || !count ||
         (count > 1 && scenario->world.robot_count && count != scenario->world.robot_count)))
        reject(list, "give either `sensor`, or `sensors` with one entry for each robot");
    scenario->sensors = keep(count, sizeof *scenario->sensors);
    scenario->sensor_periods = keep(count, sizeof *scenario->sensor_periods);
    for (size_t i = 0; i < count; i++) {
        const struct setting sensor = list.node ? item(list, i) : need(scenario->root, "sensor");
        read_model(scenario, sensor, true, &scenario->sensors[i]);
        scenario->sensor_periods[i] = as_positive(get(sensor, "period"), 0);
    }
    for (size_t i = 0; i < count; i++)
        scenario->dimensions = scenario->sensors[i].looks == MIGRAD_DOWN ? 3 : scenario->dimensions;
    scenario->events.sensors = scenario->sensors;
    scenario->events.sensor_count = count;
}

const migrad_model *read_true_sensors(const struct scenario *scenario, struct setting overrides)
{
    migrad_model *sensors = keep(scenario->events.sensor_count, sizeof *sensors);
    for (size_t i = 0; i < scenario->events.sensor_count; i++) {
        sensors[i] = scenario->sensors[i];
        read_model(scenario, overrides, true, &sensors[i]);
    }
    return sensors;
}

static void read_cells(struct setting setting, uint32_t cells[3])
{
    if (list_length(setting) != 2 && list_length(setting) != 3)
        reject(setting, "%s needs [nx, ny] or [nx, ny, nz]", setting.name);
    for (size_t axis = 0; axis < list_length(setting); axis++) {
        as_positive(item(setting, axis), 0);
        cells[axis] = as_count(item(setting, axis), 0);
    }
}

static void read_prior(struct setting prior, migrad_belief_options *options)
{
    ALLOW(prior, "probability", "expected", "max_count", "image");
    const struct setting probability = get(prior, "probability"), expected = get(prior, "expected"),
                         most = get(prior, "max_count");
    if (probability.node && expected.node)
        reject(prior, "a prior has `probability` or `expected`, not both");
    options->probability = as_between(probability, 0, 1, 0);
    options->expected = as_between(expected, 0, INFINITY, 0);
    options->max_count = as_count(most, 0);
    if (get(prior, "image").node && need(prior, "expected").node)
        read_prior_image(get(prior, "image"), options);
    if (as_number(probability, 1) == 0 || as_number(expected, 1) == 0 || as_number(most, 1) == 0) {
        // to the library, 0 is the default; here it says that there is nothing
        if (!options->cells[0])
            options->cells[0] = options->cells[1] = 1;
        options->probability = options->expected = 0;
        options->prior = keep(
            (size_t)fmin((double)options->cells[0] * options->cells[1] * fmax(options->cells[2], 1),
                         0x1p26),
            sizeof(double));
    }
}

static void read_belief(struct setting setting, migrad_belief_options *options)
{
    static const char *const KINDS[] = {"sampled", "exact", NULL};
    ALLOW(setting, "cells", "belief", "refine", "prior", "samples", "guard",
          options->sensors ? "" : "linked");
    options->kind = (migrad_belief_kind)as_choice(get(setting, "belief"), KINDS, MIGRAD_SAMPLED);
    if (get(setting, "cells").node || options->kind == MIGRAD_EXACT)
        read_cells(need(setting, "cells"), options->cells);
    const struct setting refine = get(setting, "refine");
    options->refine_count = list_length(refine);
    uint32_t *grids = keep(options->refine_count, 3 * sizeof *grids);
    for (size_t i = 0; i < options->refine_count; i++)
        read_cells(item(refine, i), grids + 3 * i);
    options->refine = grids;
    options->samples = as_count(get(setting, "samples"), 0);
    options->trust_model = !as_flag(get(setting, "guard"), true);
    read_prior(get(setting, "prior"), options);
}

void read_beliefs(struct scenario *scenario)
{
    read_sensors(scenario);
    read_belief(need(scenario->root, "events"), &scenario->events);
    scenario->mission.events = &scenario->events;

    const struct setting hazards = get(scenario->root, "hazards");
    const struct setting failure =
        hazards.node ? need(scenario->root, "failure") : get(scenario->root, "failure");
    if (failure.node)
        read_model(scenario, failure, false, &scenario->failure);
    scenario->failure_period = as_positive(get(failure, "period"), 0);
    if (as_flag(get(hazards, "linked"), false)) {
        ALLOW(hazards, "linked");
        scenario->events.failure = &scenario->failure;
    } else if (hazards.node) {
        read_belief(hazards, &scenario->hazards);
        scenario->hazards.failure = &scenario->failure;
        scenario->mission.hazards = &scenario->hazards;
    }
}
