#include "support/tool.h"

#include <stdio.h>

static const char *scenario(const char *keep_out)
{
    char text[512];
    snprintf(text, sizeof text,
             "area: {min: [0, 0], max: [10, 10]}\nkeep_out: %s\nevents: {}\n"
             "sensor: {model: disk, range: 1.5, miss: 0.1, false_positive: 0.01}\n"
             "team: {start: [[0, 0]], step: 0.5, radius: 0.2}\ntruth: {events: [[4.5, 5]]}\nsteps: "
             "300\n",
             keep_out);
    return scratch_file("s.yaml", text);
}

TEST(robots_go_round_a_keep_out_and_see_into_it)
{
    const char *log = scratch_path("run.csv");
    event_near(
        run_json("simulate %s --log %s", scenario("[[[4, 4], [6, 4], [6, 6], [4, 6]]]"), log), 4.5,
        5, 1);
    const char *text = file_text(log);
    int column = 0, rows = 0;
    for (const char *before = strstr(text, ",x,y,"); before >= text; before--)
        column += *before == ',';
    for (const char *row = strchr(text, '\n'); row[1]; row = strchr(row + 1, '\n'), rows++) {
        char *field = (char *)row;
        for (int i = 0; i < column; i++)
            field = strchr(field + 1, ',');
        const double x = strtod(field + 1, &field), y = strtod(field + 1, NULL);
        TRUE(hypot(fmax(fabs(x - 5) - 1, 0), fmax(fabs(y - 5) - 1, 0)) >= 0.2);
    }
    TRUE(rows > 20);
}

TEST(a_plot_shows_keep_outs)
{
    const char *plot = scratch_path("p.svg"), *red = "rgb(70.196";
    run_tool(0, "simulate %s --steps 3 --plot %s", scenario("[]"), plot);
    TRUE(!strstr(file_text(plot), red));
    run_tool(0, "simulate %s --steps 3 --plot %s", scenario("[[[4, 4], [6, 4], [6, 6]]]"), plot);
    TRUE(strstr(file_text(plot), red));
}

TEST_EACH(a_bad_keep_out_is_blamed, 4)
{
    static const char *const CASES[][2] = {
        {"[[4, 4], [6, 4], [6, 6]]", "a list of polygons"},
        {"[[[4, 4], [6, 4]]]", "at least 3 corners"},
        {"[[[4, 4], [6, 4], [6, 1e200]]]", "corner 2 of keep-out"},
        {"[[[0, 0], [20, 0], [0, 20]]]", "no place for a robot"}};
    const char *output = run_tool(1, "simulate %s", scenario(CASES[_i][0]));
    SAYS(output, "s.yaml:2:");
    SAYS(output, CASES[_i][1]);
}
