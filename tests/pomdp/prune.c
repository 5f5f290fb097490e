/* Pruning, judged by GLPK. */
#include "pomdp/exact/backup.h"
#include "support/pomdps.h"

#include <glpk.h>

enum { MOST_STATES = 12 };

/* The most by which `vector` beats every vector of `set` but `skip`, in exact arithmetic. */
static double margin(const struct vectors *set, size_t skip, const double *vector)
{
    const int states = (int)set->states;
    int index[MOST_STATES + 2] = {0};
    double row[MOST_STATES + 2] = {0};
    glp_prob *lp = glp_create_prob();
    glp_set_obj_dir(lp, GLP_MAX);
    glp_add_cols(lp, states + 1);
    for (int column = 1; column <= states + 1; column++) {
        index[column] = column;
        row[column] = 1;
        glp_set_col_bnds(lp, column, column <= states ? GLP_LO : GLP_UP, 0, 1e6);
    }
    glp_set_obj_coef(lp, states + 1, 1);
    glp_set_row_bnds(lp, glp_add_rows(lp, 1), GLP_FX, 1, 1);
    glp_set_mat_row(lp, 1, states, index, row);
    for (size_t other = 0; other < set->count; other++) {
        for (int state = 0; state < states; state++)
            row[1 + state] = values_of(set, other)[state] - vector[state];
        const int added = glp_add_rows(lp, 1);
        glp_set_row_bnds(lp, added, other == skip ? GLP_FR : GLP_UP, 0, 0);
        glp_set_mat_row(lp, added, states + 1, index, row);
    }
    glp_term_out(GLP_OFF);
    TRUE(glp_simplex(lp, NULL) == 0 && glp_exact(lp, NULL) == 0);
    const double result = glp_get_obj_val(lp);
    glp_delete_prob(lp);
    return result;
}

/* Near a sphere, where many are useful; small integers, which tie; or pairs that barely differ. */
static void fill(struct vectors *set, size_t count, int kind, struct random *random)
{
    TRUE(migrad_vectors_reserve(set, count));
    for (; set->count < count; set->count++) {
        double *values = memset(values_of(set, set->count), 0, record_length(set) * sizeof(double));
        random_row(random, values, set->states, false);
        for (size_t state = 0; state < set->states; state++) {
            values[state] = kind == 1 ? (double)random_below(random, 4)
                                      : sqrt(values[state]) - between(random, 0, 0.1);
            if (kind == 2 && set->count % 2)
                values[state] =
                    values_of(set, set->count - 1)[state] + between(random, -1e-7, 1e-7);
        }
    }
}

TEST_EACH(what_is_dropped_is_useless_and_what_is_kept_is_not, 24)
{
    struct random random = test_random(_i);
    const migrad_pomdp model = {.states = 2 + (size_t)_i % 11, .actions = 1, .observations = 1};
    migrad_solve_options options = {
        .threads = 1, .memory_limit = 1 << 30, .isa = usable_isa(1 + _i / 8)};
    struct budget budget;
    struct backup backup;
    migrad_budget_start(&budget, &options);
    TRUE(migrad_backup_init(&backup, &model, &budget));
    struct vectors all = backup.sum, kept = backup.sum;
    fill(&all, 70, _i % 3, &random);
    TRUE(migrad_backup_prune(&backup, &all, 1e-9, &kept));
    for (size_t vector = 0; vector < all.count; vector++)
        TRUE(margin(&kept, SIZE_MAX, values_of(&all, vector)) <= 1.01e-9);
    for (size_t vector = 0; vector < kept.count; vector++)
        TRUE(margin(&kept, vector, values_of(&kept, vector)) > 0);
    migrad_vectors_free(&all);
    migrad_vectors_free(&kept);
    migrad_backup_free(&backup);
    glp_free_env();
}
