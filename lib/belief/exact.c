/* The exact filter: every map of the first grid, then the most probable maps of finer ones. */
#include "belief/exact.h"

#include "belief/refine.h"
#include "belief/weigh.h"
#include "core/status.h"

#include <string.h>

enum { DEFAULT_REFINED_MAPS = 8192, MAX_REFINED_MAPS = 1 << 22, MAX_REFINED_CELLS = 1 << 20 };

/* A grid has given what it can when its entropy is below REFINE_BELOW nats, or has not fallen by a
 * fifth in PATIENCE trials: points that lie between its cells may never let it get that low. */
static const double REFINE_BELOW = 0.1, MARKED_FALL = 0.8;
enum { PATIENCE = 450 };

/* A finer prior expects at least this many points, so that it can still find one. */
static const double LEAST_EXPECTED = 0.1;

struct stage {
    uint64_t level;    // 0 is the first grid
    double expected;   // the prior's count on a finer grid
    uint64_t searched; // the length of the history when maps were last sought
    uint64_t blocked;  // or when the next grid last ruled the history out
    uint64_t marked;   // the length of the history when the entropy last fell markedly
    double marked_entropy;
};

struct exact {
    struct maps first, finer[2], *now;
    struct stage stage;
    struct grid *grids; // of each level
    struct refiner *refiner;
    LIST(struct trial) history; // kept only if there are finer grids

    // the update under way: either a new peak for `now`, or a list that replaces it
    double peak;
    struct maps *next;
    struct stage next_stage;
    size_t history_before;
};

static migrad_status prepare_refinement(migrad_belief *belief, migrad_error *error)
{
    struct exact *exact = belief->state;
    const migrad_belief_options *options = &belief->options;
    if (!TAKE(&belief->pool, exact->grids, 1 + options->refine_count))
        return NO_MEMORY(error, "the grids");
    exact->grids[0] = belief->prior.grid;
    for (size_t level = 1; level <= options->refine_count; level++) {
        TRY(migrad_grid_init(&exact->grids[level], belief->space, options->refine + 3 * (level - 1),
                             error));
        if (exact->grids[level].count <= exact->grids[level - 1].count)
            return REFUSE(error, "each grid of a refinement needs more cells than the one before");
    }
    const size_t cells = exact->grids[options->refine_count].count;
    if (cells > MAX_REFINED_CELLS || options->refined_maps > MAX_REFINED_MAPS)
        return FAIL(error, MIGRAD_ERR_LIMIT, "a refinement has at most %d cells and %d maps",
                    MAX_REFINED_CELLS, MAX_REFINED_MAPS);
    exact->refiner = migrad_refiner_take(
        &belief->pool, cells, options->refined_maps ? options->refined_maps : DEFAULT_REFINED_MAPS,
        exact->finer);
    if (belief->pool.failed || !RESERVE(exact->history, 2 * MIN(options->reserve, SIZE_MAX / 2)))
        return NO_MEMORY(error, "refinement");
    return MIGRAD_OK;
}

static void rehome(migrad_belief *belief)
{
    struct exact *exact = belief->state;
    exact->first.belief = exact->finer[0].belief = exact->finer[1].belief = belief;
}

static migrad_status create(migrad_belief *belief, migrad_error *error)
{
    struct exact *exact;
    if (!TAKE(&belief->pool, exact, 1))
        return NO_MEMORY(error, "the belief");
    belief->state = exact;
    rehome(belief);
    exact->now = &exact->first;

    if (belief->options.refine_count)
        TRY(prepare_refinement(belief, error));
    return migrad_maps_enumerate(&exact->first, &belief->pool, belief->options.max_count, error);
}

static void destroy(migrad_belief *belief)
{
    struct exact *exact = belief->state;
    free(exact->history.at);
}

static double expected_count(const struct maps *maps)
{
    const double *mass = migrad_maps_marginals(maps) + 1;
    double sum = 0;
    for (size_t point = 0; point < maps->point_count; point++)
        sum += mass[point];
    return sum;
}

/* Seeks the maps of `level` afresh, as `next`. */
static migrad_status search(struct exact *exact, size_t level, migrad_error *error)
{
    struct stage stage = {level, exact->stage.expected, exact->history.count,
                          0,     exact->stage.marked,   exact->stage.marked_entropy};
    if (level > exact->stage.level) {
        stage.marked = 0;
        stage.expected = fmax(expected_count(exact->now), LEAST_EXPECTED);
    }
    struct maps *spare = &exact->finer[exact->now == exact->finer];
    const struct refinement refinement = {exact->now, &exact->grids[level], stage.expected,
                                          exact->history.at, exact->history.count};
    TRY(migrad_refine(exact->refiner, &refinement, spare, error));
    exact->next = spare;
    exact->next_stage = stage;
    return MIGRAD_OK;
}

