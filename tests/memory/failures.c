/* Each allocation fails in turn. The call says so and changes nothing, so a retry gives the result
 * of a run with no failure. */
#include "allocator.h"
#include "support/fixtures.h"

static bool was_reported;

static bool ran_out(migrad_status status)
{
    if (status != MIGRAD_OK)
        FAILS(status, MIGRAD_ERR_MEMORY, "memory");
    was_reported |= status != MIGRAD_OK;
    return status != MIGRAD_OK;
}

#define RETRY(call) (ran_out(call) ? OK(call) : (void)0)

static void fail_each(double (*use)(int), int variant)
{
    allocator = (struct allocator){0};
    const double wanted = use(variant);
    const long count = allocator.made;
    TRUE(count > 10 && allocator.live == 0);
    for (long doomed = 1; doomed <= count; doomed++) {
        allocator = (struct allocator){.doomed = doomed};
        was_reported = false;
        const double got = use(variant);
        // unreported, it was an outcome: a solver stopped early, or a refinement waits
        if (allocator.live || (was_reported ? got != wanted : !isfinite(got)))
            ck_abort_msg("allocation %ld of %ld: %ld leaked, and %.17g for %.17g", doomed, count,
                         allocator.live, got, wanted);
    }
}

static double use_beliefs(migrad_mission *mission, const migrad_robot *robots)
{
    migrad_checkpoint saved = {0};
    migrad_belief *copy;
    migrad_controller *controller;
    const migrad_detection *found;
    size_t count;
    double gradient[2 * MIGRAD_AXES], hessian[LENGTH(gradient) * LENGTH(gradient)], field[4];
    migrad_information information = {sizeof information, gradient, hessian};
    RETRY(migrad_mission_save(mission, &saved, &error));
    RETRY(migrad_mission_restore(mission, &saved, &error));
    free(saved.bytes);
    RETRY(migrad_belief_copy(migrad_mission_events(mission), &copy, &error));
    RETRY(migrad_belief_detect(copy, &found, &count, &error));
    RETRY(migrad_controller_create(NULL, &controller, &error));
    RETRY(migrad_controller_evaluate(controller, copy, migrad_mission_hazards(mission), robots, 2,
                                     &information, &error));
    RETRY(migrad_controller_field(controller, copy, NULL, robots, (const uint32_t[3]){2, 2}, field,
                                  NULL, &error));
    migrad_controller_destroy(controller);
    migrad_belief_destroy(copy);
    return information.value + field[3] + (double)count;
}

/* Sampled beliefs on a map under each planner, then exact ones that refine. */
static double search(int variant)
{
    static const int8_t PIXELS[4][6] = {{0, 0, 100}};
    const migrad_space_options area = {sizeof area, .occupancy = PIXELS[0], .width = 6, .height = 4,
                                       .resolution = 1};
    const bool is_exact = variant == 3;
    const migrad_belief_options events = {
        sizeof events,           &SENSOR,       .kind = is_exact,
        .cells = {2, 1},         .samples = 16, .refine = (const uint32_t[]){4, 2, 0},
        .refine_count = is_exact};
    const migrad_belief_options hazards = {sizeof hazards, .failure = &FAILURE, .kind = is_exact,
                                           .cells = {2, 2}, .samples = 16};
    const migrad_mission_options task = {sizeof task, &events, &hazards, variant % 3, .step = 0.5};
    const migrad_world_options truth = {sizeof truth, .robot_count = 2, .event_count = 1};
    migrad_space *space;
    migrad_mission *mission;
    migrad_world *world;
    RETRY(migrad_space_create(&area, &space, &error));
    RETRY(migrad_mission_create(space, &task, &mission, &error));
    RETRY(migrad_world_create(mission, &truth, &world, &error));
    migrad_robot robots[2] = {{0, .pose = {{0.5, 1.5}}}, {1, .pose = {{4.5, 1.5}}}};
    for (uint32_t step = 1; step <= 4; step++) {
        migrad_reading readings[16];
        migrad_plan plans[2];
        for (uint32_t i = 0; i < LENGTH(readings); i++) {
            readings[i] = (migrad_reading){i,
                                           0,
                                           step,
                                           robots[i % 2].pose,
                                           .failed = MIGRAD_NO,
                                           .detected = i % 2 ? MIGRAD_YES : MIGRAD_NO};
        }
        RETRY(migrad_mission_observe(mission, readings, LENGTH(readings), &error));
        RETRY(migrad_mission_plan(mission, robots, 2, plans, NULL, &error));
        robots[0].pose = plans[0].next;
    }
    const double result = use_beliefs(mission, robots) + robots[0].pose.position[0];
    migrad_world_destroy(world);
    migrad_mission_destroy(mission);
    migrad_space_destroy(space);
    return result;
}

