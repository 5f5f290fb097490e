#include "belief/sampled/sampled.h"
#include "likelihood/sighting.h"

/* Observations merge if their headings, exposures and stated errors are this close: in radians, as
 * a share, and in scales. */
static const double SAME_HEADING = 0.05, SAME_EXPOSURE = 0.2, SAME_ERROR = 0.05;

/* Sightings merge within this many of their errors, and within this ratio of their scores' odds. */
static const double SAME_SIGHTING = 0.8, SAME_ODDS = 1.5;

/* A sighting feels points while its density is above this share of the clutter's, and at least and
 * at most this many errors away. */
static const double BESIDE_CLUTTER = 0.5, FEWEST_ERRORS = 5, MOST_ERRORS = 40;

/* An observation is compared with this many of its place's newest factors, which bounds the time.
 */
enum { MOST_TRIES = 128 };

bool migrad_factors_reserve(struct sampled *sampled, size_t more)
{
    struct factors *factors = &sampled->factors;
    const size_t count = factors->list.count + MIN(more, MAX_LOG_WORDS);
    const size_t rooms = factors->list.capacity + factors->sights.capacity;
    bool has_room = RESERVE(factors->list, count) && RESERVE(factors->next_in_tile, count) &&
                    RESERVE(factors->sights, sampled->belief->space->floor.free ? count : 0) &&
                    RESERVE(factors->totals, count * sampled->chains.count);
    // views point into both lists, which may have moved
    for (size_t i = 0;
         rooms < factors->list.capacity + factors->sights.capacity && i < factors->list.count;
         i++) {
        struct factor *factor = &factors->list.at[i];
        factor->view.pose = &factor->mean.pose;
        factor->view.sight = factor->view.sight ? &factors->sights.at[i] : NULL;
    }
    for (struct move_scratch *scratch = sampled->scratch;
         scratch < sampled->scratch + sampled->belief->options.threads; scratch++)
        has_room =
            has_room && RESERVE(scratch->nearby, count + 1) && RESERVE(scratch->terms, count);
    return has_room;
}

void migrad_factors_clear(struct sampled *sampled)
{
    struct factors *factors = &sampled->factors;
    factors->list.count = factors->totals.count = 0;
    factors->reach = 0;
    memset(factors->tiles, 0, sampled->chains.tiles.count * sizeof *factors->tiles);
}

/* A sighting as a place on the ground, with the widths of its errors along the ray and across. */
struct fix {
    double at[3], along, across, angle;
};

static bool gives_a_place(const migrad_sighting *sighting)
{
    return sighting_dimensions(sighting->has) > 1;
}

/* A range alone is taken straight ahead, and a bearing alone at the sensor's scale. */
static struct fix fix_of(const struct likelihood *model, const migrad_pose *pose,
                         const migrad_sighting *sighting)
{
    const struct sighting_errors errors = migrad_sighting_errors(model, pose);
    const double *seen = sighting->location, *from = pose->position;
    if (sighting->has & MIGRAD_HAS_LOCATION)
        return (struct fix){
            {seen[0], seen[1], seen[2]}, sqrt(errors.location), sqrt(errors.location), 0};
    const double range = sighting->has & MIGRAD_HAS_RANGE ? sighting->range : model->scale,
                 angle = sighting->has & MIGRAD_HAS_BEARING ? pose->heading + sighting->bearing : 0,
                 along = sqrt(errors.range + errors.range_share * square(range)),
                 across = sqrt(errors.bearing * (square(range) + square(along)) + errors.across);
    return (struct fix){{from[0] + range * cos(angle), from[1] + range * sin(angle)},
                        sighting->has & MIGRAD_HAS_RANGE ? along : across,
                        sighting->has & MIGRAD_HAS_BEARING ? across : along,
                        angle};
}

bool migrad_factor_locate(const struct factor *factor, double errors, struct box *box)
{
    if (!gives_a_place(&factor->sighting))
        return false;
    const struct likelihood *model = factor->view.model;
    const migrad_space *space = model->space;
    const double *from = factor->mean.pose.position;
    const struct fix fix = fix_of(model, &factor->mean.pose, &factor->sighting);
    const double way[2] = {cos(fix.angle), sin(fix.angle)};
    // a range is slanted, so along the ground the point is nearer, by as much as its height allows
    const double range = factor->sighting.has & MIGRAD_HAS_RANGE ? factor->sighting.range : 0,
                 least_rise = fabs(from[2] - clamp(from[2], space->min[2], space->max[2])),
                 most_rise = fmax(fabs(from[2] - space->min[2]), fabs(from[2] - space->max[2])),
                 shortest = range - errors * fix.along, longest = range + errors * fix.along;
    const double near = range > 0 ? sqrt(fmax(square(MAX(shortest, 0)) - square(most_rise), 0))
                                  : shortest,
                 far = range > 0 ? sqrt(fmax(square(longest) - square(least_rise), 0)) : longest;
    for (int axis = 0; axis < 2; axis++) {
        const double middle = fix.at[axis] + ((near + far) / 2 - range) * way[axis],
                     half = hypot((far - near) / 2 * way[axis], errors * fix.across * way[!axis]);
        box->low[axis] = middle - half;
        box->high[axis] = middle + half;
    }
    const bool has_height = factor->sighting.has & MIGRAD_HAS_HEIGHT;
    const double half = has_height ? errors * fix.along : range > 0 ? longest : 1e101;
    box->low[2] = (has_height ? fix.at[2] : from[2]) - half;
    box->high[2] = (has_height ? fix.at[2] : from[2]) + half;
    return true;
}

