/* Multiplies factors out into sparse rows. Rows that are alike share their storage. */
#include "core/scalar.h"
#include "core/status.h"
#include "pomdp/factored/network.h"

#include <string.h>

/* Rows are walked through in full once, so all of them together may have this many probabilities.
 * It is judged from a sample, so that a model that is past it takes no time. */
enum { MOST_PRODUCTS = 1 << 28, MOST_STORED = 1 << 26, SAMPLED_ROWS = 512 };

/* One factor of a product, with its leaf for the case at hand. */
struct term {
    const struct diagram *diagram; // NULL if the child is uniform
    size_t factor;
    uint32_t slot, base; // of its child
    size_t weight;
    bool is_chained; // it depends on an earlier child of the product
    uint64_t used;   // the slots that led to its leaf
    struct sparse leaf;
};

struct product {
    const struct network *network;
    struct term terms[MAX_VARIABLES];
    size_t count;
    bool is_chained;
    uint32_t values[2 * MAX_VARIABLES];
    struct rows *rows;
    LIST(struct row_span) known; // a hash table of the rows that are stored
    size_t known_count;
    migrad_error *error;
};

migrad_status migrad_blame_factor(size_t factor, migrad_status status, migrad_error *error)
{
    char field[32];
    snprintf(field, sizeof field, "factors.%zu", factor);
    return FIELD(field, status);
}

static void begin_product(struct product *product, migrad_factor_kind kind)
{
    const struct network *network = product->network;
    const struct digits digits =
        network->digits[kind == MIGRAD_OBSERVATION_FACTOR ? MIGRAD_OBSERVATIONS : MIGRAD_STATES];
    product->count = digits.count;
    product->is_chained = false;
    for (size_t i = 0; i < digits.count; i++) {
        const struct digit digit = digits.at[i];
        const uint32_t factor = network->factor_of[kind][digit.variable];
        const struct diagram *diagram = factor ? &network->diagrams[factor - 1] : NULL;
        const bool moves = kind == MIGRAD_TRANSITION_FACTOR;
        product->terms[i] =
            (struct term){diagram,
                          factor - 1,
                          digit.variable + (uint32_t)(moves ? network->variables.count : 0),
                          digit.base,
                          digit.weight,
                          kind == MIGRAD_START_FACTOR || (moves && diagram->has_later),
                          UINT64_MAX};
        product->is_chained |= product->terms[i].is_chained;
    }
}

/* Finds the leaves that the `changed` slots may have changed. Returns whether there were any. */
static bool refresh(struct product *product, uint64_t changed)
{
    bool has_changed = product->is_chained;
    for (struct term *term = product->terms; term < product->terms + product->count; term++) {
        if (term->used & changed && !term->is_chained) {
            term->used = 0;
            term->leaf = diagram_leaf(term->diagram, product->values, &term->used);
            has_changed = true;
        }
    }
    return has_changed;
}

static migrad_status refuse_gap(const struct product *product, const struct term *term)
{
    const migrad_factor *factor = &product->network->factors[term->factor];
    char text[160];
    migrad_describe_case(&product->network->variables, factor->variables,
                         factor->variable_count - 1, product->values, text, sizeof text);
    return migrad_blame_factor(
        term->factor, REFUSE(product->error, "no probability is given%s", text), product->error);
}

/* Appends the product of the terms from `first` on, times `chance`, at `column` on. */
static migrad_status expand(struct product *product, size_t first, size_t column, double chance)
{
    for (size_t i = first; i < product->count; i++) {
        const struct term *term = &product->terms[i];
        const struct sparse leaf =
            !term->diagram     ? (struct sparse){NULL, NULL, term->base}
            : term->is_chained ? diagram_leaf(term->diagram, product->values, &(uint64_t){0})
                               : term->leaf;
        if (!leaf.count)
            return refuse_gap(product, term);
        // the last value goes on in this loop, so a term that is certain needs no call
        for (size_t j = 0;; j++) {
            const uint32_t value = product->values[term->slot] =
                leaf.index ? leaf.index[j] : (uint32_t)j;
            const double share = leaf.value ? leaf.value[j] : 1.0 / term->base;
            if (j + 1 == leaf.count) {
                column += value * term->weight;
                chance *= share;
                break;
            }
            TRY(expand(product, i + 1, column + value * term->weight, chance * share));
        }
    }
    return chance == 0 || (APPEND(product->rows->index, (uint32_t)column) &&
                           APPEND(product->rows->value, chance))
               ? MIGRAD_OK
               : NO_MEMORY(product->error, "the model's probabilities");
}

