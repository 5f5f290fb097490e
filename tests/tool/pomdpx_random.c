/* Random factored models, each written as tables, as decision diagrams and as a flat .POMDP. */
#include "support/tool.h"

/* x is fully observed, and h and g are hidden. A capital is the value after the step. */
static const char VARIABLES[] = "axhgXHGz";
static const int SIZES[] = {3, 2, 3, 2, 2, 3, 2, 2};
enum { A, X, H, G, NEXT_X, NEXT_H, NEXT_G, Z, MOST = 3, TABLES = 5, STATES = 12 };

/* After the action, two parents and the child. The last table is the reward, over all four. */
static const int COLUMNS[TABLES][3] = {
    {H, X, NEXT_X}, {NEXT_X, H, NEXT_H}, {H, G, NEXT_G}, {NEXT_H, NEXT_G, Z}, {X, NEXT_H, Z}};
static const char *const SECTIONS[TABLES] = {"StateTransitionFunction", "StateTransitionFunction",
                                             "StateTransitionFunction", "ObsFunction",
                                             "RewardFunction"};

/* What one action does in one table. SHARED numbers ignore the first parent. */
enum shape { FULL, SHARED, UNIFORM, CERTAIN, PERSISTENT, SHAPES };

static enum shape shapes[TABLES][MOST];
static double numbers[TABLES][MOST][MOST][MOST][MOST];

/* P(h, g) at the start, where x is 1. */
static const double START_H[] = {0.25, 0, 0.75}, START_G[][2] = {{0.5, 0.5}, {1, 0}, {0.25, 0.75}};

static int size_of(int table, int column)
{
    return SIZES[COLUMNS[table][column]];
}

static char name_of(int table, int column)
{
    return VARIABLES[COLUMNS[table][column]];
}

static void draw_row(double *row, int count, enum shape shape, int before, unsigned *seed)
{
    memset(row, 0, MOST * sizeof *row);
    for (int i = 0; i < count && shape == UNIFORM; i++)
        row[i] = 1.0 / count;
    for (int quarter = 0; quarter < 4 && shape <= SHARED; quarter++)
        row[rand_r(seed) % count] += 0.25;
    if (shape >= CERTAIN)
        row[shape == CERTAIN ? 1 : before] = 1;
}

static void draw_model(unsigned seed)
{
    for (int t = 0; t < TABLES; t++) {
        for (int a = 0; a < SIZES[A]; a++) {
            shapes[t][a] = rand_r(&seed) % (t < 3 ? SHAPES : t == 3 ? PERSISTENT : UNIFORM);
            for (int i = 0; i < MOST * MOST; i++)
                draw_row(numbers[t][a][i / MOST][i % MOST], size_of(t, 2), shapes[t][a], i % MOST,
                         &seed);
            for (int p = 1; p < MOST && shapes[t][a] == SHARED; p++)
                memcpy(numbers[t][a][p], numbers[t][a][0], sizeof numbers[t][a][0]);
        }
    }
}

static void write_entries(FILE *file, int t)
{
    static const char *const INSTANCES[] = {"- - -", "* - -", "* * -", "* * -", "* - -"};
    const char *tag = t == 4 ? "ValueTable" : "ProbTable";
    // every later entry must override this one, even with its zeros
    fprintf(file, "<Parameter><Entry><Instance>* * * *</Instance><%s>0.3</%s></Entry>\n", tag, tag);
    for (int a = 0; a < SIZES[A]; a++) {
        const enum shape shape = shapes[t][a];
        fprintf(file, "<Entry><Instance>a%d %s</Instance><%s>%s", a, INSTANCES[shape], tag,
                shape == UNIFORM      ? "uniform"
                : shape == PERSISTENT ? "identity"
                                      : "");
        const int rows = shape == FULL     ? size_of(t, 0) * size_of(t, 1)
                         : shape == SHARED ? size_of(t, 1)
                                           : shape == CERTAIN;
        for (int row = 0; row < rows; row++) {
            for (int c = 0; c < size_of(t, 2); c++)
                fprintf(file, " %g", numbers[t][a][row / size_of(t, 1)][row % size_of(t, 1)][c]);
        }
        fprintf(file, "</%s></Entry>\n", tag);
    }
}

/* Branches on the child first, and leaves out edges that lead to 0. */
static void write_nodes(FILE *file, int t, int a, int p)
{
    fprintf(file, "<Node var='%c'>", name_of(t, 2));
    for (int c = 0; c < size_of(t, 2); c++) {
        fprintf(file, "<Edge val='%d'><Node var='%c'>", c, name_of(t, 1));
        for (int q = 0; q < size_of(t, 1); q++) {
            if (numbers[t][a][p][q][c] != 0)
                fprintf(file, "<Edge val='s%d'><Terminal>%g</Terminal></Edge>", q,
                        numbers[t][a][p][q][c]);
        }
        fputs("</Node></Edge>\n", file);
    }
    fputs("</Node>", file);
}

static void write_diagram(FILE *file, int t)
{
    static const char *const TYPES[] = {"", "", "uniform'", "deterministic' val='1'",
                                        "persistent'"};
    fputs("<Parameter type='DD'><DAG><Node var='a'>", file);
    for (int a = 0; a < SIZES[A]; a++) {
        fprintf(file, "<Edge val='a%d'><Node var='%c'>", a, name_of(t, 0));
        for (int p = 0; p < size_of(t, 0); p++) {
            fprintf(file, "<Edge val='s%d'>", p);
            if (shapes[t][a] == FULL)
                write_nodes(file, t, a, p);
            else if (shapes[t][a] == SHARED)
                fprintf(file, "<SubDAG type='template' idref='t%d'/>", a);
            else
                fprintf(file, "<SubDAG type='%s var='%c'/>", TYPES[shapes[t][a]], name_of(t, 2));
            fputs("</Edge>\n", file);
        }
        fputs("</Node></Edge>", file);
    }
    fputs("</Node></DAG>", file);
    for (int a = 0; a < SIZES[A]; a++) {
        fprintf(file, "<SubDAGTemplate id='t%d'>", a);
        write_nodes(file, t, a, 0);
        fputs("</SubDAGTemplate>", file);
    }
}

