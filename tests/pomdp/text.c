#include "pomdp/formats/text.h"
#include "support/fixtures.h"

TEST(numbers_read_back_to_the_same_bits)
{
    struct random random = test_random(0);
    for (int i = 0; i < 200000; i++) {
        char text[NUMBER_SIZE + 1];
        const double value =
            i < 100 ? (i - 50) * pow(10, i % 20 - 5) : ldexp(between(&random, -1, 1), i % 90 - 30);
        *migrad_format_number(text, value) = 0;
        NEAR(strtod(text, NULL), value, 0);
    }
}

TEST(no_number_has_an_exponent)
{
    struct random random = test_random(0);
    for (int exponent = -1074; exponent < 1024; exponent++) {
        char text[NUMBER_SIZE + 1];
        const double value = ldexp(between(&random, -1, 1), exponent);
        *migrad_format_number(text, value) = 0;
        const struct token token = migrad_scan(text, strlen(text)).token;
        TRUE(!strpbrk(text, "eE") && token.kind == NUMBER && token.number == value);
    }
}
