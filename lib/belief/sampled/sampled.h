/* The sampled belief: a Poisson prior, thinned by every observation, times a factor for each thing
 * that was detected. Markov chains follow it, by moves in windows round each new observation.
 * All but the chains is a cache of the log. docs/algorithms.md derives it. */
#ifndef MIGRAD_BELIEF_SAMPLED_H
#define MIGRAD_BELIEF_SAMPLED_H

#include "belief/sampled/factors.h"
#include "belief/sampled/learning.h"
#include "belief/sampled/thinning.h"

enum {
    GANG = 64,       // chains that are moved in step, and take proposals from each other
    MAX_ROUND = 256, // visits
    SLOTS = 2,       // points of a chain that are moved together
    WINDOWS = 2,     // of moves, for each visit
    BIRTH_ROOM = 256 // spare layers that each bundle has before an update
};

/* What the filter keeps for each sensor, and for the failure model. */
struct model_use {
    struct likelihood given; // before anything was learnt
    double spacing;          // at which its rate interpolates well
    double cutoff, faint; // the shares of its peak to which the factors and the thinning follow it
    double dispersion;    // how many of its observations are worth one independent one
    bool has_observed;
    struct fit fit;
};

/* `count` triggers that were merged, at their mean. They see from `eye`. */
struct imported_trigger {
    struct observation observation;
    double count, eye[3];
};

/* The evidence of a version-1 checkpoint, which had no log. It cannot be edited. */
struct imported {
    struct grid grid;
    LIST(float) thinning; // K in each cell
    LIST(struct imported_trigger) triggers;
};

/* The work that follows one observation, or one of its sightings. */
struct visit {
    struct observation observation;
    size_t factor;  // 1 + the one that it changed
    float triggers; // that it added to that
    float weight;
    uint32_t rank;    // among its place's triggers, if it has any, and else among its observations
    bool folds;       // whether it thins the prior
    bool drops;       // whether it can thin the samples too, since no factor is near
    double effort;    // for moves, in factors weighed
    float stands_for; // visits, itself included, whose effect on the chains is not measured
    struct box felt, windows[WINDOWS];
};

/* A factor that feels the window of some moves. The arrays are for one gang. */
struct term {
    const struct factor *factor;
    float triggers, weight; // the former is weighted
    double *totals;
    float rest[GANG]; // the total rate, the leak included, without the points that are being moved
    float rates[SLOTS][GANG]; // of the points in each slot, or of those that are proposed for it
};

struct move_scratch {
    LIST(uint32_t) nearby;
    LIST(struct term) terms;
};

/* The radii of the ground that cameras which look down usually see, or 0 until they have looked. */
struct footprints {
    double narrow, wide;
};

struct sampled {
    migrad_belief *belief;
    int dimensions;
    double scale;           // the shortest of the models'
    double typical, strong; // strengths, as given: the median, and one that few points exceed
    bool is_global;         // a floor or a bound on the count couples all places
    struct box area;
    struct model_use *uses;
    struct footprints footprints; // for which the grids are laid

    struct imported imported;
    struct places places;
    struct thinning thinning;
    struct factors factors;
    struct chains chains;
    struct learning learning;
    uint64_t *changed; // when each tile's surroundings last did
    uint64_t rounds;
    double error_squares[2]; // the number of triggers, and the sum of their poses' variances
    double widest_error;     // of any pose that has been in the log

    struct grid coarse; // cells over which a survey adds up what is left of the prior
    size_t cells_per_coarse[3];
    double *coarse_mass; // of the prior, or NULL if it is even

    struct block *blocks;
    double *weights;
    float *nearest_gaps; // with the next two, scratch for detections: a number for each chain
    int32_t *nearest_links;
    struct ranked *ranking;
    struct move_scratch *scratch; // for each thread
    struct visit visits[MAX_ROUND];
    size_t visit_count, threads;          // of the round under way
    struct sight visit_sights[MAX_ROUND]; // of those that fold
};

extern const struct filter migrad_sampled_filter;

/* layout.c. The first fills in the grid and the prior, where the options have none. The second lays
 * the finest grids that any footprint may call for. */
migrad_status migrad_sampled_defaults(migrad_belief *belief, migrad_error *error);
migrad_status migrad_sampled_lay_out(struct sampled *sampled, migrad_error *error);
/* Follows `footprints`, in the memory that was taken for the finest grids. K is then out of date.
 */
void migrad_sampled_lay_grids_again(struct sampled *sampled);
/* At which a model's rate interpolates well, if it has that footprint or, for 0, an unknown one. */
double migrad_sampled_spacing(const struct sampled *sampled, size_t model, double footprint);
void migrad_sampled_weigh_coarse_cells(struct sampled *sampled);
migrad_status migrad_sampled_check_density(const struct sampled *sampled, migrad_error *error);
double migrad_sampled_place_side(const struct sampled *sampled,
                                 const struct observation *observation);
/* Observations whose poses are this close may share a factor. `counts` are its triggers. */
double migrad_sampled_merge_radius(const struct sampled *sampled,
                                   const struct observation *observation, double counts);

