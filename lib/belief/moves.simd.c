/* Metropolis-Hastings moves, for a gang of chains in step, so that one call of the model weighs a
 * point of each.
 *
 * In a phase, each chain takes one point of the window, or none, as its slot, and holds the rest
 * still. An empty slot proposes a birth. A full one proposes a death and, if that is refused, a
 * shift. With r the odds of the slot as it is against it being empty, death has chance 1 / r, so
 * the shift is accepted with (r' − 1) / (r − 1). */
#include "belief/sampled.h"
#include "core/simd.h"

enum { MOVES_PER_PHASE = 4 };

/* The weight of an empty slot, by phase. Shifts come first: a point that is born to explain
 * what another could have moved to explain is slow to die. */
static const double FOR_BIRTHS = 1.5, FOR_SHIFTS = 0.1;

/* The least chance of a trigger, and of none, so that no state is a dead end. */
static const double LEAST_CHANCE = 1e-12, LEAST_QUIET = 1e-9;

struct gang {
    const struct sampled *sampled;
    struct mover *mover;
    const struct visit *visit;
    size_t first, size;
    struct random random[MAX_GANG];

    struct point *taken[MAX_GANG];
    double others[MAX_GANG]; // points in the window, apart from the slot
    double empty_weight;     // of taking no point, against 1 for each point
    bool is_full[MAX_GANG];
    double at[MAX_GANG][3], proposed[MAX_GANG][3];
    double base[MAX_GANG]; // the part of r that does not depend on the place
    double log_odds[MAX_GANG], log_ratio[MAX_GANG]; // log r, and the factors' part of it
    double empty[MAX_GANG];                         // the factors' log-likelihood with no point
};

/* Each point's chance of not triggering a factor. */
static void quiet_of(const struct sampled *sampled, const struct trial *trial,
                     const struct factor *factor, const double *points, size_t count,
                     double *restrict quiet)
{
    const struct likelihood *model = &sampled->belief->models[trial->model];
    struct likelihood seeing;
    if (model->is_blocked && factor) {
        seeing = *model;
        seeing.sight = &sampled->sights.at[factor - sampled->factors.at];
        model = &seeing;
    }
    const double cutoff = cutoff_of(sampled, model) * (1 - model->model.miss);
    if (migrad_likelihood_evaluate(model, &trial->pose, points, count, quiet, NULL, NULL, NULL) !=
        MIGRAD_OK)
        memset(quiet, 0, count * sizeof *quiet);
    for (size_t i = 0; i < count; i++)
        quiet[i] = quiet[i] <= cutoff ? 0 : quiet[i];
    if (trial->exposure != 1) {
        migrad_likelihood_log_quiet(model, trial->exposure, quiet, count);
        model->math->exp(quiet, count);
    }
    for (size_t i = 0; i < count; i++)
        quiet[i] = MAX(trial->exposure != 1 ? quiet[i] : 1 - quiet[i], LEAST_QUIET);
}

/* Points that wait to be weighed together: to thin them, or to fill in a factor's chances. */
struct gathered {
    struct gang *gang;
    const struct trial *trial;
    const struct factor *factor;
    double *quiet; // of each chain, or NULL to thin
    size_t count, chains[MAX_GANG];
    struct point *points[MAX_GANG];
    double at[MAX_GANG][3];
};

static void flush(struct gathered *gathered)
{
    struct gang *gang = gathered->gang;
    double quiet[MAX_GANG];
    // whole vectors only: a remainder loop may round otherwise, and gangs differ with the threads
    const size_t padded = GANG_STEP * divide_up(gathered->count, GANG_STEP);
    memset(gathered->at + gathered->count, 0, (padded - gathered->count) * sizeof *gathered->at);
    quiet_of(gang->sampled, gathered->trial, gathered->factor, gathered->at[0], padded, quiet);
    for (size_t i = 0; i < gathered->count; i++) {
        const size_t chain = gathered->chains[i];
        if (gathered->quiet)
            gathered->quiet[chain] *= quiet[i];
        else if (random_uniform(&gang->random[chain - gang->first]) > quiet[i])
            migrad_chains_remove(&gang->sampled->chains, chain, gathered->points[i]);
    }
    gathered->count = 0;
}

