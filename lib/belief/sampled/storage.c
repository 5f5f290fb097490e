/* A sampled belief's part of a checkpoint. The places and the factors are always rebuilt from the
 * log. What takes longer, or would not come out with the same bits, is a cache. */
#include "belief/storage.h"

#include "belief/sampled/sampled.h"
#include "belief/sampled/stored_samples.h"

#include <float.h>

/* A learnt range is within this ratio of the given one, and far within. */
static const double MOST_STRETCH = 1e6;

/* Likewise of the learnt spread and centre of strengths, in the log. */
static const double MOST_SPREAD = 4, MOST_CENTRE = 10;

/* Single precision must hold a few of any stored sum. */
static const float LARGEST_SUM = 1e35F;

static void archive_learnt(void *object, struct archive *archive)
{
    struct sampled *sampled = object;
    migrad_belief *belief = sampled->belief;
    const size_t sensors = belief->options.sensor_count;
    ARCHIVE_MEMBER(archive, "range", belief->models, sensors, model.range);
    ARCHIVE_MEMBER(archive, "leak", belief->models, sensors, model.leak);
    ARCHIVE_MEMBER(archive, "dispersion", sampled->uses, sensors, dispersion);
    if (belief->strength.alike > 0) {
        ARCHIVE_FIELD(archive, "alike", belief->strength.alike);
        ARCHIVE_FIELD(archive, "spread", belief->strength.spread);
        ARCHIVE_FIELD(archive, "centre", belief->strength.centre);
        archive_require(archive, belief->strength.spread >= ALIKE_SPREAD &&
                                     belief->strength.spread <= MOST_SPREAD &&
                                     fabs(belief->strength.centre) <= MOST_CENTRE);
    }
    if (!archive_is_loading(archive))
        return;
    archive_require(archive, belief->strength.alike >= 0 && belief->strength.alike < 1);
    for (size_t i = 0; i < sensors; i++) {
        const migrad_model *model = &belief->models[i].model;
        const struct model_use *use = &sampled->uses[i];
        archive_require(archive,
                        fabs(log(model->range / use->given.model.range)) < log(MOST_STRETCH) &&
                            model->leak >= 0 &&
                            model->leak <= (model->reports == MIGRAD_YES_NO ? 1 : DBL_MAX) &&
                            use->dispersion >= 1 && isfinite(use->dispersion));
    }
}

static void archive_footprints(void *object, struct archive *archive)
{
    struct sampled *sampled = object;
    struct footprints footprints = sampled->footprints;
    ARCHIVE_FIELD(archive, "narrow", footprints.narrow);
    ARCHIVE_FIELD(archive, "wide", footprints.wide);
    if (archive_is_loading(archive) &&
        archive_require(archive, footprints.narrow > 0 && footprints.narrow <= footprints.wide &&
                                     isfinite(footprints.wide)))
        migrad_footprints_adopt(sampled, footprints);
}

static void archive_triggers(void *object, struct archive *archive)
{
    struct sampled *sampled = object;
    struct imported *imported = &sampled->imported;
    ARCHIVE_FIRST_COLUMN(archive, "count", imported->triggers, count);
    ARCHIVE_COLUMN(archive, "eye", imported->triggers, eye);
    migrad_observations_archive(sampled->belief, archive, imported->triggers.at,
                                sizeof *imported->triggers.at, imported->triggers.count);
    for (size_t i = 0; archive_is_loading(archive) && i < imported->triggers.count; i++) {
        const struct imported_trigger *trigger = &imported->triggers.at[i];
        const struct observation *mean = &trigger->observation;
        archive_require(archive,
                        trigger->count >= 1 && trigger->count <= (double)UINT64_MAX &&
                            isfinite(distance(trigger->eye, mean->pose.position)) &&
                            sampled->belief->models[mean->model].model.reports == MIGRAD_YES_NO);
    }
}

