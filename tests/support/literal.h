/* The paper's equations as plain sums over bit masks, sharing no code with the library. */
#ifndef MIGRAD_LITERAL_H
#define MIGRAD_LITERAL_H

#include <migrad/information.h>

enum { LITERAL_CELLS = 12, LITERAL_ROBOTS = 8 };

struct literal_belief {
    size_t cells;
    double centres[LITERAL_CELLS][3];
    double weight[1 << LITERAL_CELLS];
};

struct literal_team {
    const struct literal_belief *events, *hazards; // the same if linked; hazards may be NULL
    const migrad_model *sensors, *failure;
    const migrad_robot *robots;
    size_t count;
    migrad_objective objective;
};

/* μ or α, and its derivative by the distance. */
double literal_chance(const migrad_model *model, double distance, double *slope);

void literal_prior(struct literal_belief *belief, const double *probability, size_t most);

/* Eqs. 8 and 9. */
void literal_update(struct literal_belief *belief, const migrad_model *model,
                    const migrad_reading *reading, migrad_answer answer);

double literal_marginal(const struct literal_belief *belief, size_t cell);

/* Eqs. 11 and 13. `gradient` has MIGRAD_AXES entries per robot. */
double literal_information(const struct literal_team *team, double *gradient);

#endif
