#include "pomdp/model.h"

#include "core/scalar.h"
#include "core/status.h"
#include "pomdp/factored/network.h"

#include <string.h>

migrad_status migrad_check_distribution(const double *probabilities, size_t count, const char *name,
                                        migrad_error *error)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(probabilities[i] >= 0))
            return REFUSE(error, "%s has the probability %g", name, probabilities[i]);
        sum += probabilities[i];
    }
    return fabs(sum - 1) <= ROW_TOLERANCE ? MIGRAD_OK
                                          : REFUSE(error, "%s sums to %.9g, not 1", name, sum);
}

migrad_status migrad_draft_begin(struct draft *draft, migrad_error *error)
{
    *draft = (struct draft){calloc(1, sizeof *draft->model)};
    if (!draft->model)
        return NO_MEMORY(error, "the model");
    draft->model->observed = 1;
    return MIGRAD_OK;
}

migrad_status migrad_draft_size(struct draft *draft, migrad_error *error)
{
    migrad_pomdp *model = draft->model;
    if (!model->states || !model->actions || !model->observations)
        return REFUSE(error, "a model needs at least one state, one action and one observation");
    if (MAX(model->states, MAX(model->actions, model->observations)) > MAX_SET ||
        model->states * model->actions > MAX_ROWS)
        return FAIL(error, MIGRAD_ERR_LIMIT,
                    "%zu states, %zu actions and %zu observations are past the limit of %d each, "
                    "and %d states times actions",
                    model->states, model->actions, model->observations, MAX_SET, MAX_ROWS);
    if (!TAKE(&model->pool, model->start, model->states))
        return NO_MEMORY(error, "the start belief");
    for (size_t state = 0; state < model->states; state++)
        model->start[state] = 1 / (double)model->states;
    return MIGRAD_OK;
}

migrad_status migrad_draft_add(struct draft *draft, migrad_pomdp_table table, const uint32_t key[4],
                               double value, migrad_error *error)
{
    if (table == MIGRAD_REWARD && !(fabs(value) <= LARGEST_REWARD))
        return REFUSE(error, "the reward %g is not a finite number below %g", value,
                      LARGEST_REWARD);
    if (table != MIGRAD_REWARD && !(value >= 0 && value <= 1 + ROW_TOLERANCE))
        return REFUSE(error, "the %s probability %g is outside [0, 1]",
                      table == MIGRAD_TRANSITION ? "transition" : "observation", value);
    entry_list *entries =
        table == MIGRAD_REWARD ? &draft->model->rewards.entries : &draft->tables[table];
    const struct table_entry entry = {
        {key[0], key[1], key[2], key[3]}, (uint32_t)draft->line, 0, value};
    if (entries->count == MAX_NON_ZEROS)
        return FAIL(error, MIGRAD_ERR_LIMIT, "a table is past the limit of %d entries",
                    MAX_NON_ZEROS);
    return APPEND(*entries, entry) ? MIGRAD_OK : NO_MEMORY(error, "the model's entries");
}

migrad_status migrad_draft_end(struct draft *draft, migrad_status status, migrad_pomdp **model,
                               migrad_error *error)
{
    for (migrad_pomdp_table table = MIGRAD_TRANSITION; table <= MIGRAD_OBSERVATION; table++) {
        if (status == MIGRAD_OK)
            status = migrad_rows_build(draft, table, error);
        free(draft->tables[table].at);
    }
    if (status == MIGRAD_OK)
        status = migrad_rewards_build(draft->model, error);
    if (status == MIGRAD_OK)
        *model = draft->model;
    else
        migrad_pomdp_destroy(draft->model);
    return status;
}

/* `depth` is 0 for an array that has no fourth index. */
static migrad_status add_array(struct draft *draft, migrad_pomdp_table table, const double *values,
                               size_t columns, size_t depth, migrad_error *error)
{
    const size_t states = draft->model->states,
                 count = draft->model->actions * states * columns * MAX(depth, 1);
    for (size_t i = 0; values && i < count; i++) {
        if (values[i] == 0)
            continue;
        const size_t cell = i / MAX(depth, 1), row = cell / columns;
        const uint32_t key[4] = {(uint32_t)(row / states), (uint32_t)(row % states),
                                 (uint32_t)(cell % columns),
                                 depth ? (uint32_t)(i % depth) : MIGRAD_ANY};
        TRY(migrad_draft_add(draft, table, key, values[i], error));
    }
    return MIGRAD_OK;
}

