/* The writers of .alpha and .pg files. */
#include "core/status.h"
#include "pomdp/formats/text.h"
#include "pomdp/policy.h"

#include <limits.h>

struct subject {
    const migrad_policy *policy;
    const struct stage *stage;
};

static migrad_status put_vectors(FILE *stream, void *context, migrad_error *error)
{
    (void)error;
    const struct subject *subject = context;
    const struct alpha_matrix *matrix = &subject->stage->matrix;
    for (size_t vector = 0; vector < matrix->count; vector++) {
        fprintf(stream, "%u\n", subject->stage->actions[vector]);
        for (uint32_t state = 0; state < subject->policy->model->states; state++) {
            double value;
            migrad_policy_copy_out(subject->policy, subject->stage, vector, &state, 1, &value);
            char text[NUMBER_SIZE + 1], *end = migrad_format_number(text, value);
            *end++ = ' ';
            fwrite_unlocked(text, 1, (size_t)(end - text), stream);
        }
        fputs("\n\n", stream);
    }
    return MIGRAD_OK;
}

static migrad_status put_graph(FILE *stream, void *context, migrad_error *error)
{
    (void)error;
    const struct subject *subject = context;
    const uint32_t *successor = subject->stage->successors;
    for (size_t node = 0; node < subject->stage->matrix.count; node++) {
        fprintf(stream, "%zu %u  ", node, subject->stage->actions[node]);
        for (size_t i = 0; i < subject->policy->model->observations; i++, successor++) {
            if (*successor == MIGRAD_ANY)
                fputs("- ", stream);
            else
                fprintf(stream, "%u ", *successor);
        }
        putc('\n', stream);
    }
    return MIGRAD_OK;
}

static migrad_status write_file(const char *stem, size_t stage, migrad_writer writer,
                                const struct subject *subject, migrad_error *error)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s%.0zu", stem, stage);
    return migrad_text_write(path, writer, subject, error);
}

migrad_status migrad_policy_write(const migrad_policy *policy, const migrad_policy_files *files,
                                  migrad_error *error)
{
    migrad_policy_files own;
    TRY(migrad_adopt(&own, sizeof own, files, "policy files", error));
    if (!policy || !own.alpha || own.stages > policy->stages.count)
        return REFUSE(error,
                      "need a policy that has the stages asked for, and the path of the vectors");
    if (own.graph && !stage_for(policy, 0)->successors)
        return REFUSE(error, "the policy has no graph to write");
    for (size_t stage = own.stages > 0; stage <= own.stages; stage++) {
        const struct subject subject = {policy, stage_for(policy, stage)};
        TRY(write_file(own.alpha, stage, put_vectors, &subject, error));
        if (own.graph)
            TRY(write_file(own.graph, stage, put_graph, &subject, error));
    }
    return MIGRAD_OK;
}
