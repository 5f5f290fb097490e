#include "core/file.h"
#include "core/scalar.h"
#include "core/status.h"
#include "pomdp/formats/parser.h"

#include <string.h>

/* The first three are in the order of migrad_pomdp_set, and the last of migrad_pomdp_table. */
enum keyword { STATES, ACTIONS, OBSERVATIONS, VALUES, DISCOUNT, START, T, O, R, KEYWORDS };
static const char *const WORDS[] = {
    "states", "actions", "observations", "values", "discount", "start", "T", "O", "R"};

/* A keyword that starts no statement is being used as a name. */
static bool is_keyword_as_name(const struct parser *parser)
{
    struct scanner ahead = parser->scanner;
    const struct token token = ahead.token;
    migrad_scan_next(&ahead);
    return token.kind == WORD && ahead.token.kind != COLON && ahead.token.kind != NUMBER &&
           ahead.token.kind != STAR && !migrad_token_is(&ahead.token, "include") &&
           !migrad_token_is(&ahead.token, "exclude");
}

/* A list ends at a keyword, or at any word with a colon after it. */
static bool in_list(const struct parser *parser)
{
    struct scanner ahead = parser->scanner;
    const struct token token = ahead.token;
    migrad_scan_next(&ahead);
    for (enum keyword keyword = STATES; keyword < KEYWORDS; keyword++) {
        if (token.length == strlen(WORDS[keyword]) &&
            !memcmp(token.text, WORDS[keyword], token.length))
            return false;
    }
    if (migrad_token_is(&token, "start") &&
        (migrad_token_is(&ahead.token, "include") || migrad_token_is(&ahead.token, "exclude")))
        return false;
    return token.kind == NUMBER || (token.kind == WORD && ahead.token.kind != COLON);
}

static migrad_status parse_names(struct parser *parser, migrad_pomdp_set set, struct pool *scratch,
                                 size_t *count, size_t *last_line)
{
    struct parser ahead = *parser;
    size_t bytes = 0, *lines, at_fault = 0;
    for (; in_list(&ahead) && *count <= MAX_SET; migrad_scan_next(&ahead.scanner), ++*count)
        bytes += ahead.scanner.token.length + 1;
    const char **names;
    char *copy;
    TAKE(scratch, names, *count);
    TAKE(scratch, lines, *count + 1);
    if (!TAKE(scratch, copy, bytes))
        return NO_MEMORY(parser->error, "the names");
    for (size_t i = 0; i < *count; i++, migrad_scan_next(&parser->scanner)) {
        const struct token *token = &parser->scanner.token;
        names[i] = memcpy(copy, token->text, token->length);
        *last_line = lines[i] = token->line;
        copy += token->length + 1;
    }
    migrad_pomdp *model = parser->draft.model;
    const migrad_status status = migrad_names_init(&model->names[set], &model->pool, set, names,
                                                   *count, &at_fault, parser->error);
    if (status != MIGRAD_OK)
        parser->draft.line = lines[at_fault];
    return status;
}

static migrad_status parse_set(struct parser *parser, migrad_pomdp_set set)
{
    migrad_pomdp *model = parser->draft.model;
    size_t *count = set == MIGRAD_STATES    ? &model->states
                    : set == MIGRAD_ACTIONS ? &model->actions
                                            : &model->observations;
    const struct token token = parser->scanner.token;
    if (token.kind == NUMBER && token.is_index) {
        if (token.number > MAX_SET)
            return FAIL(parser->error, MIGRAD_ERR_LIMIT, "%.*s %s are past the limit of %d",
                        SHOWN(token), WORDS[set], MAX_SET);
        *count = (size_t)token.number;
        migrad_scan_next(&parser->scanner);
    } else {
        struct pool scratch = {0};
        size_t line = token.line;
        const migrad_status status = parse_names(parser, set, &scratch, count, &line);
        migrad_pool_free(&scratch);
        TRY(status);
        // on a line of its own, it is more likely a statement that lacks its colon
        if (is_keyword_as_name(parser) && (!*count || parser->scanner.token.line == line))
            return REFUSE(parser->error,
                          "`%.*s` is a keyword, so it cannot be one of the %s; rename it",
                          SHOWN(parser->scanner.token), WORDS[set]);
    }
    if (!*count || in_list(parser))
        return REFUSE(parser->error,
                      "`%s:` takes one count of at least 1, or names that begin with a letter",
                      WORDS[set]);
    return MIGRAD_OK;
}

