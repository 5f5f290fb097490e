#include "arguments.h"

#include "paths.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <sched.h>

enum { MAX_FLAGS = 48, FIRST_FLAG = 256 };

static void store(const struct flag *flag, const char *value)
{
    char *end = NULL;
    errno = 0;
    if (flag->on) {
        *flag->on = true;
    } else if (flag->text) {
        *flag->text = value;
    } else if (flag->texts) {
        struct word_list *list = flag->texts;
        const char **longer = keep(list->count + 1, sizeof *longer);
        for (size_t i = 0; i <= list->count; i++)
            longer[i] = i < list->count ? list->at[i] : value;
        *list = (struct word_list){longer, list->count + 1};
    } else if (flag->count) {
        *flag->count = strtoull(value, &end, 10);
        if (!isdigit((unsigned char)*value) || *end || errno || *flag->count == UINT64_MAX)
            quit(BAD_USAGE, "--%s needs a whole number, not '%s'", flag->name, value);
    } else if (flag->amount) {
        *flag->amount = strtod(value, &end);
        if (end == value || *end || !isfinite(*flag->amount) || *flag->amount < 0)
            quit(BAD_USAGE, "--%s needs a number that is not negative, not '%s'", flag->name,
                 value);
    } else if (flag->choice) {
        *flag->choice = find_word(value, flag->choices);
        if (*flag->choice < 0)
            quit(BAD_USAGE, "--%s is %s, not '%s'", flag->name, list_words(flag->choices), value);
    }
}

static void print_help(const struct command_line *line, const struct flag *flags, size_t count)
{
    printf("Usage: migrad %s [OPTION]...\n%s\n\n", line->usage, line->summary);
    for (const struct flag *flag = flags; flag < flags + count; flag++) {
        if (flag->help)
            printf("  %-22s %s%s\n",
                   text("%s%s %s", flag->name[1] ? "--" : "-", flag->name,
                        flag->argument ? flag->argument : ""),
                   flag->help, flag->choices ? list_words(flag->choices) : "");
    }
}

static void read_flags(int argc, char **argv, const struct flag *flags, size_t count)
{
    struct option options[MAX_FLAGS + 1] = {{0}};
    for (size_t i = 0; i < count; i++)
        options[i] = (struct option){flags[i].name, flags[i].on ? no_argument : required_argument,
                                     NULL, FIRST_FLAG + (int)i};
    // one dash or two, since pomdp-solve's flags have one
    for (int found; (found = getopt_long_only(argc, argv, ":", options, NULL)) != -1;) {
        if (found < FIRST_FLAG)
            quit(BAD_USAGE,
                 found == ':' ? "%s needs a value" : "%s is not an option of this command",
                 argv[optind - 1]);
        store(&flags[found - FIRST_FLAG], optarg);
    }
}

void read_arguments(int argc, char **argv, const struct flag *flags, struct command_line *line)
{
    static const char *const ISAS[] = {"best", "baseline", "avx2", "avx512", NULL};
    bool help = false;
    int isa = 0;
    const struct flag common[] = {
        {"json", NULL, "print JSON", .on = &line->json},
        {"timing", NULL, "add times to the JSON", .on = &line->timing},
        {"threads", "N", "threads to use (default: all cores)", .count = &line->threads},
        {"isa", "SET", "vector instructions: ", .choice = &isa, .choices = ISAS},
        {"help", NULL, "print this help", .on = &help},
    };
    struct flag all[MAX_FLAGS];
    size_t count = 0;
    for (; flags[count].name; count++)
        all[count] = flags[count];
    memcpy(all + count, common, sizeof common);
    count += LENGTH(common);
    read_flags(argc, argv, all, count);
    if (help) {
        print_help(line, all, count);
        exit(0);
    }
    const size_t given = (size_t)(argc - optind);
    if (given < line->least || given > line->most)
        quit(BAD_USAGE, "usage: migrad %s", line->usage);
    line->files = keep(given + 1, sizeof *line->files);
    memcpy(line->files, argv + optind, given * sizeof *argv);
    for (size_t i = 0; i + line->ends_with_output < given; i++)
        declare_input(line->files[i]);
    line->isa = (migrad_isa)isa;
    if (!migrad_isa_available(line->isa))
        quit(BAD_USAGE, "this processor lacks %s", ISAS[isa]);
    cpu_set_t cores;
    if (!line->threads)
        line->threads =
            sched_getaffinity(0, sizeof cores, &cores) ? 1 : (uint64_t)CPU_COUNT(&cores);
    line->threads = line->threads < 256 ? line->threads : 256;
}
