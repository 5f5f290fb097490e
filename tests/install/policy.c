/* policy MODEL ALPHA: runs a stored policy. A static link of it needs libm alone. */
#include <migrad/policy.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    const migrad_policy_files files = {.size = sizeof files, .alpha = argv[2]};
    migrad_pomdp *model = NULL;
    migrad_policy *policy = NULL;
    migrad_pomdp_belief *belief = NULL;
    migrad_decision decision;
    migrad_error error;
    const bool failed =
        migrad_pomdp_read(argv[1], NULL, &model, &error) ||
        migrad_policy_read(model, &files, &policy, &error) ||
        migrad_pomdp_belief_create(model, NULL, &belief, &error) ||
        migrad_policy_decide(policy, migrad_pomdp_belief_get(belief), 0, &decision, &error) ||
        migrad_pomdp_belief_update(belief, decision.action, MIGRAD_ANY, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    migrad_pomdp_belief_destroy(belief);
    migrad_policy_destroy(policy);
    migrad_pomdp_destroy(model);
    return failed;
}
