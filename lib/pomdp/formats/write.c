/* The writer of .POMDP files. */
#include "core/status.h"
#include "pomdp/formats/text.h"
#include "pomdp/model.h"

#include <math.h>
#include <string.h>

/* Most values repeat, and printing one takes a hundred times as long as copying it. */
struct printer {
    FILE *stream;
    const migrad_pomdp *model;
    struct printed {
        double value;
        char text[32];
    } recent[64];
};

/* As few digits as read back exactly. */
static void put_number(struct printer *printer, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    struct printed *printed = &printer->recent[bits * 0x9E3779B97F4A7C15U >> 58];
    if (!*printed->text || printed->value != value) {
        printed->value = value;
        snprintf(printed->text, sizeof printed->text, " %.15g", value + 0.0);
        if (strtod(printed->text, NULL) != value)
            snprintf(printed->text, sizeof printed->text, " %.17g", value);
        if (!strpbrk(printed->text, ".e")) // pomdp-solve would pass it through an int
            strcat(printed->text, ".0");
    }
    fputs_unlocked(printed->text, printer->stream);
}

static void put_entry(struct printer *printer, migrad_pomdp_table table, const uint32_t key[4],
                      double value)
{
    const migrad_pomdp_set sets[4] = {
        MIGRAD_ACTIONS, MIGRAD_STATES,
        table == MIGRAD_OBSERVATION ? MIGRAD_OBSERVATIONS : MIGRAD_STATES, MIGRAD_OBSERVATIONS};
    const char letter = "TOR"[table];
    putc_unlocked(letter, printer->stream);
    for (int i = 0; i < (table == MIGRAD_REWARD ? 4 : 3); i++) {
        char number[16];
        fputs_unlocked(i ? " : " : ": ", printer->stream);
        fputs_unlocked(migrad_names_show(&printer->model->names[sets[i]], key[i], number),
                       printer->stream);
    }
    put_number(printer, value);
    putc_unlocked('\n', printer->stream);
}

static void put_rows(struct printer *printer, migrad_pomdp_table table, const struct rows *rows)
{
    const migrad_pomdp *model = printer->model;
    for (uint32_t action = 0; action < model->actions; action++) {
        const struct row_span *spans = rows->spans + action * model->states;
        size_t alike = 0;
        while (alike < model->states && spans[alike].first == spans->first &&
               spans[alike].count == spans->count)
            alike++;
        const bool all_alike = alike == model->states;
        putc('\n', printer->stream);
        for (uint32_t state = 0; state < (all_alike ? 1 : model->states); state++) {
            const struct sparse row = row_of(model, rows, action, state);
            for (size_t i = 0; i < row.count; i++)
                put_entry(printer, table,
                          (uint32_t[4]){action, all_alike ? MIGRAD_ANY : state, row.index[i]},
                          row.value[i]);
        }
    }
}

/* A factored model's rewards for the steps that can follow a state and an action: as one entry, if
 * they are all the same. Returns whether it wrote any. */
static bool put_factored_rewards(struct printer *printer, uint32_t action, uint32_t from)
{
    const migrad_pomdp *model = printer->model;
    const struct sparse moves = row_of(model, &model->transition, action, from);
    double first = NAN;
    bool differ = false;
    for (int pass = 0; pass <= differ; pass++) {
        for (const uint32_t *to = moves.index; to < moves.index + moves.count; to++) {
            const struct sparse sights = row_of(model, &model->observation, action, *to);
            for (size_t i = 0; i < sights.count; i++) {
                const uint32_t key[4] = {action, from, *to, sights.index[i]};
                const double reward = model->reward(model, key);
                first = isnan(first) ? reward : first;
                differ |= reward != first;
                if (pass && reward != 0)
                    put_entry(printer, MIGRAD_REWARD, key, reward);
            }
        }
    }
    if (!differ && first != 0)
        put_entry(printer, MIGRAD_REWARD, (uint32_t[4]){action, from, MIGRAD_ANY, MIGRAD_ANY},
                  first);
    return differ || first != 0;
}

static migrad_status put_model(FILE *stream, void *subject, migrad_error *error)
{
    (void)error;
    const migrad_pomdp *model = subject;
    struct printer printer = {stream, model};
    fputs("discount:", stream);
    put_number(&printer, model->discount);
    fputs("\nvalues: reward", stream);
    for (migrad_pomdp_set set = MIGRAD_STATES; set <= MIGRAD_OBSERVATIONS; set++) {
        fprintf(stream, "\n%ss:", migrad_set_name(set));
        for (size_t i = 0; model->names[set].text && i < migrad_pomdp_count(model, set); i++)
            fprintf(stream, " %s", model->names[set].text[i]);
        if (!model->names[set].text)
            fprintf(stream, " %zu", migrad_pomdp_count(model, set));
    }
    fputs("\nstart:", stream);
    for (size_t state = 0; state < model->states; state++)
        put_number(&printer, model->start[state]);
    putc('\n', stream);
    put_rows(&printer, MIGRAD_TRANSITION, &model->transition);
    put_rows(&printer, MIGRAD_OBSERVATION, &model->observation);
    putc('\n', stream);
    for (size_t i = 0; i < model->rewards.entries.count; i++)
        put_entry(&printer, MIGRAD_REWARD, model->rewards.entries.at[i].key,
                  model->rewards.entries.at[i].value);
    bool has_rewards = model->rewards.entries.count;
    for (uint32_t action = 0; model->network && action < model->actions; action++) {
        for (uint32_t from = 0; from < model->states; from++)
            has_rewards |= put_factored_rewards(&printer, action, from);
    }
    if (!has_rewards) // other solvers need one
        fputs("R: * : * : * : * 0.0\n", stream);
    return MIGRAD_OK;
}

migrad_status migrad_pomdp_write(const migrad_pomdp *model, const char *path, migrad_error *error)
{
    return model ? migrad_text_write(path, put_model, model, error) : REFUSE(error, "need a model");
}
