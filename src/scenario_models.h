/* The parts of a scenario that describe sensors, failures and beliefs. */
#ifndef MIGRAD_SCENARIO_MODELS_H
#define MIGRAD_SCENARIO_MODELS_H

#include "scenario.h"

void read_beliefs(struct scenario *scenario);

/* The scenario's sensors, with the keys of `overrides` changed. */
const migrad_model *read_true_sensors(const struct scenario *scenario, struct setting overrides);

#endif