static migrad_status prepare(migrad_belief *belief, migrad_error *error)
{
    struct exact *exact = belief->state;
    struct maps *maps = exact->now;
    const struct trial *trials = belief->trials.at;
    const size_t count = belief->trials.count;
    exact->next = NULL;
    exact->history_before = exact->history.count;
    if (exact->refiner) {
        if (!RESIZE(exact->history, exact->history_before + count))
            return NO_MEMORY(error, "the history of readings");
        memcpy(exact->history.at + exact->history_before, trials, count * sizeof *trials);
    }
    memset(maps->sums, 0, (1 + maps->point_count) * sizeof(double));
    TRY(migrad_maps_add_quiet(maps, trials, count, maps->sums, error));
    TRY(migrad_maps_weigh(maps, trials, count, 0, &exact->peak, error));
    if (!isinf(exact->peak))
        return MIGRAD_OK;

    // a map that was pruned, or one on a finer grid, may still allow the readings
    for (size_t level = MAX(exact->stage.level, 1); level <= belief->options.refine_count;
         level++) {
        const migrad_status status = search(exact, level, error);
        if (status != MIGRAD_ERR_IMPOSSIBLE)
            return status;
    }
    return FAIL(error, MIGRAD_ERR_IMPOSSIBLE,
                "the model rules the reading out: no map allows it together with the earlier ones "
                "(is a leak or a miss rate wrongly 0?)");
}

static void advance(struct exact *exact)
{
    exact->now = exact->next;
    exact->stage = exact->next_stage;
}

/* Searching each time the history has grown by a quarter bounds the total work. */
static bool has_grown(const struct exact *exact, size_t since)
{
    return exact->history.count >= since + since / 4 + 8;
}

/* The list starts with the best map of the last search. Once that is unlikely, others may be
 * missing. */
static bool is_stale(const struct exact *exact)
{
    return exact->stage.level > 0 &&
           (has_grown(exact, exact->stage.searched) || exact->now->weight[0] < 1e-4);
}

static bool is_settled(struct exact *exact)
{
    struct stage *stage = &exact->stage;
    if (!stage->marked || exact->now->entropy < MARKED_FALL * stage->marked_entropy) {
        stage->marked = exact->history.count;
        stage->marked_entropy = exact->now->entropy;
    }
    return exact->now->entropy < REFINE_BELOW || exact->history.count > stage->marked + PATIENCE;
}

static void finish(migrad_belief *belief, bool commit)
{
    struct exact *exact = belief->state;
    if (!commit) {
        exact->history.count = exact->history_before;
        migrad_maps_normalise(exact->now);
        return;
    }
    if (exact->next)
        advance(exact);
    else
        migrad_maps_accept(exact->now, exact->peak);

    // a search that fails leaves a belief that is sound, only coarser
    if (is_stale(exact) && search(exact, exact->stage.level, NULL) == MIGRAD_OK)
        advance(exact);
    while (exact->stage.level < belief->options.refine_count && is_settled(exact) &&
           (!exact->stage.blocked || has_grown(exact, exact->stage.blocked))) {
        if (search(exact, exact->stage.level + 1, NULL) == MIGRAD_OK)
            advance(exact);
        else
            exact->stage.blocked = exact->history.count;
    }
}

static const struct maps *current(const migrad_belief *belief)
{
    return ((const struct exact *)belief->state)->now;
}

static void summarise(const migrad_belief *belief, migrad_belief_summary *summary)
{
    const struct maps *maps = current(belief);
    describe_grid(&maps->grid, summary);
    summary->expected = expected_count(maps);
    summary->hypotheses = maps->count;
    summary->entropy = maps->entropy;
}

static void marginals(const migrad_belief *belief, double *probability)
{
    const struct maps *maps = current(belief);
    const double *mass = migrad_maps_marginals(maps) + 1;
    memset(probability, 0, maps->grid.count * sizeof *probability);
    for (size_t point = 0; point < maps->point_count; point++)
        probability[maps->cells[point]] = mass[point];
}

static bool detect(migrad_belief *belief)
{
    const struct maps *maps = current(belief);
    const double *mass = migrad_maps_marginals(maps) + 1;
    // 95% of a square is within 0.85 of the way to its corners
    const double radius =
        belief->options.centres ? 0 : 0.85 * distance(maps->grid.side, (double[3]){0}) / 2;
    for (size_t point = 0; point < maps->point_count; point++) {
        const double *at = maps->points + 3 * point;
        const migrad_detection detection = {0, {at[0], at[1], at[2]}, mass[point], radius};
        if (mass[point] >= LEAST_REPORTED && !APPEND(belief->tracker.found, detection))
            return false;
    }
    return true;
}

