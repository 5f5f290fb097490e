/* A belief's successors, and the bounds at them. */
#include "core/parallel.h"
#include "pomdp/belief.h"
#include "pomdp/point/solver.h"

#include <string.h>

enum { SHARED_WORK = 1 << 14 };

/* Smaller entries have no reciprocal, and no effect on any sum. */
static const double NEGLIGIBLE = 1e-200;

static void sort_reached(const struct point_solver *solver, size_t count)
{
    uint32_t lowest = UINT32_MAX;
    bool is_sorted = true;
    for (size_t i = 0; i < count; i++) {
        is_sorted &= !i || solver->reached[i - 1] < solver->reached[i];
        lowest = MIN(lowest, solver->reached[i]);
    }
    for (size_t i = 0; !is_sorted && i < count; i++)
        solver->marks[solver->reached[i] / 64] |= (uint64_t)1 << solver->reached[i] % 64;
    for (uint32_t word = lowest / 64, done = 0; !is_sorted && done < count; word++) {
        for (; solver->marks[word]; solver->marks[word] &= solver->marks[word] - 1)
            solver->reached[done++] = 64 * word + (uint32_t)__builtin_ctzll(solver->marks[word]);
    }
}

/* Counts the states and the chance of each observation, or with `stores`, writes the beliefs. */
static void observe(struct point_solver *solver, size_t action, size_t reached, bool stores)
{
    for (size_t i = 0; i < reached; i++) {
        const uint32_t state = solver->reached[i];
        const struct sparse sights =
            row_of(solver->model, &solver->model->observation, action, state);
        for (size_t j = 0; j < sights.count; j++) {
            const double mass = solver->predicted[state] * sights.value[j];
            uint32_t *slot = &solver->slots[sights.index[j]];
            if (mass < NEGLIGIBLE)
                continue;
            if (!*slot)
                solver->successors[(*slot = (uint32_t)++solver->successor_count) - 1] =
                    (struct successor){.observation = sights.index[j],
                                       .block = solver->partition.block_of[state]};
            struct successor *successor = &solver->successors[*slot - 1];
            const size_t place = successor->place.first + successor->place.count++;
            if (stores) {
                solver->next.index.at[place] = state;
                solver->next.value.at[place] = mass * successor->upper;
            } else {
                successor->chance += mass;
            }
        }
    }
}

double migrad_point_expand(struct point_solver *solver, struct sparse belief, size_t action)
{
    const migrad_pomdp *model = solver->model;
    const size_t reached =
        migrad_pomdp_predict(model, belief, action, solver->predicted, solver->reached);
    sort_reached(solver, reached);
    solver->successor_count = 0;
    observe(solver, action, reached, false);
    size_t total = 0;
    for (struct successor *successor = solver->successors;
         successor < solver->successors + solver->successor_count; successor++) {
        total += successor->place.count;
        successor->place = (struct arena_span){total - successor->place.count, 0};
        successor->upper = 1 / successor->chance; // borrowed, to normalise
    }
    if (arena_reserve(&solver->next, total, solver->budget))
        observe(solver, action, reached, true);
    for (size_t i = 0; i < solver->successor_count; i++)
        solver->slots[solver->successors[i].observation] = 0;
    for (size_t i = 0; i < reached; i++)
        solver->predicted[solver->reached[i]] = 0;
    solver->work += 8 * total + 50;
    return sparse_dot(belief, model->expected + action * model->states);
}

static void lower_task(void *context, size_t task, size_t worker)
{
    (void)worker;
    const struct point_solver *solver = context;
    struct successor *successor = &solver->successors[task];
    const struct alpha_matrix *vectors = &solver->blocks[successor->block].vectors;
    successor->lower = solver->best(vectors, arena_belief(&solver->next, successor->place));
    successor->work = successor->place.count * vectors->count / MATRIX_PAD;
}

static void upper_task(void *context, size_t task, size_t worker)
{
    const struct point_solver *solver = context;
    struct successor *successor = &solver->successors[task];
    const struct sparse belief = arena_belief(&solver->next, successor->place);
    const double plane = sparse_dot(belief, solver->sawtooth.plane);
    size_t work = 0;
    successor->upper =
        plane - solver->depth(&solver->sawtooth, belief,
                              fmax(plane - solver->best(&solver->informed, belief).value, 0),
                              solver->dense + worker * solver->model->states, &work);
    successor->work = work;
}

double migrad_point_evaluate(struct point_solver *solver, bool upper)
{
    const size_t count = solver->successor_count,
                 size = upper ? solver->sawtooth.points.count / 8
                              : solver->vector_count / solver->partition.count;
    const size_t entries = count ? solver->successors[count - 1].place.first : 0;
    migrad_parallel(entries * size / MATRIX_PAD > SHARED_WORK ? solver->budget->options->threads
                                                              : 1,
                    count, upper ? upper_task : lower_task, solver);
    double sum = 0;
    for (const struct successor *successor = solver->successors;
         successor < solver->successors + count; successor++) {
        sum += successor->chance * (upper ? successor->upper : successor->lower.value);
        solver->work += successor->work;
    }
    return solver->model->discount * sum;
}