static void gather(void *context, size_t chain, struct point *point)
{
    struct gathered *gathered = context;
    gathered->chains[gathered->count] = chain;
    gathered->points[gathered->count] = point;
    memcpy(gathered->at[gathered->count++], point->at, sizeof point->at);
    if (gathered->count == MAX_GANG)
        flush(gathered);
}

/* Where no factor reaches, the posterior is Poisson, and dropping each point with the chance that
 * it would have triggered is exact. */
static void weigh_points(struct gang *gang, const struct trial *trial, const struct factor *factor,
                         struct box box, double *quiet)
{
    struct gathered gathered;
    gathered.gang = gang;
    gathered.trial = trial;
    gathered.factor = factor;
    gathered.quiet = quiet;
    gathered.count = 0;
    chains_visit(&gang->sampled->chains, gang->first, gang->first + gang->size, &box, gather,
                 &gathered);
    flush(&gathered);
}

static void refresh_factor(struct gang *gang, size_t index)
{
    const struct sampled *sampled = gang->sampled;
    const struct factor *factor = &sampled->factors.at[index];
    double *quiet = sampled->quiet.at + index * sampled->chains.count;
    const double no_leak = 1 - chance_over(sampled->belief->models[factor->trial.model].model.leak,
                                           factor->trial.exposure);
    for (size_t chain = gang->first; chain < gang->first + gang->size; chain++)
        quiet[chain] = no_leak;
    weigh_points(gang, &factor->trial, factor,
                 box_around(factor->trial.pose.position, factor->reach), quiet);
}

/* Sums the logs of chances, taking a logarithm only when their product could underflow. */
struct log_sum {
    double product[MAX_GANG], *sum;
    size_t terms;
};

static void settle(const struct gang *gang, struct log_sum *logs, double times)
{
    gang->sampled->belief->models->math->log(logs->product, gang->size);
    for (size_t i = 0; i < gang->size; i++) {
        logs->sum[i] += times * logs->product[i];
        logs->product[i] = 1;
    }
    logs->terms = 0;
}

static void start_sum(const struct gang *gang, struct log_sum *logs, double *sum)
{
    for (size_t i = 0; i < gang->size; i++) {
        logs->product[i] = 1;
        sum[i] = 0;
    }
    logs->sum = sum;
    logs->terms = 0;
}

INLINE void add_factor(const struct gang *gang, struct log_sum *logs, const double *without,
                       const double *quiet, double times)
{
    enum { MOST_TERMS = 24, MOST_REPEATS = 6 };
    const size_t count = (size_t)MIN(times, MOST_REPEATS + 1);
    if (logs->terms + count > MOST_TERMS || count > MOST_REPEATS)
        settle(gang, logs, 1);
    for (size_t i = 0; i < gang->size; i += LANES) {
        const vec chance =
            vec_max(1 - vec_load(without + i) * (quiet ? vec_load(quiet + i) : vec_all(1)),
                    vec_all(LEAST_CHANCE));
        vec product = vec_load(logs->product + i) * chance;
        for (size_t repeat = 1; repeat < count && count <= MOST_REPEATS; repeat++)
            product *= chance;
        vec_store(logs->product + i, product);
    }
    logs->terms += count;
    if (count > MOST_REPEATS)
        settle(gang, logs, times);
}

static void consider(void *context, size_t chain, struct point *point)
{
    struct gang *gang = context;
    const size_t i = chain - gang->first;
    if (random_uniform(&gang->random[i]) * (++gang->others[i] + gang->empty_weight) < 1)
        gang->taken[i] = point;
}

static void take_slots(struct gang *gang)
{
    const struct sampled *sampled = gang->sampled;
    const struct box *box = &gang->visit->box;
    double volume = 1;
    for (int axis = 0; axis < 3; axis++)
        volume *= axis < sampled->dimensions ? box->high[axis] - box->low[axis] : 1;
    memset(gang->taken, 0, sizeof gang->taken);
    memset(gang->others, 0, sizeof gang->others);
    chains_visit(&sampled->chains, gang->first, gang->first + gang->size, box, consider, gang);
    for (size_t i = 0; i < gang->size; i++) {
        const struct chain *chain = &sampled->chains.all[gang->first + i];
        const double weight = gang->empty_weight,
                     others = gang->others[i] - (gang->taken[i] != NULL);
        const bool may_grow =
            chain_has_room(chain) && chain->count < sampled->belief->options.max_count;
        gang->is_full[i] = gang->taken[i];
        memcpy(gang->at[i], gang->taken[i] ? gang->taken[i]->at : box->low, sizeof *gang->at);
        gang->base[i] = gang->is_full[i] || may_grow
                            ? volume * (others + weight) / (weight * (others + 1 + weight))
                            : 0;
    }
}

