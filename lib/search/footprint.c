#include "search/footprint.h"

#include "core/status.h"
#include "search/tuning.h"

enum { RINGS = 256, BEARINGS = 4, HEIGHTS = 16, ZOOMS = 4 };

/* Heights that differ by this share have about the same footprint. */
static const double SAME_HEIGHT = 0.1;

/* The response to a point on each ring round the robot, above the sensor's floor. */
struct rings {
    double width, response[RINGS], peak;
};

static migrad_status respond(const struct likelihood *sensor, double z, double ground,
                             struct rings *rings, migrad_error *error)
{
    const double *min = sensor->space->min, *max = sensor->space->max;
    const migrad_pose pose = {{(min[0] + max[0]) / 2, (min[1] + max[1]) / 2, z}};
    double points[RINGS][3], responses[RINGS];
    memset(rings->response, 0, sizeof rings->response);
    for (int bearing = 0; bearing < BEARINGS; bearing++) {
        const double east = cos(2 * M_PI * bearing / BEARINGS) * rings->width,
                     north = sin(2 * M_PI * bearing / BEARINGS) * rings->width;
        for (int ring = 0; ring < RINGS; ring++) {
            points[ring][0] = pose.position[0] + (ring + 0.5) * east;
            points[ring][1] = pose.position[1] + (ring + 0.5) * north;
            points[ring][2] = ground;
        }
        TRY(migrad_likelihood_evaluate(sensor, &pose, *points, RINGS, responses, NULL, NULL,
                                       error));
        for (int ring = 0; ring < RINGS; ring++)
            rings->response[ring] +=
                (MIN(responses[ring], likelihood_peak(sensor)) - sensor->model.floor) / BEARINGS;
    }
    rings->peak = 0;
    for (int ring = 0; ring < RINGS; ring++)
        rings->peak = MAX(rings->peak, rings->response[ring]);
    return MIGRAD_OK;
}

/* How far out the response is still above a share of its peak. */
static double extent(const struct rings *rings, double share)
{
    int count = RINGS;
    while (count && rings->response[count - 1] <= share * rings->peak)
        count--;
    return count * rings->width;
}

/* The triggers that a point gives in one straight pass, at each distance from the track. Those that
 * the leak would drown count for less. */
static void pass_by(const struct likelihood *sensor, const struct rings *rings, double stride,
                    double triggers[RINGS])
{
    static const double SUREST = 0.999; // keeps the rate of a sensor that never misses finite
    const migrad_model *model = &sensor->model;
    const double most = model->reports == MIGRAD_YES_NO ? SUREST : INFINITY,
                 aimed = sensor->directional ? sqrt(model->field_of_view / (2 * M_PI)) : 1;
    double rates[RINGS];
    for (int ring = 0; ring < RINGS; ring++) {
        const double rate = rate_of(model, MIN(rings->response[ring], most));
        rates[ring] = rate > 0 ? aimed * rate * rate / (rate + model->leak) : 0;
    }
    for (int across = 0; across < RINGS; across++) {
        double sum = 0;
        for (int along = 0; along < RINGS; along += 2) {
            const int ring = (int)sqrt(square(across + 0.5) + square(along + 1));
            sum += ring < RINGS ? rates[ring] : 0;
        }
        triggers[across] = 4 * sum * rings->width / stride;
    }
}

static migrad_status measure_at(const migrad_belief *events, double z, struct footprint *footprint,
                                migrad_error *error)
{
    struct likelihood sensor = all_round(events->models[footprint->sensor]);
    sensor.is_blocked = false;
    const double ground = events->prior.grid.dimensions == 3 ? z : events->space->min[2];
    // a camera that looks down may see a small part of its range, so the rings close in on that
    struct rings rings = {1.05 * migrad_likelihood_reach(&sensor, WEAK, 0) / RINGS};
    TRY(respond(&sensor, z, ground, &rings, error));
    for (int zoom = 0; zoom < ZOOMS && extent(&rings, WEAK) < rings.width * RINGS / 2; zoom++) {
        rings.width = 1.1 * (extent(&rings, WEAK) + rings.width) / RINGS;
        TRY(respond(&sensor, z, ground, &rings, error));
    }
    *footprint = (struct footprint){footprint->sensor, footprint->stride,         z,
                                    sensor.scale,      .swath = 2 * sensor.scale, .left = 1};
    if (rings.peak < FAINT * FAINT * likelihood_peak(&sensor)) // it is blind from there
        return MIGRAD_OK;

    double triggers[RINGS], most = 0, missed = 0;
    pass_by(&sensor, &rings, footprint->stride, triggers);
    for (int ring = 0; ring < RINGS; ring++) {
        const double response = rings.response[ring];
        footprint->area += 2 * M_PI * (ring + 0.5) * square(rings.width) *
                           (sensor.model.reports == MIGRAD_YES_NO ? response : -expm1(-response));
        most = MAX(most, triggers[ring]);
    }
    int count = RINGS;
    while (count > 1 && triggers[count - 1] < MIN(SWATH_TRIGGERS, most / 2))
        count--;
    for (int ring = 0; ring < count; ring++)
        missed += exp(-triggers[ring]) / count;
    footprint->radius = extent(&rings, 0.5);
    footprint->swath = 2 * count * rings.width;
    footprint->left = missed;
    return MIGRAD_OK;
}

/* The ground that it clears in a step. */
static double search_rate(const struct footprint *footprint)
{
    return footprint->swath * (1 - footprint->left);
}

migrad_status migrad_footprint_measure(const migrad_belief *events, struct footprint *footprint,
                                       migrad_error *error)
{
    const migrad_space *space = events->space;
    if (space->dimensions == 2)
        return measure_at(events, footprint->z, footprint, error);
    if (events->prior.grid.dimensions == 3)
        return measure_at(events, (space->min[2] + space->max[2]) / 2, footprint, error);
    const double highest = MIN(space->max[2] - space->min[2],
                               migrad_likelihood_reach(&events->models[footprint->sensor], 0.5, 0));
    for (int i = 0; i <= HEIGHTS; i++) {
        struct footprint trial = *footprint;
        TRY(measure_at(events, space->min[2] + highest * i / HEIGHTS, &trial, error));
        if (!i || search_rate(&trial) > search_rate(footprint))
            *footprint = trial;
    }
    return MIGRAD_OK;
}

bool migrad_footprint_fits(const migrad_belief *events, const struct footprint *footprint,
                           uint64_t sensor, double stride, double z)
{
    const double height = fabs(footprint->z - events->space->min[2]);
    return footprint->sensor == sensor && footprint->stride == stride &&
           (events->space->dimensions == 3 ||
            fabs(z - footprint->z) <= SAME_HEIGHT * MAX(height, footprint->radius));
}
