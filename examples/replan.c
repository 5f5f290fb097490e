/* A robot that improves a poor stored policy as it goes, for 10 ms in each step. */
#include <migrad/migrad.h>

#include <stdlib.h>

static migrad_error error;

static void check(migrad_status status)
{
    if (status != MIGRAD_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

int main(int argc, char **argv)
{
    migrad_pomdp *model;
    migrad_policy *stored, *better;
    migrad_pomdp_belief *belief;
    migrad_solve_options options = {
        .size = sizeof options, .method = MIGRAD_POINT_BASED, .precision = 100};
    check(migrad_pomdp_read(argc > 1 ? argv[1] : "examples/cooperative/comm.POMDP", NULL, &model,
                            &error));
    check(migrad_pomdp_solve(model, &options, &stored, NULL, &error));
    check(migrad_pomdp_belief_create(model, NULL, &belief, &error));

    migrad_episode world = {.size = sizeof world, .seed = 1}; // stands in for the real one
    check(migrad_episode_start(model, &world, &error));
    options =
        (migrad_solve_options){.size = sizeof options, .time_limit = 0.01, .warm_start = stored};
    while (world.steps < 10) {
        migrad_decision before, now;
        options.belief = migrad_pomdp_belief_get(belief);
        check(migrad_pomdp_solve(model, &options, &better, NULL, &error));
        check(migrad_policy_decide(better, options.belief, 0, &now, &error));
        migrad_policy_destroy(better);

        check(migrad_policy_decide(stored, options.belief, 0, &before, &error));
        printf("action %u promises %.3g, where the stored policy promised %.3g\n", now.action,
               now.value, before.value);
        check(migrad_episode_step(model, &world, now.action, &error));
        check(migrad_pomdp_belief_update(belief, now.action, world.observation, &error));
    }
    migrad_pomdp_belief_destroy(belief);
    migrad_policy_destroy(stored);
    migrad_pomdp_destroy(model);
    return 0;
}
