#include "core/file.h"
#include "core/scalar.h"
#include "core/status.h"
#include "pomdp/formats/policy_file.h"

#include <float.h>
#include <limits.h>
#include <unistd.h>

/* A graph runs as a loop if that misses its vectors by at most this share, over all its steps.
 * With no discount, only rounding is allowed. */
static const double LOOP_ERROR = 1e-3, LOOP_ROUNDING = 1e-9;

/* Says what a file is, if it has a word where an .alpha file has an action's index. */
static migrad_status refuse_word(const migrad_pomdp *model, struct scanner scanner,
                                 migrad_error *error)
{
    const struct token word = scanner.token;
    migrad_scan_next(&scanner);
    const uint32_t action =
        migrad_names_find(&model->names[MIGRAD_ACTIONS], word.text, word.length);
    if (action != MIGRAD_ANY)
        return REFUSE(error,
                      "the action is given by its name, %.*s; an .alpha file needs its index, %u",
                      SHOWN(word), action);
    if (*word.text == '<')
        return REFUSE(error, "this is XML, not an .alpha file");
    if (scanner.token.kind == COLON)
        return REFUSE(error, "this looks like a model, not a policy");
    return REFUSE(error,
                  "an .alpha file gives each action by its index, not by a name such as '%.*s'",
                  SHOWN(word));
}

/* An action has a line to itself, which shows where a vector of the wrong length ends. */
static migrad_status scan_vectors(const migrad_pomdp *model, struct scanner *scanner,
                                  struct stage *stage, double *vector, migrad_error *error)
{
    const struct token *token = &scanner->token;
    for (size_t count = 0; token->kind != END || !count; count++) {
        const struct token action = *token;
        if (action.kind == WORD)
            return refuse_word(model, *scanner, error);
        if (action.kind != NUMBER || !action.is_index || action.number >= (double)model->actions)
            return REFUSE(error,
                          "expected one of the model's %zu actions and then its %zu states, but "
                          "found %.*s; is the policy for another model?",
                          model->actions, model->states, SHOWN(action));
        size_t line = action.line;
        for (size_t state = 0; state < model->states; state++, line = token->line) {
            migrad_scan_next(scanner);
            if (token->kind != NUMBER || !(fabs(token->number) < -NO_VECTOR / 2))
                return REFUSE(error,
                              "vector %zu has %zu values before %.*s, but the model has %zu states",
                              count, state, SHOWN(*token), model->states);
            if (state && token->line > line && token->is_index && scanner->next < scanner->end &&
                (*scanner->next == '\n' || *scanner->next == '\r'))
                return REFUSE(error, "vector %zu has %zu values, but the model has %zu states",
                              count, state, model->states);
            vector[state] = token->number;
        }
        migrad_scan_next(scanner);
        if (token->kind != END && token->line == line)
            return REFUSE(error, "vector %zu has more values than the model's %zu states", count,
                          model->states);
        stage->actions[count] = (uint32_t)action.number;
        matrix_append(&stage->matrix, vector, model->states);
    }
    return MIGRAD_OK;
}

migrad_status migrad_parse_alpha(migrad_policy *policy, struct scanner *scanner,
                                 migrad_error *error)
{
    const migrad_pomdp *model = policy->model;
    // counting the words bounds the number of vectors
    size_t tokens = 0;
    for (const char *c = scanner->token.text; c < scanner->end; c++)
        tokens += *c > ' ' && (c + 1 == scanner->end || c[1] <= ' ' || c[1] == '#');
    double *vector = malloc(model->states * sizeof *vector);
    struct stage *stage =
        vector ? migrad_policy_add_stage(policy, tokens / (model->states + 1) + 1, false) : NULL;
    const migrad_status status =
        stage ? scan_vectors(model, scanner, stage, vector, error) : NO_MEMORY(error, "the policy");
    free(vector);
    return status;
}

static migrad_status scan_node(const migrad_pomdp *model, struct scanner *scanner,
                               const struct stage *stage, size_t node, double targets,
                               migrad_error *error)
{
    const struct token *token = &scanner->token;
    const size_t line = token->line;
    for (size_t i = 0; i < 2 + model->observations; i++, migrad_scan_next(scanner)) {
        const bool is_none = migrad_token_is(token, "-") || migrad_token_is(token, "X") ||
                             (token->kind == NUMBER && token->number < 0);
        if (token->line != line ||
            !((token->kind == NUMBER && token->is_index) || (i >= 2 && is_none)))
            return REFUSE(error,
                          "node %zu of %zu needs its id, its action and %zu successors on one "
                          "line, but has %.*s",
                          node, stage->matrix.count, model->observations, SHOWN(*token));
        if (i < 2 && token->number != (i ? stage->actions[node] : (double)node))
            return REFUSE(error, "expected node %zu with action %u, as in the vectors' file", node,
                          stage->actions[node]);
        if (i >= 2 && !is_none && token->number >= targets)
            return REFUSE(error, "node %zu leads to node %.*s, which does not exist", node,
                          SHOWN(*token));
        if (i >= 2)
            stage->successors[node * model->observations + i - 2] =
                is_none ? MIGRAD_ANY : (uint32_t)token->number;
    }
    return MIGRAD_OK;
}

