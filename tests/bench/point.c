/* point MODEL LOWER GAP: the time to load a model and reach those bounds. */
#include "bench/bench.h"

static bool falls_short(const migrad_solve_report *report, void *targets)
{
    const double *wanted = targets;
    return !(report->lower >= wanted[0] && report->upper - report->lower <= wanted[1]);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    double targets[2] = {strtod(argv[2], NULL), strtod(argv[3], NULL)};
    const migrad_solve_options options = {sizeof options, MIGRAD_POINT_BASED, .time_limit = 20,
                                          .progress = falls_short, .user_data = targets};
    migrad_solve_report report = {.size = sizeof report};
    migrad_pomdp *model;
    migrad_policy *policy;
    const double start = now();
    must(migrad_pomdp_read(argv[1], NULL, &model, &error));
    must(migrad_pomdp_solve(model, &options, &policy, &report, &error));
    printf("{\"seconds\": %g, \"lower\": %g, \"upper\": %g}\n", now() - start, report.lower,
           report.upper);
    migrad_policy_destroy(policy);
    migrad_pomdp_destroy(model);
    return 0;
}
