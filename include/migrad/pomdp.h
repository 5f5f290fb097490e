/** @file
 * Partially observable Markov decision processes: models, their files, and the belief update.
 *
 * States, actions and observations are numbered from 0. Values are always rewards: the costs of a
 * file that has them are negated. See core.h for errors and ownership.
 */
#ifndef MIGRAD_POMDP_H
#define MIGRAD_POMDP_H

#include <migrad/core.h>

/** Every index at once. */
#define MIGRAD_ANY UINT32_MAX

/** What a look-up gives for an unknown name. Calls that take an index refuse it. */
#define MIGRAD_NOT_FOUND (UINT32_MAX - 1)

/** The three sets that a model numbers and names. */
typedef enum migrad_pomdp_set {
    MIGRAD_STATES = 0,      /**< Where the robot may be. */
    MIGRAD_ACTIONS = 1,     /**< What it may do. */
    MIGRAD_OBSERVATIONS = 2 /**< What it may see. */
} migrad_pomdp_set;

/** The three tables of a model. */
typedef enum migrad_pomdp_table {
    MIGRAD_TRANSITION = 0,  /**< P(to | from, action). */
    MIGRAD_OBSERVATION = 1, /**< P(observation | to, action). */
    MIGRAD_REWARD = 2       /**< r(from, action, to, observation). */
} migrad_pomdp_table;

/** One value of a table. An index may be #MIGRAD_ANY; one that the table lacks is ignored. */
typedef struct migrad_pomdp_entry {
    migrad_pomdp_table table; /**< Which table. */
    uint32_t action;          /**< The action taken. */
    uint32_t from;            /**< The state before. */
    uint32_t to;              /**< The state after. */
    uint32_t observation;     /**< What is seen there. */
    double value;             /**< The probability or the reward. */
} migrad_pomdp_entry;

/** A model. Immutable, so any number of threads may share it. */
typedef struct migrad_pomdp migrad_pomdp;

/**
 * Describes a model by row-major arrays, by entries, or by both. Entries come after the arrays,
 * the last value given wins, and what is never given is 0. Rows of probabilities must sum to 1
 * within 1e-5, and are used as written.
 */
typedef struct migrad_pomdp_options {
    uint64_t size;                     /**< `sizeof` this struct. */
    uint64_t states;                   /**< How many. */
    uint64_t actions;                  /**< How many. */
    uint64_t observations;             /**< How many. */
    double discount;                   /**< In [0, 1]. */
    const double *start;               /**< [state]. Default uniform. */
    const double *transition;          /**< [action][from][to], or NULL. */
    const double *observation;         /**< [action][to][observation], or NULL. */
    const double *reward;              /**< [action][from][to], or NULL. */
    const double *observed_reward;     /**< Or [action][from][to][observation]. */
    const migrad_pomdp_entry *entries; /**< Or NULL. */
    uint64_t entry_count;              /**< How many. */
    const char *const *names[3];       /**< For each #migrad_pomdp_set, its names or NULL. A name is
                                            a letter, then letters, digits, `-`, `_` or `.`. */
} migrad_pomdp_options;

/**
 * Creates a model, in memory that follows its non-zero values. Any thread.
 * @retval MIGRAD_ERR_LIMIT It is too large.
 */
MIGRAD_API migrad_status migrad_pomdp_create(const migrad_pomdp_options *options,
                                             migrad_pomdp **model, migrad_error *error);

/**
 * Creates a model from `size` bytes in the .POMDP format, whatever the locale. `discount`, unless
 * NULL, overrides the text's. Any thread.
 * @retval MIGRAD_ERR_FORMAT The message gives the line, the item and the cause.
 * @retval MIGRAD_ERR_LIMIT It is too large.
 */
MIGRAD_API migrad_status migrad_pomdp_parse(const char *text, size_t size, const double *discount,
                                            migrad_pomdp **model, migrad_error *error);

/**
 * As migrad_pomdp_parse(), from a file.
 * @retval MIGRAD_ERR_IO It cannot be read.
 */
MIGRAD_API migrad_status migrad_pomdp_read(const char *path, const double *discount,
                                           migrad_pomdp **model, migrad_error *error);

/**
 * Writes a .POMDP file that reads back to the same bits. Any thread.
 * @retval MIGRAD_ERR_IO It cannot be written; an old file stays whole.
 */
MIGRAD_API migrad_status migrad_pomdp_write(const migrad_pomdp *model, const char *path,
                                            migrad_error *error);

