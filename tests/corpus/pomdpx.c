#include "support/corpus.h"
#include "support/tool.h"

/* SARSOP's is low for one model, where a linear solve of the policy that takes actions 0, 2, 0, 2
 * and 2 at the five observed values earns the value here. */
static double upper_bound(char *const *row)
{
    return strcmp(row[0], "Mosquito1") ? strtod(row[2], NULL) : 133.7729457;
}

TEST_EACH(bounds_on_pomdpx_models_agree_with_sarsop, 15)
{
    char *row[20];
    TRUE(corpus_row("pomdpx/bounds.tsv", _i, row));
    const json_t *solved =
        run_json("pomdp solve %s --method point --timeout 3", CORPUS("pomdpx/%s.pomdpx", row[0]));
    // SARSOP prints six digits
    const double lower = strtod(row[1], NULL), upper = upper_bound(row);
    TRUE(number_at(solved, "lower") <= upper + 5e-6 * fabs(upper));
    TRUE(number_at(solved, "upper") >= lower - 5e-6 * fabs(lower));
}
