#include "support/tool.h"

#define PAPER "examples/scenarios/paper.yaml"

TEST(the_papers_mission_finds_its_three_events)
{
    const json_t *marginals = at(run_json("simulate " PAPER), "events.marginals");
    TRUE(json_array_size(marginals) == 256);
    for (size_t cell = 0; cell < 256; cell++)
        NEAR(json_number_value(json_array_get(marginals, cell)),
             cell == 12 * 16 + 3 || cell == 13 * 16 + 12 || cell == 2 * 16 + 13, 0.1);
}

TEST(a_run_repeats_at_any_thread_count_and_replays_from_its_log)
{
    const char *log = scratch_path("run.csv");
    const json_t *one = run_json("simulate " PAPER " --steps 300 --threads 1 --log %s", log);
    TRUE(json_equal(one, run_json("simulate " PAPER " --steps 300 --threads 2")));
    const json_t *replayed = run_json("replay " PAPER " %s", log);
    TRUE(json_equal(at(one, "events"), at(replayed, "events")) &&
         json_equal(at(one, "hazards"), at(replayed, "hazards")));
}

TEST_EACH(plots_come_in_three_formats, 3)
{
    static const char *const FORMATS[][2] = {
        {"a.png", "PNG"}, {"a.SVG", "<svg"}, {"a.pdf", "%PDF"}};
    const char *plot = scratch_path(FORMATS[_i][0]);
    SAYS(run_tool(0,
                  _i ? "simulate " PAPER " --steps 60 --plot %s"
                     : "replay " PAPER " tests/data/golden/long-log.csv --plot %s",
                  plot),
         "events:");
    SAYS(file_text(plot), FORMATS[_i][1]);
}

TEST(usage)
{
    SAYS(run_tool(0, "--help"), "simulate");
    SAYS(run_tool(0, "--version"), MIGRAD_VERSION);
    SAYS(run_tool(0, "replay --help"), "--hessian");
    SAYS(run_tool(2, "wander"), "'wander' is not a command");
    SAYS(run_tool(2, "simulate"), "usage");
    SAYS(run_tool(2, "simulate " PAPER " --steps -3"), "whole number");
    SAYS(run_tool(2, "simulate " PAPER " --colour"), "--colour");
    SAYS(run_tool(2, "simulate " PAPER " --plot a.gif"), ".png");
    SAYS(run_tool(1, "simulate missing.yaml"), "missing.yaml: cannot read");
    SAYS(run_tool(1, "simulate " PAPER " --log /no/such/folder.csv"), "cannot write");
    TRUE(number_at(run_json("replay " PAPER " --timing"), "seconds.information") > 0);
}

#define SITE "examples/scenarios/site.yaml"

TEST(runs_are_summarised_with_standard_errors)
{
    const double first = number_at(run_json("simulate " SITE " --steps 120 --seed 4"), "recall"),
                 second = number_at(run_json("simulate " SITE " --steps 120 --seed 5"), "recall");
    const json_t *both = run_json("simulate " SITE " --steps 120 --seed 4 --runs 2");
    TRUE(first > 0 && number_at(both, "runs") == 2);
    NEAR(number_at(both, "recall.mean"), (first + second) / 2, 1e-15);
    NEAR(number_at(both, "recall.standard_error"), fabs(first - second) / 2, 1e-15);
    SAYS(run_tool(0, "simulate " SITE " --steps 5 --runs 2 --planner sweep"), "lost");
}

TEST(a_sampled_run_replays_from_its_log)
{
    const char *log = scratch_path("site.csv");
    const json_t *live =
        run_json("simulate " SITE " --steps 80 --log %s --plot %s", log, scratch_path("site.png"));
    TRUE(json_equal(at(live, "events"), at(run_json("replay " SITE " %s", log), "events")));
}