/** Frees a model, after its beliefs and policies. NULL is allowed. */
MIGRAD_API void migrad_pomdp_destroy(migrad_pomdp *model);

/** The number of states, actions or observations. Any thread. */
MIGRAD_API size_t migrad_pomdp_count(const migrad_pomdp *model, migrad_pomdp_set set);

/** The discount per step. Any thread. */
MIGRAD_API double migrad_pomdp_discount(const migrad_pomdp *model);

/** The start belief, which the model owns. Any thread. */
MIGRAD_API const double *migrad_pomdp_start(const migrad_pomdp *model);

/** A name, which the model owns; NULL if the set has no names or no such index. Any thread. */
MIGRAD_API const char *migrad_pomdp_name(const migrad_pomdp *model, migrad_pomdp_set set,
                                         uint32_t index);

/** The index of a name, or #MIGRAD_NOT_FOUND. Any thread. */
MIGRAD_API uint32_t migrad_pomdp_find(const migrad_pomdp *model, migrad_pomdp_set set,
                                      const char *name);

/** The probabilities of one row that are not 0. The model owns the arrays. Since 1.1. */
typedef struct migrad_pomdp_row {
    uint64_t size;               /**< `sizeof` this struct. */
    const uint32_t *indices;     /**< States or observations, rising. */
    const double *probabilities; /**< Of each. */
    uint64_t count;              /**< How many. */
} migrad_pomdp_row;

/**
 * Fills in `row`, whose `size` you set, with the transitions from `state`, or with the observations
 * on arriving there. Any thread. Since 1.1.
 */
MIGRAD_API migrad_status migrad_pomdp_probabilities(const migrad_pomdp *model,
                                                    migrad_pomdp_table table, uint32_t action,
                                                    uint32_t state, migrad_pomdp_row *row,
                                                    migrad_error *error);

/**
 * Writes the reward of a step or, if `to` and `observation` are both #MIGRAD_ANY, its mean. Any
 * thread. Since 1.1.
 */
MIGRAD_API migrad_status migrad_pomdp_reward(const migrad_pomdp *model, uint32_t action,
                                             uint32_t from, uint32_t to, uint32_t observation,
                                             double *reward, migrad_error *error);

/** One run of a simulator. Set its `size` and `seed`, and zero the rest. Since 1.1. */
typedef struct migrad_episode {
    uint64_t size;        /**< `sizeof` this struct. */
    uint64_t seed;        /**< With `steps`, decides each draw. */
    uint64_t steps;       /**< Taken so far. */
    uint32_t state;       /**< The true one. You may set it. */
    uint32_t observation; /**< Of the last step. */
    double reward;        /**< Of the last step, not discounted. */
} migrad_episode;

/** Starts an episode again, in a state that is drawn from the start belief. Any thread. Since 1.1.
 */
MIGRAD_API migrad_status migrad_episode_start(const migrad_pomdp *model, migrad_episode *episode,
                                              migrad_error *error);

/** Takes an action, and draws what follows. Never allocates. Any thread. Since 1.1. */
MIGRAD_API migrad_status migrad_episode_step(const migrad_pomdp *model, migrad_episode *episode,
                                             uint32_t action, migrad_error *error);

/** A probability for each state. Use each from one thread at a time. */
typedef struct migrad_pomdp_belief migrad_pomdp_belief;

/**
 * Creates a belief with these probabilities, or the model's start if they are NULL. It allocates
 * nothing later. `model` must outlive it. Any thread.
 */
MIGRAD_API migrad_status migrad_pomdp_belief_create(const migrad_pomdp *model,
                                                    const double *probabilities,
                                                    migrad_pomdp_belief **belief,
                                                    migrad_error *error);

/** Frees a belief. NULL is allowed. */
MIGRAD_API void migrad_pomdp_belief_destroy(migrad_pomdp_belief *belief);

/**
 * Bayes' rule, after taking `action` and seeing `observation`, or #MIGRAD_ANY if none arrived.
 * @retval MIGRAD_ERR_IMPOSSIBLE The belief gives the observation probability zero.
 */
MIGRAD_API migrad_status migrad_pomdp_belief_update(migrad_pomdp_belief *belief, uint32_t action,
                                                    uint32_t observation, migrad_error *error);

/** The probabilities, which the belief owns and each update changes. */
MIGRAD_API const double *migrad_pomdp_belief_get(const migrad_pomdp_belief *belief);

#endif