/* Adds the prior, the trials that did not trigger, and the odds of the choice of slot. */
static void add_intensity(const struct gang *gang, double points[][3], const double *log_ratio,
                          double *log_odds)
{
    const struct sampled *sampled = gang->sampled;
    for (size_t i = 0; i < gang->size; i++)
        log_odds[i] = gang->base[i] * prior_density(&sampled->belief->prior, points[i]);
    sampled->belief->models->math->log(log_odds, gang->size);
    for (size_t i = 0; i < gang->size; i++)
        log_odds[i] += migrad_intensity_at(&sampled->intensity, points[i]) + log_ratio[i];
}

/* Takes the slots' points out of the factors' chances. */
static void open_phase(struct gang *gang)
{
    const struct sampled *sampled = gang->sampled;
    const struct mover *mover = gang->mover;
    struct log_sum full, empty;
    take_slots(gang);
    start_sum(gang, &full, gang->log_ratio);
    start_sum(gang, &empty, gang->empty);
    for (size_t near = 0; near < mover->nearby.count; near++) {
        const struct factor *factor = &sampled->factors.at[mover->nearby.at[near]];
        const double *all =
            sampled->quiet.at + mover->nearby.at[near] * sampled->chains.count + gang->first;
        double *restrict without = mover->without.at + near * gang->size, quiet[MAX_GANG];
        quiet_of(sampled, &factor->trial, factor, gang->at[0], gang->size, quiet);
        for (size_t i = 0; i < gang->size; i++)
            without[i] = all[i] / (gang->is_full[i] ? quiet[i] : 1);
        add_factor(gang, &full, all, NULL, factor->count);
        add_factor(gang, &empty, without, NULL, factor->count);
    }
    settle(gang, &full, 1);
    settle(gang, &empty, 1);
    for (size_t i = 0; i < gang->size; i++)
        gang->log_ratio[i] -= gang->empty[i];
    add_intensity(gang, gang->at, gang->log_ratio, gang->log_odds);
}

/* Shifts come in several sizes about the posterior's width, which shrinks as factors gather.
 * The largest spans the window. */
static void propose(struct gang *gang, size_t i, double width)
{
    static const double SIZES[] = {0.3, 0.6, 1, 1, 1.5, 2, 4, 1e9};
    const struct box *box = &gang->visit->box;
    const uint64_t bits = random_bits(&gang->random[i]);
    const double size = width * SIZES[bits & 7];
    for (int axis = 0; axis < 3; axis++) {
        const double share = ((double)(int32_t)(bits >> (4 + 20 * axis) & 0xFFFFF) + 0.5) * 0x1p-20,
                     extent = box->high[axis] - box->low[axis];
        double at = gang->is_full[i] ? gang->at[i][axis] + (2 * share - 1) * MIN(size, extent)
                                     : box->low[axis] + share * extent;
        at = at < box->low[axis]    ? 2 * box->low[axis] - at
             : at > box->high[axis] ? 2 * box->high[axis] - at
                                    : at;
        gang->proposed[i][axis] = at;
    }
}

