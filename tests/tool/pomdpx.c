/* POMDPX files: solving and converting them, their policies, and their errors and limits. */
#include "support/tool.h"

#include <sys/resource.h>
#include <unistd.h>

#define CORRIDOR "tests/data/pomdp/corridor.pomdpx"
#define DOOR "tests/data/pomdp/door.POMDP"

static double value_of(const char *model)
{
    return number_at(run_json("pomdp solve %s", model), "value");
}

/* Replaces the first `old` in a file. */
static const char *edited(const char *path, const char *old, const char *new)
{
    const char *text = file_text(path), *place = strstr(text, old);
    char *changed = NULL;
    TRUE(place &&
         asprintf(&changed, "%.*s%s%s", (int)(place - text), text, new, place + strlen(old)) > 0);
    path = scratch_file("edited", changed);
    free(changed);
    return path;
}

/* The first step earns 0.75, and each later one 1. Not knowing its start, the robot first earns
 * 0.5. */
TEST(a_random_observed_start_is_known_until_the_model_is_flattened)
{
    NEAR(value_of(scratch_file("named.POMDP", file_text(CORRIDOR))), 1.75, 1e-3);
    NEAR(value_of(CORRIDOR " --discount 0.75"), 3.75, 1e-3);
    const char *flat = scratch_path("flat.POMDP");
    SAYS(run_tool(0, "pomdp convert " CORRIDOR " %s", flat), "random start");
    NEAR(value_of(flat), 1.5, 1e-3);
    TRUE(!*run_tool(0, "pomdp convert %s %s", edited(CORRIDOR, "uniform", "0 1"), flat));
    NEAR(value_of(flat), 1.75, 1e-3);
}

TEST(a_prefix_gets_the_compact_policy_of_a_factored_model)
{
    run_tool(0, "pomdp solve " CORRIDOR " --method point -o %s", scratch_path("compact"));
    SAYS(file_text(scratch_path("compact.policy")), "obsValue=\"1\"");
    TRUE(access(scratch_path("compact.alpha"), F_OK) != 0);
}

TEST(a_model_that_could_not_be_read_back_is_not_converted)
{
    const char *flat = scratch_file("wide.POMDP", "discount: 0.5 values: reward states: 200000 "
                                                  "actions: 2 observations: 1 T: * identity "
                                                  "O: * uniform R: *:*:*:* 1");
    SAYS(run_tool(1, "pomdp convert %s %s", flat, scratch_path("wide.pomdpx")), "read back");
    TRUE(access(scratch_path("wide.pomdpx"), F_OK) != 0);
}

TEST(a_flat_model_keeps_its_names_and_bits_through_pomdpx)
{
    const char *flat = scratch_file(
                   "first.POMDP",
                   "discount: 0.1234567890123456789 values: cost states: in out actions: wait go "
                   "observations: dim lit start: 0.3333333333333333 0.6666666666666667 "
                   "T: * 0.1 0.9 0.30000000000000004 0.7 O: * uniform R: go:in:out:lit 1e-300"),
               *xml = scratch_path("first.pomdpx"), *back = scratch_path("back.POMDP"),
               *again = scratch_path("again.pomdpx");
    run_tool(0, "pomdp convert %s %s", flat, xml);
    run_tool(0, "pomdp convert %s %s", xml, back);
    run_tool(0, "pomdp convert %s %s", back, again);
    char *first = strdup(file_text(xml));
    SAYS(first, "<Instance>go in out lit</Instance>");
    SAYS(first, ">-1e-300<");
    SAYS(first, ">0.30000000000000004 0.7<");
    TRUE(!strcmp(first, file_text(again)));
    free(first);
    run_tool(0, "pomdp convert " DOOR " %s", xml);
    NEAR(value_of(xml), value_of(DOOR), 1e-3);
}

TEST(converting_keeps_the_variables_and_refuses_bad_outputs)
{
    const char *copy = scratch_path("copy.pomdpx");
    run_tool(0, "pomdp convert " CORRIDOR " %s", copy);
    SAYS(file_text(copy), "vnamePrev=\"robot\" vnameCurr=\"next_robot\" fullyObs=\"true\"");
    NEAR(value_of(copy), 1.75, 1e-3);
    run_tool(0, "pomdp convert " CORRIDOR " %s --discount 0.75", copy);
    NEAR(value_of(copy), 3.75, 1e-3);
    SAYS(run_tool(2, "pomdp convert %s %s", copy, copy), "would replace the input");
    SAYS(run_tool(2, "pomdp convert %s %s", copy, scratch_path("copy.txt")), "must end in");
}