/* How far one sighting's place is from another's, squared and in errors. */
static double misfit(struct fix a, struct fix b)
{
    const double east = b.at[0] - a.at[0], north = b.at[1] - a.at[1];
    return (square(east * cos(a.angle) + north * sin(a.angle)) + square(b.at[2] - a.at[2])) /
               square(a.along) +
           square((north * cos(a.angle) - east * sin(a.angle)) / a.across);
}

static bool are_alike_sightings(const struct factor *factor, const struct likelihood *model,
                                const migrad_pose *pose, const migrad_sighting *sighting)
{
    const migrad_sighting *own = &factor->sighting;
    if (own->has != sighting->has)
        return false;
    const double odds = own->score * (1 - sighting->score),
                 others = sighting->score * (1 - own->score);
    const struct fix fix = fix_of(model, &factor->mean.pose, own);
    return MAX(odds, others) <= SAME_ODDS * MIN(odds, others) &&
           misfit(fix, fix_of(model, pose, sighting)) < square(SAME_SIGHTING) &&
           (gives_a_place(sighting) ||
            distance(factor->mean.pose.position, pose->position) < SAME_SIGHTING * fix.across / 2);
}

static bool are_alike(const struct sampled *sampled, const struct factor *factor,
                      const struct observation *observation, const migrad_sighting *sighting)
{
    const struct likelihood *model = &sampled->belief->models[observation->model];
    const struct floor *floor = &model->space->floor;
    const migrad_pose *a = &factor->mean.pose, *b = &observation->pose;
    if (fabs(a->position_error - b->position_error) >
        SAME_ERROR *
            MIN(scale_from(sampled, model, b), 2 * sampled->uses[observation->model].given.finest))
        return false;
    if (sighting && !are_alike_sightings(factor, model, b, sighting))
        return false;
    // where a sighting gives the place, the pose matters little
    if (!sighting || !gives_a_place(sighting)) {
        const double turn = fabs(remainder(a->heading - b->heading, 2 * M_PI)) +
                            fabs(a->pitch - b->pitch) + fabs(a->roll - b->roll);
        if (distance(a->position, b->position) >
                fmin(migrad_sampled_merge_radius(sampled, observation, observation->triggers),
                     migrad_sampled_merge_radius(sampled, &factor->mean, factor->triggers)) ||
            (model->directional && turn > SAME_HEADING))
            return false;
    }
    return (model->model.reports != MIGRAD_YES_NO ||
            fabs(factor->mean.exposure / observation->exposure - 1) <= SAME_EXPOSURE) &&
           (!model->is_blocked ||
            migrad_floor_is_clear(floor, floor->free, factor->eye, b->position));
}

static void blend(double *mean, double value, double share)
{
    *mean += share * (value - *mean);
}

/* Sightings by range and bearing average the places that they give. */
static void merge_sighting(struct factor *factor, struct fix own, struct fix other,
                           const migrad_sighting *sighting, double share)
{
    migrad_sighting *mean = &factor->sighting;
    const migrad_pose *pose = &factor->mean.pose;
    for (int axis = 0; axis < 3; axis++) {
        blend(&mean->location[axis], sighting->location[axis], share);
        blend(&own.at[axis], other.at[axis], share);
    }
    blend(&mean->score, sighting->score, share);
    const double east = own.at[0] - pose->position[0], north = own.at[1] - pose->position[1];
    mean->range = mean->has & MIGRAD_HAS_RANGE ? hypot(east, north) : 0;
    mean->bearing = mean->has & MIGRAD_HAS_BEARING ? atan2(north, east) - pose->heading : 0;
}