/* The least share of its peak to which a factor follows a model. */
static const double LEAST_CUTOFF = 1e-6;

static inline double sampled_reach(const struct sampled *sampled, const struct likelihood *model,
                                   double share, double error)
{
    return sampled->is_global ? 1e101 : migrad_likelihood_reach(model, share, error);
}

/* How far along the ground a model is above `share` of its peak, if a cone of view bounds that. */
static inline double sampled_spread(const struct sampled *sampled, const struct likelihood *model,
                                    const migrad_pose *pose, double share)
{
    return sampled->is_global ? INFINITY : migrad_camera_spread(model, pose, share);
}

/* The box that reaches `reach` from a pose, but no more than `spread` along the ground. */
static inline struct box box_in_view(const migrad_pose *pose, double reach, double spread)
{
    struct box box = box_around(pose->position, MIN(reach, spread));
    box.low[2] = pose->position[2] - reach;
    box.high[2] = pose->position[2] + reach;
    return box;
}

/* Round all the points for which a model is above `share` of its peak. */
static inline struct box sampled_felt(const struct sampled *sampled, const struct likelihood *model,
                                      const migrad_pose *pose, double share)
{
    return box_in_view(pose, sampled_reach(sampled, model, share, pose->position_error),
                       sampled_spread(sampled, model, pose, share));
}

/* Whether a sensor looks down on points that all lie on the ground. */
static inline bool has_footprint(const struct sampled *sampled, const struct likelihood *model)
{
    return model->cone_slope > 0 && sampled->dimensions == 2 && model != sampled->belief->failure;
}

/* The length over which a model senses from a pose: its scale, or the width of its footprint. */
static inline double scale_from(const struct sampled *sampled, const struct likelihood *model,
                                const migrad_pose *pose)
{
    const double width = has_footprint(sampled, model) ? 2 * likelihood_footprint(model, pose) : 0;
    return width > 0 ? MIN(width, model->scale) : model->scale;
}

static inline double thinning_reach(const struct sampled *sampled, size_t model, double error)
{
    return sampled_reach(sampled, &sampled->belief->models[model], sampled->uses[model].faint,
                         error);
}

static inline struct observation last_of(const struct sampled *sampled, const struct place *place)
{
    struct observation last;
    migrad_log_read(&sampled->belief->log, place->last - 1, &last);
    return last;
}

static inline double observation_weight(const struct sampled *sampled, const struct place *place,
                                        size_t model)
{
    return place->weight / sampled->uses[model].dispersion;
}

static inline double factor_weight(const struct sampled *sampled, const struct factor *factor)
{
    return factor->place ? observation_weight(sampled, &sampled->places.list.at[factor->place - 1],
                                              factor->mean.model)
                         : 1;
}

static inline enum thinning_part thinning_part_of(const migrad_belief *belief, size_t model)
{
    return !belief->models[model].has_strength                    ? BY_NUMBER
           : belief->models[model].model.reports == MIGRAD_COUNTS ? BY_COUNTS
                                                                  : BY_STRENGTH;
}

/* All do but a yes, whose factor is its whole likelihood. */
static inline bool thins_the_prior(const struct likelihood *model,
                                   const struct observation *observation)
{
    return model->model.reports != MIGRAD_YES_NO || !observation->triggers;
}

/* How many an observation adds to. No counts are a factor too, since moves need them exactly. */
static inline size_t factors_from(const struct likelihood *model,
                                  const struct observation *observation)
{
    return model->model.reports == MIGRAD_COUNTS ? 1 : observation->triggers;
}

/* How closely `model` is asked to place a point, from poses with this error: a few readings from
 * different places bring that to about twice the error. */
static inline double tolerance_for(const migrad_belief *belief, const struct likelihood *model,
                                   double error)
{
    return belief->options.tolerance > 0 ? belief->options.tolerance
                                         : MIN(hypot(model->finest, 2 * error), model->coarsest);
}

/* The most points of one chain that a survey weighs. */
static inline size_t cloud_rows(const struct sampled *sampled)
{
    return (size_t)MIN(2 * sampled->belief->prior.total, sampled->is_global ? INFINITY : 96) + 32;
}

/* footprints.c. The second looks at the log before an update, and may work out K afresh. */
void migrad_footprints_adopt(struct sampled *sampled, struct footprints footprints);
void migrad_footprints_follow(struct sampled *sampled);

/* update.c */
bool migrad_sampled_reserve(struct sampled *sampled, size_t readings, size_t factors);
migrad_status migrad_sampled_prepare(migrad_belief *belief, migrad_error *error);
void migrad_sampled_finish(migrad_belief *belief, bool commit);
/* Weighs the belief's `observations`, on the grids as they are. */
void migrad_sampled_take_observations(struct sampled *sampled);

/* cache.c. The first puts an observation in its place, and keeps that place's weight in step. */
struct place *migrad_sampled_enter(struct sampled *sampled, const struct observation *observation,
                                   bool is_folded);
