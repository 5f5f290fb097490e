/* How many phases of moves each visit gets, and of which kind. */
#include "belief/sampled/pairs.h"

/* What a phase costs apart from its factors, and what looking at a factor costs, in factors
 * weighed. */
static const double PHASE_COST = 12, SEARCH_COST = 0.07;

/* A visit gets this many more phases for each unit of the variance of its log-likelihood, or fewer
 * if one costs more than this. Every count is a factor, so theirs cost more. */
static const double PHASES_PER_VARIANCE = 2.2, AFFORDABLE = 70, AFFORDABLE_FOR_COUNTS = 200;

/* Phases go on while the log posterior rises by this much in one, which its noise seldom does. */
static const float STILL_CLIMBING = 1;

enum { MOST_PHASES = 64 };

static const double WINDOW_SHARES[WINDOWS] = {0.75, 0.25};

/* The weight of an empty slot in a phase for births, and in one for shifts. */
static const float FOR_BIRTHS = 1.5F, FOR_SHIFTS = 0.1F;

/* The shares of the phases that are for pairs, and for births. Pairs get half theirs at this many
 * triggers: with fewer, births and deaths do as well. */
static const double PAIR_SHARE = 0.4, BIRTH_SHARE = 0.3, PAIR_TRIGGERS = 150;

/* The posterior's half width, in deviations as the triggers would give them. */
static const double WIDTH_IN_DEVIATIONS = 2.5;

/* The longest step of a walk is this share of the window, and at least this many widths. */
static const double LONGEST_WALK = 0.15, LEAST_LONGEST_WALK = 4.5;

/* Counts whose log-likelihood has this variance double in weight this many times, with this many
 * phases in each window. */
static const double SHOCK = 10, PHASES_PER_STAGE = 6;
enum { STAGES = 9 };

static void prefetch(const void *start, size_t bytes)
{
    for (size_t offset = 0; offset < bytes + CACHE_LINE - 1; offset += CACHE_LINE)
        __builtin_prefetch((const char *)start + MIN(offset, bytes - 1));
}

/* Lists the factors that feel the window as terms, and sizes the moves by them. */
static void open_window(struct window_sampler *sampler, const struct box *box, double scale)
{
    const struct sampled *sampled = sampler->sampled;
    const migrad_belief *belief = sampled->belief;
    struct move_scratch *scratch = sampler->scratch;
    double precision = 1 / square(scale);
    sampler->triggers = 0;
    for (size_t near = 0; near < scratch->terms.count; near++) {
        const size_t index = scratch->nearby.at[near];
        struct term *term = &scratch->terms.at[near];
        term->factor = &sampled->factors.list.at[index];
        term->totals = sampled->factors.totals.at + index * sampled->chains.count + sampler->first;
        prefetch(&term->factor->triggers, sizeof *term->factor - offsetof(struct factor, triggers));
        prefetch(term->totals, sampler->size * sizeof *term->totals);
    }
    for (size_t near = 0; near < scratch->terms.count; near++) {
        struct term *term = &scratch->terms.at[near];
        term->weight = (float)factor_weight(sampled, term->factor);
        if (term->factor->round == 1 + sampled->rounds)
            term->weight *= 1 - sampler->withheld * term->factor->fresh;
        term->triggers = term->weight * (float)term->factor->triggers;
        sampler->triggers += term->triggers;
        precision += term->triggers * term->factor->precision;
    }
    sampler->mass = belief->prior.scale;
    sampler->window = migrad_chains_region(&sampled->chains, box);
    migrad_chains_prefetch(&sampled->chains, sampler->first, sampler->first + sampler->size,
                           &sampler->window);
    for (int axis = 0; axis < sampled->dimensions; axis++) {
        sampler->mass *= (box->high[axis] - box->low[axis]) * belief->prior.grid.per_side[axis];
        const double width =
            MIN(WIDTH_IN_DEVIATIONS / sqrt(precision), (box->high[axis] - box->low[axis]) / 2);
        sampler->width[axis] = (float)MAX(width * belief->space->per_unit[axis], 1);
    }
    // a point that few of the triggers are due to is placed far less well than they suggest
    sampler->largest_walk = (float)log(
        fmax(LONGEST_WALK * (box->high[0] - box->low[0]) * sqrt(precision) / WIDTH_IN_DEVIATIONS,
             LEAST_LONGEST_WALK));
    sampler->excess_width =
        (float)MIN(WIDTH_IN_DEVIATIONS / sqrt(1 + sampler->triggers), 2 * belief->strength.spread);
}