static void merge(struct factor *factor, const struct likelihood *model,
                  const struct observation *observation, const migrad_sighting *sighting)
{
    struct observation *mean = &factor->mean;
    const migrad_pose before = mean->pose;
    const bool counts = model->model.reports == MIGRAD_COUNTS;
    factor->triggers += counts ? observation->triggers : 1;
    const double share = counts ? observation->exposure / (mean->exposure + observation->exposure)
                                : 1 / factor->triggers;
    if (counts)
        mean->exposure += observation->exposure;
    else
        blend(&mean->exposure, observation->exposure, share);
    for (int axis = 0; axis < 3; axis++)
        blend(&mean->pose.position[axis], observation->pose.position[axis], share);
    mean->pose.heading += share * remainder(observation->pose.heading - before.heading, 2 * M_PI);
    if (sighting)
        merge_sighting(factor, fix_of(model, &before, &factor->sighting),
                       fix_of(model, &observation->pose, sighting), sighting, share);
}

/* The tile is that of the pose, or of the place that a sighting gives if that is near it. */
static size_t enlist(struct sampled *sampled, const struct factor *made)
{
    struct factors *factors = &sampled->factors;
    const size_t index = factors->list.count++;
    struct factor *factor = &factors->list.at[index];
    *factor = *made;
    factors->totals.count += sampled->chains.count;
    const struct likelihood *model = made->view.model;
    memcpy(factor->anchor, factor->mean.pose.position, sizeof factor->anchor);
    if (gives_a_place(&factor->sighting)) {
        const struct fix fix = fix_of(model, &factor->mean.pose, &factor->sighting);
        for (int axis = 0; axis < 2; axis++)
            factor->anchor[axis] +=
                clamp(fix.at[axis] - factor->anchor[axis], -2 * model->scale, 2 * model->scale);
    }
    struct tile *tile = &factors->tiles[grid_cell(&sampled->chains.tiles, factor->anchor)];
    factors->next_in_tile.at[index] = tile->first;
    *tile = (struct tile){(uint32_t)index + 1, tile->count + 1};
    if (model->is_blocked)
        factors->sights.at[index].unit = 0;
    return index;
}

static size_t reoccupy(struct sampled *sampled, const struct factor *made)
{
    const size_t index = sampled->factors.vacant - 1;
    struct factor *factor = &sampled->factors.list.at[index];
    sampled->factors.vacant = factor->next_in_place;
    factor->next_in_place = made->next_in_place;
    factor->mean = made->mean;
    factor->sighting = made->sighting;
    factor->triggers = made->triggers;
    return index;
}

size_t migrad_factors_add(struct sampled *sampled, struct place *place,
                          const struct observation *observation, const migrad_sighting *sighting)
{
    const struct likelihood *model = &sampled->belief->models[observation->model];
    struct factor *list = sampled->factors.list.at;
    size_t tries = 0;
    for (uint32_t link = place->factor; link && tries++ < MOST_TRIES;
         link = list[link - 1].next_in_place) {
        if (are_alike(sampled, &list[link - 1], observation, sighting)) {
            merge(&list[link - 1], model, observation, sighting);
            return link - 1;
        }
    }
    const double *at = observation->pose.position;
    const size_t index = (sampled->factors.vacant ? reoccupy : enlist)(
        sampled, &(struct factor){.next_in_place = place->factor,
                                  .place = (uint32_t)(place - sampled->places.list.at) + 1,
                                  .mean = *observation,
                                  .sighting = sighting ? *sighting : (migrad_sighting){0},
                                  .eye = {at[0], at[1], at[2]},
                                  .triggers = sighting ? 1 : observation->triggers,
                                  .has_strength = model->has_strength,
                                  .view.model = model});
    place->factor = (uint32_t)index + 1;
    return index;
}

size_t migrad_factors_import(struct sampled *sampled, const struct observation *mean, double count,
                             const double eye[3])
{
    return enlist(sampled, &(struct factor){.mean = *mean,
                                            .eye = {eye[0], eye[1], eye[2]},
                                            .triggers = count,
                                            .view.model = &sampled->uses[mean->model].given});
}

/* The exposure multiplies every term of a sighting's total, so it is left out. */
static void derive_sighting(const struct sampled *sampled, struct factor *factor)
{
    const struct likelihood *model = factor->view.model;
    const migrad_pose *pose = &factor->mean.pose;
    const struct fix fix = fix_of(model, pose, &factor->sighting);
    const int dimensions = sighting_dimensions(factor->sighting.has);
    const double unit = migrad_view_aim(&factor->view, &factor->sighting),
                 per_width = model->model.range / fix.along;
    const bool has_bearing = factor->sighting.has & MIGRAD_HAS_BEARING;
    factor->leak *= (float)(unit * migrad_sighting_clutter(model, pose, &factor->sighting));
    factor->usual *= (float)(pow(per_width, dimensions - has_bearing) /
                             sqrtf(has_bearing ? factor->view.sighting.bearing : 1));
    factor->precision = (float)(1 / (fix.along * fix.across));
    const double rise = factor->usual * sampled->strong / sampled->typical /
                        (BESIDE_CLUTTER * factor->leak + 1e-300),
                 errors = sqrt(STUDENT_FREEDOM * pow(rise, 2.0 / (STUDENT_FREEDOM + dimensions)));
    struct box core;
    if (!migrad_factor_locate(factor, clamp(errors, FEWEST_ERRORS, MOST_ERRORS), &core))
        return;
    // it still feels nothing that the sensor cannot
    const struct box sensed = box_widened(factor->core, factor->reach);
    factor->core = box_within(core, &sensed);
    factor->reach = 0;
}

