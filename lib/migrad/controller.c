#include "migrad/controller.h"

#include "core/status.h"

static const double EPSILON = 1e-10; // of eq. 15

/* The usual draws leave an error of about 2%, and less for one robot. The most take minutes. */
enum { USUAL_DRAWS = 8192, MAX_DRAWS = 1 << 24 };

migrad_status migrad_controller_create(const migrad_controller_options *options,
                                       migrad_controller **controller, migrad_error *error)
{
    migrad_controller_options own;
    TRY(migrad_adopt(&own, sizeof own, options, "controller options", error));
    TRY(migrad_check_amount(own.step, "the step", error));
    if (!controller || (unsigned)own.objective > MIGRAD_READINGS)
        return REFUSE(error, "need a known objective and a place for the controller");
    if (own.draws > MAX_DRAWS)
        return FAIL(error, MIGRAD_ERR_LIMIT, "the limit is %d draws", MAX_DRAWS);
    migrad_controller *made = calloc(1, sizeof *made);
    if (!made)
        return NO_MEMORY(error, "the controller");
    made->options = own;
    made->options.draws = own.draws ? own.draws : USUAL_DRAWS;
    made->team.threads = thread_count(own.threads);
    *controller = made;
    return MIGRAD_OK;
}

void migrad_controller_destroy(migrad_controller *controller)
{
    if (!controller)
        return;
    migrad_team_free(&controller->team);
    free(controller->scratch.at);
    free(controller);
}

migrad_status migrad_controller_evaluate(migrad_controller *controller, const migrad_belief *events,
                                         const migrad_belief *hazards, const migrad_robot *robots,
                                         size_t count, migrad_information *information,
                                         migrad_error *error)
{
    if (!controller || !information)
        return REFUSE(error, "need a controller and a place for the result");
    migrad_information result;
    TRY(migrad_adopt(&result, sizeof result, information, "information", error));
    TRY(migrad_team_check(events, hazards, robots, count, error));
    struct team *team = &controller->team;
    team->question = controller_question(controller, events, hazards);
    team->robot_count = count;
    TRY(migrad_team_evaluate(team, robots, &result, error));
    migrad_deliver(information, &result, sizeof result);
    return MIGRAD_OK;
}

/* A step towards the nearest place where a robot may be, if there is one nearby. */
static migrad_pose back_off(const migrad_space *space, migrad_pose pose, double stride)
{
    double foothold[3] = {pose.position[0], pose.position[1], pose.position[2]};
    space_find_foothold(space, foothold, stride);
    const double share = MIN(stride / distance(pose.position, foothold), 1);
    for (int axis = 0; axis < 2; axis++)
        pose.position[axis] += share * (foothold[axis] - pose.position[axis]);
    return pose;
}

/* Eq. 15. A turn counts as the arc that it sweeps at the sensor's range. */
static migrad_pose climb(const migrad_space *space, const migrad_pose from,
                         const double gradient[AXES], double stride, double range)
{
    if (!space_is_drivable(space, from.position, from.position))
        return back_off(space, from, stride);
    double norm = square(gradient[MIGRAD_HEADING] / range);
    for (int axis = 0; axis < space->dimensions; axis++)
        norm += square(gradient[axis]);
    const double gain = stride / (sqrt(norm) + EPSILON);
    // against a wall, it slides: ever further aside, to either hand, and ever less far
    for (int attempt = 0; attempt < 11; attempt++) {
        const int asides = (attempt + 1) / 2;
        const double turn = (attempt % 2 ? 0.3 : -0.3) * asides,
                     along = gain * cos(turn) * cos(turn), across = gain * cos(turn) * sin(turn);
        migrad_pose pose = from;
        pose.position[0] += along * gradient[0] - across * gradient[1];
        pose.position[1] += along * gradient[1] + across * gradient[0];
        pose.position[2] += space->dimensions == 3 ? gain * gradient[2] : 0;
        pose.heading += gain * gradient[MIGRAD_HEADING] / square(range);
        migrad_space_clamp(space, pose.position);
        if (space_is_drivable(space, from.position, pose.position))
            return pose;
    }
    return from;
}

migrad_status migrad_controller_step(migrad_controller *controller, const migrad_belief *events,
                                     const migrad_belief *hazards, const migrad_robot *robots,
                                     size_t count, migrad_pose *next,
                                     migrad_information *information, migrad_error *error)
{
    if (!controller || (count && !next))
        return REFUSE(error, "need a controller and room for the next poses");
    migrad_information result;
    TRY(migrad_adopt(&result, sizeof result, information, "information", error));
    if (!RESERVE(controller->scratch, MIN(count, MAX_ROBOTS) * AXES))
        return NO_MEMORY(error, "the gradient");
    double *const theirs = result.gradient, *const gradient =
                                                theirs ? theirs : controller->scratch.at;
    result.size = sizeof result;
    result.gradient = gradient;
    TRY(migrad_controller_evaluate(controller, events, hazards, robots, count, &result, error));
    for (size_t i = 0; i < count; i++) {
        const struct likelihood *sensor = &events->models[robots[i].sensor];
        next[i] = robots[i].pose;
        if (robots[i].state == MIGRAD_ROBOT_READY)
            next[i] = climb(events->space, next[i], gradient + AXES * i,
                            controller_stride(controller, sensor), sensor->scale);
    }
    result.gradient = theirs;
    if (information)
        migrad_deliver(information, &result, sizeof result);
    return MIGRAD_OK;
}
