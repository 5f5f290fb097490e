/* A sampled belief's life: its first samples and its memory. */
#include "belief/sampled/sampled.h"

#include "belief/sampled/mend.h"
#include "core/status.h"

/* Poisson, by inversion of its terms relative to the largest, and at most `most`. */
static size_t draw_count(struct random *random, double mean, size_t most)
{
    const size_t last = (size_t)fmin(mean + 8 * sqrt(mean) + 12, (double)most),
                 mode = MIN((size_t)mean, last);
    double term = 1, total = 0;
    for (size_t count = mode; count < last; count++)
        term *= mean / (double)(count + 1);
    size_t drawn = 0;
    for (size_t count = last; mean > 0 && (count >= mode || term > 1e-12);
         term *= (double)count-- / mean) {
        total += term;
        drawn = random_uniform(random) * total < term ? count : drawn;
        if (!count)
            break;
    }
    return drawn;
}

static bool draw_prior(struct sampled *sampled)
{
    const migrad_belief *belief = sampled->belief;
    const double mean = belief->prior.total;
    struct pool scratch = {0};
    const double *sums = migrad_prior_sums(&belief->prior, &scratch);
    bool has_room = !scratch.failed;
    for (size_t chain = 0; has_room && chain < sampled->chains.count; chain++) {
        struct random random = random_stream(belief->options.seed, RANDOM_PRIOR, chain,
                                             belief->options.sensors != NULL);
        size_t left = draw_count(&random, mean, belief->options.max_count);
        has_room = migrad_bundle_reserve(&sampled->chains.bundles[chain / PACK], left + BIRTH_ROOM);
        while (has_room && left--) {
            double at[3];
            migrad_prior_draw(&belief->prior, sums, &random, at);
            struct sample sample = {.strength =
                                        (float)migrad_strength_draw(&belief->strength, &random)};
            for (int axis = 0; axis < 3; axis++)
                sample.at[axis] = lattice_step(belief->space, axis, at[axis]);
            migrad_chains_add(&sampled->chains, chain, sample, 0);
        }
    }
    migrad_pool_free(&scratch);
    return has_room;
}

static migrad_status create(migrad_belief *belief, migrad_error *error)
{
    struct pool *pool = &belief->pool;
    struct sampled *sampled;
    if (!TAKE(pool, sampled, 1))
        return NO_MEMORY(error, "the belief");
    belief->state = sampled;
    sampled->belief = belief;
    if (!TAKE(pool, sampled->uses, belief->model_count))
        return NO_MEMORY(error, "the belief");
    TRY(migrad_sampled_lay_out(sampled, error));
    struct chains *chains = &sampled->chains;
    migrad_thinning_take(&sampled->thinning, belief->space, pool);
    migrad_thinning_tabulate(&sampled->thinning, &belief->strength);
    for (size_t model = 0; model < belief->model_count; model++) {
        float **sums = &sampled->thinning.sums[thinning_part_of(belief, model)];
        if (!*sums)
            TAKE(pool, *sums, thinning_size(&sampled->thinning));
    }
    migrad_chains_take(chains, pool);
    TAKE(pool, sampled->factors.tiles, chains->tiles.count);
    TAKE(pool, sampled->changed, chains->tiles.count);
    TAKE(pool, sampled->blocks, chains->count / BLOCK);
    TAKE(pool, sampled->weights, chains->count);
    TAKE(pool, sampled->nearest_gaps, chains->count);
    TAKE(pool, sampled->nearest_links, chains->count);
    TAKE(pool, sampled->ranking, chains->count);
    TAKE(pool, sampled->scratch, belief->options.threads);
    if (belief->prior.weights)
        TAKE(pool, sampled->coarse_mass, sampled->coarse.count);
    if (pool->failed)
        return NO_MEMORY(error, "the samples");
    migrad_sampled_lay_grids_again(sampled);
    TRY(migrad_sampled_check_density(sampled, error));
    if (!draw_prior(sampled) || !belief->filter->reserve(belief))
        return NO_MEMORY(error, "the samples");
    for (uint32_t chain = 0; chain < chains->count; chain++) {
        sampled->blocks[chain / BLOCK] = (struct block){0, 1 + chain / BLOCK * BLOCK};
        sampled->weights[chain] = 1;
    }
    return MIGRAD_OK;
}

