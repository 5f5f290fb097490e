#include "support/fixtures.h"

enum { STATES = 3, OUTCOMES = 4, CELLS = STATES * OUTCOMES, N = 2 };

/* A softmax of linear terms, so that the prior too depends on the parameters. */
static double softmax_information(double slopes[CELLS][N], const double x[N], double *gradient,
                                  double *hessian)
{
    double p[CELLS], first[CELLS][N], second[CELLS][N * N], total = 0, mean[N] = {0},
                                                            spread[N * N] = {0};
    for (int c = 0; c < CELLS; c++)
        total += p[c] = c == 5 ? 0 : exp(slopes[c][0] * x[0] + slopes[c][1] * x[1]);
    for (int k = 0; k < CELLS * N; k++)
        mean[k % N] += p[k / N] / total * slopes[k / N][k % N];
    for (int k = 0; k < CELLS * N * N; k++) {
        const int c = k / (N * N), a = k / N % N, b = k % N;
        spread[k % (N * N)] += second[c][k % (N * N)] =
            p[c] / total * (slopes[c][a] - mean[a]) * (slopes[c][b] - mean[b]);
    }
    for (int c = 0; c < CELLS; c++) {
        p[c] /= total;
        for (int k = 0; k < N * N; k++) {
            first[c][k % N] = p[c] * (slopes[c][k % N] - mean[k % N]);
            second[c][k] -= p[c] * spread[k];
        }
    }
    const migrad_joint joint = {sizeof joint, STATES, OUTCOMES, N, p, first[0], second[0]};
    migrad_information information = {sizeof information, gradient, hessian};
    OK(migrad_joint_information(&joint, &information, &error));
    return information.value;
}

TEST_EACH(theorem_2_and_the_hessian_match_finite_differences, 10)
{
    struct random random = test_random(_i);
    double slopes[CELLS][N], gradient[N], hessian[N * N], up[N], down[N];
    for (int k = 0; k < CELLS * N; k++)
        slopes[k / N][k % N] = between(&random, -2, 2);
    softmax_information(slopes, (double[]){0.5, -0.3}, gradient, hessian);
    for (int a = 0; a < N; a++) {
        const double high =
            softmax_information(slopes, (double[]){0.5 + 1e-5 * !a, -0.3 + 1e-5 * a}, up, NULL);
        const double low =
            softmax_information(slopes, (double[]){0.5 - 1e-5 * !a, -0.3 - 1e-5 * a}, down, NULL);
        NEAR(gradient[a], (high - low) / 2e-5, 1e-8);
        for (int b = 0; b < N; b++)
            NEAR(hessian[N * a + b], (up[b] - down[b]) / 2e-5, 1e-8);
    }
}

TEST(a_clean_bit_carries_log_2_and_bad_joints_are_refused)
{
    double p[4] = {0.5, 0, 0, 0.5}, gradient;
    const migrad_joint joint = {sizeof joint, 2, 2, 1, p};
    migrad_information information = {.size = sizeof information};
    OK(migrad_joint_information(&joint, &information, &error));
    NEAR(information.value, log(2), 1e-15);
    information.gradient = &gradient;
    REFUSED(migrad_joint_information(&joint, &information, &error), "lacks its gradient");
    p[1] = 0.5;
    REFUSED(migrad_joint_information(&joint, &information, &error), "sum to 1.5");
}
