/* Checks a factored model's description, and numbers its sets. */
#include "pomdp/factored/network.h"

#include "core/scalar.h"
#include "core/status.h"

#include <string.h>

/* What growing all the decision trees may take: well under a second, and a gigabyte. */
enum { MOST_WORK = 1 << 25, MAX_FACTORS = 1 << 12 };

static const char *const KINDS[] = {"start", "transition", "observation"};

static const char *name_of(const migrad_variable *variable)
{
    return variable->name ? variable->name : "with no name";
}

/* Returns the number of values that the set's variables have together, or more than MAX_SET. */
static size_t list_digits(struct network *network, migrad_pomdp_set set)
{
    struct digits *digits = &network->digits[set];
    for (int is_observed = 1; is_observed >= 0; is_observed--) {
        for (uint32_t i = 0; i < network->variables.count; i++) {
            const migrad_variable *variable = &network->variables.at[i];
            if (variable->set == set && (variable->is_observed != 0) == is_observed)
                digits->at[digits->count++] = (struct digit){i, (uint32_t)variable->value_count};
        }
    }
    size_t size = 1;
    for (size_t i = digits->count; i--; size = MIN(size * digits->at[i].base, (size_t)MAX_SET + 1))
        digits->at[i].weight = size;
    return size;
}

static migrad_status adopt_variables(migrad_pomdp *model, const migrad_factored_options *options,
                                     migrad_error *error)
{
    struct network *network = model->network;
    model->observed = 1;
    for (size_t i = 0; i < options->variable_count; i++) {
        migrad_variable *variable = &network->variables.at[network->variables.count++];
        TRY(migrad_adopt(variable, sizeof *variable,
                         i ? NTH(options->variables, i) : options->variables, "variable", error));
        if (variable->set > MIGRAD_OBSERVATIONS || !variable->value_count ||
            (variable->is_observed && variable->set != MIGRAD_STATES))
            return REFUSE(
                error, "variable %zu needs a set and a value, and only a state is fully observed",
                i);
        if (variable->value_count > MAX_SET)
            return FAIL(error, MIGRAD_ERR_LIMIT,
                        "the variable %.40s is past the limit of %d values", name_of(variable),
                        MAX_SET);
        if (variable->is_observed)
            model->observed = MIN(model->observed * variable->value_count, MAX_SET);
    }
    model->states = list_digits(network, MIGRAD_STATES);
    model->actions = list_digits(network, MIGRAD_ACTIONS);
    model->observations = model->observed * list_digits(network, MIGRAD_OBSERVATIONS);
    if (!network->digits[MIGRAD_STATES].count || !network->digits[MIGRAD_ACTIONS].count)
        return REFUSE(error, "a model needs a state variable and an action variable");
    if (MAX(model->states, MAX(model->actions, model->observations)) > MAX_SET)
        return FAIL(error, MIGRAD_ERR_LIMIT,
                    "the variables make more than the limit of %d states, actions or observations",
                    MAX_SET);
    return MIGRAD_OK;
}

/* A set with one variable takes its values' names, if they can be names in a .POMDP file. */
static migrad_status name_sets(migrad_pomdp *model, migrad_error *error)
{
    const struct network *network = model->network;
    for (migrad_pomdp_set set = MIGRAD_STATES; set <= MIGRAD_OBSERVATIONS; set++) {
        const struct digits digits = network->digits[set];
        if (digits.count != 1 || digits.at->base != migrad_pomdp_count(model, set))
            continue;
        const migrad_status status = migrad_names_init(
            &model->names[set], &model->pool, set,
            network->variables.at[digits.at->variable].values, digits.at->base, &(size_t){0}, NULL);
        if (status == MIGRAD_ERR_MEMORY)
            return NO_MEMORY(error, "the names");
        if (status != MIGRAD_OK)
            model->names[set] = (struct names){0};
    }
    return MIGRAD_OK;
}

/* Whether one state variable is a more significant digit than another. */
static bool comes_before(const struct network *network, uint32_t first, uint32_t second)
{
    const bool observed[2] = {network->variables.at[first].is_observed,
                              network->variables.at[second].is_observed};
    return observed[0] == observed[1] ? first < second : observed[0];
}

static bool may_be_parent(const struct network *network, uint64_t kind, uint32_t parent,
                          uint32_t child)
{
    const uint32_t index = parent & ~MIGRAD_NEXT;
    const uint64_t set = network->variables.at[index].set;
    const bool is_next = parent & MIGRAD_NEXT;
    switch (kind) {
    case MIGRAD_START_FACTOR:
        return set == MIGRAD_STATES && !is_next && comes_before(network, index, child);
    case MIGRAD_TRANSITION_FACTOR:
        return is_next ? comes_before(network, index, child) : set != MIGRAD_OBSERVATIONS;
    default:
        return is_next || set == MIGRAD_ACTIONS;
    }
}

