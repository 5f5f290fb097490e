/* What `simulate` and `replay` say about a mission. */
#ifndef MIGRAD_REPORT_H
#define MIGRAD_REPORT_H

#include "output.h"
#include "scenario.h"

/* A belief's grid, and the caller's own copy of its marginals. */
double *get_marginals(const migrad_belief *belief, migrad_belief_summary *summary);

migrad_controller *start_controller(const struct scenario *scenario);

/* NULL if there is no map. */
json_t *report_map(const struct scenario *scenario);

struct report_request {
    const migrad_robot *robots;
    size_t robot_count;
    bool hessian, timing;
};

/* The beliefs, and the team's information, gradient and next positions. */
json_t *report_mission(const struct scenario *scenario, migrad_mission *mission,
                       const struct report_request *request);

/* The same report, in a few lines for a person. */
void print_summary(const json_t *report);

#endif
