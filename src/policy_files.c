#include "policy_files.h"

#include "model_files.h"
#include "modules.h"
#include "paths.h"

#include <dirent.h>
#include <unistd.h>

bool has_sarsop_name(const char *path)
{
    return has_extension(path, "policy") || has_extension(path, "policyx");
}

static bool exists(const char *path)
{
    return !access(path, F_OK);
}

static migrad_policy *load_alpha(const migrad_pomdp *model, const char *path, size_t stages)
{
    migrad_policy_files files = {sizeof files, path, NULL, stages};
    // if the stages end early, their graphs show whether the solve had converged
    if (stages && has_extension(path, "alpha") && !exists(text("%s%zu", path, stages))) {
        const char *graph = text("%.*spg", (int)(strlen(path) - strlen("alpha")), path);
        files.graph = exists(text("%s1", graph)) ? graph : NULL;
    }
    migrad_policy *policy;
    migrad_error error;
    const migrad_status status = migrad_policy_read(model, &files, &policy, &error);
    if (status == MIGRAD_ERR_FORMAT && has_sarsop_name(path))
        quit(
            BAD_INPUT,
            "%s:1: this is not XML, as a SARSOP policy is; the older text with braces is not read. "
            "Nor is it an .alpha file (%s)",
            path, error.message);
    if (status == MIGRAD_ERR_IO && stages)
        quit(BAD_INPUT, "%s; --horizon %zu needs the stages that --save_all true writes",
             error.message, stages);
    if (status != MIGRAD_OK)
        quit(BAD_INPUT, "%s", error.message);
    return policy;
}

migrad_policy *load_policy(const migrad_pomdp *model, const char *path, size_t stages)
{
    if (!is_xml(path, has_sarsop_name(path)))
        return load_alpha(model, path, stages);
    migrad_policy *policy;
    const size_t observed = migrad_pomdp_observed_count(model);
    struct alpha_vectors read = {migrad_pomdp_count(model, MIGRAD_STATES) / observed, observed};
    migrad_error error;
    if (!xml()->read_policy(path, &read, &error))
        quit(BAD_INPUT, "%s", error.message);
    if (migrad_policy_create_hidden(model, read.values, read.actions, read.observed, read.count,
                                    &policy, &error) != MIGRAD_OK)
        quit(BAD_INPUT, "%s: %s", path, error.message);
    free(read.values);
    free(read.actions);
    free(read.observed);
    return policy;
}

static migrad_status put_policy(FILE *stream, void *vectors, migrad_error *error)
{
    return xml()->write_policy(stream, vectors, error) ? MIGRAD_OK : MIGRAD_ERR_IO;
}

/* The next vector to write. */
struct cursor {
    const migrad_policy *policy;
    uint32_t observed;
    size_t vector;
};

static void next_vector(void *context, double *values, uint32_t *action, uint32_t *observed)
{
    struct cursor *at = context;
    while (at->vector == migrad_policy_hidden_count(at->policy, at->observed))
        *at = (struct cursor){at->policy, at->observed + 1, 0};
    *observed = at->observed;
    MUST(migrad_policy_hidden_vector(at->policy, at->observed, at->vector++, values, action,
                                     &failure));
}

void save_sarsop_policy(const migrad_pomdp *model, const migrad_policy *policy, const char *path)
{
    const size_t observed_count = migrad_pomdp_observed_count(model);
    struct vector_source all = {migrad_pomdp_count(model, MIGRAD_STATES) / observed_count,
                                observed_count, 0, next_vector, &(struct cursor){policy}};
    for (uint32_t observed = 0; observed < observed_count; observed++)
        all.count += migrad_policy_hidden_count(policy, observed);
    xml(); // quits now if it is missing, and not with a file half written
    MUST(migrad_file_replace(path, put_policy, &all, &failure));
}

static const char *stage_path(const char *prefix, const char *extension, size_t stage)
{
    return text("%s.%s%.0zu", prefix, extension, stage);
}

/* The stage that a file of this name holds, or 0. */
static size_t stage_of(const char *name, const char *base)
{
    const size_t length = strlen(base);
    if (strncmp(name, base, length) != 0)
        return 0;
    name += length;
    const char *digits = !strncmp(name, ".alpha", 6) ? name + 6
                         : !strncmp(name, ".pg", 3)  ? name + 3
                                                     : "";
    return *digits != '0' && !digits[strspn(digits, "0123456789")] ? strtoull(digits, NULL, 10) : 0;
}

/* Calls `take` for each file at the prefix that holds a stage after the `first` ones. */
static void each_stage(const char *prefix, size_t first, void (*take)(const char *path))
{
    const char *slash = strrchr(prefix, '/'), *base = slash ? slash + 1 : prefix,
               *folder = text("%.*s", (int)(base - prefix), prefix);
    DIR *listing = opendir(*folder ? folder : ".");
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (stage_of(entry->d_name, base) > first)
            take(text("%s%s", folder, entry->d_name));
    }
    if (listing)
        closedir(listing);
}

void declare_policy(const char *prefix, bool has_stages)
{
    if (has_sarsop_name(prefix)) {
        declare_output(prefix);
        return;
    }
    declare_output(stage_path(prefix, "alpha", 0));
    declare_output(stage_path(prefix, "pg", 0));
    if (has_stages)
        each_stage(prefix, 0, declare_output);
}

void save_policy(const migrad_pomdp *model, const migrad_policy *policy, const char *prefix,
                 bool has_graph, size_t stages)
{
    if (has_sarsop_name(prefix)) {
        save_sarsop_policy(model, policy, prefix);
        return;
    }
    const char *graph = stage_path(prefix, "pg", 0);
    migrad_policy_files files = {sizeof files, stage_path(prefix, "alpha", 0),
                                 has_graph ? graph : NULL};
    MUST(migrad_policy_write(policy, &files, &failure));
    files.stages = stages;
    if (stages)
        MUST(migrad_policy_write(policy, &files, &failure));
    if (!has_graph)
        withdraw_output(graph);
    each_stage(prefix, stages, stages ? withdraw_output : remove_stale);
}
