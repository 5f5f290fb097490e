/* Reads SARSOP's .policy files, a vector at a time. */
#include "module.h"

#include <errno.h>
#include <fcntl.h>
#include <libxml/parserInternals.h>
#include <libxml/xmlreader.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

struct reading {
    xmlTextReaderPtr reader;
    struct alpha_vectors *policy;
    double promised; // numVectors
    size_t room;
    int line;
    char cause[256];
};

static bool refuse(struct reading *reading, const char *cause)
{
    if (!*reading->cause)
        snprintf(reading->cause, sizeof reading->cause, "%.*s", (int)strcspn(cause, "\n"), cause);
    return false;
}

static void on_error(void *context, const char *message, xmlParserSeverities severity,
                     xmlTextReaderLocatorPtr locator)
{
    struct reading *reading = context;
    if (severity == XML_PARSER_SEVERITY_ERROR && !*reading->cause) {
        reading->line = xmlTextReaderLocatorLineNumber(locator);
        refuse(reading, message);
    }
}

static double attribute(const struct reading *reading, const char *name, double fallback)
{
    xmlChar *text = xmlTextReaderGetAttribute(reading->reader, BAD_CAST name);
    char *end = NULL;
    const double value = text ? strtod((char *)text, &end) : fallback;
    const bool is_sound = !text || (end != (char *)text && !*end && value >= 0 &&
                                    value == floor(value) && value < UINT32_MAX);
    xmlFree(text);
    return is_sound ? value : NAN;
}

/* The element's text, as exactly `count` numbers. */
static bool read_numbers(struct reading *reading, double *numbers, size_t count)
{
    xmlChar *text = xmlTextReaderReadString(reading->reader);
    char *next = (char *)text, *end = next;
    size_t found = 0;
    for (; text && found < count; found++, next = end) {
        numbers[found] = strtod(next, &end);
        if (end == next || !isfinite(numbers[found]))
            break;
    }
    const bool is_whole = text && found == count && !end[strspn(end, SPACES)];
    xmlFree(text);
    return is_whole ||
           refuse(reading, "the element has too few or too many numbers, or something else");
}

static bool start_vector(struct reading *reading)
{
    struct alpha_vectors *policy = reading->policy;
    const double action = attribute(reading, "action", NAN),
                 observed = attribute(reading, "obsValue", 0);
    if (isnan(action) || !(observed < (double)policy->observed_count))
        return refuse(reading, "a vector needs an action, and an obsValue below numObsValue");
    if (policy->count == reading->room) {
        reading->room = 2 * reading->room + 1;
        double *values =
            reallocarray(policy->values, reading->room, policy->length * sizeof *values);
        uint32_t *actions = reallocarray(policy->actions, reading->room, sizeof *actions);
        uint32_t *all_observed =
            reallocarray(policy->observed, reading->room, sizeof *all_observed);
        policy->observed = all_observed ? all_observed : policy->observed;
        policy->values = values ? values : policy->values;
        policy->actions = actions ? actions : policy->actions;
        if (!values || !actions || !all_observed)
            return refuse(reading, "not enough memory");
    }
    memset(policy->values + policy->count * policy->length, 0, policy->length * sizeof(double));
    policy->observed[policy->count] = (uint32_t)observed;
    policy->actions[policy->count++] = (uint32_t)action;
    return true;
}

static bool read_element(struct reading *reading, const char *name)
{
    struct alpha_vectors *policy = reading->policy;
    if (!strcmp(name, "AlphaVector")) {
        reading->promised = attribute(reading, "numVectors", NAN);
        if (attribute(reading, "numObsValue", 1) != (double)policy->observed_count)
            return refuse(reading, "numObsValue is not the model's number of fully observed "
                                   "values; is the policy for another model?");
        return attribute(reading, "vectorLength", NAN) == (double)policy->length ||
               refuse(reading,
                      "vectorLength is not the model's number of hidden states; is the policy "
                      "for another model?");
    }
    if (!strcmp(name, "Vector"))
        return start_vector(reading) &&
               read_numbers(reading, policy->values + (policy->count - 1) * policy->length,
                            policy->length);
    if (!strcmp(name, "SparseVector"))
        return start_vector(reading);
    if (!strcmp(name, "pomdpx"))
        return refuse(reading, "this is a POMDPX model, not a policy");
    if (strcmp(name, "Entry") != 0)
        return !strcmp(name, "Policy") ||
               refuse(reading, "this element is not part of a SARSOP policy");
    double entry[2];
    if (!read_numbers(reading, entry, 2) || !policy->count || entry[0] < 0 ||
        entry[0] >= (double)policy->length || entry[0] != floor(entry[0]))
        return refuse(reading, "an Entry of a SparseVector is a state's index and a value");
    policy->values[(policy->count - 1) * policy->length + (size_t)entry[0]] = entry[1];
    return true;
}

/* libxml2 refuses a text of over 10 MB, which a vector of many states is. The option that allows
 * it also lifts the guards on entities, so it is only for a file that declares none. */
static int size_option(int file, size_t length)
{
    char head[1024] = "";
    if (length < XML_MAX_TEXT_LENGTH / LONGEST_NUMBER || pread(file, head, sizeof head - 1, 0) < 0)
        return 0;
    return strstr(head, "<AlphaVector") && !strstr(head, "<!") ? XML_PARSE_HUGE : 0;
}

bool read_policy(const char *path, struct alpha_vectors *policy, migrad_error *error)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    // no entity is expanded, and nothing is fetched
    struct reading reading = {file < 0 ? NULL
                                       : xmlReaderForFd(file, NULL, NULL,
                                                        XML_PARSE_NONET | XML_PARSE_BIG_LINES |
                                                            size_option(file, policy->length)),
                              policy, NAN, .line = 1};
    if (reading.reader)
        xmlTextReaderSetErrorHandler(reading.reader, on_error, &reading);
    else
        refuse(&reading, strerror(errno));
    while (!*reading.cause && xmlTextReaderRead(reading.reader) == 1) {
        if (xmlTextReaderNodeType(reading.reader) == XML_READER_TYPE_ELEMENT && !*reading.cause) {
            reading.line = (int)xmlGetLineNo(xmlTextReaderCurrentNode(reading.reader));
            read_element(&reading, (const char *)xmlTextReaderConstLocalName(reading.reader));
        }
    }
    if (!policy->count || (!isnan(reading.promised) && reading.promised != (double)policy->count))
        refuse(&reading, "there are no vectors, or not as many as numVectors says");
    xmlFreeTextReader(reading.reader);
    if (file >= 0)
        close(file);
    snprintf(error->message, sizeof error->message, "%s:%d: %s", path, reading.line, reading.cause);
    return !*reading.cause;
}