#define START(var, parents, instance, row) \
    "<CondProb><Var>" var "</Var><Parent>" parents \
    "</Parent><Parameter><Entry><Instance>" instance "</Instance><ProbTable>" row \
    "</ProbTable></Entry></Parameter></CondProb>"

static const char *write_factored(const char *name, bool as_diagrams)
{
    static const char JOINT[] =
        "<CondProb><Var>g x h</Var><Parent>null</Parent><Parameter type='DD'><DAG><Node var='x'>"
        "<Edge val='s1'><Node var='h'><Edge val='s0'><Terminal>0.125</Terminal></Edge>"
        "<Edge val='s2'><Node var='g'><Edge val='s0'><Terminal>0.1875</Terminal></Edge>"
        "<Edge val='s1'><Terminal>0.5625</Terminal></Edge></Node></Edge></Node></Edge></Node>"
        "</DAG></Parameter></CondProb>";
    static const char APART[] = START("x", "null", "s1", "1") START("h", "null", "-", ".25 0 .75")
        START("g", "h", "- -", ".5 .5 1 0 .25 .75");
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    fputs("<pomdpx>", file);
    for (int t = TABLES; t--;) {
        const char *tag = t == 4 ? "Func" : "CondProb";
        fprintf(file, "<%s><%s><Var>%c</Var><Parent>a %c %c %c</Parent>", SECTIONS[t], tag,
                t == 4 ? 'r' : name_of(t, 2), name_of(t, 0), name_of(t, 1),
                t == 4 ? name_of(t, 2) : ' ');
        (as_diagrams ? write_diagram : write_entries)(file, t);
        fprintf(file, "</Parameter></%s></%s>\n", tag, SECTIONS[t]);
    }
    fprintf(file,
            "<InitialStateBelief>%s</InitialStateBelief><Variable><RewardVar vname='r'/>"
            "<StateVar vnamePrev='h' vnameCurr='H'><NumValues>3</NumValues></StateVar>"
            "<ObsVar vname='z'><NumValues>2</NumValues></ObsVar>"
            "<StateVar vnamePrev='x' vnameCurr='X' fullyObs='1'><NumValues>2</NumValues></StateVar>"
            "<StateVar vnamePrev='g' vnameCurr='G'><ValueEnum>s0 s1</ValueEnum></StateVar>"
            "<ActionVar vname='a'><NumValues>3</NumValues></ActionVar></Variable>"
            "<Discount>0.9</Discount></pomdpx>",
            as_diagrams ? JOINT : APART);
    fclose(file);
    return path;
}

static double look_up(int t, const int *values)
{
    const int *columns = COLUMNS[t];
    return numbers[t][values[A]][values[columns[0]]][values[columns[1]]][values[columns[2]]];
}

static const char *write_flat(void)
{
    const char *path = scratch_path("flat.POMDP");
    FILE *file = fopen(path, "w");
    fputs("discount: 0.9 values: reward states: 12 actions: 3 observations: 4 start:", file);
    for (int s = 0; s < STATES; s++)
        fprintf(file, " %g", s < 6 ? 0 : START_H[s / 2 % 3] * START_G[s / 2 % 3][s % 2]);
    for (int i = 0; i < SIZES[A] * STATES * STATES * SIZES[Z]; i++) {
        const int z = i % 2, to = i / 2 % STATES, s = i / 2 / STATES % STATES,
                  a = i / 2 / STATES / STATES, seen = to / 6 * 2 + z,
                  values[] = {a, s / 6, s / 2 % 3, s % 2, to / 6, to / 2 % 3, to % 2, z};
        fprintf(file, "\nT: %d:%d:%d %.17g O: %d:%d:%d %.17g R: %d:%d:%d:%d %.17g", a, s, to,
                look_up(0, values) * look_up(1, values) * look_up(2, values), a, to, seen,
                look_up(3, values), a, s, to, seen, look_up(4, values));
    }
    fclose(file);
    return path;
}

/* Equal models give equal texts, since this conversion lists each row and reward in order. */
static const char *canonical_text(const char *model)
{
    const char *flat = scratch_path("step.POMDP"), *listed = scratch_path("step.pomdpx");
    run_tool(0, "pomdp convert %s %s", model, flat);
    run_tool(0, "pomdp convert %s %s", flat, listed);
    return file_text(listed);
}

TEST_EACH(tables_diagrams_and_the_flat_form_are_one_model, 12)
{
    static const char *const FORMS[] = {"tables", "diagrams", "rewritten.pomdpx"};
    draw_model(_i + 1);
    const double value = number_at(run_json("pomdp solve %s --horizon 2", write_flat()), "value");
    char *wanted = strdup(canonical_text(scratch_path("flat.POMDP")));
    write_factored(FORMS[0], false);
    run_tool(0, "pomdp convert %s %s", write_factored(FORMS[1], true), scratch_path(FORMS[2]));
    TRUE(!strstr(file_text(scratch_path(FORMS[2])), "DD"));
    for (size_t i = 0; i < LENGTH(FORMS); i++) {
        TRUE(!strcmp(canonical_text(scratch_path(FORMS[i])), wanted));
        NEAR(number_at(run_json("pomdp solve %s --horizon 2", scratch_path(FORMS[i])), "value"),
             value, 1e-9);
    }
    free(wanted);
}
