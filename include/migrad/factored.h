/** @file
 * POMDPs whose states, actions and observations are made of variables, some fully observed.
 *
 * Such a model is a #migrad_pomdp like any other, numbered as follows. In each product, the
 * variable that is listed first is the most significant.
 *
 * - A state is x · H + h. x is of the fully observed variables, and h of the others, which have H
 *   values together.
 * - An action is of the action variables.
 * - An observation is x · Z + z, for the x that the step ends in. z is of the observation
 *   variables, which have Z values together, or 1 if there are none.
 *
 * The robot also knows x from the start. So a solve's values are the mean over the start's values
 * of x, and a robot tells its belief which one it has with migrad_pomdp_belief_reveal().
 *
 * All of this is since 1.1. See core.h for errors and ownership.
 */
#ifndef MIGRAD_FACTORED_H
#define MIGRAD_FACTORED_H

#include <migrad/policy.h>

/** One variable. */
typedef struct migrad_variable {
    uint64_t size;        /**< `sizeof` this struct. */
    uint64_t set;         /**< The #migrad_pomdp_set that it is part of. */
    uint64_t value_count; /**< At least 1. */
    uint64_t is_observed; /**< States: nonzero if the robot always knows its value. */
    const char *name;     /**< For messages, or NULL. */
    /** The names of its values, or NULL. A set that has no other variable takes them, if they are
     * names as migrad_pomdp_options has them. */
    const char *const *values;
} migrad_variable;

/** Added to the index of a state variable, it stands for the value after the step. */
#define MIGRAD_NEXT 0x80000000U

/** What a factor is part of. */
typedef enum migrad_factor_kind {
    /** P(a state variable | others) at the start. One with no such factor is uniform. */
    MIGRAD_START_FACTOR = 0,
    /** P(a state variable's next value | actions, states, other next values). Each needs one. */
    MIGRAD_TRANSITION_FACTOR = 1,
    /** P(an observation variable | actions, next values). Each needs one. */
    MIGRAD_OBSERVATION_FACTOR = 2,
    /** A term of the reward, over any variables. */
    MIGRAD_REWARD_FACTOR = 3
} migrad_factor_kind;

/**
 * A table over a few variables. The last entry that covers a case wins, and what none covers is 0.
 *
 * Probabilities must sum to 1 within 1e-5 in every case of their parents that has any, and are used
 * as written. A case with none must not arise. A variable's start or next value may depend on those
 * that come before it: the fully observed ones, and then the others, each in the order of the list.
 */
typedef struct migrad_factor {
    uint64_t size; /**< `sizeof` this struct. */
    uint64_t kind; /**< A #migrad_factor_kind. */
    /** Indices: the parents and then, unless it is a reward, the child. */
    const uint32_t *variables;
    uint64_t variable_count; /**< How many. */
    /** [entry][variable]: a value or #MIGRAD_ANY. NULL if `values` is a whole table, row-major. */
    const uint32_t *keys;
    const double *values; /**< [entry]. */
    uint64_t entry_count; /**< How many. */
} migrad_factor;

/** Describes a factored model. The `size` of the first of each array gives that of all. */
typedef struct migrad_factored_options {
    uint64_t size;                    /**< `sizeof` this struct. */
    const migrad_variable *variables; /**< At least one of the states, and one of the actions. */
    uint64_t variable_count;          /**< How many. */
    const migrad_factor *factors;     /**< In any order. */
    uint64_t factor_count;            /**< How many. */
    double discount;                  /**< In [0, 1]. */
} migrad_factored_options;

/**
 * Creates a model. If a factor is at fault, migrad_error_field() is `factors.` and its index. Any
 * thread.
 * @retval MIGRAD_ERR_LIMIT It is too large.
 */
MIGRAD_API migrad_status migrad_pomdp_create_factored(const migrad_factored_options *options,
                                                      migrad_pomdp **model, migrad_error *error);

/** How many values the fully observed variables have together; 1 if there are none. Any thread. */
MIGRAD_API size_t migrad_pomdp_observed_count(const migrad_pomdp *model);

/**
 * Bayes' rule, for knowing the value x of the fully observed variables.
 * @retval MIGRAD_ERR_IMPOSSIBLE The belief gives it probability zero.
 */
MIGRAD_API migrad_status migrad_pomdp_belief_reveal(migrad_pomdp_belief *belief, uint32_t observed,
                                                    migrad_error *error);

/**
 * Creates a policy from `count` vectors, [vector][h], each with its action and the value x that it
 * is for. Any thread.
 */
MIGRAD_API migrad_status migrad_policy_create_hidden(const migrad_pomdp *model,
                                                     const double *vectors, const uint32_t *actions,
                                                     const uint32_t *observed, size_t count,
                                                     migrad_policy **policy, migrad_error *error);

/** The number of vectors that the longest plan has for the value x. */
MIGRAD_API size_t migrad_policy_hidden_count(const migrad_policy *policy, uint32_t observed);

/** Copies one of those, with a value for each h, and gives its action. */
MIGRAD_API migrad_status migrad_policy_hidden_vector(const migrad_policy *policy, uint32_t observed,
                                                     size_t vector, double *values,
                                                     uint32_t *action, migrad_error *error);

#endif
