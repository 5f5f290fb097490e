/* migrad pomdp simulate */
#include "arguments.h"
#include "commands.h"
#include "model_files.h"
#include "output.h"
#include "policy_files.h"

void pomdp_simulate(int argc, char **argv)
{
    migrad_trials trials = {.size = sizeof trials, .seed = 1};
    uint64_t stages = 0;
    double discount = -1;
    const struct flag flags[] = {
        {"trials", "N", "how many (default 1000)", .count = &trials.trials},
        {"steps", "N", "in each (default: until the discount is 1e-6)", .count = &trials.steps},
        {"seed", "N", "decides everything random (default 1)", .count = &trials.seed},
        {"horizon", "H", "run the H stages that -save_all wrote", .count = &stages},
        {"discount", "D", "in place of the file's", .amount = &discount},
        {0},
    };
    struct command_line line = {"pomdp simulate MODEL POLICY",
                                "Estimates the discounted return of an .alpha or .policy file.",
                                .least = 2, .most = 2};
    read_arguments(argc, argv, flags, &line);

    trials.threads = line.threads;
    trials.steps = trials.steps ? trials.steps : stages;

    migrad_pomdp *model = load_model(line.files[0], discount, NULL);
    migrad_policy *policy = load_policy(model, line.files[1], stages);
    const double start = seconds_now();
    MUST(migrad_policy_evaluate(policy, &trials, &failure));
    const double standard_error = trials.deviation / sqrt((double)trials.trials);
    json_t *result = json_pack("{sf sf sf sI sI}", "mean", trials.mean, "std", trials.deviation,
                               "standard_error", standard_error, "trials",
                               (json_int_t)trials.trials, "steps", (json_int_t)trials.steps);
    if (line.timing)
        put(result, "seconds", json_pack("{sf}", "simulate", seconds_now() - start));
    if (line.json)
        print_json(result);
    else
        printf("mean return %.6g (standard error %.2g), standard deviation %.6g, over %zu trials "
               "of %zu steps\n",
               trials.mean, standard_error, trials.deviation, (size_t)trials.trials,
               (size_t)trials.steps);
    json_decref(result);
    migrad_policy_destroy(policy);
    migrad_pomdp_destroy(model);
}