/* How far a stage's vectors are from one step of its graph into `next`, as a share of their size.
 */
static double residual(const migrad_pomdp *model, const struct stage *stage,
                       const struct alpha_matrix *next, double *scratch)
{
    const struct alpha_matrix *matrix = &stage->matrix;
    double *vector = scratch + model->states, largest = DBL_MIN, worst = 0;
    for (size_t i = 0; i < matrix->count * model->observations; i++) {
        if (stage->successors[i] != MIGRAD_ANY && stage->successors[i] >= next->count)
            return INFINITY;
    }
    for (size_t node = 0; node < matrix->count; node++) {
        migrad_back_up(model, stage->actions[node], next,
                       stage->successors + node * model->observations, 0, scratch, vector);
        for (size_t state = 0; state < model->states; state++) {
            largest = MAX(largest, fabs(vector[state]));
            worst = MAX(worst, fabs(vector[state] - matrix->values[state * matrix->stride + node]));
        }
    }
    return worst / largest;
}

migrad_status migrad_parse_graph(migrad_policy *policy, struct scanner *scanner, bool alone,
                                 migrad_error *error)
{
    const migrad_pomdp *model = policy->model;
    struct stage *stage = &policy->stages.at[policy->stages.count - 1];
    double *scratch;
    TAKE(&stage->pool, stage->successors, stage->matrix.count * model->observations);
    if (!TAKE(&stage->pool, scratch, 2 * model->states))
        return NO_MEMORY(error, "the graph");
    const struct alpha_matrix *before = policy->stages.count > 1 ? &stage[-1].matrix : NULL;
    for (size_t node = 0; node < stage->matrix.count; node++)
        TRY(scan_node(model, scanner, stage, node,
                      before ? (double)MAX(before->count, stage->matrix.count) : MIGRAD_ANY,
                      error));
    if (scanner->token.kind != END)
        return REFUSE(error,
                      "the graph has more than the %zu nodes of the vectors' file, or more than "
                      "the model's %zu observations",
                      stage->matrix.count, model->observations);
    // a finite-horizon graph names the vectors of the stage before, and a converged one its own
    const double as_loop = residual(model, stage, &stage->matrix, scratch),
                 as_step = before ? residual(model, stage, before, scratch) : 0;
    stage->has_settled = as_loop <= MAX(LOOP_ERROR * (1 - model->discount), LOOP_ROUNDING) ||
                         (as_loop < as_step && as_loop <= LOOP_ERROR);
    policy->is_closed = stage->has_settled && (alone || as_loop < as_step);
    if (!policy->is_closed && isinf(as_step))
        return REFUSE(error, "the graph leads to a node which does not exist in the stage before");
    if (alone && !policy->is_closed)
        stage->successors = NULL;
    return MIGRAD_OK;
}

static migrad_status read_file(migrad_policy *policy, const char *stem, size_t stage, bool is_graph,
                               migrad_error *error)
{
    char path[PATH_MAX], *text;
    size_t size;
    snprintf(path, sizeof path, "%s%.0zu", stem, stage);
    TRY(migrad_file_read(path, MAX_TEXT, &text, &size, error));
    struct scanner scanner = migrad_scan(text, size);
    const migrad_status status = is_graph ? migrad_parse_graph(policy, &scanner, !stage, error)
                                          : migrad_parse_alpha(policy, &scanner, error);
    free(text);
    return status == MIGRAD_ERR_ARGUMENT ? FAIL(error, MIGRAD_ERR_FORMAT, "%s:%zu: %s", path,
                                                scanner.token.line, error ? error->message : "")
                                         : status;
}

static migrad_status read_files(migrad_policy *policy, const migrad_policy_files *files,
                                migrad_error *error)
{
    policy->horizon = files->stages;
    for (size_t stage = files->stages > 0; stage <= files->stages && !policy->is_closed; stage++) {
        // a solve that converges before its horizon writes no more stages
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%zu", files->alpha, stage);
        if (stage > 1 && stage_for(policy, 0)->has_settled && access(path, F_OK)) {
            policy->is_closed = true;
            break;
        }
        TRY(read_file(policy, files->alpha, stage, false, error));
        if (files->graph)
            TRY(read_file(policy, files->graph, stage, true, error));
    }
    return MIGRAD_OK;
}

migrad_status migrad_policy_read(const migrad_pomdp *model, const migrad_policy_files *files,
                                 migrad_policy **policy, migrad_error *error)
{
    migrad_policy_files own;
    TRY(migrad_adopt(&own, sizeof own, files, "policy files", error));
    if (!model || !own.alpha || !policy)
        return REFUSE(error, "need a model, the path of the vectors and a place for the policy");
    migrad_policy *made = migrad_policy_new(model, MIGRAD_ISA_BEST);
    const locale_t previous = made ? migrad_locale_enter() : (locale_t)0;
    const migrad_status status =
        previous ? read_files(made, &own, error) : NO_MEMORY(error, "the policy");
    if (previous)
        migrad_locale_leave(previous);
    if (status == MIGRAD_OK)
        *policy = made;
    else
        migrad_policy_destroy(made);
    return status;
}
