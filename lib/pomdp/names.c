#include "pomdp/names.h"

#include "core/status.h"

#include <string.h>

const char *migrad_set_name(migrad_pomdp_set set)
{
    return set == MIGRAD_STATES ? "state" : set == MIGRAD_ACTIONS ? "action" : "observation";
}

static bool is_name(const char *text)
{
    static const char *const RESERVED[] = {
        "discount", "values",   "states", "actions", "observations", "T",       "O",       "R",
        "uniform",  "identity", "reward", "cost",    "start",        "include", "exclude", "reset"};
    for (size_t i = 0; i < sizeof RESERVED / sizeof *RESERVED; i++) {
        if (!strcmp(text, RESERVED[i]))
            return false;
    }
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        const bool is_letter = ((*c | 32) >= 'a' && (*c | 32) <= 'z') || *c >= 128;
        if (!is_letter && (c == (const unsigned char *)text || !strchr("0123456789-_.", *c)))
            return false;
    }
    return *text;
}

static uint32_t *slot_of(const struct names *names, const char *text, size_t length)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = (hash + (unsigned char)text[i]) * 0x9E3779B97F4A7C15U;
    for (size_t slot = hash >> 32;; slot++) {
        uint32_t *held = &names->slots[slot & names->mask];
        if (!*held || (strnlen(names->text[*held - 1], length + 1) == length &&
                       !memcmp(names->text[*held - 1], text, length)))
            return held;
    }
}

migrad_status migrad_names_init(struct names *names, struct pool *pool, migrad_pomdp_set set,
                                const char *const *text, size_t count, size_t *at_fault,
                                migrad_error *error)
{
    if (!text)
        return MIGRAD_OK;
    size_t bytes = 0;
    for (*at_fault = 0; *at_fault < count; ++*at_fault) {
        const char *name = text[*at_fault];
        if (!name || !is_name(name))
            return REFUSE(error,
                          "'%.60s' cannot name a%s %s: a name is a letter, then letters, digits, - "
                          "or _, and not a keyword",
                          name ? name : "", set == MIGRAD_STATES ? "" : "n", migrad_set_name(set));
        bytes += strlen(name) + 1;
    }
    for (names->mask = 1; names->mask < 2 * count;)
        names->mask = 2 * names->mask + 1;
    char *copy;
    TAKE(pool, names->text, count);
    TAKE(pool, names->slots, names->mask + 1);
    if (!TAKE(pool, copy, bytes))
        return NO_MEMORY(error, "the names");
    for (*at_fault = 0; *at_fault < count; ++*at_fault) {
        const char *name = text[*at_fault];
        uint32_t *slot = slot_of(names, name, strlen(name));
        if (*slot)
            return REFUSE(error, "two %ss are named %.60s", migrad_set_name(set), name);
        *slot = (uint32_t)*at_fault + 1;
        names->text[*at_fault] = copy;
        copy = stpcpy(copy, name) + 1;
    }
    return MIGRAD_OK;
}

uint32_t migrad_names_find(const struct names *names, const char *text, size_t length)
{
    return names->text ? *slot_of(names, text, length) - 1 : MIGRAD_ANY;
}

const char *migrad_names_show(const struct names *names, uint32_t index, char number[16])
{
    if (index == MIGRAD_ANY)
        return "*";
    if (names->text)
        return names->text[index];
    snprintf(number, 16, "%u", index);
    return number;
}
