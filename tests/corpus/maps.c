#include "support/corpus.h"
#include "support/tool.h"

#include <limits.h>

TEST_EACH(each_map_agrees_with_its_facts, 4)
{
    char *row[20], text[PATH_MAX + 256], path[PATH_MAX];
    TRUE(corpus_row("maps/facts.tsv", _i, row) && realpath(CORPUS("maps/%s", row[0]), path));
    const double grey = strcmp(row[0], "depot.yaml") ? 0 : 8894, clearance = strtod(row[11], NULL);
    // a robot fits at the listed place only if the map is the right way up, and where it should be
    snprintf(text, sizeof text,
             "map: %s\nevents: {}\nsensor: {model: disk, range: 2}\nteam: {robots: 1, base: [%s, "
             "%s], radius: %g}\n",
             path, row[7], row[8], grey > 0 ? 1 : clearance - 0.2);
    const json_t *result = run_json("replay %s", scratch_file("s.yaml", text));
    NEAR(number_at(result, "map.free"), strtod(row[4], NULL) - grey, 0);
    NEAR(number_at(result, "map.occupied"), strtod(row[5], NULL), 0);
    NEAR(number_at(result, "map.unknown"), strtod(row[6], NULL) + grey, 0);
}

TEST(the_office_is_searched)
{
    const json_t *result = run_json("simulate %s --runs 2", CORPUS("%s", "scenarios/office.yaml"));
    TRUE(number_at(result, "recall.mean") >= 0.8 && number_at(result, "precision.mean") >= 0.9);
}
