/* Squares a dense matrix with decay, to a relative error of 1e-6. */
#include <spamm/spamm_c.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { n = 512 };

static void check(spamm_status status)
{
    if (status != SPAMM_OK) {
        fprintf(stderr, "%s\n", spamm_message());
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    static double values[n * n];
    for (int row = 0; row < n; ++row) {
        for (int col = 0; col < n; ++col) {
            values[row * n + col] = pow(0.5, abs(row - col));
        }
    }

    const spamm_options options = {.error = 1e-6};
    spamm_matrix* a = NULL;
    spamm_matrix* square = NULL;
    double ratio = 0;
    check(spamm_from_dense(n, n, values, n, 1, &a));
    check(spamm_multiply(a, a, &options, &square));
    check(spamm_figure(square, "valid_ratio", &ratio));
    check(spamm_to_dense(square, values, n, 1));
    spamm_free(square);
    spamm_free(a);

    printf("first entry %.4f, from %.1f%% of the tile products\n", values[0], 100 * ratio);
    return 0;
}