TEST_EACH(a_search_survives, 4)
{
    fail_each(search, _i);
}

static double plan(int is_point_based)
{
    const migrad_place places[] = {{.teammate = 1, .reply = 0.8}, {.landmark = 1}, {.reward = 10}};
    const migrad_passage passages[] = {{0, 0, 1}, {0, 1, 2}, {1, 0, 2}, {1, 1, 0}};
    const migrad_navigation task = {
        sizeof task,    places,         3, passages, 4, 2, .slip = 0.2, .overlook = 0.3,
        .move_cost = 1, .discount = 0.6};
    const migrad_solve_options options = {sizeof options, 1 + is_point_based, .precision = 0.01};
    const char *path = scratch_path("model.POMDP");
    const migrad_policy_files files = {sizeof files, scratch_path("alpha")};
    migrad_solve_report report = {sizeof report};
    migrad_trials trials = {sizeof trials, .trials = 5};
    migrad_pomdp *built, *model;
    migrad_policy *solved, *policy;
    migrad_pomdp_belief *belief;
    RETRY(migrad_navigation_build(&task, &built, &error));
    RETRY(migrad_pomdp_write(built, path, &error));
    RETRY(migrad_pomdp_read(path, NULL, &model, &error));
    RETRY(migrad_pomdp_belief_create(model, NULL, &belief, &error));
    RETRY(migrad_pomdp_solve(model, &options, &solved, &report, &error));
    RETRY(migrad_policy_write(solved, &files, &error));
    RETRY(migrad_policy_read(model, &files, &policy, &error));
    RETRY(migrad_policy_evaluate(policy, &trials, &error));
    migrad_policy_destroy(policy);
    migrad_policy_destroy(solved);
    migrad_pomdp_belief_destroy(belief);
    migrad_pomdp_destroy(model);
    migrad_pomdp_destroy(built);
    return report.value + trials.mean;
}

/* A door is good or bad, and a robot hears which only from beside it. */
static double replan(int variant)
{
    enum { PLACE, DOOR, ACTION, SOUND };
    const migrad_variable variables[] = {{sizeof *variables, MIGRAD_STATES, 2, true},
                                         {sizeof *variables, MIGRAD_STATES, 2},
                                         {sizeof *variables, MIGRAD_ACTIONS, 2},
                                         {sizeof *variables, MIGRAD_OBSERVATIONS, 2}};
    const uint32_t go[] = {ACTION, PLACE + MIGRAD_NEXT}, stay[] = {DOOR, DOOR + MIGRAD_NEXT},
                   hear[] = {PLACE + MIGRAD_NEXT, DOOR + MIGRAD_NEXT, SOUND}, pay[] = {PLACE, DOOR};
    const double same[] = {1, 0, 0, 1}, heard[] = {0.5, 0.5, 0.5, 0.5, 0.8, 0.2, 0.2, 0.8},
                 paid[] = {0, 0, 1, -1}, belief[] = {0, 0, 0.3, 0.7};
    const migrad_factor factors[] = {
        {sizeof *factors, MIGRAD_TRANSITION_FACTOR, go, 2, NULL, same, 4},
        {sizeof *factors, MIGRAD_TRANSITION_FACTOR, stay, 2, NULL, same, 4},
        {sizeof *factors, MIGRAD_OBSERVATION_FACTOR, hear, 3, NULL, heard, 8},
        {sizeof *factors, MIGRAD_REWARD_FACTOR, pay, 2, NULL, paid, 4}};
    const migrad_factored_options described = {sizeof described, variables, 4, factors, 4, 0.6};
    migrad_solve_options options = {sizeof options, 1 + variant, .precision = 0.01};
    migrad_solve_report report = {sizeof report};
    migrad_pomdp *model;
    migrad_policy *stored, *better;
    RETRY(migrad_pomdp_create_factored(&described, &model, &error));
    RETRY(migrad_pomdp_solve(model, &options, &stored, NULL, &error));
    options.method = MIGRAD_POINT_BASED;
    options.belief = belief;
    options.warm_start = stored;
    RETRY(migrad_pomdp_solve(model, &options, &better, &report, &error));
    migrad_policy_destroy(better);
    migrad_policy_destroy(stored);
    migrad_pomdp_destroy(model);
    return report.value;
}

TEST_EACH(a_factored_model_and_a_warm_start_survive, 2)
{
    fail_each(replan, _i);
}

TEST_EACH(a_solve_survives, 2)
{
    fail_each(plan, _i);
}
