/* Tokens and numbers of the text formats, whatever the host program's locale. */
#ifndef MIGRAD_POMDP_TEXT_H
#define MIGRAD_POMDP_TEXT_H

#include <locale.h>
#include <migrad/core.h>

static const size_t MAX_TEXT = (size_t)1 << 31;

enum token_kind { END, COLON, STAR, NUMBER, WORD };

struct token {
    enum token_kind kind;
    bool is_index; // a number of digits alone
    const char *text;
    size_t length, line;
    double number;
};

/* For "%.*s". */
#define SHOWN(token) \
    ((token).kind == END   ? 19 \
     : (token).length < 60 ? (int)(token).length \
                           : 60), \
        ((token).kind == END ? "the end of the file" : (token).text)

struct scanner {
    struct token token;
    const char *next, *end;
    size_t line;
};

/* Switches the calling thread to the C locale, and back. Returns 0 if memory runs out. */
locale_t migrad_locale_enter(void);
void migrad_locale_leave(locale_t previous);

/* Starts at the first token. Needs the C locale. */
struct scanner migrad_scan(const char *text, size_t size);
void migrad_scan_next(struct scanner *scanner);

/* Whether the token is this word, in any letter case. */
bool migrad_token_is(const struct token *token, const char *word);

/* Writes a number that reads back to the same bits, with no terminating zero, and with no exponent,
 * which POMDPFiles.jl takes for a second number. Returns its end. */
enum { NUMBER_SIZE = 352 }; // the least double has 323 zeros before its digits
char *migrad_format_number(char *text, double value);

/* As migrad_file_replace(), in the C locale. */
migrad_status migrad_text_write(const char *path, migrad_writer writer, const void *subject,
                                migrad_error *error);

#endif