static struct hypotheses hypotheses(const migrad_belief *belief)
{
    const struct exact *exact = belief->state;
    const struct maps *maps = exact->now;
    return (struct hypotheses){maps->blocks, maps->block_count, maps->weight, maps->total,
                               MAX(exact->first.set_room, exact->finer[0].set_room)};
}

static migrad_status tabulate(const migrad_belief *belief, const struct likelihood *model,
                              const migrad_pose *pose, const struct table *table,
                              migrad_error *error)
{
    const struct maps *maps = current(belief);
    migrad_table_clear(table, 0, 1);
    migrad_table_clear(table, maps->set_count, BLOCK);
    TRY(migrad_table_points(table, 1, model, pose, maps->points, maps->point_count, error));
    for (size_t set = 1 + maps->point_count; set < maps->set_count; set++)
        table_join(table, set, maps->sets[set].rest, maps->sets[set].single);
    return MIGRAD_OK;
}

/* Distant cells can be correlated. */
static double independence(const migrad_belief *belief)
{
    (void)belief;
    return INFINITY;
}

static size_t survey_size(const migrad_belief *belief)
{
    return hypotheses(belief).set_room * sizeof(double);
}

static migrad_status survey(const migrad_belief *belief, const struct likelihood *model,
                            const migrad_pose *poses, const struct sight *sights, size_t count,
                            void *memory, struct prospect *prospects, migrad_error *error)
{
    (void)sights;
    const struct hypotheses list = hypotheses(belief);
    for (size_t i = 0; i < count; i++) {
        TRY(tabulate(belief, model, &poses[i], &(struct table){memory}, error));
        double sums[2];
        SIMD_PICK(belief->options.isa, migrad_weigh_kernels)
            ->expect(list, memory, 1 - model->model.leak, sums);
        const double trigger = MIN(sums[0] / list.total, 1),
                     information = fmax(binary_entropy(trigger) - sums[1] / list.total, 0);
        prospects[i] = (struct prospect){trigger, 0, 0, information, 1};
    }
    return MIGRAD_OK;
}

static uint64_t changed(const migrad_belief *belief, const double position[3])
{
    (void)position;
    return belief->readings;
}

/* A finer grid's maps are one run, at the end of its sets. */
static void archive_list(struct exact *exact, struct archive *archive)
{
    struct maps *maps = archive->reading ? exact->finer : exact->now;
    if (archive->reading)
        migrad_maps_place(maps, &exact->grids[exact->stage.level]);
    const size_t fixed = 1 + maps->point_count;
    size_t sets = maps->set_count - fixed, count = maps->count;
    ARCHIVE(archive, sets);
    ARCHIVE(archive, count);
    const size_t budget = maps->belief->options.refined_maps;
    if (!migrad_archive_require(archive,
                                sets <= maps->set_room - BLOCK - fixed && count &&
                                    count <= MIN(sets, budget ? budget : DEFAULT_REFINED_MAPS)))
        return;
    migrad_archive_bytes(archive, maps->sets + fixed, sets * sizeof *maps->sets);
    for (size_t set = fixed; set < fixed + sets; set++)
        migrad_archive_require(archive,
                               maps->sets[set].rest < set && maps->sets[set].single < fixed);
    if (archive->reading) {
        maps->set_count += sets;
        migrad_maps_add_run(maps, 0, maps->set_count - count, count);
        exact->now = maps;
    }
}

_Static_assert(sizeof(struct stage) == 48, "the checkpoint format has changed");

static void archive_exact(migrad_belief *belief, struct archive *archive)
{
    struct exact *exact = belief->state;
    ARCHIVE(archive, exact->stage);
    ARCHIVE_LIST(archive, exact->history);
    for (size_t i = 0; archive->status == MIGRAD_OK && i < exact->history.count; i++)
        migrad_archive_require(archive, migrad_trial_is_sound(belief, &exact->history.at[i]));
    if (migrad_archive_require(archive, exact->stage.level <= belief->options.refine_count) &&
        exact->stage.level > 0)
        archive_list(exact, archive);
    struct maps *maps = exact->now;
    ARCHIVE(archive, maps->peak);
    migrad_archive_bytes(archive, maps->log_weight, BLOCK * maps->block_count * sizeof(double));
    bool has_peak = false;
    for (size_t map = 0;
         archive->reading && archive->status == MIGRAD_OK && map < BLOCK * maps->block_count;
         map++) {
        migrad_archive_require(archive, maps->log_weight[map] <= maps->peak);
        has_peak |= maps->log_weight[map] == maps->peak;
    }
    if (archive->reading && migrad_archive_require(archive, has_peak && fabs(maps->peak) < 1e100 &&
                                                                exact->stage.expected >= 0))
        migrad_maps_normalise(maps);
}

const struct filter migrad_exact_filter = {
    create,   destroy,      prepare,     finish, summarise, marginals,     detect, hypotheses,
    tabulate, independence, survey_size, survey, changed,   archive_exact, rehome};
