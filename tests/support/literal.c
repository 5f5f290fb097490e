#include "support/literal.h"

#include <math.h>
#include <string.h>

double literal_chance(const migrad_model *model, double distance, double *slope)
{
    double shape = distance <= model->range;
    *slope = 0;
    if (model->shape == MIGRAD_LOGISTIC) {
        const double power = exp(model->steepness * (distance - model->range));
        shape = 1 / (1 + power);
        *slope = -model->steepness * power * shape * shape;
    } else if (model->shape == MIGRAD_GAUSSIAN) {
        shape = exp(-distance * distance / (2 * model->range * model->range));
        *slope = -distance / (model->range * model->range) * shape;
    } else if (model->shape == MIGRAD_EXPONENTIAL) {
        shape = exp(-distance / model->range);
        *slope = -shape / model->range;
    }
    *slope *= 1 - model->floor - model->miss;
    return model->floor + (1 - model->floor - model->miss) * shape;
}

/* Eq. 1 or 3, then its gradient as in eq. 14. */
static void quiet(const struct literal_belief *belief, size_t map, const migrad_model *model,
                  const double at[3], double result[4])
{
    memset(result, 0, 4 * sizeof *result);
    result[0] = belief ? 1 - model->leak : 1;
    for (size_t cell = 0; belief && cell < belief->cells; cell++) {
        if (!(map >> cell & 1))
            continue;
        const double *centre = belief->centres[cell];
        const double distance =
            hypot(hypot(at[0] - centre[0], at[1] - centre[1]), at[2] - centre[2]);
        double slope;
        const double chance = literal_chance(model, distance, &slope);
        result[0] *= 1 - chance;
        for (int axis = 0; axis < 3; axis++)
            result[1 + axis] -= slope / (1 - chance) * (at[axis] - centre[axis]) / distance;
    }
    for (int axis = 0; axis < 3; axis++)
        result[1 + axis] *= result[0];
}

static void normalise(struct literal_belief *belief)
{
    double total = 0;
    for (size_t map = 0; map < (size_t)1 << belief->cells; map++)
        total += belief->weight[map];
    for (size_t map = 0; map < (size_t)1 << belief->cells; map++)
        belief->weight[map] /= total;
}

void literal_prior(struct literal_belief *belief, const double *probability, size_t most)
{
    for (size_t map = 0; map < (size_t)1 << belief->cells; map++) {
        belief->weight[map] = (size_t)__builtin_popcountl(map) <= most;
        for (size_t cell = 0; cell < belief->cells; cell++)
            belief->weight[map] *= map >> cell & 1 ? probability[cell] : 1 - probability[cell];
    }
    normalise(belief);
}

void literal_update(struct literal_belief *belief, const migrad_model *model,
                    const migrad_reading *reading, migrad_answer answer)
{
    for (size_t map = 0; answer != MIGRAD_UNKNOWN && map < (size_t)1 << belief->cells; map++) {
        double silent[4];
        quiet(belief, map, model, reading->pose.position, silent);
        const double chance = pow(silent[0], reading->exposure > 0 ? reading->exposure : 1);
        belief->weight[map] *= answer == MIGRAD_YES ? 1 - chance : chance;
    }
    normalise(belief);
}

double literal_marginal(const struct literal_belief *belief, size_t cell)
{
    double sum = 0;
    for (size_t map = 0; map < (size_t)1 << belief->cells; map++)
        sum += map >> cell & 1 ? belief->weight[map] : 0;
    return sum;
}

/* Adds `weight` times P(outcome | s, h) to sums[0], and its gradient to the rest. */
static void add_likelihood(const struct literal_team *team, size_t outcome, size_t s, size_t h,
                           double weight, double *sums)
{
    const size_t radix = team->objective == MIGRAD_READINGS ? 2 : 3;
    double own[LITERAL_ROBOTS][4];
    for (size_t i = 0; i < team->count; i++, outcome /= radix) {
        double silent[4], alive[4];
        quiet(team->events, s, &team->sensors[team->robots[i].sensor],
              team->robots[i].pose.position, silent);
        quiet(team->hazards, h, team->failure, team->robots[i].pose.position, alive);
        for (int k = 0; k < 4; k++) {
            const double zero =
                k ? alive[k] * silent[0] + alive[0] * silent[k] : alive[0] * silent[0];
            const double failed = !k - alive[k];
            const double chances[3] = {radix == 2 ? zero + failed : zero, alive[k] - zero, failed};
            own[i][k] = chances[outcome % radix];
        }
    }
    for (size_t k = 0; k <= 3 * team->count; k++) {
        double product = weight;
        for (size_t i = 0; i < team->count; i++)
            product *= own[i][k && (k - 1) / 3 == i ? 1 + (k - 1) % 3 : 0];
        sums[k] += product;
    }
}

static void sum_hazards(const struct literal_team *team, size_t outcome, size_t s, double *sums)
{
    const bool apart = team->hazards && team->hazards != team->events;
    for (size_t h = 0; h < (apart ? (size_t)1 << team->hazards->cells : 1); h++)
        add_likelihood(team, outcome, s, apart ? h : s, apart ? team->hazards->weight[h] : 1, sums);
}

double literal_information(const struct literal_team *team, double *gradient)
{
    static double given[1 << LITERAL_CELLS][1 + 3 * LITERAL_ROBOTS];
    const size_t outcomes =
        (size_t)round(pow(team->objective == MIGRAD_READINGS ? 2 : 3, (double)team->count));
    const size_t maps = (size_t)1 << team->events->cells;
    double information = 0;
    memset(gradient, 0, team->count * MIGRAD_AXES * sizeof *gradient);
    for (size_t outcome = 0; outcome < outcomes; outcome++) {
        double marginal = 0;
        memset(given, 0, maps * sizeof *given);
        for (size_t s = 0; s < maps; s++) {
            sum_hazards(team, outcome, s, given[s]);
            marginal += team->events->weight[s] * given[s][0];
        }
        for (size_t s = 0; s < maps; s++) {
            const double ratio = given[s][0] > 0 && marginal > 0
                                     ? team->events->weight[s] * log(given[s][0] / marginal)
                                     : 0;
            information += given[s][0] * ratio;
            for (size_t k = 0; k < 3 * team->count; k++)
                gradient[k / 3 * MIGRAD_AXES + k % 3] += given[s][1 + k] * ratio;
        }
    }
    return information;
}
