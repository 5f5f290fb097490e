#include "policy_files.h"

#include "modules.h"

migrad_policy *load_policy(const migrad_pomdp *model, const char *path, size_t stages)
{
    migrad_policy *policy;
    if (!has_extension(path, "policy")) {
        MUST(migrad_policy_read(
            model, &(migrad_policy_files){sizeof(migrad_policy_files), path, NULL, stages}, &policy,
            &failure));
        return policy;
    }
    struct alpha_vectors read = {migrad_pomdp_count(model, MIGRAD_STATES)};
    migrad_error error;
    if (!xml()->read_policy(path, &read, &error))
        quit(BAD_INPUT, "%s", error.message);
    if (migrad_policy_create(model, read.values, read.actions, read.count, &policy, &error) !=
        MIGRAD_OK)
        quit(BAD_INPUT, "%s: %s", path, error.message);
    free(read.values);
    free(read.actions);
    return policy;
}

static migrad_status put_policy(FILE *stream, void *vectors, migrad_error *error)
{
    return xml()->write_policy(stream, vectors, error) ? MIGRAD_OK : MIGRAD_ERR_IO;
}

void save_sarsop_policy(const migrad_pomdp *model, const migrad_policy *policy, const char *path)
{
    struct alpha_vectors all = {migrad_pomdp_count(model, MIGRAD_STATES),
                                migrad_policy_count(policy, 0)};
    all.values = keep(all.count, all.states * sizeof *all.values);
    all.actions = keep(all.count, sizeof *all.actions);
    for (size_t i = 0; i < all.count; i++)
        MUST(migrad_policy_vector(policy, 0, i, all.values + i * all.states, &all.actions[i],
                                  &failure));
    xml(); // quits now if it is missing, and not with a file half written
    MUST(migrad_file_replace(path, put_policy, &all, &failure));
}