void migrad_factors_derive(struct sampled *sampled, size_t index)
{
    struct factors *factors = &sampled->factors;
    struct factor *factor = &factors->list.at[index];
    const struct likelihood *model = factor->view.model;
    const migrad_pose *pose = &factor->mean.pose;
    const double cutoff = sampled->uses[factor->mean.model].cutoff,
                 exposure = factor->sighting.has ? 1 : factor->mean.exposure;
    struct sight *sight = model->is_blocked ? &factors->sights.at[index] : NULL;
    if (sight && sight->unit == 0) {
        migrad_pose eye = *pose;
        memcpy(eye.position, factor->eye, sizeof factor->eye);
        trace_sight(model, &eye, MAX(cutoff, LEAST_CUTOFF), sight);
    }
    migrad_view_init(&factor->view, model, pose, sight);
    migrad_view_cut_off(&factor->view, cutoff);
    view_expose(&factor->view, exposure);
    factor->core = box_around(pose->position, 0);
    // the view is 0 beyond this, with a margin for rounding
    factor->reach = 1.001 * sampled_reach(sampled, model, cutoff, pose->position_error);
    const double spread = 1.001 * sampled_spread(sampled, model, pose, cutoff);
    if (spread < factor->reach) { // a camera feels what is near the line from it to the ground
        factor->core.low[2] = sampled->area.low[2];
        factor->reach = spread;
    }
    factor->leak =
        (float)MIN(factor->view.exposure * rate_of(&model->model, model->model.leak), 1e30);
    factor->usual = (float)clamp(factor->view.exposure * likelihood_peak(model) *
                                     (factor->has_strength ? sampled->typical : 1),
                                 1e-20, 1e30);
    factor->precision = (float)(1 / square(scale_from(sampled, model, pose)));
    if (factor->sighting.has)
        derive_sighting(sampled, factor);
    const struct box felt = box_widened(factor->core, factor->reach);
    factor->region = migrad_chains_region(&sampled->chains, &felt);
    // only what is inside the area counts, so that one wild sighting cannot widen every search
    for (int axis = 0; axis < sampled->dimensions; axis++) {
        const double low = sampled->area.low[axis], high = sampled->area.high[axis],
                     anchor = clamp(factor->anchor[axis], low, high);
        factors->reach = fmax(factors->reach, fmax(MIN(felt.high[axis], high) - anchor,
                                                   anchor - MAX(felt.low[axis], low)));
    }
}

void migrad_factors_derive_all(struct sampled *sampled)
{
    struct factors *factors = &sampled->factors;
    for (size_t index = 0; index < factors->list.count; index++) {
        if (factors->sights.at)
            factors->sights.at[index].unit = 0;
        migrad_factors_derive(sampled, index);
    }
}

static struct window tiles_about(const struct sampled *sampled, const struct box *box)
{
    return grid_window(&sampled->chains.tiles, box->low, box->high, sampled->factors.reach);
}

size_t migrad_factors_about(const struct sampled *sampled, const struct box *box)
{
    const struct window window = tiles_about(sampled, box);
    size_t count = 0;
    EACH_CELL(tile, &sampled->chains.tiles, window)
        count += sampled->factors.tiles[tile].count;
    return count;
}

/* It has no branches, so that many factors can be on their way from memory at once. */
static bool feels(const struct factor *factor, const struct box *box)
{
    double sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double gap =
            MAX(box->low[axis] - factor->core.high[axis], factor->core.low[axis] - box->high[axis]);
        sum += square((gap + fabs(gap)) / 2);
    }
    return sum <= square(factor->reach);
}

size_t migrad_factors_near(const struct sampled *sampled, const struct box *box, size_t most,
                           uint32_t *found)
{
    const struct factors *factors = &sampled->factors;
    const struct window window = tiles_about(sampled, box);
    size_t count = 0;
    EACH_CELL(tile, &sampled->chains.tiles, window) {
        for (uint32_t link = factors->tiles[tile].first; link;
             link = factors->next_in_tile.at[link - 1]) {
            const struct factor *factor = &factors->list.at[link - 1];
            if (found)
                found[count] = link - 1;
            count += feels(factor, box);
            if (count == most)
                return count;
        }
    }
    return count;
}