static bool sums_are_within(const float *sums, size_t count, float least)
{
    int astray = 0;
    for (size_t i = 0; i < count; i++)
        astray |= !(sums[i] >= least) | !(sums[i] <= LARGEST_SUM);
    return !astray;
}

static void archive_imported(void *object, struct archive *archive)
{
    struct sampled *sampled = object;
    struct imported *imported = &sampled->imported;
    struct grid *grid = &imported->grid;
    uint32_t cells[3] = {0};
    for (int axis = 0; axis < grid->dimensions; axis++)
        cells[axis] = (uint32_t)grid->cells[axis];
    ARCHIVE_FIELD(archive, "cells", cells);
    ARCHIVE_LIST(archive, "thinning", imported->thinning);
    if (archive_is_loading(archive))
        archive_require(archive,
                        migrad_grid_init(grid, sampled->belief->space, cells, NULL) == MIGRAD_OK &&
                            imported->thinning.count == grid->count &&
                            sums_are_within(imported->thinning.at, grid->count, 0));
    migrad_archive_section(archive, "triggers", SECTION_REQUIRED, archive_triggers, sampled);
}

static void archive_sampled(void *object, struct archive *archive)
{
    struct sampled *sampled = object;
    ARCHIVE_FIELD(archive, "rounds", sampled->rounds);
    archive_require(archive, sampled->rounds < UINT64_MAX / 2);
    if (archive->reading || sampled->footprints.narrow > 0)
        migrad_archive_section(archive, "footprints", SECTION_OPTIONAL, archive_footprints,
                               sampled);
    migrad_archive_section(archive, "learnt", SECTION_OPTIONAL, archive_learnt, sampled);
    migrad_archive_section(archive, "samples", SECTION_REQUIRED, migrad_samples_archive, sampled);
    if (archive->reading || sampled->imported.thinning.count)
        migrad_archive_section(archive, "imported", SECTION_REQUIRED, archive_imported, sampled);
}

/* Covers the grids, and what the constants have made of the log: its places and its factors. */
static uint64_t cache_stamp(const struct sampled *sampled)
{
    enum { REVISION = 1 }; // raise it when the cache's order or meaning changes
    const size_t sizes[] = {REVISION,
                            THINNING_PARTS,
                            sampled->thinning.stride,
                            sampled->chains.count,
                            sizeof(struct learning),
                            sizeof(struct fit)};
    uint64_t sum = migrad_checksum(0, sizes, sizeof sizes);
    sum = migrad_checksum(sum, sampled->thinning.grid.cells, sizeof sampled->thinning.grid.cells);
    sum = migrad_checksum(sum, sampled->chains.tiles.cells, sizeof sampled->chains.tiles.cells);
    for (size_t i = 0; i < sampled->belief->model_count; i++)
        FINGERPRINT(sum, "model", sampled->uses[i].cutoff, sampled->uses[i].faint, RANGE_STEP);
    for (size_t i = 0; i < sampled->places.list.count; i++) {
        const struct place *place = &sampled->places.list.at[i];
        sum = migrad_checksum_numbers(sum, (double[]){place->last, place->weight}, 2);
    }
    for (size_t i = 0; i < sampled->factors.list.count; i++) {
        const struct factor *factor = &sampled->factors.list.at[i];
        sum = migrad_checksum_numbers(
            sum, (double[]){factor->triggers, factor->reach, factor->usual}, 3);
        sum = migrad_checksum_numbers(sum, factor->core.low, 3);
    }
    return sum;
}

struct cache_transfer {
    struct sampled *sampled;
    bool is_sound;
};

/* A page that no reading has touched takes one byte. Returns whether what it read is sound. */
static bool stream_sums(float *sums, size_t size, struct archive *archive)
{
    enum { PAGE = 1024 };
    static const float UNTOUCHED[PAGE];
    bool is_sound = true;
    for (size_t first = 0; first < size; first += PAGE) {
        const size_t count = MIN(size - first, PAGE);
        uint8_t is_touched =
            !archive->reading && memcmp((const void *)(sums + first), (const void *)UNTOUCHED,
                                        count * sizeof *sums) != 0;
        STREAM(archive, is_touched);
        if (!is_touched)
            continue;
        STREAM_ARRAY(archive, sums + first, count);
        is_sound &= !archive->reading || sums_are_within(sums + first, count, -LARGEST_SUM);
    }
    return is_sound;
}

