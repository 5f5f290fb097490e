/* Results from literal sums and automatic differentiation. */
#include "support/tool.h"

static const char *const CASES[] = {"bounded-count", "linked",           "long-log",    "one-robot",
                                    "six-robots",    "three-dimensions", "three-robots"};
static const char *const ISAS[] = {"best", "baseline", "avx2", "avx512"};

TEST_EACH(golden_cases_hold_on_each_instruction_set, 2 * LENGTH(CASES))
{
    static const char *const BELIEFS[] = {"events.entropy", "events.marginals", "hazards.entropy",
                                          "hazards.marginals"};
    const char *name = CASES[_i / 2], *objective = _i % 2 ? "readings" : "readings_and_failures";
    char path[256];
    snprintf(path, sizeof path, "tests/data/golden/%s.json", name);
    json_t *golden = json_load_file(path, 0, NULL), *wanted = at(golden, objective);
    for (int run = 2; run < 8; run++) {
        if (!migrad_isa_available((migrad_isa)(run / 2)))
            continue;
        const json_t *got = run_json(
            "replay tests/data/golden/%s.yaml tests/data/golden/%s.csv --objective %s --isa %s %s",
            name, name, objective, ISAS[run / 2], run % 2 ? "--hessian" : "");
        for (size_t i = 0; i < LENGTH(BELIEFS); i++)
            NEAR(json_error(at(got, BELIEFS[i]), at(golden, BELIEFS[i])), 0, 1e-9);
        NEAR(json_error(at(got, "information"), at(wanted, "information")), 0, 1e-9);
        NEAR(json_error(at(got, "gradient"), at(wanted, "gradient")), 0, 1e-9);
        if (run % 2)
            NEAR(json_error(at(got, "hessian"), at(wanted, "hessian")), 0, 1e-8);
    }
    json_decref(golden);
}
