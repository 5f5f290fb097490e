#include "migrad/team.h"

#include "core/status.h"

#include <string.h>

/* A group is evaluated jointly within these budgets; past them, each robot has a neighbourhood. */
enum {
    MAX_OUTCOMES = 20000,
    NEIGHBOURHOOD = 5,
    SAMPLED_GROUP = 6
}; // samples would bias a larger one
static const double MAX_WORK = 0x1p32;

migrad_status migrad_team_check(const migrad_belief *events, const migrad_belief *hazards,
                                const migrad_robot *robots, size_t count, migrad_error *error)
{
    if (!events || !events->options.sensors)
        return REFUSE(error, "need a belief about events, which has a sensor");
    if (hazards && hazards != events &&
        (!hazards->failure || hazards->options.sensors || events->failure))
        return REFUSE(error, "the belief about hazards needs a failure model and no sensor, and "
                             "the one about events no failure model");
    if (count && !robots)
        return REFUSE(error, "need robots");
    if (count > MAX_ROBOTS)
        return FAIL(error, MIGRAD_ERR_LIMIT, "%zu robots are past the limit of %d", count,
                    MAX_ROBOTS);
    for (size_t i = 0; i < count; i++) {
        if ((unsigned)robots[i].state > MIGRAD_ROBOT_TEAMMATE ||
            robots[i].sensor >= events->options.sensor_count)
            return REFUSE(error, "robot %zu has an unknown state or sensor", i);
        if (robots[i].state == MIGRAD_ROBOT_TEAMMATE &&
            !isfinite(robots[i].goal[0] + robots[i].goal[1] + robots[i].goal[2]))
            return REFUSE(error, "robot %zu: the goal is not finite", i);
        if (robots[i].state != MIGRAD_ROBOT_LOST &&
            migrad_pose_check(&robots[i].pose, error) != MIGRAD_OK)
            return REFUSE(error, "robot %zu: %s", i, error ? error->message : "");
    }
    return MIGRAD_OK;
}

/* Derivatives that are zero for the whole team get no planes. */
static void choose_axes(struct team *team)
{
    bool wanted[AXES] = {true, true, team->events->space->dimensions == 3, false};
    for (size_t i = 0; i < team->members.count; i++) {
        const migrad_robot *robot = team->members.at[i].robot;
        const struct likelihood *sensor = &team->events->models[robot->sensor];
        wanted[MIGRAD_Z] |=
            robot->pose.position[2] != team->events->space->min[2] || team->events->options.centres;
        wanted[MIGRAD_HEADING] |=
            sensor->directional || (team->hazards && team->hazards->failure->directional);
    }
    team->layout = (struct table){.order = team->hessian ? 2 : team->gradient != NULL};
    for (size_t axis = 0; team->layout.order && axis < AXES; axis++) {
        if (wanted[axis])
            team->layout.axes[team->layout.axis_count++] = axis;
    }
}

static size_t table_size(const struct team *team, int side)
{
    return team->sides[side].stride * table_plane_count(&team->layout);
}

/* Lays out the tables, and then the kernel's memory for each thread. */
static migrad_status lay_out(struct team *team, migrad_error *error)
{
    size_t blocks = 0, tables[2] = {0, 0};
    for (int side = 0; side < 1 + (team->hazards != NULL); side++) {
        const migrad_belief *belief = side ? team->hazards : team->events;
        const struct hypotheses list = belief->filter->hypotheses(belief);
        team->sides[side] =
            (struct side){.list = list, .stride = BLOCK * (divide_up(list.set_room, BLOCK) | 1)};
        tables[side] = team->members.count * table_size(team, side) * sizeof(double);
        blocks += list.block_count;
    }
    team->group_limit = team->events->options.kind == MIGRAD_EXACT ? MAX_GROUP : SAMPLED_GROUP;
    while (team->group_limit > NEIGHBOURHOOD &&
           (kernel_outcomes(team->method, team->group_limit) > MAX_OUTCOMES ||
            (double)(kernel_outcomes(team->method, team->group_limit) * BLOCK * blocks) > MAX_WORK))
        team->group_limit--;
    const size_t largest = MIN(team->robot_count, team->group_limit);
    team->worker_size = kernel_bytes(team->method, largest, 1, team->hessian != NULL);
    const size_t size = tables[0] + tables[1] + team->threads * team->worker_size;
    if (size > team->memory_size) {
        migrad_pool_free(&team->pool);
        team->memory_size = TAKE(&team->pool, team->memory, size) ? size : 0;
        if (!team->memory)
            return NO_MEMORY(error, "the team's tables");
    }
    team->sides[0].planes[0] = (double *)(void *)(team->memory + team->threads * team->worker_size);
    team->sides[1].planes[0] = team->sides[0].planes[0] + tables[0] / sizeof(double);
    return MIGRAD_OK;
}