/* Shifts come first: a point that is born to explain what another could have moved to explain is
 * slow to die. */
static void run_phases(struct window_sampler *sampler, size_t phases)
{
    const double pair_share = PAIR_SHARE * sampler->triggers / (sampler->triggers + PAIR_TRIGGERS);
    size_t climbing = 0;
    for (size_t phase = 0; phase < phases + climbing && phase < MOST_PHASES; phase++) {
        const double draw = random_uniform(&sampler->random);
        const bool is_early = 2 * phase + 1 < phases;
        const float rise = draw < pair_share ? run_pair_phase(sampler)
                           : !is_early && draw > 1 - 2 * BIRTH_SHARE
                               ? run_single_phase(sampler, FOR_BIRTHS)
                               : run_single_phase(sampler, FOR_SHIFTS);
        if (rise > STILL_CLIMBING && phase + 3 > phases + climbing)
            climbing = phase + 3 - phases;
    }
}

/* Among very many factors, even listing them costs more than a visit has. So a visit is then made
 * only now and then, with the effort of those that were not. */
static void visit_window(struct window_sampler *sampler, const struct box *box,
                         const struct observation *observation, double effort, double phases)
{
    const struct sampled *sampled = sampler->sampled;
    const struct likelihood *model = &sampled->belief->models[observation->model];
    struct move_scratch *scratch = sampler->scratch;
    const double chance = fmin(
        phases + effort / (PHASE_COST + SEARCH_COST * (double)migrad_factors_about(sampled, box)),
        1);
    if (random_uniform(&sampler->random) >= chance)
        return;
    scratch->terms.count = migrad_factors_near(sampled, box, SIZE_MAX, scratch->nearby.at);
    const double affordable =
                     model->model.reports == MIGRAD_COUNTS ? AFFORDABLE_FOR_COUNTS : AFFORDABLE,
                 cost = PHASE_COST + (double)scratch->terms.count;
    phases = (phases * fmin(affordable / cost, 1) + effort / cost) / chance +
             random_uniform(&sampler->random);
    if (phases >= 1) {
        open_window(sampler, box, scale_from(sampled, model, &observation->pose));
        run_phases(sampler, (size_t)MIN(phases, MOST_PHASES));
    }
}

/* A long count can rule out every chain at once. Each would then bear a point to explain it, and
 * keep that for good, before those that it has could move. So such counts come in by stages. */
static void ease_in(struct window_sampler *sampler, const float *variances)
{
    const struct sampled *sampled = sampler->sampled;
    for (int stage = STAGES; stage > 0; stage--) {
        sampler->withheld = 1 - exp2f((float)-stage);
        for (size_t i = 0; i < sampled->visit_count; i++) {
            const struct visit *visit = &sampled->visits[i];
            const struct likelihood *model = &sampled->belief->models[visit->observation.model];
            for (size_t window = 0;
                 model->model.reports == MIGRAD_COUNTS && variances[i] > SHOCK && window < WINDOWS;
                 window++) {
                sampler->is_wide = window;
                visit_window(sampler, &visit->windows[window], &visit->observation, 0,
                             PHASES_PER_STAGE);
            }
        }
    }
    sampler->withheld = 0;
}

void SIMD_NAME(migrad_moves)(const struct sampled *sampled, struct move_scratch *scratch,
                             const float *variances, size_t first, size_t end)
{
    const uint64_t seed = sampled->belief->options.seed;
    struct window_sampler sampler;
    sampler.sampled = sampled;
    sampler.scratch = scratch;
    sampler.first = first;
    sampler.size = end - first;
    sampler.random = random_stream(seed, RANDOM_VISITS, first, sampled->rounds);
    sampler.lanes = random_lanes(seed, RANDOM_CHAINS, (uint32_t)first, sampled->rounds, 0);
    ease_in(&sampler, variances);
    for (size_t i = 0; i < sampled->visit_count; i++) {
        const struct visit *visit = &sampled->visits[i];
        for (size_t window = 0; visit->effort > 0 && window < WINDOWS; window++) {
            sampler.is_wide = window;
            visit_window(&sampler, &visit->windows[window], &visit->observation,
                         WINDOW_SHARES[window] * visit->effort,
                         WINDOW_SHARES[window] * PHASES_PER_VARIANCE * variances[i]);
        }
    }
}
