/* Runs a POMDP on a robot: load, solve, then act and update. Start it in the repository's root. */
#include <migrad/migrad.h>
#include <stdlib.h>
#include <string.h>

static migrad_error error;

static void check(migrad_status status)
{
    if (status != MIGRAD_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

/* Stands in for the robot: carries out an action, and returns what it then observes. */
static const char *act(const char *action)
{
    static enum { START, ONE, TWO, SHUF, GOAL } place = START;
    if (strcmp(action, "Comm1") == 0 || strcmp(action, "Comm2") == 0) {
        if (place == (strcmp(action, "Comm1") == 0 ? ONE : TWO) && drand48() < 0.8)
            return "Reply";
    } else if (place == ONE || place == TWO) {
        place = strcmp(action, place == ONE ? "a" : "b") == 0 ? GOAL : SHUF;
    } else {
        place = place == GOAL ? START : drand48() < 0.5 ? ONE : TWO;
    }
    return place == START ? "AtStart" : place == GOAL ? "AtGoal" : "Void";
}

int main(void)
{
    migrad_pomdp *model;
    migrad_policy *policy;
    migrad_pomdp_belief *belief;
    check(migrad_pomdp_read("examples/cooperative/comm.POMDP", NULL, &model, &error));
    check(migrad_pomdp_solve(model, NULL, &policy, NULL, &error));
    check(migrad_pomdp_belief_create(model, NULL, &belief, &error));

    for (int step = 0; step < 12; step++) {
        migrad_decision decision;
        check(migrad_policy_decide(policy, migrad_pomdp_belief_get(belief), 0, &decision, &error));
        const char *action = migrad_pomdp_name(model, MIGRAD_ACTIONS, decision.action);
        const char *seen = act(action);
        const uint32_t observation = migrad_pomdp_find(model, MIGRAD_OBSERVATIONS, seen);
        check(migrad_pomdp_belief_update(belief, decision.action, observation, &error));
        printf("%-5s -> %s\n", action, seen);
    }

    migrad_pomdp_belief_destroy(belief);
    migrad_policy_destroy(policy);
    migrad_pomdp_destroy(model);
    return 0;
}