static void move(struct gang *gang, double width)
{
    const struct sampled *sampled = gang->sampled;
    const struct mover *mover = gang->mover;
    const size_t size = gang->size;
    double log_ratio[MAX_GANG], log_odds[MAX_GANG], quiet[MAX_GANG], powers[3 * MAX_GANG];
    struct log_sum logs;
    for (size_t i = 0; i < size; i++)
        propose(gang, i, width);
    start_sum(gang, &logs, log_ratio);
    for (size_t near = 0; near < mover->nearby.count; near++) {
        const struct factor *factor = &sampled->factors.at[mover->nearby.at[near]];
        quiet_of(sampled, &factor->trial, factor, gang->proposed[0], size, quiet);
        add_factor(gang, &logs, mover->without.at + near * size, quiet, factor->count);
    }
    settle(gang, &logs, 1);
    for (size_t i = 0; i < size; i++)
        log_ratio[i] -= gang->empty[i];
    add_intensity(gang, gang->proposed, log_ratio, log_odds);
    double *death = powers, *next_death = powers + size, *gain = powers + 2 * size;
    for (size_t i = 0; i < size; i++) {
        death[i] = -MAX(gang->log_odds[i], 0);
        next_death[i] = -MAX(log_odds[i], 0);
        gain[i] = log_odds[i] - (gang->is_full[i] ? gang->log_odds[i] : 0);
    }
    sampled->belief->models->math->exp(powers, 3 * size);
    for (size_t i = 0; i < size; i++) {
        // one draw: below `death` the point dies, and what is above decides the shift
        const double draw = random_uniform(&gang->random[i]);
        if (gang->is_full[i] && draw < death[i]) {
            gang->is_full[i] = false;
        } else if (gang->is_full[i] ? draw - death[i] < gain[i] * (1 - next_death[i])
                                    : draw < gain[i]) {
            gang->is_full[i] = true;
            gang->log_odds[i] = log_odds[i];
            gang->log_ratio[i] = log_ratio[i];
            memcpy(gang->at[i], gang->proposed[i], sizeof *gang->at);
        }
    }
}

static void close_phase(struct gang *gang)
{
    const struct sampled *sampled = gang->sampled;
    const struct mover *mover = gang->mover;
    double quiet[MAX_GANG];
    for (size_t near = 0; near < mover->nearby.count; near++) {
        double *restrict all =
            sampled->quiet.at + mover->nearby.at[near] * sampled->chains.count + gang->first;
        const double *without = mover->without.at + near * gang->size;
        const struct factor *factor = &sampled->factors.at[mover->nearby.at[near]];
        quiet_of(sampled, &factor->trial, factor, gang->at[0], gang->size, quiet);
        for (size_t i = 0; i < gang->size; i++)
            all[i] = without[i] * (gang->is_full[i] ? quiet[i] : 1);
    }
    for (size_t i = 0; i < gang->size; i++)
        quiet[i] = -MAX(gang->log_ratio[i], 0);
    sampled->belief->models->math->exp(quiet, gang->size);
    for (size_t i = 0; i < gang->size; i++) {
        if (gang->taken[i])
            migrad_chains_remove(&sampled->chains, gang->first + i, gang->taken[i]);
        if (gang->is_full[i])
            migrad_chains_add(&sampled->chains, gang->first + i, gang->at[i], 1 - quiet[i]);
    }
}

static void run_visit(struct gang *gang)
{
    const struct sampled *sampled = gang->sampled;
    struct mover *mover = gang->mover;
    mover->nearby.count = migrad_factors_near(sampled, &gang->visit->box, mover->nearby.at);
    double triggers = 1;
    for (size_t near = 0; near < mover->nearby.count; near++)
        triggers += sampled->factors.at[mover->nearby.at[near]].count;
    for (size_t phase = 0; phase < gang->visit->phases; phase++) {
        gang->empty_weight =
            phase % 2 && phase + 1 >= gang->visit->phases / 2 ? FOR_BIRTHS : FOR_SHIFTS;
        open_phase(gang);
        for (int i = 0; i < MOVES_PER_PHASE; i++)
            move(gang, 2.5 * sampled->range / sqrt(triggers));
        close_phase(gang);
    }
}

void SIMD_NAME(migrad_moves)(const struct sampled *sampled, struct mover *mover, size_t first,
                             size_t end)
{
    struct gang gang;
    gang.sampled = sampled;
    gang.mover = mover;
    gang.first = first;
    gang.size = end - first;
    for (size_t chain = first; chain < end; chain++)
        gang.random[chain - first] =
            random_stream(sampled->belief->options.seed, RANDOM_CHAINS, chain, sampled->rounds);
    const struct visit *last = sampled->visits + sampled->visit_count;
    for (gang.visit = sampled->visits; gang.visit < last; gang.visit++) {
        if (gang.visit->factor)
            refresh_factor(&gang, gang.visit->factor - 1);
        else if (gang.visit->thins)
            weigh_points(&gang, gang.visit->trial, NULL, gang.visit->box, NULL);
    }
    for (gang.visit = sampled->visits; gang.visit < last; gang.visit++) {
        if (gang.visit->phases)
            run_visit(&gang);
    }
}