static void destroy(migrad_belief *belief)
{
    struct sampled *sampled = belief->state;
    for (size_t i = 0; sampled->scratch && i < belief->options.threads; i++) {
        free(sampled->scratch[i].nearby.at);
        free(sampled->scratch[i].terms.at);
    }
    migrad_chains_free(&sampled->chains);
    free(sampled->imported.thinning.at);
    free(sampled->imported.triggers.at);
    free(sampled->places.list.at);
    free(sampled->places.table.at);
    free(sampled->factors.list.at);
    free(sampled->factors.totals.at);
    free(sampled->factors.next_in_tile.at);
    free(sampled->factors.sights.at);
}

static void summarise(const migrad_belief *belief, migrad_belief_summary *summary)
{
    const struct sampled *sampled = belief->state;
    describe_grid(&belief->prior.grid, summary);
    summary->hypotheses = sampled->chains.count;
    summary->entropy = NAN;
    summary->expected = 0;
    for (size_t bundle = 0; bundle < sampled->chains.count / PACK; bundle++) {
        for (size_t lane = 0; lane < PACK; lane++)
            summary->expected += sampled->chains.bundles[bundle].counts[lane];
    }
    summary->expected /= (double)sampled->chains.count;
}

static bool detect(migrad_belief *belief)
{
    return SIMD_PICK(belief->options.isa, migrad_sampled_detect)(belief);
}

/* Set 0 is empty, then come the chains, and then room for a batch of single points. */
static struct hypotheses hypotheses(const migrad_belief *belief)
{
    const struct sampled *sampled = belief->state;
    const size_t count = sampled->chains.count;
    return (struct hypotheses){sampled->blocks, count / BLOCK, sampled->weights, (double)count,
                               1 + count + POINTS_AT_ONCE};
}

static double independence(const migrad_belief *belief)
{
    double reach = 0;
    for (size_t i = 0; i < belief->model_count; i++)
        reach = fmax(reach, sampled_reach(belief->state, &belief->models[i], WEAK, 0));
    return 2 * reach;
}

/* A cloud's point has three steps, a strength, a disagreement and a rate. */
static size_t survey_size(const migrad_belief *belief)
{
    const struct sampled *sampled = belief->state;
    return cloud_rows(sampled) * sampled->chains.count * 6 * sizeof(float);
}

static migrad_status survey(const migrad_belief *belief, const struct likelihood *model,
                            const migrad_pose *poses, const struct sight *sights, size_t count,
                            void *memory, struct prospect *prospects, migrad_error *error)
{
    return SIMD_PICK(belief->options.isa, migrad_sampled_survey)(belief, model, poses, sights,
                                                                 count, memory, prospects, error);
}

static uint64_t changed(const migrad_belief *belief, const double position[3])
{
    const struct sampled *sampled = belief->state;
    const uint64_t clock = sampled->changed[grid_cell(&sampled->chains.tiles, position)];
    return clock ? clock : belief->renewed;
}

static void touch(migrad_belief *belief, const double position[3], double reach)
{
    struct sampled *sampled = belief->state;
    const struct window near =
        grid_window(&sampled->chains.tiles, position, position, reach + independence(belief) / 2);
    EACH_CELL(tile, &sampled->chains.tiles, near)
        sampled->changed[tile] += sampled->changed[tile] != 0;
}

static void rehome(migrad_belief *belief)
{
    struct sampled *sampled = belief->state;
    sampled->belief = belief;
    sampled->chains.space = belief->space;
    for (size_t i = 0; i < belief->model_count; i++)
        likelihood_set_space(&sampled->uses[i].given, belief->space);
}

static bool reserve(migrad_belief *belief)
{
    return migrad_sampled_reserve(belief->state, belief->options.reserve, belief->options.reserve);
}

const struct filter migrad_sampled_filter = {create,
                                             destroy,
                                             migrad_sampled_prepare,
                                             migrad_sampled_finish,
                                             summarise,
                                             migrad_sampled_marginals,
                                             detect,
                                             hypotheses,
                                             migrad_sampled_tabulate,
                                             independence,
                                             survey_size,
                                             survey,
                                             changed,
                                             migrad_sampled_archive,
                                             rehome,
                                             migrad_sampled_list_points,
                                             touch,
                                             migrad_sampled_coverage,
                                             .unfound = migrad_sampled_unfound,
                                             .reserve = reserve,
                                             .prepare_edit = migrad_sampled_prepare_edit,
                                             .mend = migrad_sampled_mend};
