/* The reader of .POMDP files: parse.c takes the preamble, and parse_entry.c the tables. */
#ifndef MIGRAD_POMDP_PARSER_H
#define MIGRAD_POMDP_PARSER_H

#include "pomdp/formats/text.h"
#include "pomdp/model.h"

struct parser {
    struct scanner scanner;
    struct draft draft; // its line is the one that an error names
    unsigned declared;  // a bit for each keyword of the preamble
    double sign;        // of the rewards
    migrad_error *error;
};

/* Reads a name, an index or, if allowed, a wildcard. */
migrad_status migrad_parse_index(struct parser *parser, migrad_pomdp_set set, bool may_be_any,
                                 uint32_t *index);

/* Reads what follows "T:", "O:" or "R:". */
migrad_status migrad_parse_entry(struct parser *parser, migrad_pomdp_table table);

#endif