static struct row_span *slot_of_row(const struct product *product, struct row_span row)
{
    const uint32_t *index = product->rows->index.at;
    const double *value = product->rows->value.at;
    uint64_t hash = 0, bits;
    for (size_t i = row.first; i < row.first + row.count; i++) {
        memcpy(&bits, &value[i], sizeof bits);
        hash = ((hash ^ hash >> 29) + index[i] + bits) * 0x9E3779B97F4A7C15U;
    }
    for (size_t slot = hash >> 32;; slot++) {
        struct row_span *held = &product->known.at[slot & (product->known.count - 1)];
        if (!held->count ||
            (held->count == row.count &&
             !memcmp(index + held->first, index + row.first, row.count * sizeof *index) &&
             !memcmp(value + held->first, value + row.first, row.count * sizeof *value)))
            return held;
    }
}

/* The table of known rows starts again when it is half full: rows that are alike are mostly close.
 */
static migrad_status add_row(struct product *product, size_t column, struct row_span *span)
{
    struct rows *rows = product->rows;
    const size_t first = rows->index.count;
    TRY(expand(product, 0, column, 1));
    *span = (struct row_span){(uint32_t)first, (uint32_t)(rows->index.count - first)};
    if (span->count == 1 && rows->value.at[first] == 1) {
        span->first = rows->index.at[first];
    } else {
        if (2 * product->known_count > product->known.count) {
            memset(product->known.at, 0, product->known.count * sizeof *product->known.at);
            product->known_count = 0;
        }
        struct row_span *held = slot_of_row(product, *span);
        product->known_count += !held->count;
        *span = *held = held->count ? *held : *span;
    }
    if (span->first != first)
        rows->index.count = rows->value.count = first;
    return rows->index.count <= MOST_STORED
               ? MIGRAD_OK
               : FAIL(product->error, MIGRAD_ERR_LIMIT,
                      "the model is past the limit of %d different probabilities", MOST_STORED);
}

/* Counts a number up by one. Returns a bit for each slot that has changed, modulo 64. */
static uint64_t count_up(struct digits digits, uint32_t *values, size_t offset)
{
    uint64_t changed = 0;
    for (size_t i = digits.count; i--;) {
        const size_t slot = offset + digits.at[i].variable;
        changed |= (uint64_t)1 << slot % 64;
        if (++values[slot] < digits.at[i].base)
            break;
        values[slot] = 0;
    }
    return changed;
}

static migrad_status check_size(const migrad_pomdp *model, struct product *product, size_t offset)
{
    const struct network *network = model->network;
    const size_t rows = model->actions * model->states;
    double sum = 0;
    for (uint64_t sample = 0; sample < SAMPLED_ROWS; sample++) {
        const size_t row = (sample * 0x9E3779B97F4A7C15U >> 32) % rows;
        spell(network->digits[MIGRAD_ACTIONS], row / model->states, product->values, 0);
        spell(network->digits[MIGRAD_STATES], row % model->states, product->values, offset);
        double count = 1;
        for (const struct term *term = product->terms; term < product->terms + product->count;
             term++)
            count *=
                (double)(term->is_chained
                             ? term->diagram->widest
                             : diagram_leaf(term->diagram, product->values, &(uint64_t){0}).count);
        sum += count * (double)rows / SAMPLED_ROWS;
    }
    return sum <= MOST_PRODUCTS
               ? MIGRAD_OK
               : FAIL(product->error, MIGRAD_ERR_LIMIT,
                      "the model has about %.2g probabilities that are not 0, past the limit of %d",
                      sum, MOST_PRODUCTS);
}

