/* An XML file as a tree, read within limits. Every call quits if the file is bad. */
#ifndef MIGRAD_XML_DOCUMENT_H
#define MIGRAD_XML_DOCUMENT_H

#include "module.h"

#include <libxml/tree.h>

struct document {
    const char *path;
    const struct tool_calls *tool;
    xmlDoc *tree;
    FILE *file;
    size_t bytes, nodes; // read so far
    double spent;
    char *scratch;
};

/* These pass over text, and give NULL after the last element. */
static inline xmlNode *first_child(xmlNode *parent)
{
    return xmlFirstElementChild(parent);
}

static inline xmlNode *next_child(xmlNode *child)
{
    return xmlNextElementSibling(child);
}

/* Returns the root. */
xmlNode *open_document(struct document *document);
void close_document(struct document *document);

/* Gives the file, the line, the element and the cause. */
__attribute__((format(printf, 3, 4), noreturn)) void
refuse(const struct document *document, const xmlNode *node, const char *format, ...);

/* Counts bytes that are read or made, and so stops a small file that expands without end. */
void spend(struct document *document, const xmlNode *node, double bytes);

int line_of(const xmlNode *node);
bool is_named(const xmlNode *node, const char *name);

/* The index of the element's name in a NULL-ended list. */
size_t kind_of(const struct document *document, const xmlNode *node, const char *const *names);

/* Sets `found` to the child of each name, or NULL. The first `needed` must be there, and none may
 * be there twice. */
void find_children(const struct document *document, xmlNode *parent, const char *const *names,
                   size_t needed, xmlNode **found);

/* Each gives a trimmed copy, which lasts until the next call of either. An attribute that is
 * missing gives the fallback, and is refused if that is NULL. */
char *text_of(struct document *document, const xmlNode *node);
const char *attribute_of(struct document *document, const xmlNode *node, const char *name,
                         const char *fallback);

/* Cuts the next word off a text, or gives NULL at its end. */
char *next_word(char **rest);
size_t count_words(const char *text);

/* A word of that element, as a finite number. */
double to_number(const struct document *document, const xmlNode *node, const char *word);

#endif