static migrad_status add_entry(struct draft *draft, migrad_pomdp_entry entry, migrad_error *error)
{
    const migrad_pomdp *model = draft->model;
    const bool observes = entry.table == MIGRAD_OBSERVATION;
    const uint32_t key[4] = {entry.action, observes ? entry.to : entry.from,
                             observes ? entry.observation : entry.to,
                             entry.table == MIGRAD_REWARD ? entry.observation : MIGRAD_ANY};
    const size_t sizes[4] = {model->actions, model->states,
                             observes ? model->observations : model->states, model->observations};
    for (int i = 0; i < 4; i++) {
        if ((key[i] != MIGRAD_ANY && key[i] >= sizes[i]) || (unsigned)entry.table > MIGRAD_REWARD)
            return REFUSE(error, "its table or an index is out of range");
    }
    return migrad_draft_add(draft, entry.table, key, entry.value, error);
}

static migrad_status fill(struct draft *draft, const migrad_pomdp_options *options,
                          migrad_error *error)
{
    migrad_pomdp *model = draft->model;
    model->states = options->states;
    model->actions = options->actions;
    model->observations = options->observations;
    model->discount = options->discount;
    TRY(migrad_check_probability(model->discount, "the discount", error));
    TRY(migrad_draft_size(draft, error));
    for (migrad_pomdp_set set = MIGRAD_STATES; set <= MIGRAD_OBSERVATIONS; set++)
        TRY(migrad_names_init(&model->names[set], &model->pool, set, options->names[set],
                              migrad_pomdp_count(model, set), &(size_t){0}, error));
    if (options->start) {
        TRY(migrad_check_distribution(options->start, model->states, "the start belief", error));
        memcpy(model->start, options->start, model->states * sizeof(double));
    }
    TRY(add_array(draft, MIGRAD_TRANSITION, options->transition, model->states, 0, error));
    TRY(add_array(draft, MIGRAD_OBSERVATION, options->observation, model->observations, 0, error));
    TRY(add_array(draft, MIGRAD_REWARD, options->reward, model->states, 0, error));
    TRY(add_array(draft, MIGRAD_REWARD, options->observed_reward, model->states,
                  model->observations, error));
    for (size_t i = 0; i < options->entry_count; i++) {
        const migrad_status status = add_entry(draft, options->entries[i], error);
        if (status != MIGRAD_OK)
            return FAIL(error, status, "entry %zu: %s", i, error ? error->message : "");
    }
    return MIGRAD_OK;
}

migrad_status migrad_pomdp_create(const migrad_pomdp_options *options, migrad_pomdp **model,
                                  migrad_error *error)
{
    migrad_pomdp_options own;
    TRY(migrad_adopt(&own, sizeof own, options, "POMDP options", error));
    if (!model || (own.entry_count && !own.entries) || (own.reward && own.observed_reward))
        return REFUSE(error, "need a place for the model, the entries that are counted, and at "
                             "most one array of rewards");
    struct draft draft;
    TRY(migrad_draft_begin(&draft, error));
    return migrad_draft_end(&draft, fill(&draft, &own, error), model, error);
}

void migrad_pomdp_destroy(migrad_pomdp *model)
{
    if (!model)
        return;
    free(model->transition.index.at);
    free(model->transition.value.at);
    free(model->observation.index.at);
    free(model->observation.value.at);
    free(model->rewards.entries.at);
    for (size_t i = 0; model->network && i < model->network->factor_count; i++)
        migrad_diagram_free(&model->network->diagrams[i]);
    migrad_pool_free(&model->pool);
    free(model);
}

size_t migrad_pomdp_count(const migrad_pomdp *model, migrad_pomdp_set set)
{
    if (!model || (unsigned)set > MIGRAD_OBSERVATIONS)
        return 0;
    return set == MIGRAD_STATES    ? model->states
           : set == MIGRAD_ACTIONS ? model->actions
                                   : model->observations;
}

size_t migrad_pomdp_observed_count(const migrad_pomdp *model)
{
    return model ? model->observed : 0;
}

double migrad_pomdp_discount(const migrad_pomdp *model)
{
    return model ? model->discount : NAN;
}

const double *migrad_pomdp_start(const migrad_pomdp *model)
{
    return model ? model->start : NULL;
}

const char *migrad_pomdp_name(const migrad_pomdp *model, migrad_pomdp_set set, uint32_t index)
{
    return index < migrad_pomdp_count(model, set) && model->names[set].text
               ? model->names[set].text[index]
               : NULL;
}

uint32_t migrad_pomdp_find(const migrad_pomdp *model, migrad_pomdp_set set, const char *name)
{
    const uint32_t index = name && migrad_pomdp_count(model, set)
                               ? migrad_names_find(&model->names[set], name, strlen(name))
                               : MIGRAD_ANY;
    return index == MIGRAD_ANY ? MIGRAD_NOT_FOUND : index;
}
