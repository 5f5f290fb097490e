/* Writes SARSOP's .policy files, a vector at a time. */
#include "module.h"

#include <libxml/xmlwriter.h>
#include <string.h>

enum { CACHE_BITS = 14 };

/* Printing a number is slow, and a policy repeats many, so their texts are cached. */
struct printed {
    uint64_t bits;
    char text[LONGEST_NUMBER];
};

static char *print_number(char *end, double value, struct printed *cache)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    struct printed *slot =
        &cache[bits * 0x9E3779B97F4A7C15U >> (64 - CACHE_BITS)]; // Fibonacci hash
    if (slot->bits != bits || !*slot->text) {
        slot->bits = bits;
        snprintf(slot->text, sizeof slot->text, "%.17g ", value);
    }
    return stpcpy(end, slot->text);
}

static int write_count(xmlTextWriter *writer, const char *name, size_t count)
{
    return xmlTextWriterWriteFormatAttribute(writer, BAD_CAST name, "%zu", count);
}

static int write_vectors(xmlTextWriter *writer, const struct vector_source *policy)
{
    char *text = malloc(policy->length * LONGEST_NUMBER + 1);
    double *values = calloc(policy->length, sizeof *values);
    struct printed *cache = calloc(1 << CACHE_BITS, sizeof *cache);
    int failures = text && values && cache ? 0 : -1;
    for (size_t vector = 0; failures >= 0 && vector < policy->count; vector++) {
        uint32_t action, observed;
        policy->next(policy->context, values, &action, &observed);
        char *end = text;
        for (size_t i = 0; i < policy->length; i++)
            end = print_number(end, values[i], cache);
        failures |= xmlTextWriterStartElement(writer, BAD_CAST "Vector");
        failures |= write_count(writer, "action", action);
        failures |= write_count(writer, "obsValue", observed);
        failures |= xmlTextWriterWriteRaw(writer, BAD_CAST text); // numbers need no escapes
        failures |= xmlTextWriterEndElement(writer);
    }
    free(text);
    free(values);
    free(cache);
    return failures;
}

bool write_policy(FILE *stream, const struct vector_source *policy, migrad_error *error)
{
    xmlTextWriter *writer = xmlNewTextWriter(xmlOutputBufferCreateFile(stream, NULL));
    int failures = xmlTextWriterSetIndent(writer, 1);
    failures |= xmlTextWriterStartDocument(writer, NULL, NULL, NULL);
    failures |= xmlTextWriterStartElement(writer, BAD_CAST "Policy");
    failures |= xmlTextWriterWriteAttribute(writer, BAD_CAST "version", BAD_CAST "0.1");
    failures |= xmlTextWriterWriteAttribute(writer, BAD_CAST "type", BAD_CAST "value");
    failures |= xmlTextWriterStartElement(writer, BAD_CAST "AlphaVector");
    failures |= write_count(writer, "vectorLength", policy->length);
    failures |= write_count(writer, "numObsValue", policy->observed_count);
    failures |= write_count(writer, "numVectors", policy->count);
    failures |= write_vectors(writer, policy);
    failures |= xmlTextWriterEndDocument(writer);
    xmlFreeTextWriter(writer);
    snprintf(error->message, sizeof error->message, "cannot write the policy as XML");
    return failures >= 0;
}
