/* migrad pomdp solve */
#include "arguments.h"
#include "commands.h"
#include "model_files.h"
#include "output.h"
#include "paths.h"
#include "policy_files.h"
#include "warnings.h"

#include <float.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

static const char *const STOPS[] = {"",           "horizon",      "converged",
                                    "time_limit", "memory_limit", "cancelled"};

/* pomdp-solve's exact methods all give the value function that incremental pruning does. */
static const char *const METHODS[] = {"auto",    "incprune", "point", "witness", "enum",
                                      "twopass", "linsup",   "grid",  NULL};
enum { GRID = LENGTH(METHODS) - 2 };

/* Even the briefest time limit leaves this many seconds to read the model, and so gives a policy.
 */
static const double LEAST_READING_TIME = 0.5;

struct request {
    struct command_line line;
    migrad_solve_options options;
    double discount;
    const char *prefix, *terminal, *warm_start, *sarsop_policy, *output;
    int save_all;
    bool asks_for_grid;
};

static volatile sig_atomic_t interrupted;

static void interrupt(int signal)
{
    interrupted = signal;
}

static void give_up_reading(int signal)
{
    static const char MESSAGE[] = "migrad: the time limit ran out while the model was being read\n";
    (void)signal;
    (void)!write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1);
    _exit(BAD_INPUT);
}

/* A timer also ends a read that waits on a pipe. 0 cancels it. */
static void limit_reading(double seconds)
{
    const double bounded = seconds > 0 ? fmin(fmax(seconds, LEAST_READING_TIME), INT32_MAX) : 0;
    const struct itimerval timer = {
        .it_value = {(time_t)bounded, (suseconds_t)(1e6 * fmod(bounded, 1))}};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_up_reading}, NULL);
    setitimer(ITIMER_REAL, &timer, NULL);
}

/* As pomdp-solve: the model's path without its extension, then the process's id. */
static const char *default_prefix(const char *model)
{
    const char *dot = strrchr(model, '.');
    const size_t length = dot && !strchr(dot, '/') ? (size_t)(dot - model) : strlen(model);
    return text("%.*s-%d", (int)length, model, (int)getpid());
}

static bool on_progress(const migrad_solve_report *report, void *shown)
{
    if (report->seconds > *(double *)shown + 0.2) {
        *(double *)shown = report->seconds;
        show_progress("%.1f s: iteration %zu, %zu vectors, value %.6g", report->seconds,
                      (size_t)report->iterations, (size_t)report->vectors, report->value);
    }
    return !interrupted;
}

