/* Input past a limit is refused before it takes memory. */
#include "support/tool.h"

#include <sys/resource.h>
#include <unistd.h>

#define AREA "area: {min: [0, 0], max: [8, 8]}\n"
#define SENSOR "sensor: {model: logistic, range: 2}\n"
#define MODEL "discount: 0.9 values: reward actions: 4 observations: 2 "

static const char *const TOO_LARGE[][3] = {
    {"pomdp solve", MODEL "states: 2000000000", "past the limit of 16777216"},
    {"pomdp solve", MODEL "states: 100000 T: * uniform", "non-zero probabilities"},
    {"replay", AREA SENSOR "events: {cells: [100000, 100000]}", "cells is past the limit"},
    {"replay", AREA SENSOR "events: {cells: [6, 6], belief: exact}", "maps, too many"},
    {"replay", AREA SENSOR "events: {samples: 1000000}", "the limit is 16384 samples"},
    {"replay", AREA SENSOR "events: {prior: {expected: 1e9}}", "expected points"},
    {"replay", "area: {min: [0, 0], max: [1e6, 1e6]}\n" SENSOR "events: {}",
     "area is past the limit"},
    {"simulate", AREA SENSOR "events: {}\nteam: {robots: 2000000000}", "at most 16384 robots"},
};

static void cap_memory(void)
{
#ifndef __SANITIZE_ADDRESS__ // which reserves far more
    TRUE(setrlimit(RLIMIT_AS, &(struct rlimit){1 << 30, 1 << 30}) == 0);
#endif
}

TEST_EACH(a_size_is_refused_within_a_gigabyte, LENGTH(TOO_LARGE))
{
    cap_memory();
    SAYS(run_tool(1, "%s %s", TOO_LARGE[_i][0], scratch_file("input", TOO_LARGE[_i][1])),
         TOO_LARGE[_i][2]);
}

TEST(so_are_a_vast_file_and_a_vast_image)
{
    cap_memory();
    const char *model = scratch_file("model", "");
    TRUE(truncate(model, (off_t)3 << 30) == 0);
    SAYS(run_tool(1, "pomdp solve %s", model), "past the limit of 2048 MB");
    scratch_file("vast.pgm", "P5 100000 100000 255\n");
    SAYS(run_tool(
             1, "replay %s",
             scratch_file("s.yaml", AREA SENSOR "events: {prior: {expected: 1, image: vast.pgm}}")),
         "cannot read the image");
}
