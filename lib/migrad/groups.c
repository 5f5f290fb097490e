/* Runs the kernel on each group of robots, and puts the results together. */
#include "core/status.h"
#include "migrad/team.h"

#include <string.h>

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

migrad_status migrad_team_evaluate(struct team *team, migrad_objective objective,
                                   const migrad_robot *robots, migrad_information *result,
                                   migrad_error *error)
{
    team->gradient = result->gradient;
    team->hessian = result->hessian;
    TRY(migrad_team_prepare(team, objective, robots, error));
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
        migrad_parallel(
            threads_for(team->threads, 10 * (double)count * relative_size(team->events)), count,
            evaluate_task, team);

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
