#include "core/scalar.h"
#include "core/status.h"
#include "pomdp/model.h"

#include <migrad/navigation.h>

enum { NOTHING, GOAL, FIRST_LANDMARK, NAME_SIZE = 24 };

struct builder {
    migrad_navigation task;
    struct draft draft;
    struct pool pool;
    uint32_t moves, landmarks, teammates;
};

static migrad_status measure(struct builder *builder, migrad_error *error)
{
    const migrad_navigation *task = &builder->task;
    if (!task->places || task->goal >= task->place_count ||
        (task->passage_count && !task->passages))
        return REFUSE(error, "need places, a goal among them, and the passages that are counted");
    TRY(migrad_check_probability(task->slip, "slip", error));
    TRY(migrad_check_probability(task->overlook, "overlook", error));
    TRY(migrad_check_probability(task->discount, "the discount", error));
    TRY(migrad_check_amount(task->move_cost, "move_cost", error));
    TRY(migrad_check_amount(task->ask_cost, "ask_cost", error));
    for (size_t i = 0; i < task->place_count; i++) {
        const migrad_place *place = &task->places[i];
        if (!(place->reply >= 0 && place->reply <= (place->teammate > 0)))
            return REFUSE(error,
                          "place %zu: reply is %g; it must be in [0, 1], and 0 with no teammate", i,
                          place->reply);
        builder->landmarks = MAX(builder->landmarks, place->landmark);
        builder->teammates = MAX(builder->teammates, place->teammate);
    }
    for (size_t i = 0; i < task->passage_count; i++) {
        if (MAX(task->passages[i].from, task->passages[i].to) >= task->place_count ||
            task->passages[i].move >= MAX_SET)
            return REFUSE(error, "passage %zu has a place or a move that is out of range", i);
        builder->moves = MAX(builder->moves, task->passages[i].move + 1);
    }
    return MIGRAD_OK;
}

static migrad_status name_set(struct builder *builder, migrad_pomdp_set set, migrad_error *error)
{
    migrad_pomdp *model = builder->draft.model;
    const size_t count = migrad_pomdp_count(model, set),
                 first_teammate = FIRST_LANDMARK + builder->landmarks;
    const char **names;
    char *text;
    TAKE(&builder->pool, names, count);
    if (!TAKE(&builder->pool, text, count * NAME_SIZE))
        return NO_MEMORY(error, "the names");
    for (size_t i = 0; i < count; i++, text += NAME_SIZE) {
        names[i] = text;
        if (set == MIGRAD_ACTIONS)
            snprintf(text, NAME_SIZE, "move%u", (unsigned)i);
        else
            snprintf(text, NAME_SIZE, "%s%u", i < first_teammate ? "landmark" : "teammate",
                     (unsigned)(i + 1 - (i < first_teammate ? FIRST_LANDMARK : first_teammate)));
    }
    names[set == MIGRAD_ACTIONS ? count - 1 : NOTHING] = set == MIGRAD_ACTIONS ? "ask" : "nothing";
    if (set == MIGRAD_OBSERVATIONS)
        names[GOAL] = "goal";
    return migrad_names_init(&model->names[set], &model->pool, set, names, count, &(size_t){0},
                             error);
}

static migrad_status put(struct builder *builder, migrad_pomdp_table table, uint32_t action,
                         uint32_t row, uint32_t column, double value, migrad_error *error)
{
    return migrad_draft_add(&builder->draft, table, (uint32_t[4]){action, row, column, MIGRAD_ANY},
                            value, error);
}

/* Something with a chance of being seen; otherwise nothing is. */
static migrad_status put_sight(struct builder *builder, uint32_t action, uint32_t place,
                               uint32_t sight, double chance, migrad_error *error)
{
    TRY(put(builder, MIGRAD_OBSERVATION, action, place, MIGRAD_ANY, 0, error));
    TRY(put(builder, MIGRAD_OBSERVATION, action, place, sight, chance, error));
    return put(builder, MIGRAD_OBSERVATION, action, place, NOTHING, 1 - chance, error);
}

