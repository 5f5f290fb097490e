#include "fuzz/fuzz.h"

/* Large counts are legal, and only slow the search down. */
static bool has_large_count(const uint8_t *data, size_t size)
{
    for (size_t i = 0, digits = 0; i < size; i++) {
        digits = data[i] >= '0' && data[i] <= '9' ? digits + 1 : 0;
        if (digits == 4 && (i < 4 || data[i - 4] != '.') &&
            (size - i < 6 || data[i + 5] < '0' || data[i + 5] > '9'))
            return true;
    }
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    migrad_pomdp *model;
    migrad_policy *policy;
    migrad_error error;
    if (has_large_count(data, size) ||
        migrad_pomdp_parse((const char *)data, size, NULL, &model, &error) != MIGRAD_OK)
        return 0;
    if (migrad_pomdp_count(model, MIGRAD_STATES) * migrad_pomdp_count(model, MIGRAD_ACTIONS) < 40 &&
        migrad_pomdp_count(model, MIGRAD_OBSERVATIONS) < 6) {
        insist(migrad_pomdp_solve(model,
                                  &(migrad_solve_options){sizeof(migrad_solve_options),
                                                          .horizon = 2, .time_limit = 0.1},
                                  &policy, NULL, &error) == MIGRAD_OK);
        migrad_policy_destroy(policy);
    }
    migrad_pomdp_destroy(model);
    return 0;
}