static const struct likelihood *model_of(const struct team *team, int side, size_t member)
{
    return side ? team->hazards->failure
                : &team->events->models[team->members.at[member].robot->sensor];
}

static migrad_status tabulate(const struct team *team, size_t member, migrad_error *error)
{
    for (int side = 0; side < 1 + (team->hazards != NULL); side++) {
        const migrad_belief *belief = side ? team->hazards : team->events;
        struct table table = team->layout;
        table.planes = (double *)team->sides[side].planes[0] + member * table_size(team, side);
        table.stride = team->sides[side].stride;
        TRY(belief->filter->tabulate(belief, model_of(team, side, member),
                                     &team->members.at[member].robot->pose, &table, error));
    }
    return MIGRAD_OK;
}

static void tabulate_task(void *context, size_t member, size_t worker)
{
    (void)worker;
    const struct team *team = context;
    team->members.at[member].status = tabulate(team, member, NULL);
}

/* Some members, the first `reported` of which get their derivatives written. */
struct selection {
    size_t members[MAX_GROUP], count, reported;
    size_t worker, threads;
};

static struct group assemble(const struct team *team, const struct selection *chosen)
{
    struct group group = {team->method,
                          chosen->count,
                          chosen->reported ? team->layout.axis_count : 0,
                          team->sides[0],
                          team->sides[1],
                          {0},
                          chosen->threads,
                          team->memory + chosen->worker * team->worker_size};
    for (int side = 0; side < 1 + (team->hazards != NULL); side++) {
        struct side *seen = side ? &group.hazards : &group.events;
        for (size_t i = 0; i < chosen->count; i++) {
            seen->planes[i] =
                team->sides[side].planes[0] + chosen->members[i] * table_size(team, side);
            seen->no_leak[i] = 1 - model_of(team, side, chosen->members[i])->model.leak;
        }
    }
    return group;
}

/* The caller's number for one of the kernel's coordinates. */
static size_t parameter(const struct team *team, const struct selection *chosen, size_t coordinate)
{
    const size_t axes = team->layout.axis_count;
    return team->members.at[chosen->members[coordinate / axes]].index * AXES +
           team->layout.axes[coordinate % axes];
}

static double evaluate(const struct team *team, const struct selection *chosen)
{
    if (!chosen->count)
        return 0;
    struct group group = assemble(team, chosen);
    struct group_result result;
    const migrad_isa isa = team->events->options.isa;
    const size_t reported = chosen->reported * group.axis_count;
    if (!team->hessian || !reported)
        SIMD_PICK(isa, migrad_gradient_kernel)(&group, &result);
    for (size_t first = 0; team->hessian && first < reported; first += HESSIAN_COLUMNS) {
        for (size_t i = 0; i < HESSIAN_COLUMNS; i++)
            group.columns[i] = MIN(first + i, reported - 1);
        SIMD_PICK(isa, migrad_hessian_kernel)(&group, &result);
        for (size_t i = 0; i < HESSIAN_COLUMNS; i++) {
            double *row = team->hessian +
                          parameter(team, chosen, group.columns[i]) * team->robot_count * AXES;
            for (size_t other = 0; other < chosen->count * group.axis_count; other++)
                row[parameter(team, chosen, other)] = result.derivatives[other][1 + i];
        }
    }
    for (size_t i = 0; team->gradient && i < reported; i++)
        team->gradient[parameter(team, chosen, i)] = result.derivatives[i][0];
    return result.value;
}

