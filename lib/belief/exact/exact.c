/* An exact belief's life, and what it says. */
#include "belief/exact/exact.h"

#include "belief/edit.h"
#include "belief/exact/weigh.h"
#include "core/status.h"

#include <string.h>

enum { MAX_REFINED_MAPS = 1 << 22, MAX_REFINED_CELLS = 1 << 20 };

static bool reserve(migrad_belief *belief)
{
    struct exact *exact = belief->state;
    return !exact->refiner ||
           RESERVE(exact->history,
                   exact->history.count + 2 * MIN(belief->options.reserve, SIZE_MAX / 4));
}

static migrad_status prepare_refinement(migrad_belief *belief, migrad_error *error)
{
    struct exact *exact = belief->state;
    const migrad_belief_options *options = &belief->options;
    if (!TAKE(&belief->pool, exact->grids, 1 + options->refine_count))
        return NO_MEMORY(error, "the grids");
    exact->grids[0] = belief->prior.grid;
    for (size_t level = 1; level <= options->refine_count; level++) {
        TRY(FIELD("refine", migrad_grid_init(&exact->grids[level], belief->space,
                                             options->refine + 3 * (level - 1), error)));
        if (exact->grids[level].count <= exact->grids[level - 1].count)
            return FIELD(
                "refine",
                REFUSE(error, "each grid of a refinement needs more cells than the one before"));
    }
    const size_t cells = exact->grids[options->refine_count].count;
    if (cells > MAX_REFINED_CELLS || options->refined_maps > MAX_REFINED_MAPS)
        return FIELD("refine",
                     FAIL(error, MIGRAD_ERR_LIMIT, "a refinement has at most %d cells and %d maps",
                          MAX_REFINED_CELLS, MAX_REFINED_MAPS));
    exact->refiner = migrad_refiner_take(&belief->pool, cells, maps_kept(options), exact->finer);
    if (belief->pool.failed || !reserve(belief))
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
    return migrad_maps_enumerate(&exact->first, &belief->pool, belief->options.max_count,
                                 &exact->map_weights, error);
}

struct recital {
    const weight_list *weights;
    size_t next;
};

static double recite_weight(const uint32_t *cells, size_t count, void *user_data)
{
    (void)cells;
    (void)count;
    struct recital *recital = user_data;
    return recital->weights->at[recital->next++ % recital->weights->count];
}

migrad_status migrad_exact_create_like(const migrad_belief *belief, const migrad_space *space,
                                       migrad_belief_options options, migrad_belief **fresh,
                                       migrad_error *error)
{
    const struct exact *exact = belief->state;
    struct recital recital = {&exact->map_weights};
    options.map_prior = exact->map_weights.count ? recite_weight : NULL;
    options.user_data = &recital;
    TRY(migrad_belief_create(space, &options, fresh, error));
    const struct maps *old = &exact->first, *now = &((struct exact *)(*fresh)->state)->first;
    if (options.map_prior &&
        (recital.next != exact->map_weights.count || old->point_count != now->point_count ||
         memcmp(old->points, now->points, 3 * old->point_count * sizeof *old->points) != 0))
        return REFUSE(error, "the cells that may hold a point have changed, and `map_prior` "
                             "weighed only the maps of the old ones");
    return MIGRAD_OK;
}

static void destroy(migrad_belief *belief)
{
    struct exact *exact = belief->state;
    free(exact->history.at);
    free(exact->map_weights.at);
}

static const struct maps *current(const migrad_belief *belief)
{
    return ((const struct exact *)belief->state)->now;
}

static void summarise(const migrad_belief *belief, migrad_belief_summary *summary)
{
    const struct maps *maps = current(belief);
    describe_grid(&maps->grid, summary);
    summary->expected = migrad_maps_expected(maps);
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
        const struct finding finding = {{0, {at[0], at[1], at[2]}, mass[point], radius},
                                        {.strength = 1}};
        if (mass[point] >= LEAST_REPORTED && !APPEND(belief->tracker.found, finding))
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
        // a point that is sure to be there gives no information, and a rare one about its chance
        prospects[i] = (struct prospect){trigger, 0, 0, information, 1, 2 * information};
    }
    return MIGRAD_OK;
}

static uint64_t changed(const migrad_belief *belief, const double position[3])
{
    (void)position;
    return belief_clock(belief) - belief->pending;
}

const struct filter migrad_exact_filter = {create,
                                           destroy,
                                           migrad_exact_prepare,
                                           migrad_exact_finish,
                                           summarise,
                                           marginals,
                                           detect,
                                           hypotheses,
                                           tabulate,
                                           independence,
                                           survey_size,
                                           survey,
                                           changed,
                                           migrad_exact_archive,
                                           rehome,
                                           .coverage = migrad_exact_coverage,
                                           .unfound = migrad_exact_unfound,
                                           .check_zone = migrad_exact_check_zone,
                                           .reserve = reserve,
                                           .prepare_edit = migrad_edit_replay};