/* The storage begins with a row of certainty for each column. */
static migrad_status multiply_rows(migrad_pomdp *model, struct product *product,
                                   migrad_factor_kind kind)
{
    const struct network *network = model->network;
    const bool moves = kind == MIGRAD_TRANSITION_FACTOR;
    const size_t offset = moves ? 0 : network->variables.count,
                 columns = moves ? model->states : model->observations,
                 hidden = model->states / model->observed;
    struct rows *rows = product->rows = moves ? &model->transition : &model->observation;
    begin_product(product, kind);
    TRY(check_size(model, product, offset));
    if (!TAKE(&model->pool, rows->spans, model->actions * model->states) ||
        !RESIZE(rows->index, columns) || !RESIZE(rows->value, columns))
        return NO_MEMORY(product->error, "the model's rows");
    for (uint32_t column = 0; column < columns; column++) {
        rows->index.at[column] = column;
        rows->value.at[column] = 1;
    }
    memset(product->known.at, 0, product->known.count * sizeof *product->known.at);
    struct row_span *span = rows->spans;
    for (size_t action = 0; action < model->actions; action++) {
        spell(network->digits[MIGRAD_ACTIONS], action, product->values, 0);
        spell(network->digits[MIGRAD_STATES], 0, product->values, offset);
        for (size_t i = 0; i < product->count; i++)
            product->terms[i].used = UINT64_MAX;
        uint64_t changed = UINT64_MAX;
        for (size_t observed = 0; observed < model->observed; observed++) {
            for (size_t i = 0; i < hidden; i++, span++) {
                if (refresh(product, changed) || !i)
                    TRY(add_row(product, moves ? 0 : observed * (columns / model->observed), span));
                else
                    *span = span[-1];
                changed = count_up(network->digits[MIGRAD_STATES], product->values, offset);
            }
        }
    }
    return MIGRAD_OK;
}

static migrad_status multiply_start(migrad_pomdp *model, struct product *product)
{
    struct rows start = {0};
    product->rows = &start;
    begin_product(product, MIGRAD_START_FACTOR);
    const migrad_status status = expand(product, 0, 0, 1);
    memset(model->start, 0, model->states * sizeof *model->start);
    double sum = 0;
    for (size_t i = 0; status == MIGRAD_OK && i < start.index.count; i++)
        sum += model->start[start.index.at[i]] = start.value.at[i];
    // the rounding of several factors may add up to more than a belief is allowed
    for (size_t i = 0;
         status == MIGRAD_OK && fabs(sum - 1) > ROW_TOLERANCE && i < start.index.count; i++)
        model->start[start.index.at[i]] /= sum;
    free(start.index.at);
    free(start.value.at);
    product->rows = NULL;
    return status;
}

/* Reward factors by their parents: none after the step, none before it, or both. */
enum reward_class { BY_STATE = 1, BY_ARRIVAL = 2, BY_BOTH = 4, ALL_CLASSES = 7 };

static unsigned class_of(const struct network *network, size_t factor)
{
    const struct diagram *diagram = &network->diagrams[factor];
    return network->factors[factor].kind != MIGRAD_REWARD_FACTOR ? 0
           : !diagram->has_later                                 ? BY_STATE
           : !diagram->has_now                                   ? BY_ARRIVAL
                                                                 : BY_BOTH;
}

static double sum_rewards(const struct network *network, unsigned classes, const uint32_t *values,
                          uint64_t *used)
{
    double sum = 0;
    for (size_t factor = 0; factor < network->factor_count; factor++) {
        if (class_of(network, factor) & classes) {
            const struct sparse leaf = diagram_leaf(&network->diagrams[factor], values, used);
            sum += leaf.count ? *leaf.value : 0;
        }
    }
    return sum;
}

/* Σ O r over the observations on arriving at `to`. The action and the state are in `values`. */
static double on_arrival(const migrad_pomdp *model, unsigned classes, size_t action, size_t to,
                         uint32_t *values)
{
    const struct network *network = model->network;
    const struct sparse sights = row_of(model, &model->observation, action, to);
    spell(network->digits[MIGRAD_STATES], to, values, network->variables.count);
    double sum = 0;
    for (size_t i = 0; i < sights.count; i++) {
        spell(network->digits[MIGRAD_OBSERVATIONS], sights.index[i], values, 0);
        sum += sights.value[i] * sum_rewards(network, classes, values, &(uint64_t){0});
    }
    return sum;
}