/* By the chain rule, a member's share is what it adds to its neighbours that come before it. */
static void approximate(const struct team *team, size_t member, struct selection *chosen)
{
    chosen->count = migrad_team_nearest(team, member, NEIGHBOURHOOD, chosen->members);
    chosen->reported = 1;
    if (team->layout.order)
        evaluate(team, chosen);
    const size_t neighbours = chosen->count;
    chosen->count = chosen->reported = 0;
    for (size_t i = 1; i < neighbours; i++) {
        if (chosen->members[i] < member)
            chosen->members[chosen->count++] = chosen->members[i];
    }
    const double without = evaluate(team, chosen);
    chosen->members[chosen->count++] = member;
    team->members.at[member].value = evaluate(team, chosen) - without;
    team->members.at[member].approximate = true;
}

static void evaluate_member(const struct team *team, size_t member, struct selection *chosen)
{
    struct member *members = team->members.at;
    if (members[members[member].cluster].cluster_size > team->group_limit) {
        approximate(team, member, chosen);
    } else if (members[member].cluster == member) {
        for (size_t next = member; next < team->members.count; next = members[next].next)
            chosen->members[chosen->count++] = next;
        chosen->reported = chosen->count;
        members[member].value = evaluate(team, chosen);
    }
}

static void evaluate_task(void *context, size_t member, size_t worker)
{
    evaluate_member(context, member, &(struct selection){.worker = worker, .threads = 1});
}

static void symmetrise(double *matrix, size_t size)
{
    for (size_t row = 0; matrix && row < size; row++) {
        for (size_t column = 0; column < row; column++)
            matrix[row * size + column] = matrix[column * size + row] =
                (matrix[row * size + column] + matrix[column * size + row]) / 2;
    }
}

static migrad_status prepare(struct team *team, migrad_objective objective,
                             const migrad_robot *robots, migrad_error *error)
{
    const bool both = objective == MIGRAD_READINGS_AND_FAILURES;
    if (team->events->failure) {
        team->hazards = team->events;
        team->method = both ? LINKED_BOTH : LINKED_READINGS;
    } else {
        team->hazards = team->hazards == team->events ? NULL : team->hazards;
        team->method = !team->hazards ? SAFE : both ? BOTH : READINGS;
    }
    if (!RESERVE(team->members, team->robot_count))
        return NO_MEMORY(error, "the team");
    team->members.count = 0;
    for (size_t i = 0; i < team->robot_count; i++) {
        if (robots[i].state != MIGRAD_ROBOT_LOST)
            team->members.at[team->members.count++] =
                (struct member){.robot = &robots[i], .index = i};
    }
    choose_axes(team);
    TRY(lay_out(team, error));
    migrad_parallel(team->threads, team->members.count, tabulate_task, team);
    for (size_t member = 0; member < team->members.count; member++) {
        if (team->members.at[member].status != MIGRAD_OK)
            TRY(tabulate(team, member, error)); // again, for the message
    }
    return MIGRAD_OK;
}

migrad_status migrad_team_evaluate(struct team *team, migrad_objective objective,
                                   const migrad_robot *robots, migrad_information *result,
                                   migrad_error *error)
{
    team->gradient = result->gradient;
    team->hessian = result->hessian;
    TRY(prepare(team, objective, robots, error));
    const size_t parameters = team->robot_count * AXES, count = team->members.count;
    if (team->gradient)
        memset(team->gradient, 0, parameters * sizeof(double));
    if (team->hessian)
        memset(team->hessian, 0, parameters * parameters * sizeof(double));

    // one group shares its hypotheses among the threads; several groups take a thread each
    const migrad_belief *hazards = team->hazards ? team->hazards : team->events;
    // shared hazards couple only what distant robots survive, which I(S;Y,F) does not depend on
    migrad_team_cluster(
        team, fmax(team->events->filter->independence(team->events),
                   team->method == READINGS ? hazards->filter->independence(hazards) : 0));
    if (count && count <= team->group_limit && team->members.at[0].cluster_size == count)
        evaluate_member(team, 0, &(struct selection){.threads = team->threads});
    else
        migrad_parallel(team->threads, count, evaluate_task, team);

    symmetrise(team->hessian, parameters);
    result->value = 0;
    result->approximate = 0;
    for (size_t member = 0; member < count; member++) {
        result->value += team->members.at[member].value;
        result->approximate += team->members.at[member].approximate;
    }
    result->value = MAX(result->value, 0);
    return MIGRAD_OK;
}

void migrad_team_free(struct team *team)
{
    free(team->members.at);
    migrad_pool_free(&team->pool);
}