static migrad_status add_places(struct builder *builder, migrad_error *error)
{
    const migrad_navigation *task = &builder->task;
    const uint32_t ask = builder->moves;
    TRY(put(builder, MIGRAD_REWARD, MIGRAD_ANY, MIGRAD_ANY, MIGRAD_ANY, -task->move_cost, error));
    TRY(put(builder, MIGRAD_REWARD, ask, MIGRAD_ANY, MIGRAD_ANY, -task->ask_cost, error));
    TRY(put(builder, MIGRAD_REWARD, MIGRAD_ANY, (uint32_t)task->goal, MIGRAD_ANY, 0, error));
    for (uint32_t i = 0; i < task->place_count; i++) {
        const migrad_place *place = &task->places[i];
        const bool is_goal = i == task->goal;
        TRY(put(builder, MIGRAD_TRANSITION, MIGRAD_ANY, i, i, 1, error));
        TRY(put_sight(builder, MIGRAD_ANY, i, is_goal ? GOAL : GOAL + place->landmark,
                      is_goal ? 1 : (place->landmark > 0) * (1 - task->overlook), error));
        if (!is_goal)
            TRY(put_sight(builder, ask, i, GOAL + builder->landmarks + place->teammate,
                          place->reply, error));
        builder->draft.model->start[i] = task->start ? task->start[i]
                                         : task->place_count == 1
                                             ? 1
                                             : !is_goal / (double)(task->place_count - 1);
    }
    return migrad_check_distribution(builder->draft.model->start, task->place_count,
                                     "the start belief", error);
}

static int by_start_move_and_end(const void *left, const void *right)
{
    const migrad_passage *a = left, *b = right;
    const int64_t gaps[] = {(int64_t)a->from - b->from, (int64_t)a->move - b->move,
                            (int64_t)a->to - b->to};
    const int64_t gap = gaps[0] ? gaps[0] : gaps[1] ? gaps[1] : gaps[2];
    return (gap > 0) - (gap < 0);
}

/* The passages of one move from one place, by their ends. One that is listed twice counts twice. */
static migrad_status add_move(struct builder *builder, const migrad_passage *ways, size_t count,
                              migrad_error *error)
{
    const migrad_navigation *task = &builder->task;
    const uint32_t move = ways->move, from = ways->from;
    TRY(put(builder, MIGRAD_TRANSITION, move, from, from, task->slip, error));
    for (size_t i = 0, alike = 1; i < count; i++) {
        const uint32_t to = ways[i].to;
        alike = i && to == ways[i - 1].to ? alike + 1 : 1;
        TRY(put(builder, MIGRAD_TRANSITION, move, from, to,
                (to == from ? task->slip : 0) + (1 - task->slip) * (double)alike / (double)count,
                error));
        if (to != from)
            TRY(put(builder, MIGRAD_REWARD, move, from, to,
                    task->places[to].reward - task->move_cost, error));
    }
    return MIGRAD_OK;
}

static migrad_status add_passages(struct builder *builder, migrad_error *error)
{
    const size_t count = builder->task.passage_count;
    migrad_passage *all =
        migrad_pool_copy(&builder->pool, builder->task.passages, count, sizeof *all);
    if (!all)
        return count ? NO_MEMORY(error, "the passages") : MIGRAD_OK;
    qsort(all, count, sizeof *all, by_start_move_and_end);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && all[end].from == all[first].from && all[end].move == all[first].move)
            end++;
        if (all[first].from != builder->task.goal)
            TRY(add_move(builder, all + first, end - first, error));
    }
    return MIGRAD_OK;
}

static migrad_status fill(struct builder *builder, migrad_error *error)
{
    migrad_pomdp *model = builder->draft.model;
    TRY(measure(builder, error));
    model->states = builder->task.place_count;
    model->actions = builder->moves + 1;
    model->observations = (size_t)FIRST_LANDMARK + builder->landmarks + builder->teammates;
    model->discount = builder->task.discount > 0 ? builder->task.discount : 0.95;
    TRY(migrad_draft_size(&builder->draft, error));
    TRY(name_set(builder, MIGRAD_ACTIONS, error));
    TRY(name_set(builder, MIGRAD_OBSERVATIONS, error));
    TRY(add_places(builder, error));
    return add_passages(builder, error);
}

migrad_status migrad_navigation_build(const migrad_navigation *task, migrad_pomdp **model,
                                      migrad_error *error)
{
    if (!model)
        return REFUSE(error, "need a place for the model");
    struct builder builder = {0};
    TRY(migrad_adopt(&builder.task, sizeof builder.task, task, "navigation", error));
    TRY(migrad_draft_begin(&builder.draft, error));
    const migrad_status status = fill(&builder, error);
    migrad_pool_free(&builder.pool);
    return migrad_draft_end(&builder.draft, status, model, error);
}
