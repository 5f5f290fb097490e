/* migrad pomdp convert */
#include "arguments.h"
#include "commands.h"
#include "flat_tables.h"
#include "model_files.h"
#include "modules.h"
#include "output.h"
#include "paths.h"
#include "warnings.h"

static migrad_status put_model(FILE *stream, void *tables, migrad_error *error)
{
    return xml()->write_model(stream, tables, error) ? MIGRAD_OK : MIGRAD_ERR_IO;
}

/* Whether the fully observed variables may start at more than one value. */
static bool has_random_observed_start(const migrad_pomdp *model)
{
    const size_t states = migrad_pomdp_count(model, MIGRAD_STATES),
                 hidden = states / migrad_pomdp_observed_count(model);
    const double *start = migrad_pomdp_start(model);
    size_t first = 0, last = states - 1;
    while (start[first] == 0)
        first++;
    while (start[last] == 0)
        last--;
    return first / hidden != last / hidden;
}

void pomdp_convert(int argc, char **argv)
{
    double discount = -1;
    const struct flag flags[] = {
        {"discount", "D", "in place of the file's", .amount = &discount},
        {0},
    };
    struct command_line line = {"pomdp convert MODEL OUT",
                                "Writes a model as .POMDP or .pomdpx, by the extension of OUT.",
                                .least = 2, .most = 2, .ends_with_output = true};
    read_arguments(argc, argv, flags, &line);
    const char *out = line.files[1];
    const bool wants_xml = has_extension(out, "pomdpx");
    if (!wants_xml && !has_extension(out, "pomdp"))
        quit(BAD_USAGE, "%s: the output's name must end in .POMDP or .pomdpx", out);
    if (discount > 1)
        quit(BAD_USAGE, "--discount is %g, outside [0, 1]", discount);
    declare_output(out);

    struct pomdpx tables;
    migrad_pomdp *model = load_model(line.files[0], discount, &tables);
    if (wants_xml) {
        if (!tables.variable_count)
            tables = flat_tables(model);
        xml(); // quits now if it is missing, and not with a file half written
        MUST(migrad_file_replace(out, put_model, &tables, &failure));
    } else {
        MUST(migrad_pomdp_write(model, out, &failure));
        if (has_random_observed_start(model))
            warn_of("input",
                    "a .POMDP file cannot say that the random start of the fully observed "
                    "variables is known, so the value of %s may be lower",
                    out);
    }
    if (line.json) {
        json_t *result = json_object();
        put_count(result, "states", migrad_pomdp_count(model, MIGRAD_STATES));
        put_count(result, "actions", migrad_pomdp_count(model, MIGRAD_ACTIONS));
        put_count(result, "observations", migrad_pomdp_count(model, MIGRAD_OBSERVATIONS));
        print_json(result);
        json_decref(result);
    }
    free_tables(&tables);
    migrad_pomdp_destroy(model);
}