TEST(a_missing_start_is_uniform_and_is_written_out)
{
    const char *model = edited(CORRIDOR, "<InitialStateBelief>", "<!--"),
               *copy = scratch_path("copy.pomdpx");
    run_tool(0, "pomdp convert %s %s", edited(model, "</InitialStateBelief>", "-->"), copy);
    SAYS(file_text(copy), "<Var>charger</Var>");
    NEAR(value_of(copy), 1.5, 1e-3);
}

TEST(a_factored_policy_is_written_read_and_improved)
{
    const char *policy = scratch_path("out");
    run_json("pomdp solve " CORRIDOR " --timeout 5 -p 1e-6 --memory 500 --output %s", policy);
    SAYS(file_text(policy), "vectorLength=\"2\" numObsValue=\"2\"");
    const json_t *trials = run_json("pomdp simulate " CORRIDOR " %s --trials 4000", policy);
    NEAR(number_at(trials, "mean"), 1.75, 4 * number_at(trials, "standard_error"));
    // with so loose a precision, only the stored policy gives the optimum
    NEAR(number_at(run_json("pomdp solve " CORRIDOR " -p 100 --warm-start %s", policy), "lower"),
         1.75, 1e-5);
    SAYS(run_tool(2, "pomdp solve " CORRIDOR " --warm-start %s --output %s", policy, policy),
         "would replace the input");
    SAYS(run_tool(1, "pomdp simulate " DOOR " %s", policy), "numObsValue");
    SAYS(run_tool(1, "pomdp simulate " CORRIDOR " %s",
                  edited(policy, "obsValue=\"1\"", "obsValue=\"2\"")),
         "obsValue below numObsValue");
}

#define PERSISTENT "<SubDAG type=\"persistent\" var=\"next_charger\"/>"

static const char *const FAULTS[][3] = {
    {"</Discount>", "</Count>", ":4: Opening and ending tag mismatch"},
    {"<Discount>0.5</Discount>", "", "needs a <Discount>"},
    {"0.5<", "1.5<", ":4: <Discount>: 1.5 is outside"},
    {"0.5<", "<b/><", ":4: <Discount>: should hold only text"},
    {"<Variable>", "<Discount/><Variable>", ":5: <Discount>: there is one already, on line 4"},
    {"<Variable>", "<Other/><Variable>", ":5: <Other>: does not belong in <pomdpx>"},
    {"west east", "west west", ":6: <ValueEnum>: 'west' is declared twice"},
    {"vname=\"move\"", "vname=\"robot\"", ":8: <ActionVar>: 'robot' is declared twice"},
    {"vname=\"move\"", "", ":8: <ActionVar>: needs the attribute vname"},
    {"\"true\"", "\"yes\"", ":7: <StateVar>: fullyObs is true or false"},
    {"<NumValues>2</NumValues>", "", ":7: <StateVar>: needs either"},
    {"<Var>robot", "<Var>next_robot", ":13: <Var>: in <InitialStateBelief>, this is the vnamePrev"},
    {"<Parent>null</Parent>", "", ":13: <CondProb>: needs a <Parent>"},
    {"0.75 0.25", "0.75 0.5", ":16: <CondProb>: "},
    {"0.75 0.25", "1.25 -0.25", ":17: <ProbTable>: the probability -0.25 is negative"},
    {"0.75 0.25", "0.75 nan", ":17: <ProbTable>: 'nan' is not a number"},
    {"0.75 0.25", "1", ":17: <ProbTable>: has 1 numbers, but the <Instance> calls for 2"},
    {"0.75 0.25", "identity", ":17: <ProbTable>: identity needs two dashes"},
    {"move robot", "move rover", ":21: <Parent>: 'rover' is not a state"},
    {"move robot", "move move", ":21: <Parent>: move is in this table twice"},
    {"cross - -", "- -", ":23: <Instance>: has 2 values, but the table has 3"},
    {"cross - -", "jump - -", ":23: <Instance>: 'jump' is not a value of move"},
    {"s1 east", "s2 east", ":37: <Instance>: 's2' is not a value of robot"},
    {"\"DD\"", "\"CONT\"", ":25: <Parameter>: the type is TBL or DD"},
    {"\"persistent\"", "\"lasting\"", ":26: <SubDAG>: the type is deterministic"},
    {PERSISTENT, "<Node var='move'/>", ":26: <Node>: move is not in this table's"},
    {PERSISTENT, "<SubDAG type='persistent' var='charger'/>", ":26: <SubDAG>: only a state's"},
    {PERSISTENT, "<SubDAG type='template' idref='t'/>", ":26: <SubDAG>: this <Parameter> has no"},
    {PERSISTENT, PERSISTENT PERSISTENT, ":26: <DAG>: should hold one element"},
    {"<Parent>next_charger", "<Parent>charger", ":30: <CondProb>: "},
    {"<Var>charge<", "<Var>cost<", ":35: <Var>: 'cost' is not a reward variable"},
    {"<ValueTable>1", "<ValueTable>uniform", ":36: <ValueTable>: 'uniform' is not a number"},
};

