/* Theorem 2 on a Z channel: Newton's method finds the input that reaches its capacity. */
#include <math.h>
#include <migrad/information.h>

int main(void)
{
    const double flip = 0.3; // a 1 arrives as a 0 this often
    double ones = 0.5, slope, curvature;
    migrad_information information = {
        .size = sizeof information, .gradient = &slope, .hessian = &curvature};
    for (int step = 0; step < 5; step++) {
        const double probability[2][2] = {{1 - ones, 0}, {ones * flip, ones * (1 - flip)}};
        const double first[2][2] = {{-1, 0}, {flip, 1 - flip}}, second[2][2] = {{0}};
        const migrad_joint joint = {.size = sizeof joint,
                                    .states = 2,
                                    .outcomes = 2,
                                    .parameters = 1,
                                    .probability = probability[0],
                                    .gradient = first[0],
                                    .hessian = second[0]};
        migrad_error error;
        if (migrad_joint_information(&joint, &information, &error) != MIGRAD_OK) {
            fprintf(stderr, "%s\n", error.message);
            return 1;
        }
        printf("P(1) = %.6f carries %.9f nats\n", ones, information.value);
        ones -= slope / curvature;
    }
    const double capacity = log(1 + (1 - flip) * pow(flip, flip / (1 - flip)));
    printf("The capacity is        %.9f nats\n", capacity);
    return fabs(information.value - capacity) > 1e-12;
}
