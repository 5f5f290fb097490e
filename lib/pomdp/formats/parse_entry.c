#include "core/status.h"
#include "pomdp/formats/parser.h"

#include <string.h>

/* The head of an entry: the indices that it gives, and the sets of all that its table has. */
struct head {
    migrad_pomdp_table table;
    migrad_pomdp_set sets[4];
    uint32_t key[4];
    size_t given, rank;
};

migrad_status migrad_parse_index(struct parser *parser, migrad_pomdp_set set, bool may_be_any,
                                 uint32_t *index)
{
    const struct token token = parser->scanner.token;
    const migrad_pomdp *model = parser->draft.model;
    const size_t count = migrad_pomdp_count(model, set);
    *index = MIGRAD_ANY;
    if (token.kind == WORD)
        *index = migrad_names_find(&model->names[set], token.text, token.length);
    else if (token.kind == NUMBER && token.is_index && token.number < (double)count)
        *index = (uint32_t)token.number;
    if (*index != MIGRAD_ANY || (token.kind == STAR && may_be_any)) {
        migrad_scan_next(&parser->scanner);
        return MIGRAD_OK;
    }
    parser->draft.line = token.line;
    for (size_t i = 0; model->names[set].text && i < count; i++) {
        if (migrad_token_is(&token, model->names[set].text[i]))
            return REFUSE(parser->error,
                          "unknown %s %.*s; names are case-sensitive, and %s is declared",
                          migrad_set_name(set), SHOWN(token), model->names[set].text[i]);
    }
    return REFUSE(parser->error, "unknown %s %.*s; give a declared name, or an index from 0 to %zu",
                  migrad_set_name(set), SHOWN(token), count - 1);
}

/* After a stray colon, such a token can only begin the values. */
static bool begins_values(const struct parser *parser)
{
    const struct token *token = &parser->scanner.token;
    if (migrad_token_is(token, "uniform") || migrad_token_is(token, "identity"))
        return migrad_names_find(parser->draft.model->names, token->text, token->length) ==
               MIGRAD_ANY;
    return token->kind == NUMBER && !token->is_index;
}

static migrad_status parse_head(struct parser *parser, struct head *head)
{
    struct scanner *scanner = &parser->scanner;
    do {
        TRY(migrad_parse_index(parser, head->sets[head->given], true, &head->key[head->given]));
        head->given++;
        if (scanner->token.kind != COLON)
            break;
        migrad_scan_next(scanner);
    } while (head->given < head->rank && !begins_values(parser));
    return MIGRAD_OK;
}

static migrad_status refuse_entry(const struct parser *parser, const struct head *head,
                                  const char *cause)
{
    static const char *const TABLES[] = {"transition", "observation", "reward"};
    static const char *const SHAPES[] = {"entry", "row", "matrix", "table"};
    char number[16];
    const char *action =
        migrad_names_show(&parser->draft.model->names[MIGRAD_ACTIONS], head->key[0], number);
    return REFUSE(parser->error, "the %s %s for action %s %s", TABLES[head->table],
                  SHAPES[head->rank - head->given], action, cause);
}

static migrad_status wrong_count(const struct parser *parser, const struct head *head, size_t found,
                                 size_t needed)
{
    const struct token *token = &parser->scanner.token;
    char cause[200];
    if (token->kind == WORD && (memchr(token->text, ',', token->length) || *token->text <= '9'))
        snprintf(
            cause, sizeof cause,
            "has '%.*s', which is not a number; use decimal points, and spaces between numbers",
            SHOWN(*token));
    else
        snprintf(cause, sizeof cause, "has %zu number%s where %zu %s needed, before %.*s", found,
                 found == 1 ? "" : "s", needed, needed == 1 ? "is" : "are", SHOWN(*token));
    return refuse_entry(parser, head, cause);
}

/* A row or a matrix first clears what it covers, so that its zeros need no entries. */
static migrad_status parse_numbers(struct parser *parser, struct head *head)
{
    const migrad_pomdp *model = parser->draft.model;
    const size_t open = head->rank - head->given;
    const size_t width = open ? migrad_pomdp_count(model, head->sets[head->rank - 1]) : 1;
    const size_t needed = open == 2 ? model->states * width : width;
    if (open)
        TRY(migrad_draft_add(&parser->draft, head->table, head->key, 0, parser->error));
    size_t found = 0;
    for (; parser->scanner.token.kind == NUMBER; found++, migrad_scan_next(&parser->scanner)) {
        const double value = parser->scanner.token.number;
        if (found >= needed || (open && value == 0))
            continue;
        if (open)
            head->key[head->rank - 1] = (uint32_t)(found % width);
        if (open == 2)
            head->key[head->rank - 2] = (uint32_t)(found / width);
        TRY(migrad_draft_add(&parser->draft, head->table, head->key,
                             head->table == MIGRAD_REWARD ? parser->sign * value : value,
                             parser->error));
    }
    return found == needed ? MIGRAD_OK : wrong_count(parser, head, found, needed);
}

/* `identity`, or `reset`, which copies the start belief. */
static migrad_status parse_pattern(struct parser *parser, struct head *head, bool is_identity)
{
    const migrad_pomdp *model = parser->draft.model;
    if (head->table != MIGRAD_TRANSITION || head->given != (is_identity ? 1 : 2))
        return refuse_entry(parser, head,
                            is_identity ? "cannot be `identity`: only a transition matrix can"
                                        : "cannot be `reset`: only a transition row can");
    TRY(migrad_draft_add(&parser->draft, head->table, head->key, 0, parser->error));
    for (uint32_t state = 0; state < model->states; state++) {
        const uint32_t key[4] = {head->key[0], is_identity ? state : head->key[1], state};
        if (is_identity || model->start[state] > 0)
            TRY(migrad_draft_add(&parser->draft, head->table, key,
                                 is_identity ? 1 : model->start[state], parser->error));
    }
    migrad_scan_next(&parser->scanner);
    return MIGRAD_OK;
}

migrad_status migrad_parse_entry(struct parser *parser, migrad_pomdp_table table)
{
    struct head head = {table,
                        {MIGRAD_ACTIONS, MIGRAD_STATES,
                         table == MIGRAD_OBSERVATION ? MIGRAD_OBSERVATIONS : MIGRAD_STATES,
                         MIGRAD_OBSERVATIONS},
                        {MIGRAD_ANY, MIGRAD_ANY, MIGRAD_ANY, MIGRAD_ANY},
                        0,
                        table == MIGRAD_REWARD ? 4 : 3};
    TRY(parse_head(parser, &head));
    const struct token *token = &parser->scanner.token;
    if (head.rank - head.given == 3)
        return refuse_entry(parser, &head, "needs a state after the action");
    if (migrad_token_is(token, "identity") || migrad_token_is(token, "reset"))
        return parse_pattern(parser, &head, migrad_token_is(token, "identity"));
    if (!migrad_token_is(token, "uniform") || table == MIGRAD_REWARD || head.given == head.rank)
        return parse_numbers(parser, &head);
    migrad_scan_next(&parser->scanner);
    return migrad_draft_add(&parser->draft, table, head.key,
                            1 / (double)migrad_pomdp_count(parser->draft.model, head.sets[2]),
                            parser->error);
}
