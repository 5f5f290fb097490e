#ifndef MIGRAD_MIGRAD_CONTROLLER_H
#define MIGRAD_MIGRAD_CONTROLLER_H

#include "migrad/team.h"

struct migrad_controller {
    migrad_controller_options options;
    struct team team;
    LIST(double) gradient;
};

/* How far a robot with this sensor moves in a step. */
static inline double controller_stride(const migrad_controller *controller,
                                       const struct likelihood *sensor)
{
    return controller->options.step > 0 ? controller->options.step : sensor->model.range / 20;
}

#endif