TEST_EACH(a_bad_file_gets_its_line_element_and_cause, LENGTH(FAULTS))
{
    SAYS(run_tool(1, "pomdp solve %s", edited(CORRIDOR, FAULTS[_i][0], FAULTS[_i][1])),
         FAULTS[_i][2]);
}

/* The corridor, with a text before its first `place`. The piece is given its number, and the next
 * twice. */
static const struct excess {
    const char *place, *head, *piece;
    int count;
    const char *tail, *message;
} EXCESSES[] = {
    {"2</NumValues>", "", "9", 30, "", "<NumValues>: needs a whole number from 1 to the limit"},
    {"west east", "", "v%d ", 1 << 20, "", "<ValueEnum>: needs from 1 name to the limit"},
    {"<RewardVar", "", "<RewardVar vname='r%d'/>", 256, "", "limit of 256 variables"},
    {"<Func>", "", "<Func/>", 4096, "", "limit of 4096 tables"},
    {"<Func>", "", "<a/>", 1000000, "", "limit of 1000000 elements"},
    {"<Func>", "", "<a>", 100000, "", "nested past the limit"},
    {"<pomdpx", "<!DOCTYPE pomdpx [", "<!ENTITY e%d '&e%d;&e%d;'>", 60, "]>", "a DOCTYPE is not"},
    {"<RewardVar", "", "<ActionVar vname='a%d'><NumValues>1000</NumValues></ActionVar>", 9, "",
     "more than the limit"},
    {"<DAG>", "<DAG><SubDAG type='template' idref='0'/></DAG>",
     "<SubDAGTemplate id='%d'><SubDAG type='template' idref='0'/></SubDAGTemplate>", 1, "",
     "does a template use itself?"},
    {"<DAG>", "<DAG><SubDAG type='template' idref='0'/></DAG>",
     "<SubDAGTemplate id='%d'><Node var='charger'><Edge val='west'><SubDAG type='template' "
     "idref='%d'/></Edge><Edge val='west'><SubDAG type='template' idref='%d'/></Edge></Node>"
     "</SubDAGTemplate>",
     60, "<SubDAGTemplate id='60'><Terminal>1</Terminal></SubDAGTemplate>",
     "expand past the limit"},
};

static void expect_refusal(const char *path, const char *message)
{
    SAYS(run_tool(1, "pomdp solve %s", path), message);
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    TRUE(usage.ru_maxrss < 1 << 20);
}

TEST_EACH(a_file_past_a_limit_is_refused_in_under_a_gigabyte, LENGTH(EXCESSES))
{
    const struct excess *excess = &EXCESSES[_i];
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    fputs(excess->head, stream);
    for (int i = 0; i < excess->count; i++)
        fprintf(stream, excess->piece, i, i + 1, i + 1);
    fprintf(stream, "%s%s", excess->tail, excess->place);
    fclose(stream);
    expect_refusal(edited(CORRIDOR, excess->place, text), excess->message);
    free(text);
}

TEST(large_products_and_files_are_refused)
{
    const char *wide = edited(CORRIDOR, ">2</NumValues>", ">16000000</NumValues>");
    expect_refusal(wide, ":22: <ProbTable>: the tables expand past the limit");
    wide = edited(edited(wide, "identity", "uniform"), "0 1 1 0", "uniform");
    wide = edited(edited(wide, "<Var>robot", "<Var>robot charger"), ">-<", ">- -<");
    expect_refusal(wide, ":13: <CondProb>: joint tables are past the limit");
    TRUE(!truncate(wide, 129 << 20));
    expect_refusal(wide, "past the limit of 128 MB");
}
