#include "document.h"

#include <errno.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MOST_DEPTH = 2 * MOST_COLUMNS + 8, // a diagram has a Node and an Edge for each column
    MOST_SPENT = 256 << 20,
    LOOKUP_COST = 64 // finding a text takes about as long as copying this many bytes
};

__attribute__((noreturn)) static void refuse_file(const struct document *document, int line,
                                                  const char *cause)
{
    document->tool->quit(1, "%s:%d: %.*s", document->path, line, (int)strcspn(cause, "\n"), cause);
    abort();
}

void refuse(const struct document *document, const xmlNode *node, const char *format, ...)
{
    char cause[400];
    const int length = snprintf(cause, sizeof cause, "<%.60s>: ", (const char *)node->name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause + length, sizeof cause - (size_t)length, format, arguments);
    va_end(arguments);
    refuse_file(document, line_of(node), cause);
}

static void check_size(const struct document *document, size_t bytes)
{
    if (bytes > (size_t)MOST_MEGABYTES << 20)
        document->tool->quit(1, "%s: the file is past the limit of %d MB", document->path,
                             MOST_MEGABYTES);
}

static int on_read(void *context, char *buffer, int room)
{
    struct document *document = context;
    const size_t count = fread(buffer, 1, (size_t)room, document->file);
    check_size(document, document->bytes += count);
    return (int)count;
}

static void on_error(void *context, xmlError *error)
{
    const xmlParserCtxt *parser = context;
    if (error->level == XML_ERR_FATAL)
        refuse_file(parser->_private, error->line, error->message ? error->message : "bad XML");
}

/* With no DOCTYPE there are no entities to expand or to fetch. */
static void on_doctype(void *context, const xmlChar *name, const xmlChar *id, const xmlChar *url)
{
    (void)name, (void)id, (void)url;
    const xmlParserCtxt *parser = context;
    refuse_file(parser->_private, xmlSAX2GetLineNumber(context),
                "a DOCTYPE is not read, since its entities could expand without limit");
}

static void on_element(void *context, const xmlChar *name, const xmlChar *prefix,
                       const xmlChar *uri, int space_count, const xmlChar **spaces, int count,
                       int defaulted, const xmlChar **attributes)
{
    const xmlParserCtxt *parser = context;
    struct document *document = parser->_private;
    xmlSAX2StartElementNs(context, name, prefix, uri, space_count, spaces, count, defaulted,
                          attributes);
    xmlNode *node = parser->node;
    if (!node)
        return;
    // the tree's own field for the line has only 16 bits
    const int line = xmlSAX2GetLineNumber(context);
    memcpy((void *)&node->_private, &line, sizeof line);
    document->nodes += 1 + (size_t)count + (size_t)space_count;
    if (document->nodes > MOST_NODES)
        refuse(document, node, "past the limit of %d elements and attributes", MOST_NODES);
    if (parser->nodeNr > MOST_DEPTH)
        refuse(document, node, "nested past the limit of %d elements", MOST_DEPTH);
}

xmlNode *open_document(struct document *document)
{
    struct stat facts;
    document->file = fopen(document->path, "rbe");
    xmlParserCtxt *parser = xmlNewParserCtxt();
    if (!document->file || !parser || fstat(fileno(document->file), &facts))
        refuse_file(document, 1, strerror(errno));
    check_size(document, (size_t)facts.st_size);
    parser->_private = document;
    parser->sax->serror = (xmlStructuredErrorFunc)on_error;
    parser->sax->internalSubset = on_doctype;
    parser->sax->startElementNs = on_element;
    // without these, an element's text is one node
    parser->sax->comment = NULL;
    parser->sax->processingInstruction = NULL;
    document->tree = xmlCtxtReadIO(parser, on_read, NULL, document, NULL, NULL,
                                   XML_PARSE_NONET | XML_PARSE_NOBLANKS | XML_PARSE_NOCDATA |
                                       XML_PARSE_COMPACT | XML_PARSE_HUGE);
    xmlFreeParserCtxt(parser);
    fclose(document->file);
    if (!document->tree)
        refuse_file(document, 1, "cannot be read as XML");
    return xmlDocGetRootElement(document->tree);
}

void close_document(struct document *document)
{
    xmlFreeDoc(document->tree);
    free(document->scratch);
}

void spend(struct document *document, const xmlNode *node, double bytes)
{
    document->spent += bytes;
    if (document->spent > MOST_SPENT)
        refuse(document, node, "the tables expand past the limit of %d MB", MOST_SPENT >> 20);
}

int line_of(const xmlNode *node)
{
    int line;
    memcpy(&line, (const void *)&node->_private, sizeof line);
    return line;
}

bool is_named(const xmlNode *node, const char *name)
{
    return !strcmp((const char *)node->name, name);
}

size_t kind_of(const struct document *document, const xmlNode *node, const char *const *names)
{
    for (size_t kind = 0; names[kind]; kind++) {
        if (is_named(node, names[kind]))
            return kind;
    }
    refuse(document, node, "does not belong in <%s>", (const char *)node->parent->name);
}

void find_children(const struct document *document, xmlNode *parent, const char *const *names,
                   size_t needed, xmlNode **found)
{
    for (size_t kind = 0; names[kind]; kind++)
        found[kind] = NULL;
    for (xmlNode *child = first_child(parent); child; child = next_child(child)) {
        const size_t kind = kind_of(document, child, names);
        if (found[kind])
            refuse(document, child, "there is one already, on line %d", line_of(found[kind]));
        found[kind] = child;
    }
    for (size_t kind = 0; kind < needed; kind++) {
        if (!found[kind])
            refuse(document, parent, "needs a <%s>", names[kind]);
    }
}

static char *copy_text(struct document *document, const xmlNode *node, const xmlNode *content)
{
    if (content && (content->type != XML_TEXT_NODE || content->next))
        refuse(document, node, "should hold only text");
    const char *text = content ? (const char *)content->content : "";
    spend(document, node, (double)(strlen(text) + LOOKUP_COST));
    text += strspn(text, SPACES);
    size_t length = strlen(text);
    while (length && strchr(SPACES, text[length - 1]))
        length--;
    document->scratch = document->tool->resize(document->scratch, length + 1, 1);
    document->scratch[length] = 0;
    return memcpy(document->scratch, text, length);
}

char *text_of(struct document *document, const xmlNode *node)
{
    return copy_text(document, node, node->children);
}

const char *attribute_of(struct document *document, const xmlNode *node, const char *name,
                         const char *fallback)
{
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        if (xmlStrEqual(attribute->name, BAD_CAST name))
            return copy_text(document, node, attribute->children);
        spend(document, node, LOOKUP_COST / 4.0);
    }
    if (!fallback)
        refuse(document, node, "needs the attribute %s", name);
    return fallback;
}

char *next_word(char **rest)
{
    return strtok_r(*rest, SPACES, rest);
}

size_t count_words(const char *text)
{
    size_t count = 0;
    for (; *(text += strspn(text, SPACES)); text += strcspn(text, SPACES))
        count++;
    return count;
}

double to_number(const struct document *document, const xmlNode *node, const char *word)
{
    char *end;
    const double number = strtod(word, &end);
    if (end == word || *end || !isfinite(number))
        refuse(document, node, "'%.60s' is not a number", word);
    return number;
}
