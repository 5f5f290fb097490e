/* Table 1 and Figure 2 of Melo and Ribeiro: is it worth paying a teammate to say where you are? */
#include <migrad/solve.h>
#include <stdlib.h>

enum { START, ONE, TWO, SHUF, GOAL, STATES };
enum { A, B, COMM_1, COMM_2, ACTIONS };
enum { AT_START, VOID, AT_GOAL, REPLY, OBSERVATIONS };

/* With 2 actions the robot is on its own. */
static migrad_trials run(size_t actions, double cost)
{
    double move[ACTIONS][STATES][STATES] = {0}, pay[ACTIONS][STATES][STATES] = {0};
    double see[ACTIONS][STATES][OBSERVATIONS] = {0};
    for (int go = A, ask = COMM_1; go <= B; go++, ask++) {
        move[go][START][ONE] = move[go][START][TWO] = 0.5;
        move[go][SHUF][ONE] = move[go][SHUF][TWO] = 0.5;
        move[go][ONE + go][GOAL] = move[go][TWO - go][SHUF] = move[go][GOAL][START] = 1;
        for (int state = START; state < STATES; state++) {
            const int usual = state == START ? AT_START : state == GOAL ? AT_GOAL : VOID;
            see[go][state][usual] = see[ask][state][usual] = move[ask][state][state] = 1;
            pay[go][state][GOAL] = 20;
            pay[go][state][SHUF] = -5;
            pay[ask][state][state] = -cost;
        }
        see[ask][ONE + go][REPLY] = 0.8;
        see[ask][ONE + go][VOID] = 0.2;
    }
    const migrad_pomdp_options options = {.size = sizeof options,
                                          .states = STATES,
                                          .actions = actions,
                                          .observations = OBSERVATIONS,
                                          .discount = 0.95,
                                          .start = (double[STATES]){[START] = 1},
                                          .transition = move[0][0],
                                          .observation = see[0][0],
                                          .reward = pay[0][0]};
    migrad_error error;
    migrad_pomdp *model;
    migrad_policy *policy;
    migrad_trials trials = {.size = sizeof trials, .trials = 2000, .steps = 100};
    if (migrad_pomdp_create(&options, &model, &error) ||
        migrad_pomdp_solve(model, NULL, &policy, NULL, &error) ||
        migrad_policy_evaluate(policy, &trials, &error)) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
    migrad_policy_destroy(policy);
    migrad_pomdp_destroy(model);
    return trials;
}

int main(void)
{
    const migrad_trials alone = run(2, 0), asking = run(ACTIONS, 1);
    printf("Table 1          Here            Paper\n");
    printf("Non-cooperative  %5.2f ± %5.2f   58.118 ± 22.185\n", alone.mean, alone.deviation);
    printf("Cooperative      %5.2f ± %5.2f   81.498 ±  9.867\n", asking.mean, asking.deviation);
    printf("\nCost  Cooperative  ±  Non-cooperative  ±\n");
    for (int cost = 0; cost <= 10; cost++) {
        const migrad_trials paying = run(ACTIONS, cost);
        printf("%4d  %9.2f %5.2f  %11.2f %5.2f\n", cost, paying.mean, paying.deviation, alone.mean,
               alone.deviation);
    }
    return 0;
}