static migrad_status parse_setting(struct parser *parser, enum keyword keyword)
{
    const struct token token = parser->scanner.token;
    migrad_scan_next(&parser->scanner);
    if (keyword == DISCOUNT) {
        parser->draft.model->discount = token.number;
        return token.kind == NUMBER
                   ? migrad_check_probability(token.number, "the discount", parser->error)
                   : REFUSE(parser->error,
                            "the discount is '%.*s', not a number with a decimal point",
                            SHOWN(token));
    }
    parser->sign = (migrad_token_is(&token, "reward") || migrad_token_is(&token, "rewards")) -
                   (migrad_token_is(&token, "cost") || migrad_token_is(&token, "costs"));
    return parser->sign != 0
               ? MIGRAD_OK
               : REFUSE(parser->error, "`values:` is reward or cost, not %.*s", SHOWN(token));
}

/* Uniform over the listed states, or over the rest. */
static migrad_status parse_start_list(struct parser *parser, bool include, size_t most)
{
    const migrad_pomdp *model = parser->draft.model;
    for (size_t state = 0; state < model->states; state++)
        model->start[state] = !include;
    for (size_t listed = 0; in_list(parser); listed++) {
        uint32_t state;
        if (listed == most)
            return REFUSE(parser->error,
                          "`start:` takes one state; for several, write `start include:`");
        TRY(migrad_parse_index(parser, MIGRAD_STATES, false, &state));
        model->start[state] = include;
    }
    double total = 0;
    for (size_t state = 0; state < model->states; state++)
        total += model->start[state];
    for (size_t state = 0; total > 0 && state < model->states; state++)
        model->start[state] /= total;
    return total > 0 ? MIGRAD_OK : REFUSE(parser->error, "the start belief has no states");
}

static migrad_status parse_start(struct parser *parser)
{
    const migrad_pomdp *model = parser->draft.model;
    const struct token first = parser->scanner.token;
    if (migrad_token_is(&first, "uniform") &&
        migrad_names_find(model->names, first.text, first.length) == MIGRAD_ANY) {
        migrad_scan_next(&parser->scanner);
        return MIGRAD_OK;
    }
    struct scanner ahead = parser->scanner;
    size_t count = 0;
    for (; ahead.token.kind == NUMBER; migrad_scan_next(&ahead), count++)
        model->start[MIN(count, model->states - 1)] = ahead.token.number;
    if (count == 0 || (count == 1 && first.is_index && first.number < (double)model->states))
        return parse_start_list(parser, true, 1);
    parser->scanner = ahead;
    if (count != model->states)
        return REFUSE(parser->error, "the start belief has %zu numbers where %zu are needed", count,
                      model->states);
    return migrad_check_distribution(model->start, count, "the start belief", parser->error);
}

static migrad_status require(const struct parser *parser, enum keyword first, enum keyword last)
{
    for (enum keyword keyword = first; keyword <= last; keyword++) {
        if (!(parser->declared >> keyword & 1))
            return REFUSE(parser->error, "the preamble has no `%s:` line%s", WORDS[keyword],
                          keyword == OBSERVATIONS ? ", so this is an MDP and not a POMDP" : "");
    }
    return MIGRAD_OK;
}

/* Reads a keyword and its colon. `*listing` is 1 for `start include`, and -1 for `start exclude`.
 */
