#include "flat_tables.h"

#include "tool.h"

/* Each variable's index is its set. */
#define STATE ((uint32_t)MIGRAD_STATES)
#define NEXT_STATE (STATE | MIGRAD_NEXT)

enum { MOST_ENTRIES = 1 << 24 };

static void append(struct pomdpx_table *table, const uint32_t *key, double value)
{
    if (value == 0)
        return;
    if (table->count == MOST_ENTRIES)
        quit(BAD_INPUT, "as POMDPX, a table would be past the limit of %d numbers", MOST_ENTRIES);
    if (!(table->count & (table->count - 1))) { // the room doubles at each power of 2
        table->keys = resize(table->keys, (2 * table->count + 1) * table->width, sizeof *key);
        table->values = resize(table->values, 2 * table->count + 1, sizeof value);
    }
    memcpy(table->keys + table->count * table->width, key, table->width * sizeof *key);
    table->values[table->count++] = value;
}

static migrad_pomdp_row row_of(const migrad_pomdp *model, migrad_pomdp_table table, uint32_t action,
                               uint32_t state)
{
    migrad_pomdp_row row = {sizeof row};
    MUST(migrad_pomdp_probabilities(model, table, action, state, &row, &failure));
    return row;
}

static void append_row(struct pomdpx_table *table, uint32_t action, uint32_t state,
                       migrad_pomdp_row row)
{
    for (size_t i = 0; i < row.count; i++)
        append(table, (uint32_t[]){action, state, row.indices[i]}, row.probabilities[i]);
}

/* Adds the rewards of the steps that can follow an action in a state. Returns false if they differ
 * in a way that the table has no column for: the next state is its third, and the observation its
 * fourth. */
static bool append_rewards(struct pomdpx_table *table, const migrad_pomdp *model, uint32_t action,
                           uint32_t state)
{
    const migrad_pomdp_row moves = row_of(model, MIGRAD_TRANSITION, action, state);
    double last = 0;
    for (size_t move = 0; move < moves.count; move++) {
        const migrad_pomdp_row sights =
            row_of(model, MIGRAD_OBSERVATION, action, moves.indices[move]);
        for (size_t sight = 0; sight < sights.count; sight++) {
            const uint32_t key[] = {action, state, moves.indices[move], sights.indices[sight]};
            double reward;
            MUST(migrad_pomdp_reward(model, action, state, key[2], key[3], &reward, &failure));
            if (table->width == 4 || (!sight && (table->width == 3 || !move)))
                append(table, key, reward);
            else if (reward != last)
                return false;
            last = reward;
        }
    }
    return true;
}

/* It has the fewest columns that hold every reward. */
static struct pomdpx_table reward_table(const migrad_pomdp *model, const char *name)
{
    const size_t states = migrad_pomdp_count(model, MIGRAD_STATES),
                 rows = states * migrad_pomdp_count(model, MIGRAD_ACTIONS);
    struct pomdpx_table table = {MIGRAD_REWARD_FACTOR,
                                 {MIGRAD_ACTIONS, STATE, NEXT_STATE, MIGRAD_OBSERVATIONS},
                                 .width = 2,
                                 .reward = name};
    for (size_t row = 0; row < rows;) {
        if (append_rewards(&table, model, (uint32_t)(row / states), (uint32_t)(row % states))) {
            row++;
        } else {
            table.width++;
            table.count = row = 0;
        }
    }
    return table;
}

static migrad_variable variable_of(const migrad_pomdp *model, migrad_pomdp_set set)
{
    static const char *const NAMES[] = {"state", "action", "observation"};
    const size_t count = migrad_pomdp_count(model, set);
    const char **values = migrad_pomdp_name(model, set, 0) ? keep(count, sizeof *values) : NULL;
    for (uint32_t value = 0; values && value < count; value++)
        values[value] = migrad_pomdp_name(model, set, value);
    return (migrad_variable){sizeof(migrad_variable), set, count, false, NAMES[set], values};
}

struct pomdpx flat_tables(const migrad_pomdp *model)
{
    static const char *next_names[] = {"next_state"}, *rewards[] = {"reward"};
    migrad_variable *variables = keep(3, sizeof *variables);
    for (migrad_pomdp_set set = MIGRAD_STATES; set <= MIGRAD_OBSERVATIONS; set++)
        variables[set] = variable_of(model, set);

    struct pomdpx_table *tables = resize(NULL, 4, sizeof *tables);
    tables[0] = (struct pomdpx_table){MIGRAD_START_FACTOR, {STATE}, 1, 1};
    tables[1] =
        (struct pomdpx_table){MIGRAD_TRANSITION_FACTOR, {MIGRAD_ACTIONS, STATE, NEXT_STATE}, 3, 1};
    tables[2] = (struct pomdpx_table){
        MIGRAD_OBSERVATION_FACTOR, {MIGRAD_ACTIONS, NEXT_STATE, MIGRAD_OBSERVATIONS}, 3, 1};
    for (uint32_t state = 0; state < variables[STATE].value_count; state++) {
        append(&tables[0], &state, migrad_pomdp_start(model)[state]);
        for (uint32_t action = 0; action < variables[MIGRAD_ACTIONS].value_count; action++) {
            append_row(&tables[1], action, state, row_of(model, MIGRAD_TRANSITION, action, state));
            append_row(&tables[2], action, state, row_of(model, MIGRAD_OBSERVATION, action, state));
        }
    }
    tables[3] = reward_table(model, rewards[0]);
    return (struct pomdpx){
        migrad_pomdp_discount(model), variables,         next_names,      rewards, tables,
        .variable_count = 3,          .reward_count = 1, .table_count = 4};
}