static bool all_finite(const double *numbers, size_t count)
{
    int astray = 0;
    for (size_t i = 0; i < count; i++)
        astray |= !(fabs(numbers[i]) <= DBL_MAX);
    return !astray;
}

/* Its record must be one of its place's, and its sums are all numbers. */
static bool learning_is_sound(const struct sampled *sampled)
{
    const struct learning *learning = &sampled->learning;
    const double numbers[] = {learning->credit, learning->weighed, learning->swept,
                              learning->residual.surplus, learning->residual.variance};
    bool is_sound = learning->place <= sampled->places.list.count && learning->weighed >= 0 &&
                    learning->swept >= 0 && all_finite(numbers, sizeof numbers / sizeof *numbers);
    for (size_t i = 0; i < sampled->belief->model_count; i++) {
        double sums[sizeof(struct fit) / sizeof(double)];
        memcpy(sums, &sampled->uses[i].fit, sizeof sums);
        is_sound &= all_finite(sums, sizeof sums / sizeof *sums);
    }
    uint32_t link = learning->place < sampled->places.list.count
                        ? sampled->places.list.at[learning->place].last
                        : 0;
    while (link > learning->record)
        link = record_before(&sampled->belief->log, link);
    return is_sound && link == learning->record;
}

static void stream_cache(void *object, struct archive *archive)
{
    struct cache_transfer *cache = object;
    struct sampled *sampled = cache->sampled;
    struct factors *factors = &sampled->factors;
    for (int part = 0; part < THINNING_PARTS; part++) {
        if (sampled->thinning.sums[part])
            cache->is_sound &= stream_sums(sampled->thinning.sums[part],
                                           thinning_size(&sampled->thinning), archive);
    }
    STREAM_ARRAY(archive, factors->totals.at, factors->totals.count);
    STREAM(archive, factors->reach);
    STREAM_ARRAY(archive, sampled->changed, sampled->chains.tiles.count);
    STREAM(archive, sampled->learning);
    for (size_t i = 0; i < sampled->belief->model_count; i++)
        STREAM(archive, sampled->uses[i].fit);
    if (archive_is_loading(archive))
        cache->is_sound &=
            all_finite(factors->totals.at, factors->totals.count) && learning_is_sound(sampled);
}

static void rebuild_cache(struct sampled *sampled)
{
    const double readings = (double)sampled->belief->readings;
    sampled->learning = (struct learning){.observations = readings,
                                          .trial_observations = readings,
                                          .trial_triggers = sampled->error_squares[0]};
    for (size_t i = 0; i < sampled->belief->model_count; i++)
        sampled->uses[i].fit = (struct fit){0};
    migrad_sampled_refold(sampled);
    migrad_sampled_retotal(sampled);
}

void migrad_sampled_archive(migrad_belief *belief, struct archive *archive)
{
    struct sampled *sampled = belief->state;
    migrad_archive_section(archive, "sampled", SECTION_REQUIRED, archive_sampled, sampled);
    if (archive_is_loading(archive))
        archive_has_room(archive, migrad_sampled_index(sampled));
    if (archive->status != MIGRAD_OK)
        return;
    const double least_reach = sampled->factors.reach;
    struct cache_transfer cache = {sampled, true};
    const bool fits =
        migrad_archive_cache(archive, "sampler", cache_stamp(sampled), stream_cache, &cache);
    if (!archive_is_loading(archive))
        return;
    sampled->factors.reach = fmax(sampled->factors.reach, least_reach);
    if (!fits || !cache.is_sound)
        rebuild_cache(sampled);
}
