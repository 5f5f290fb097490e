/* A robot is lost in an office of over 200 places. Where does it ask, and what is asking worth? */
#include <migrad/migrad.h>
#include <stdlib.h>

enum { ROWS = 13, COLUMNS = 31, TRIPS = 300, LONGEST_TRIP = 200 };

/* G is the goal and X a stairwell. Doors (D) all look alike. Each digit is a teammate's desk. */
static const char *const PLAN[ROWS] = {
    "....#.....#.....#.....#....#...", "....#..1..#.....#..2..#....#.G.",
    "....#.....#.....#.....#....#...", "##D####D#####D#####D#####D###D#",
    "X......3...........4..........X", "#####.###############.#########",
    "....#.#.....#.......#.#........", "....D5D.....#.......D6D........",
    "....#.#.....#.......#.#........", "#####.###############.#########",
    "X............7...........8....X", "##D#####D######D######D#####D##",
    ".....#.....#.......#......#....",
};
static const int STEPS[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};

static migrad_place places[ROWS * COLUMNS];
static migrad_passage passages[4 * ROWS * COLUMNS];
static uint32_t place_at[ROWS][COLUMNS];
static migrad_navigation task = {.size = sizeof task,
                                 .places = places,
                                 .passages = passages,
                                 .slip = 0.05,
                                 .overlook = 0.1,
                                 .move_cost = 0.1,
                                 .discount = 0.98};
static migrad_error error;

static void check(migrad_status status)
{
    if (status != MIGRAD_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

/* A teammate can see a robot within two places of its desk. */
static uint32_t desk_near(int row, int column)
{
    for (int cell = 0; cell < ROWS * COLUMNS; cell++) {
        const char mark = PLAN[cell / COLUMNS][cell % COLUMNS];
        if (mark >= '1' && mark <= '9' &&
            abs(cell / COLUMNS - row) + abs(cell % COLUMNS - column) <= 2)
            return (uint32_t)(mark - '0');
    }
    return 0;
}

static void read_plan(void)
{
    for (int cell = 0; cell < ROWS * COLUMNS; cell++) {
        const char mark = PLAN[cell / COLUMNS][cell % COLUMNS];
        const uint32_t desk = desk_near(cell / COLUMNS, cell % COLUMNS);
        task.goal = mark == 'G' ? task.place_count : task.goal;
        place_at[cell / COLUMNS][cell % COLUMNS] = (uint32_t)task.place_count;
        places[task.place_count] = (migrad_place){.landmark = mark == 'D',
                                                  .teammate = desk,
                                                  .reply = desk ? 0.8 : 0,
                                                  .reward = mark == 'G'   ? 100
                                                            : mark == 'X' ? -50
                                                                          : 0};
        task.place_count += mark != '#';
    }
    for (int way = 0; way < 4 * ROWS * COLUMNS; way++) {
        const int row = way / 4 / COLUMNS, column = way / 4 % COLUMNS, y = row + STEPS[way % 4][0],
                  x = column + STEPS[way % 4][1];
        if (y >= 0 && y < ROWS && x >= 0 && x < COLUMNS && PLAN[row][column] != '#' &&
            PLAN[y][x] != '#')
            passages[task.passage_count++] =
                (migrad_passage){place_at[row][column], (uint32_t)way % 4, place_at[y][x]};
    }
}

/* Stands in for the robot's body, and returns what it observes. */
static uint32_t act(const migrad_pomdp *model, uint32_t action, bool asks, uint32_t *place)
{
    const uint32_t from = *place;
    for (size_t i = 0; i < task.passage_count; i++) {
        if (passages[i].from == from && passages[i].move == action && drand48() >= task.slip)
            *place = passages[i].to;
    }
    const migrad_place *here = &places[*place];
    if (*place == task.goal)
        return migrad_pomdp_find(model, MIGRAD_OBSERVATIONS, "goal");
    if (asks && drand48() < here->reply)
        return migrad_pomdp_find(model, MIGRAD_OBSERVATIONS, "teammate1") + here->teammate - 1;
    return migrad_pomdp_find(model, MIGRAD_OBSERVATIONS,
                             !asks && here->landmark && drand48() >= task.overlook ? "landmark1"
                                                                                   : "nothing");
}

/* The loop that a robot runs: decide from the belief, act, and update. Counts the questions. */
static void travel(const migrad_pomdp *model, const migrad_policy *policy, int *asked)
{
    migrad_pomdp_belief *belief;
    migrad_decision decision;
    uint32_t place = (uint32_t)(drand48() * (double)(task.place_count - 1));
    place += place >= task.goal;
    check(migrad_pomdp_belief_create(model, NULL, &belief, &error));
    for (int step = 0; step < LONGEST_TRIP && place != task.goal; step++) {
        check(migrad_policy_decide(policy, migrad_pomdp_belief_get(belief), 0, &decision, &error));
        const bool asks = decision.action == migrad_pomdp_find(model, MIGRAD_ACTIONS, "ask");
        asked[place] += asks;
        check(migrad_pomdp_belief_update(belief, decision.action,
                                         act(model, decision.action, asks, &place), &error));
    }
    migrad_pomdp_belief_destroy(belief);
}

static void draw(const int *asked)
{
    puts("\nWhere it asks when asking is cheapest (? in over 3% of the trips, ! in over 10%):");
    for (int cell = 0; cell < ROWS * COLUMNS; cell++) {
        const char mark = PLAN[cell / COLUMNS][cell % COLUMNS];
        const int times = mark == '#' ? 0 : asked[place_at[cell / COLUMNS][cell % COLUMNS]];
        printf("%c%c%s", mark,
               mark == '#'          ? '#'
               : times > TRIPS / 10 ? '!'
               : times > TRIPS / 30 ? '?'
                                    : ' ',
               (cell + 1) % COLUMNS ? "" : "\n");
    }
}

/* building [SECONDS for each solve] */
int main(int argc, char **argv)
{
    static const double COSTS[] = {1000, 16, 8, 4, 2, 0.5}; // at the first, it never asks
    static int asked[6][ROWS * COLUMNS];
    const migrad_solve_options options = {.size = sizeof options,
                                          .method = MIGRAD_POINT_BASED,
                                          .time_limit = argc > 1 ? strtod(argv[1], NULL) : 1};
    double alone = 0;
    read_plan();
    printf("%zu places\n  Cost   Value    Gain  Questions per trip\n", (size_t)task.place_count);
    for (int i = 0; i < 6; i++) {
        migrad_pomdp *model;
        migrad_policy *policy;
        migrad_solve_report report = {.size = sizeof report};
        task.ask_cost = COSTS[i];
        check(migrad_navigation_build(&task, &model, &error));
        check(migrad_pomdp_solve(model, &options, &policy, &report, &error));
        double questions = 0;
        for (int trip = 0; trip < TRIPS; trip++)
            travel(model, policy, asked[i]);
        for (size_t place = 0; place < task.place_count; place++)
            questions += asked[i][place];
        alone = i ? alone : report.value;
        printf("%6g  %6.2f  %6.2f  %6.2f\n", COSTS[i], report.value, report.value - alone,
               questions / TRIPS);
        migrad_policy_destroy(policy);
        migrad_pomdp_destroy(model);
    }
    draw(asked[5]);
    return 0;
}
