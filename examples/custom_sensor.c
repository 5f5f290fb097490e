/* A sensor of your own: a gas detector that smells only what is upwind of it. */
#include <math.h>
#include <migrad/migrad.h>

/* It gives no derivatives, so the library takes differences. */
static void plume(const migrad_pose *pose, const double *points, size_t count, double *shape,
                  double *gradient, double *hessian, void *user_data)
{
    (void)gradient, (void)hessian;
    const double drift = *(const double *)user_data;
    for (size_t i = 0; i < count; i++) {
        const double along = pose->position[0] - points[3 * i] - drift;
        const double across = pose->position[1] - points[3 * i + 1];
        shape[i] = exp(-along * along / 8 - across * across);
    }
}

int main(void)
{
    double drift = 3; // the wind blows along x
    const migrad_space_options area = {.size = sizeof area, .max = {12, 4}};
    const migrad_model nose = {.size = sizeof nose,
                               .shape = MIGRAD_CUSTOM,
                               .range = 12,
                               .miss = 0.1,
                               .leak = 0.01,
                               .callback = plume,
                               .user_data = &drift};
    const migrad_belief_options prior = {.size = sizeof prior,
                                         .sensors = &nose,
                                         .kind = MIGRAD_EXACT,
                                         .cells = {12, 4},
                                         .expected = 1,
                                         .max_count = 2};
    const migrad_reading whiff = {.pose.position = {8.5, 2.5}, .detected = MIGRAD_YES};
    const migrad_reading whiffs[] = {whiff, whiff, whiff, whiff, whiff, whiff};

    migrad_error error;
    migrad_space *space = NULL;
    migrad_belief *leaks = NULL;
    const migrad_detection *found;
    size_t count = 0;
    if (migrad_space_create(&area, &space, &error) ||
        migrad_belief_create(space, &prior, &leaks, &error) ||
        migrad_belief_update(leaks, whiffs, 6, &error) ||
        migrad_belief_detect(leaks, &found, &count, &error))
        fprintf(stderr, "%s\n", error.message);
    else if (count > 0)
        printf("The leak is most likely upwind, at (%g, %g).\n", found->position[0],
               found->position[1]);
    migrad_belief_destroy(leaks);
    migrad_space_destroy(space);
    return count == 0;
}