static void read_request(int argc, char **argv, struct request *request)
{
    static const char *const VARIANTS[] = {"normal", "restricted_region", "generalized", NULL};
    static const char *const CRITERIA[] = {"weak", "exact", "bellman", NULL};
    static const char *const TRUTHS[] = {"false", "true", NULL};
    migrad_solve_options *options = &request->options;
    const char *model = NULL, *unused;
    int method = 0, ignored = -1;
    double epsilon = -1, precision = -1, megabytes = 0, prune_epsilon = -1, stop_delta = -1,
           bytes = 0;
    const struct flag flags[] = {
        {"method", "M", "", .choice = &method, .choices = METHODS},
        {"horizon", "H", "steps to plan for (default: no end)", .count = &options->horizon},
        {"discount", "D", "in place of the file's", .amount = &request->discount},
        {"epsilon", "E", "the value that pruning may lose", .amount = &epsilon},
        {"precision", "E", "the error in value at which to stop", .amount = &precision},
        {"time-limit", "SECONDS", "then give the best so far, as Ctrl-C does",
         .amount = &options->time_limit},
        {"memory-limit", "MB", "the same, for memory (default: half the machine's)",
         .amount = &megabytes},
        {"o", "PREFIX", "write PREFIX.alpha and, if exact, PREFIX.pg; or NAME.policy, for SARSOP",
         .text = &request->prefix},
        {"output", "FILE", "write SARSOP's XML, whatever the name",
         .text = &request->sarsop_policy},
        {"warm-start", "POLICY", "improve on a policy of an earlier solve",
         .text = &request->warm_start},
        {"terminal_values", "FILE", "an .alpha file: the values when no step is left",
         .text = &request->terminal},
        {"save_all", "B", "also write each stage: ", .choice = &request->save_all,
         .choices = TRUTHS},
        // pomdpsol's names
        {"timeout", .amount = &options->time_limit},
        {"memory", .amount = &megabytes},
        {"p", .amount = &precision},
        // pomdp-solve's
        {"pomdp", .text = &model},
        {"stdout", .text = &request->output},
        {"time_limit", .amount = &options->time_limit},
        {"stop_delta", .amount = &stop_delta},
        {"memory_limit", .amount = &bytes},
        {"prune_epsilon", .amount = &prune_epsilon},
        {"lp_epsilon", .amount = &(double){0}},
        {"rand_seed", .text = &unused},
        {"fg_save", .choice = &(int){0}, .choices = TRUTHS},
        {"fg_points", .count = &(uint64_t){0}},
        {"fg_type", .text = &unused},
        {"grid_filename", .text = &unused},
        {"stop_criteria", .choice = &ignored, .choices = CRITERIA},
        {"inc_prune", .choice = &ignored, .choices = VARIANTS},
        {0},
    };
    read_arguments(argc, argv, flags, &request->line);
    if (!model == !request->line.files[0])
        quit(BAD_USAGE, "usage: migrad %s", request->line.usage);
    declare_input(model);
    if (model && !request->prefix)
        request->prefix = default_prefix(model);
    if (request->save_all && (!request->prefix || has_sarsop_name(request->prefix)))
        quit(BAD_USAGE, "--save_all needs -o PREFIX; a .policy file holds one stage");
    if (request->discount > 1)
        quit(BAD_USAGE, "--discount is %g, outside [0, 1]", request->discount);
    request->line.files[0] = model ? model : request->line.files[0];
    const bool asks_as_pomdp_solve = model || ignored >= 0 || stop_delta >= 0;
    options->method = method > MIGRAD_POINT_BASED || (!method && asks_as_pomdp_solve)
                          ? MIGRAD_INCREMENTAL_PRUNING
                          : (migrad_method)method;
    options->isa = request->line.isa;
    options->threads = request->line.threads;
    options->keep_stages = (uint64_t)request->save_all;
    request->asks_for_grid = method == GRID;
    if (request->asks_for_grid && !options->horizon && !request->terminal) {
        options->method = MIGRAD_AUTOMATIC;
        options->keep_stages = 0;
        options->needs_graph = request->prefix && !has_sarsop_name(request->prefix);
    }
    // pomdp-solve's manual says bytes, but no process fits in less than a million
    if (bytes > 0)
        megabytes = bytes < 1e6 ? bytes : bytes / 0x1p20;
    epsilon = fmax(epsilon, prune_epsilon);
    precision = stop_delta > 0 ? stop_delta : precision;
    options->memory_limit = (uint64_t)fmin(megabytes * 0x1p20, 0x1p60);
    // to the library, 0 is the default
    options->epsilon = epsilon < 0 ? 0 : fmax(epsilon, 1e-290);
    options->precision = precision < 0 ? 0 : fmax(precision, 1e-15);
}

struct outcome {
    const struct request *request;
    const migrad_pomdp *model;
    const migrad_solve_report *report;
};

static migrad_status write_report(FILE *stream, void *context, migrad_error *error)
{
    (void)error;
    const struct outcome *outcome = context;
    const struct request *request = outcome->request;
    const migrad_solve_report *report = outcome->report;
    static const char *const SETS[] = {"states", "actions", "observations"};
    json_t *result = json_object();
    for (migrad_pomdp_set set = MIGRAD_STATES; set <= MIGRAD_OBSERVATIONS; set++)
        put_count(result, SETS[set], migrad_pomdp_count(outcome->model, set));
    put(result, "method", json_string(METHODS[report->method]));
    put_number(result, "value", report->value);
    put_number(result, "lower", report->lower);
    put_number(result, "upper", report->upper);
    put_count(result, "vectors", report->vectors);
    put_count(result, "iterations", report->iterations);
    put(result, "stopped", json_string(STOPS[report->stopped]));
    if (request->line.timing)
        put(result, "seconds", json_pack("{sf}", "solve", report->seconds));
    if (request->line.json) {
        write_json(stream, result);
    } else {
        fprintf(stream, "value %.10g at the start belief\n", report->value);
        if (isfinite(report->upper - report->lower))
            fprintf(stream, "the optimum is between %.10g and %.10g (gap %.2g)\n", report->lower,
                    report->upper, report->upper - report->lower);
        fprintf(stream, "%s after %s of %s (stopped: %s)\n", counted(report->vectors, "vector"),
                counted(report->iterations, "iteration"), METHODS[report->method],
                STOPS[report->stopped]);
    }
    json_decref(result);
    return MIGRAD_OK;
}

