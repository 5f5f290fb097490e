#ifndef MIGRAD_FUZZ_POLICY_H
#define MIGRAD_FUZZ_POLICY_H

#include "fuzz/fuzz.h"
#include "pomdp/formats/policy_file.h"

/* Parses the two texts for the paper's model, and runs what loads. */
static inline void try_policy(const char *alpha, size_t alpha_size, const char *graph,
                              size_t graph_size)
{
    static migrad_pomdp *model;
    migrad_error error;
    insist(model || migrad_pomdp_read("examples/cooperative/alone.POMDP", NULL, &model, &error) ==
                        MIGRAD_OK);
    migrad_policy *policy = migrad_policy_new(model, MIGRAD_ISA_BEST);
    bool is_read = true;
    const size_t stages = 1 + (graph && graph_size % 2);
    for (size_t stage = 0; is_read && stage < stages; stage++) {
        struct scanner vectors = migrad_scan(alpha, alpha_size),
                       nodes = migrad_scan(graph ? graph : "", graph_size);
        is_read = migrad_parse_alpha(policy, &vectors, &error) == MIGRAD_OK &&
                  (!graph || migrad_parse_graph(policy, &nodes, stages == 1, &error) == MIGRAD_OK);
    }
    migrad_decision decision;
    insist(!is_read ||
           migrad_policy_decide(policy, model->start, 0, &decision, &error) == MIGRAD_OK);
    for (uint32_t step = 0; is_read && step < 6; step++)
        migrad_policy_follow(policy, step % 3, &decision, &error);
    migrad_policy_destroy(policy);
}

#endif
