#include "model_files.h"

#include "joint_tables.h"
#include "modules.h"

#include <ctype.h>
#include <sys/stat.h>

bool is_xml(const char *path, bool by_name)
{
    struct stat facts;
    FILE *file = !stat(path, &facts) && S_ISREG(facts.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return by_name;
    int first;
    do // a byte-order mark has only high bytes, and UTF-16 has zeros
        first = getc(file);
    while (first != EOF && (isspace(first) || first > 127 || !first) && ftell(file) < BUFSIZ);
    fclose(file);
    return first == '<';
}

/* The library would assume as much, but SARSOP needs a start table for every state variable. */
static void add_uniform_starts(struct pomdpx *file)
{
    bool *has_start = keep(file->variable_count, sizeof *has_start);
    for (size_t i = 0; i < file->table_count; i++) {
        const struct pomdpx_table *table = &file->tables[i];
        if (table->kind == MIGRAD_START_FACTOR)
            has_start[table->columns[table->width - 1]] = true;
    }
    file->tables =
        resize(file->tables, file->table_count + file->variable_count, sizeof *file->tables);
    for (uint32_t index = 0; index < file->variable_count; index++) {
        if (has_start[index] || file->variables[index].set != MIGRAD_STATES)
            continue;
        uint32_t *key = resize(NULL, 1, sizeof *key);
        double *value = resize(NULL, 1, sizeof *value);
        *key = MIGRAD_ANY;
        *value = 1 / (double)file->variables[index].value_count;
        file->tables[file->table_count++] =
            (struct pomdpx_table){MIGRAD_START_FACTOR, {index}, 1, 1, key, value, 1};
    }
}

/* Quits with the library's message, at the line of the table that it blames. */
static void blame_table(const char *path, const struct pomdpx *file, const migrad_error *error)
{
    static const char FACTORS[] = "factors.";
    const char *field = migrad_error_field(error);
    if (strncmp(field, FACTORS, strlen(FACTORS)) != 0)
        quit(BAD_INPUT, "%s: %s", path, error->message);
    const struct pomdpx_table *table = &file->tables[strtoul(field + strlen(FACTORS), NULL, 10)];
    quit(BAD_INPUT, "%s:%d: <%s>: %s", path, table->line, table->children ? "CondProb" : "Func",
         error->message);
}

static migrad_pomdp *create_model(const char *path, const struct pomdpx *file)
{
    migrad_factor *factors = keep(file->table_count, sizeof *factors);
    for (size_t i = 0; i < file->table_count; i++) {
        const struct pomdpx_table *table = &file->tables[i];
        factors[i] = (migrad_factor){sizeof *factors, table->kind,   table->columns, table->width,
                                     table->keys,     table->values, table->count};
    }
    const migrad_factored_options options = {sizeof options,       file->variables,
                                             file->variable_count, factors,
                                             file->table_count,    file->discount};
    migrad_pomdp *model;
    migrad_error error;
    if (migrad_pomdp_create_factored(&options, &model, &error) != MIGRAD_OK)
        blame_table(path, file, &error);
    return model;
}

migrad_pomdp *load_model(const char *path, double discount, struct pomdpx *tables)
{
    migrad_pomdp *model;
    struct pomdpx file = {0};
    if (is_xml(path, has_extension(path, "pomdpx"))) {
        file = xml()->read_model(path, &(struct tool_calls){quit, keep, resize});
        file.discount = discount < 0 ? file.discount : discount;
        if (isnan(file.discount))
            quit(BAD_INPUT, "%s: <pomdpx>: needs a <Discount>, or give --discount", path);
        split_joint_tables(&file, path);
        add_uniform_starts(&file);
        model = create_model(path, &file);
    } else {
        MUST(migrad_pomdp_read(path, discount < 0 ? NULL : &discount, &model, &failure));
    }
    if (tables)
        *tables = file;
    else
        free_tables(&file);
    return model;
}

void free_tables(struct pomdpx *tables)
{
    for (size_t i = 0; i < tables->table_count; i++) {
        free(tables->tables[i].keys);
        free(tables->tables[i].values);
    }
    free(tables->tables);
}