/* Keeps its weight in step, when it has gained an observation. */
void migrad_sampled_reweigh_place(struct sampled *sampled, struct place *place, size_t model,
                                  bool is_folded);
/* Gives it the weight that is due. */
void migrad_sampled_release_weight(const struct sampled *sampled, struct place *place,
                                   size_t model);
/* Adds it to a factor or, if it is a frame, the sighting at `next` in the log, which moves on. */
size_t migrad_sampled_add_factor(struct sampled *sampled, struct place *place,
                                 const struct observation *observation, size_t *next);
/* Adds an observation to one band of the thinning. `sight` is what its pose sees. */
void migrad_sampled_fold(const struct sampled *sampled, const struct observation *observation,
                         double weight, const struct sight *sight, size_t band, size_t bands);
void migrad_sampled_trace_and_fold(const struct sampled *sampled,
                                   const struct observation *observation, double weight);
/* Adds more of a place's weight, for its records from `link` back. At most so many are folded. */
void migrad_sampled_fold_more(const struct sampled *sampled, const struct place *place,
                              size_t model, uint32_t link, double weight);
size_t migrad_sampled_most_refolded(const struct sampled *sampled, size_t model);
/* Whether any of its observations may thin the prior in the box. */
bool migrad_sampled_place_reaches(const struct sampled *sampled, const struct place *place,
                                  const struct box *box);
/* Adds those places to the thinning, `times` over. At most `most` of each stand for the rest. */
void migrad_sampled_fold_near(const struct sampled *sampled, const struct box *box, size_t most,
                              double times);
/* Likewise works out the thinning in the box afresh, in `scratch`, which must hold zeros. */
void migrad_sampled_refold_box(struct sampled *sampled, const struct box *box, size_t most,
                               float *scratch[THINNING_PARTS]);
/* Works out what one factor sees, and its totals, afresh. */
void migrad_sampled_refresh_factor(struct sampled *sampled, size_t index);
/* Enters a record. Returns where the next starts, or 0 if memory runs out. */
size_t migrad_sampled_index_record(struct sampled *sampled, size_t record);
/* Makes the places and the factors afresh; false if memory runs out. */
bool migrad_sampled_index(struct sampled *sampled);
/* Each works out one cache afresh, for the models and the samples as they now are. */
void migrad_sampled_refold(struct sampled *sampled);
void migrad_sampled_retotal(struct sampled *sampled);

/* rounds.c. A visit waits for others to share a round with, until the round is run. */
struct visit *migrad_rounds_add(struct sampled *sampled, const struct observation *observation);
void migrad_rounds_run(struct sampled *sampled);
/* Moves the chains wherever something was detected, after the models have changed. Each factor
 * brings `effort`. */
void migrad_rounds_settle(struct sampled *sampled, double effort);
/* Likewise in the tiles that have changed just now, whose factors share `effort`. */
void migrad_rounds_revisit(struct sampled *sampled, double effort);
/* Each marks tiles as changed just now: those of a box, or all that ever have. */
void migrad_rounds_touch(struct sampled *sampled, const struct box *box);
void migrad_rounds_touch_observed(struct sampled *sampled);

/* storage.c */
void migrad_sampled_archive(migrad_belief *belief, struct archive *archive);

/* The vector code, for the gang whose chains are [first, end). */
struct gang_kernels {
    /* Works out a factor's totals. */
    void (*total)(const struct sampled *sampled, size_t factor, size_t first, size_t end);
    /* Brings the totals, the supports and what can be thinned up to date with a visit. Returns the
     * variance of its log-likelihood among the chains, which is how far it moves the posterior. */
    float (*reweigh)(const struct sampled *sampled, const struct visit *visit, size_t first,
                     size_t end);
};
SIMD_DECLARE(const struct gang_kernels, migrad_gang_kernels);

/* Runs the moves of this round's visits, given what reweigh() returned for each. */
typedef void moves_function(const struct sampled *sampled, struct move_scratch *scratch,
                            const float *variances, size_t first, size_t end);
SIMD_DECLARE(moves_function, migrad_moves);

/* Parts of the filter that have a file each. */
typedef bool detect_function(migrad_belief *belief);
SIMD_DECLARE(detect_function, migrad_sampled_detect);
void migrad_sampled_marginals(const migrad_belief *belief, double *marginals);
migrad_status migrad_sampled_coverage(const migrad_belief *belief, double *coverage,
                                      migrad_error *error);
bool migrad_sampled_unfound(migrad_belief *belief, struct polygon zone, double enough,
                            struct unfound *unfound);
migrad_status migrad_sampled_list_points(const migrad_belief *belief,
                                         const struct likelihood *model, const migrad_pose *pose,
                                         double share, batch_function *take, void *context,
                                         migrad_error *error);
migrad_status migrad_sampled_tabulate(const migrad_belief *belief, const struct likelihood *model,
                                      const migrad_pose *pose, const struct table *table,
                                      migrad_error *error);
SIMD_DECLARE(survey_function, migrad_sampled_survey);

#endif
