#include "pomdp/formats/text.h"

#include "core/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

locale_t migrad_locale_enter(void)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : plain;
}

void migrad_locale_leave(locale_t previous)
{
    freelocale(uselocale(previous));
}

migrad_status migrad_text_write(const char *path, migrad_writer writer, const void *subject,
                                migrad_error *error)
{
    const locale_t previous = migrad_locale_enter();
    if (!previous)
        return NO_MEMORY(error, "the C locale");
    const migrad_status status = migrad_file_replace(path, writer, (void *)subject, error);
    migrad_locale_leave(previous);
    return status;
}

/* Up to 15 digits are an exact integer, and one division by a power of ten rounds correctly. */
static bool read_short_decimal(struct token *token)
{
    const bool negative = *token->text == '-';
    int64_t digits = 0, power = 0;
    if (token->length > 15 || token->length == negative ||
        (token->length == 1U + negative && token->text[negative] == '.'))
        return false;
    for (const char *c = token->text + negative; c < token->text + token->length; c++) {
        if (*c >= '0' && *c <= '9') {
            digits = 10 * digits + (*c - '0');
            power *= 10;
        } else if (*c == '.' && !power) {
            power = 1;
        } else {
            return false;
        }
    }
    token->is_index = !power && !negative;
    token->number = (double)(negative ? -digits : digits) / (double)(power + !power);
    return true;
}

static bool read_number(struct token *token)
{
    if (read_short_decimal(token))
        return true;
    char copy[400], *end;
    if (token->length >= sizeof copy)
        return false;
    *(char *)mempcpy(copy, token->text, token->length) = 0;
    token->number = strtod(copy, &end);
    token->is_index = strspn(copy, "0123456789") == token->length;
    return end == copy + token->length && isfinite(token->number) && !strpbrk(copy, "xX");
}

static bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

void migrad_scan_next(struct scanner *scanner)
{
    const char *c = scanner->next, *end = scanner->end;
    for (bool in_comment = false; c < end && (in_comment || is_blank(*c) || *c == '#'); c++) {
        const bool ends_line = *c == '\n' || (*c == '\r' && (c + 1 == end || c[1] != '\n'));
        scanner->line += ends_line;
        in_comment = (in_comment || *c == '#') && !ends_line;
    }
    struct token *token = &scanner->token;
    *token = (struct token){c == end    ? END
                            : *c == ':' ? COLON
                            : *c == '*' ? STAR
                                        : WORD,
                            false,
                            c,
                            c < end,
                            c == end ? token->line : scanner->line,
                            0};
    if (token->kind == WORD) {
        for (c++; c < end && !is_blank(*c) && *c != ':' && *c != '#'; c++)
            token->length++;
        if (*token->text >= '+' && *token->text <= '9' && read_number(token))
            token->kind = NUMBER;
    }
    scanner->next = token->text + token->length;
}

struct scanner migrad_scan(const char *text, size_t size)
{
    const size_t byte_order_mark = size >= 3 && !memcmp(text, "\xEF\xBB\xBF", 3) ? 3 : 0;
    struct scanner scanner = {{.line = 1}, text + byte_order_mark, text + size, 1};
    migrad_scan_next(&scanner);
    return scanner;
}

bool migrad_token_is(const struct token *token, const char *word)
{
    return token->kind == WORD && (*token->text | 32) == (*word | 32) &&
           token->length == strlen(word) && !strncasecmp(token->text, word, token->length);
}

/* printf takes longer to write a policy than the solver takes to find it. Ordinary magnitudes need
 * only exact integer arithmetic: 17 or 18 digits of mantissa · 10^places / 2^shift. */
char *migrad_format_number(char *text, double value)
{
    __extension__ typedef unsigned __int128 wide;
    int exponent;
    const wide mantissa = (uint64_t)(frexp(fabs(value), &exponent) * 0x1p53);
    int places = 16 - (int)floor((exponent - 1) * 0.30103);
    if (exponent < -13 || exponent > 50)
        return text + snprintf(text, NUMBER_SIZE, "%.*f", places > 0 ? places + 1 : 1, value);
    wide scaled = mantissa;
    for (int i = 0; i < places; i++)
        scaled *= 10;
    uint64_t digits = (uint64_t)((scaled + ((wide)1 << (52 - exponent))) >> (53 - exponent));
    for (; places > 1 && digits % 10 == 0; places--)
        digits /= 10;
    char reversed[NUMBER_SIZE];
    int length = 0;
    for (; digits || length <= places + 1; digits /= length++ == places ? 1 : 10)
        reversed[length] = (char)(length == places ? '.' : '0' + digits % 10);
    *text = '-';
    for (text += value < 0; length;)
        *text++ = reversed[--length];
    return text;
}
