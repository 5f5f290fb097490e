/* The points of a sampled belief that are in reach of one robot, as a list or as its table. Each
 * chain is a hypothesis. */
#include "belief/sampled/sampled.h"
#include "core/status.h"

#include <string.h>

struct listing {
    batch_function *take;
    void *context;
    migrad_error *error;
    const migrad_belief *judged; // whose verdicts count, or NULL
    migrad_status status;
    struct point_batch batch;
};

static void pass_batch(struct listing *listing)
{
    if (listing->status == MIGRAD_OK)
        listing->status = listing->take(listing->context, &listing->batch, listing->error);
    listing->batch.count = 0;
}

static void add_to_batch(void *context, const struct point *point)
{
    struct listing *listing = context;
    struct point_batch *batch = &listing->batch;
    batch->hypotheses[batch->count] = point->chain;
    // every chain has a dismissed point at one place, so that it tells nothing
    const struct verdict *verdict =
        listing->judged ? migrad_dismissal_near(listing->judged, point->at) : NULL;
    batch->strengths[batch->count] = verdict ? verdict->strength : point->strength;
    memcpy(batch->points[batch->count++], verdict ? verdict->position : point->at,
           sizeof point->at);
    if (batch->count == POINTS_AT_ONCE)
        pass_batch(listing);
}

migrad_status migrad_sampled_list_points(const migrad_belief *belief,
                                         const struct likelihood *model, const migrad_pose *pose,
                                         double share, batch_function *take, void *context,
                                         migrad_error *error)
{
    const struct sampled *sampled = belief->state;
    const struct box box = sampled_felt(sampled, model, pose, share);
    struct listing listing = {take, context, error, model == belief->failure ? NULL : belief};
    migrad_chains_visit(&sampled->chains, &box, add_to_batch, &listing);
    pass_batch(&listing);
    return listing.status;
}

struct tabulation {
    const struct likelihood *model;
    const migrad_pose *pose;
    const struct table *table;
    size_t singles; // the first of the sets that hold one point each
    bool has_strengths;
};

static migrad_status join_batch(void *context, const struct point_batch *batch, migrad_error *error)
{
    const struct tabulation *job = context;
    TRY(migrad_table_points(job->table, job->singles, job->model, job->pose, batch->points[0],
                            batch->count, error));
    if (job->has_strengths)
        migrad_table_strengthen(job->table, job->singles, job->model->math, batch->strengths,
                                batch->count);
    for (size_t i = 0; i < batch->count; i++) {
        const size_t set = 1 + batch->hypotheses[i];
        table_join(job->table, set, set, job->singles + i);
    }
    return MIGRAD_OK;
}

migrad_status migrad_sampled_tabulate(const migrad_belief *belief, const struct likelihood *model,
                                      const migrad_pose *pose, const struct table *table,
                                      migrad_error *error)
{
    const struct sampled *sampled = belief->state;
    struct tabulation job = {model, pose, table, 1 + sampled->chains.count, model->has_strength};
    migrad_table_clear(table, 0, job.singles);
    return migrad_sampled_list_points(belief, model, pose, FAINT / 10, join_batch, &job, error);
}