/* `seen` and `arrivals` are scratch for each state. */
static void expect_action(migrad_pomdp *model, unsigned classes, size_t action, double *seen,
                          double *arrivals)
{
    const struct network *network = model->network;
    uint32_t values[2 * MAX_VARIABLES] = {0};
    spell(network->digits[MIGRAD_ACTIONS], action, values, 0);
    for (size_t to = 0; to < model->states; to++) {
        seen[to] = sparse_sum(row_of(model, &model->observation, action, to));
        if (classes & BY_ARRIVAL)
            arrivals[to] = on_arrival(model, BY_ARRIVAL, action, to, values);
    }
    uint64_t used = UINT64_MAX, changed = UINT64_MAX;
    double by_state = 0;
    for (size_t from = 0; from < model->states; from++) {
        const struct sparse moves = row_of(model, &model->transition, action, from);
        const double mass = sparse_dot(moves, seen);
        if (used & changed) {
            used = 0;
            by_state = sum_rewards(network, BY_STATE, values, &used);
        }
        double sum = mass * by_state + (classes & BY_ARRIVAL ? sparse_dot(moves, arrivals) : 0);
        for (size_t i = 0; classes & BY_BOTH && i < moves.count; i++)
            sum += moves.value[i] * on_arrival(model, BY_BOTH, action, moves.index[i], values);
        model->expected[action * model->states + from] = sum;
        model->least_mass = MIN(model->least_mass, mass);
        model->most_mass = MAX(model->most_mass, mass);
        changed = count_up(network->digits[MIGRAD_STATES], values, 0);
    }
}

static migrad_status expect_rewards(migrad_pomdp *model, migrad_error *error)
{
    unsigned classes = 0;
    for (size_t factor = 0; factor < model->network->factor_count; factor++)
        classes |= class_of(model->network, factor);
    double *scratch = calloc(2 * model->states, sizeof *scratch);
    const bool has_room =
        scratch && TAKE(&model->pool, model->expected, model->actions * model->states);
    model->least_mass = INFINITY;
    for (size_t action = 0; has_room && action < model->actions; action++)
        expect_action(model, classes, action, scratch, scratch + model->states);
    free(scratch);
    return has_room ? MIGRAD_OK : NO_MEMORY(error, "the rewards");
}

static double reward_of(const migrad_pomdp *model, const uint32_t key[4])
{
    const struct network *network = model->network;
    uint32_t values[2 * MAX_VARIABLES];
    spell(network->digits[MIGRAD_ACTIONS], key[0], values, 0);
    spell(network->digits[MIGRAD_STATES], key[1], values, 0);
    spell(network->digits[MIGRAD_STATES], key[2], values, network->variables.count);
    spell(network->digits[MIGRAD_OBSERVATIONS], key[3], values, 0);
    return sum_rewards(network, ALL_CLASSES, values, &(uint64_t){0});
}

migrad_status migrad_network_multiply(migrad_pomdp *model, migrad_error *error)
{
    enum { KNOWN_ROWS = 1 << 15 };
    struct product *product = calloc(1, sizeof *product);
    migrad_status status =
        product && RESIZE(product->known, KNOWN_ROWS) ? MIGRAD_OK : NO_MEMORY(error, "the model");
    if (status == MIGRAD_OK) {
        product->network = model->network;
        product->error = error;
        status = multiply_start(model, product);
    }
    for (migrad_factor_kind kind = MIGRAD_TRANSITION_FACTOR;
         status == MIGRAD_OK && kind <= MIGRAD_OBSERVATION_FACTOR; kind++)
        status = multiply_rows(model, product, kind);
    if (product)
        free(product->known.at);
    free(product);
    model->reward = reward_of;
    return status == MIGRAD_OK ? expect_rewards(model, error) : status;
}
