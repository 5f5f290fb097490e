/* kernel SIDE MAX_EVENTS ROBOTS HAZARD_SIDE HESSIAN: times the case of mi_jax.py through the C API.
 */
#include "bench/bench.h"
#include "core/vector.h"
#include "support/literal.h"

#include <math.h>

static const migrad_model SENSOR = {sizeof SENSOR, .range = 2,    .steepness = 1,
                                    .miss = 0.05,  .floor = 0.01, .leak = 0.01};
static const migrad_model FAILURE = {sizeof FAILURE, MIGRAD_GAUSSIAN, .range = 1.25, .miss = 0.1};

/* The seconds for one logarithm, in cache, by the function that the kernel calls. */
static double logarithm_seconds(void)
{
    static double values[2048];
    migrad_isa isa = MIGRAD_ISA_BEST;
    must(migrad_isa_resolve(&isa, &error));
    double seconds;
    TIME(seconds, 201, {
        for (int i = 0; i < 2048; i++)
            values[i] = 0.001 + i;
        SIMD_PICK(isa, migrad_vector_math)->log(values, 2048);
    });
    return seconds / 2048;
}

static void fill_literal(struct literal_belief *belief, size_t side)
{
    double prior[LITERAL_CELLS];
    belief->cells = side * side;
    for (size_t row = 0, cell = 0; row < side; row++) {
        for (size_t column = 0; column < side; column++, cell++) {
            belief->centres[cell][0] = ((double)column + 0.5) * 16 / (double)side;
            belief->centres[cell][1] = ((double)row + 0.5) * 16 / (double)side;
            prior[cell] = 0.5;
        }
    }
    literal_prior(belief, prior, belief->cells);
}

static void time_literal(size_t side, size_t hazard_side, const migrad_robot *robots, size_t count)
{
    static struct literal_belief events, hazards;
    double gradient[LITERAL_ROBOTS * MIGRAD_AXES], seconds, value = 0;
    fill_literal(&events, side);
    fill_literal(&hazards, hazard_side);
    TIME(seconds, 3,
         value = literal_information(&(struct literal_team){&events, &hazards, &SENSOR, &FAILURE,
                                                            robots, count, MIGRAD_READINGS},
                                     gradient));
    printf("\"literal\": %g, \"literal_information\": %.17g, ", seconds, value);
}

int main(int argc, char **argv)
{
    uint32_t given[5] = {0};
    for (int i = 1; i < argc && i <= 5; i++)
        given[i - 1] = (uint32_t)strtoul(argv[i], NULL, 10);
    const uint32_t side = given[0], count = given[2] < LITERAL_ROBOTS ? given[2] : LITERAL_ROBOTS,
                   hazard_side = given[3];
    migrad_robot robots[LITERAL_ROBOTS];
    for (uint32_t i = 0; i < count; i++)
        robots[i] = (migrad_robot){.id = i, .pose = {{2 + 1.7 * i, 3 + 1.1 * i}}};

    migrad_space *space;
    migrad_belief *events, *hazards;
    migrad_belief_summary summary = {.size = sizeof summary};
    must(migrad_space_create(&(migrad_space_options){sizeof(migrad_space_options), .max = {16, 16}},
                             &space, &error));
    must(migrad_belief_create(space,
                              &(migrad_belief_options){sizeof(migrad_belief_options), &SENSOR,
                                                       .kind = MIGRAD_EXACT, .cells = {side, side},
                                                       .max_count = given[1]},
                              &events, &error));
    must(migrad_belief_create(space,
                              &(migrad_belief_options){sizeof(migrad_belief_options),
                                                       .failure = &FAILURE, .kind = MIGRAD_EXACT,
                                                       .cells = {hazard_side, hazard_side}},
                              &hazards, &error));
    must(migrad_belief_summarise(events, &summary, &error));

    static double gradient[2][LITERAL_ROBOTS * MIGRAD_AXES],
        hessian[LITERAL_ROBOTS * MIGRAD_AXES][LITERAL_ROBOTS * MIGRAD_AXES];
    double seconds[2], value[2], bytes = 0;
    for (uint32_t i = 0; i < 2; i++) {
        migrad_controller *controller;
        migrad_information information = {sizeof information, gradient[i],
                                          given[4] ? hessian[0] : NULL};
        must(
            migrad_controller_create(&(migrad_controller_options){sizeof(migrad_controller_options),
                                                                  MIGRAD_READINGS, 1 + i, 0},
                                     &controller, &error));
        TIME(seconds[i], 31,
             must(migrad_controller_evaluate(controller, events, hazards, robots, count,
                                             &information, &error)));
        value[i] = information.value;
        bytes = bytes_held();
        migrad_controller_destroy(controller);
    }
    bool same = value[0] == value[1];
    for (size_t i = 0; i < (size_t)count * MIGRAD_AXES; i++)
        same &= gradient[0][i] == gradient[1][i];
    printf("{");
    if (side * side <= LITERAL_CELLS && hazard_side * hazard_side <= LITERAL_CELLS)
        time_literal(side, hazard_side, robots, count);
    const double maps = (double)summary.hypotheses;
    printf("\"maps\": %.0f, \"information\": %.17g, \"seconds\": %g, \"two_threads\": %g, "
           "\"same_bits\": %d, \"floor\": %g, \"bytes_per_map\": %g}\n",
           maps, value[0], seconds[0], seconds[1], same,
           ldexp(maps, (int)count) * logarithm_seconds(), bytes / maps);
    migrad_belief_destroy(events);
    migrad_belief_destroy(hazards);
    migrad_space_destroy(space);
    return 0;
}
