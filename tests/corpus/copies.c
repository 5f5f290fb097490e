#include "support/tool.h"

TEST(our_golden_cases_are_the_corpus_ones)
{
    TRUE(system("diff -r tests/data/golden \"$CORPUS/golden\"") == 0);
}