static migrad_status parse_keyword(struct parser *parser, enum keyword *keyword, int *listing)
{
    struct scanner *scanner = &parser->scanner;
    const struct token word = scanner->token;
    parser->draft.line = word.line;
    for (*keyword = STATES; *keyword < KEYWORDS && !migrad_token_is(&word, WORDS[*keyword]);)
        ++*keyword;
    if (*keyword == KEYWORDS &&
        (memchr(word.text, 0, word.length) || (unsigned char)*word.text >= 0xFE))
        return REFUSE(parser->error, "this is not UTF-8 or ASCII text");
    if (*keyword == KEYWORDS && !parser->declared && (*word.text == '<' || word.is_index))
        return REFUSE(parser->error, "this is %s, not a model in the .POMDP format",
                      word.is_index ? "a list of numbers, such as an .alpha policy"
                                    : "XML, such as a SARSOP policy or a POMDPX model");
    if (*keyword == KEYWORDS)
        return REFUSE(parser->error,
                      "'%.*s' is not a keyword: a line starts with discount, values, states, "
                      "actions, observations, start, T, O or R, and a comment with #",
                      SHOWN(word));
    migrad_scan_next(scanner);
    *listing = *keyword == START ? migrad_token_is(&scanner->token, "include") -
                                       migrad_token_is(&scanner->token, "exclude")
                                 : 0;
    if (*listing)
        migrad_scan_next(scanner);
    if (scanner->token.kind != COLON)
        return REFUSE(parser->error, "`%s` needs a colon after it", WORDS[*keyword]);
    migrad_scan_next(scanner);
    if (*keyword <= START && parser->declared >> *keyword & 1)
        return REFUSE(parser->error, "`%s:` is given twice", WORDS[*keyword]);
    if (*keyword == START && parser->declared >> T)
        return REFUSE(parser->error, "`start:` must come before the T, O and R entries");
    parser->declared |= 1U << *keyword;
    return MIGRAD_OK;
}

static migrad_status parse_statement(struct parser *parser)
{
    enum keyword keyword;
    int listing;
    TRY(parse_keyword(parser, &keyword, &listing));
    if (keyword <= OBSERVATIONS)
        return parse_set(parser, (migrad_pomdp_set)keyword);
    if (keyword < START)
        return parse_setting(parser, keyword);
    TRY(require(parser, STATES, keyword == R ? VALUES : OBSERVATIONS));
    if (!parser->draft.model->start)
        TRY(migrad_draft_size(&parser->draft, parser->error));
    if (keyword == START)
        return listing ? parse_start_list(parser, listing > 0, SIZE_MAX) : parse_start(parser);
    return migrad_parse_entry(parser, (migrad_pomdp_table)(keyword - T));
}

static migrad_status parse_all(struct parser *parser, const double *discount)
{
    while (parser->scanner.token.kind != END)
        TRY(parse_statement(parser));
    parser->draft.line = 1;
    TRY(require(parser, STATES, OBSERVATIONS));
    if (discount)
        parser->draft.model->discount = *discount;
    else
        TRY(require(parser, DISCOUNT, DISCOUNT));
    parser->draft.line = parser->scanner.token.line;
    return parser->draft.model->start ? MIGRAD_OK
                                      : migrad_draft_size(&parser->draft, parser->error);
}

static migrad_status parse(const char *path, const char *text, size_t size, const double *discount,
                           migrad_pomdp **model, migrad_error *error)
{
    if (!text || !model)
        return REFUSE(error, "need a text and a place for the model");
    if (discount)
        TRY(migrad_check_probability(*discount, "the discount", error));
    struct parser parser = {.error = error};
    TRY(migrad_draft_begin(&parser.draft, error));
    const locale_t previous = migrad_locale_enter();
    if (!previous)
        return migrad_draft_end(&parser.draft, NO_MEMORY(error, "the C locale"), model, error);
    parser.scanner = migrad_scan(text, size);
    const migrad_status status =
        migrad_draft_end(&parser.draft, parse_all(&parser, discount), model, error);
    migrad_locale_leave(previous);
    if (status == MIGRAD_OK)
        return status;
    return FAIL(error, status == MIGRAD_ERR_ARGUMENT ? MIGRAD_ERR_FORMAT : status, "%s%s%zu: %s",
                path ? path : "line", path ? ":" : " ", parser.draft.line,
                error ? error->message : "");
}

migrad_status migrad_pomdp_parse(const char *text, size_t size, const double *discount,
                                 migrad_pomdp **model, migrad_error *error)
{
    return parse(NULL, text, size, discount, model, error);
}

migrad_status migrad_pomdp_read(const char *path, const double *discount, migrad_pomdp **model,
                                migrad_error *error)
{
    char *text;
    size_t size;
    TRY(migrad_file_read(path, MAX_TEXT, &text, &size, error));
    const migrad_status status = parse(path, text, size, discount, model, error);
    free(text);
    return status;
}