static migrad_status check_family(struct network *network, size_t number, migrad_error *error)
{
    const migrad_factor *factor = &network->factors[number];
    const uint32_t given = factor->variables[factor->variable_count - 1],
                   child = given & ~MIGRAD_NEXT;
    const migrad_variable *variable = &network->variables.at[child];
    if (variable->set !=
            (factor->kind == MIGRAD_OBSERVATION_FACTOR ? MIGRAD_OBSERVATIONS : MIGRAD_STATES) ||
        (given != child) != (factor->kind == MIGRAD_TRANSITION_FACTOR))
        return REFUSE(
            error, "the variable %.40s, or its next value, is not the child that a %s factor needs",
            name_of(variable), KINDS[factor->kind]);
    if (network->factor_of[factor->kind][child])
        return REFUSE(error, "the variable %.40s has two %s factors", name_of(variable),
                      KINDS[factor->kind]);
    network->factor_of[factor->kind][child] = (uint32_t)number + 1;
    for (size_t i = 0; i + 1 < factor->variable_count; i++) {
        if (!may_be_parent(network, factor->kind, factor->variables[i], child))
            return REFUSE(error, "the %s of %.40s cannot depend on %s%.40s", KINDS[factor->kind],
                          name_of(variable),
                          factor->variables[i] & MIGRAD_NEXT ? "the next value of " : "",
                          name_of(&network->variables.at[factor->variables[i] & ~MIGRAD_NEXT]));
    }
    return MIGRAD_OK;
}

static migrad_status add_factor(struct network *network, const migrad_factor *given, size_t *work,
                                migrad_error *error)
{
    const size_t number = network->factor_count++;
    migrad_factor *factor = &network->factors[number];
    TRY(migrad_adopt(factor, sizeof *factor, given, "factor", error));
    if (factor->kind > MIGRAD_REWARD_FACTOR || factor->variable_count > MAX_VARIABLES ||
        (factor->variable_count ? !factor->variables : factor->kind != MIGRAD_REWARD_FACTOR))
        return REFUSE(error, "a factor needs a known kind, and its variables");
    bool is_listed[2 * MAX_VARIABLES] = {false};
    for (size_t i = 0; i < factor->variable_count; i++) {
        const uint32_t index = factor->variables[i] & ~MIGRAD_NEXT;
        if (index >= network->variables.count ||
            (index != factor->variables[i] && network->variables.at[index].set != MIGRAD_STATES))
            return REFUSE(error, "a factor names a variable that is not there, or the next value "
                                 "of one that is not a state");
        bool *listed = &is_listed[slot_of_variable(&network->variables, factor->variables[i])];
        if (*listed)
            return REFUSE(error, "a factor names the variable %.40s twice",
                          name_of(&network->variables.at[index]));
        *listed = true;
    }
    if (factor->kind != MIGRAD_REWARD_FACTOR)
        TRY(check_family(network, number, error));
    return migrad_diagram_build(&network->diagrams[number], factor, &network->variables, work,
                                error);
}

static migrad_status take_network(migrad_pomdp *model, const migrad_factored_options *options,
                                  migrad_error *error)
{
    struct network network = {0};
    TAKE(&model->pool, network.variables.at, options->variable_count);
    TAKE(&model->pool, network.factors, options->factor_count);
    TAKE(&model->pool, network.diagrams, options->factor_count);
    for (int i = 0; i < 3; i++) {
        TAKE(&model->pool, network.digits[i].at, options->variable_count);
        TAKE(&model->pool, network.factor_of[i], options->variable_count);
    }
    model->network = migrad_pool_copy(&model->pool, &network, 1, sizeof network);
    return model->network ? MIGRAD_OK : NO_MEMORY(error, "the model");
}

static migrad_status build(struct draft *draft, const migrad_factored_options *options,
                           migrad_error *error)
{
    migrad_pomdp *model = draft->model;
    model->discount = options->discount;
    TRY(migrad_check_probability(model->discount, "the discount", error));
    TRY(take_network(model, options, error));
    TRY(adopt_variables(model, options, error));
    struct network *network = model->network;
    size_t work = MOST_WORK;
    for (size_t i = 0; i < options->factor_count; i++)
        TRY(migrad_blame_factor(
            i, add_factor(network, i ? NTH(options->factors, i) : options->factors, &work, error),
            error));
    for (size_t i = 0; i < network->variables.count; i++) {
        const migrad_variable *variable = &network->variables.at[i];
        const int kind =
            variable->set == MIGRAD_STATES ? MIGRAD_TRANSITION_FACTOR : MIGRAD_OBSERVATION_FACTOR;
        if (variable->set != MIGRAD_ACTIONS && !network->factor_of[kind][i])
            return REFUSE(error, "the variable %.40s has no %s factor", name_of(variable),
                          KINDS[kind]);
    }
    TRY(migrad_draft_size(draft, error));
    TRY(name_sets(model, error));
    return migrad_network_multiply(model, error);
}

migrad_status migrad_pomdp_create_factored(const migrad_factored_options *options,
                                           migrad_pomdp **model, migrad_error *error)
{
    migrad_factored_options own;
    TRY(migrad_adopt(&own, sizeof own, options, "factored options", error));
    if (!model || !own.variables || (own.factor_count && !own.factors))
        return REFUSE(error,
                      "need variables, the factors that are counted, and a place for the model");
    if (own.variable_count > MAX_VARIABLES || own.factor_count > MAX_FACTORS)
        return FAIL(error, MIGRAD_ERR_LIMIT, "the limits are %d variables and %d factors",
                    MAX_VARIABLES, MAX_FACTORS);
    struct draft draft;
    TRY(migrad_draft_begin(&draft, error));
    const migrad_status status = build(&draft, &own, error);
    if (status == MIGRAD_OK)
        *model = draft.model;
    else
        migrad_pomdp_destroy(draft.model);
    return status;
}