/* Hours of solving should not end at a folder that is not there. */
static void declare_files(const struct request *request)
{
    declare_input(request->terminal);
    declare_input(request->warm_start);
    declare_output(request->sarsop_policy);
    declare_output(request->output);
    if (request->prefix)
        declare_policy(request->prefix, request->save_all);
}

/* An .alpha file spans every state, so vectors of the hidden ones alone go to SARSOP's format. */
static const char *compact_name(const struct request *request, const migrad_pomdp *model)
{
    if (!request->prefix || has_sarsop_name(request->prefix) || request->options.needs_graph ||
        migrad_pomdp_observed_count(model) == 1)
        return request->prefix;
    const char *name = text("%s.policy", request->prefix);
    declare_output(name);
    return name;
}

static void warn_of_grid(const migrad_solve_report *report)
{
    warn_of("input", "-method grid uses no grid here, and ignores the -fg_ options: %s",
            report->method == MIGRAD_POINT_BASED
                ? "the point-based method ran, which chooses its own beliefs"
                : "the exact method ran, as it does before the point-based one if there is a "
                  "horizon or the model is small");
}

void pomdp_solve(int argc, char **argv)
{
    double shown = 0;
    struct request request = {
        {"pomdp solve MODEL",
         "Solves a .POMDP or POMDPX file. It also takes the everyday flags of pomdp-solve,\n"
         "and pomdpsol's --timeout, --memory and -p.",
         .most = 1},
        {sizeof request.options, .progress = on_progress, .user_data = &shown},
        .discount = -1,
    };
    const double began = seconds_now();
    read_request(argc, argv, &request);
    declare_files(&request);

    limit_reading(request.options.time_limit);
    migrad_pomdp *model = load_model(request.line.files[0], request.discount, NULL);
    migrad_policy *terminal = request.terminal ? load_policy(model, request.terminal, 0) : NULL;
    migrad_policy *warm_start =
        request.warm_start ? load_policy(model, request.warm_start, 0) : NULL;
    limit_reading(0);
    const char *compact = compact_name(&request, model);
    // a second Ctrl-C ends the tool at once
    const struct sigaction action = {.sa_handler = interrupt,
                                     .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);

    migrad_solve_options *options = &request.options;
    options->terminal = terminal;
    options->warm_start = warm_start;
    // the limits are on the whole process
    struct rusage usage;
    if (options->memory_limit && !getrusage(RUSAGE_SELF, &usage))
        options->memory_limit =
            (uint64_t)fmax((double)options->memory_limit - 1024.0 * (double)usage.ru_maxrss, 1);
    if (options->time_limit > 0)
        options->time_limit = fmax(options->time_limit - (seconds_now() - began), DBL_MIN);

    migrad_solve_report report = {.size = sizeof report};
    migrad_policy *policy;
    migrad_error error;
    if (migrad_pomdp_solve(model, options, &policy, &report, &error) != MIGRAD_OK)
        quit(BAD_INPUT, "%s: %s", request.line.files[0], error.message);
    show_progress("%s", "");
    if (request.asks_for_grid)
        warn_of_grid(&report);
    if (request.prefix && !has_sarsop_name(request.prefix) && report.method != MIGRAD_POINT_BASED &&
        !options->needs_graph && report.stopped > MIGRAD_STOP_CONVERGED)
        warn_of("input",
                "the solve was cut short, so %s.pg is only one step of a longer plan; follow the "
                "vectors in %s.alpha",
                request.prefix, request.prefix);
    if (request.prefix)
        save_policy(model, policy, report.method == MIGRAD_POINT_BASED ? compact : request.prefix,
                    report.method != MIGRAD_POINT_BASED || options->needs_graph,
                    options->keep_stages ? migrad_policy_stages(policy) : 0);
    if (request.sarsop_policy)
        save_sarsop_policy(model, policy, request.sarsop_policy);
    struct outcome outcome = {&request, model, &report};
    if (request.output)
        MUST(migrad_file_replace(request.output, write_report, &outcome, &failure));
    else
        write_report(stdout, &outcome, NULL);
    migrad_policy_destroy(policy);
    migrad_policy_destroy(terminal);
    migrad_policy_destroy(warm_start);
    migrad_pomdp_destroy(model);
}
