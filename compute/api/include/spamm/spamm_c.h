#pragma once

#include <stdint.h> /* NOLINT(modernize-deprecated-headers): this is C */

/* Sparse approximate matrix multiplication, from C: link libspamm.
 *
 * A matrix never changes, holds its own copy of the entries, and may be shared among threads. Each one that a call
 * returns is the caller's to free. A call that fails sets its result to NULL, and leaves its reason in spamm_message().
 * Every call leaves its thread's current GPU and floating-point environment as they were.
 */

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, cppcoreguidelines-*): this is C */
#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum spamm_status {
    SPAMM_OK = 0,
    SPAMM_BAD_INPUT = 1, /* Also an error that cannot be reached, such as one below the rounding of the precision. */
    SPAMM_NO_MEMORY = 2,
    SPAMM_NO_DEVICE = 3, /* The GPU or its driver is absent or has failed. The CPU back end still works. */
    SPAMM_FAILED = 4
} spamm_status;

/* The default precision is fp64, but an iteration chooses between fp32 and mixed. */
enum { SPAMM_DEFAULT_PRECISION, SPAMM_FP64, SPAMM_FP32, SPAMM_MIXED, SPAMM_TF32, SPAMM_FP16, SPAMM_BF16 };
enum { SPAMM_AUTO, SPAMM_CPU, SPAMM_CUDA };
enum { SPAMM_MEASURE_NONE, SPAMM_MEASURE_PROBE, SPAMM_MEASURE_EXACT };
enum { SPAMM_METHOD_AUTO, SPAMM_METHOD_SPAMM, SPAMM_METHOD_DENSE };
enum { SPAMM_CURRENT_GPU = 0, SPAMM_GPU_0 = 1000 };

typedef struct spamm_matrix spamm_matrix;
typedef struct spamm_solver spamm_solver;

/* Zero is the default of every member, so start from an initialiser such as {0}. Set at most one of the first four;
 * with none, nothing is skipped. */
typedef struct spamm_options {
    double error;     /* The most that the relative error of the result may be. */
    double threshold; /* Skips the tile products whose norms multiply to less. */
    double ratio;     /* Of a product: the share of the tile products to keep, up to 1. */
    double max_error; /* Of a product: the most that the bound on the skipping error may be. */
    double drop;      /* Of a product: tiles of the result with a smaller norm are not kept. */
    int measure;      /* Of a product: how its error is found. */
    int tile;         /* 16, 32 (the default), 64 or 128. */
    int precision;
    int backend;
    int reorder;    /* If not 0, works in an order that gathers the large entries. Results keep the given order. */
    int symmetric;  /* If not 0, a product of one symmetric matrix with itself computes one triangle. */
    int gpu;        /* SPAMM_GPU_0 + n names GPU n, which must then be used. */
    int no_reorder; /* If not 0, keeps the given order. With neither, a call for an error reorders where that pays. */

    /* Of an iteration: its result has exactly the places of this matrix's entries, zeros too, and lies on the host. */
    const spamm_matrix* pattern;

    int method; /* Of a density matrix. A threshold, a tile or a precision means SPAMM_METHOD_SPAMM. */

    /* Must be zero. New options take their room from here, so a compiled program runs with a later library. */
    int reserved[43];
} spamm_options;

/* Why this thread's last call failed. After a computation that succeeded, its warnings, or "". The text lasts until the
 * thread's next call that returns a status. */
const char* spamm_message(void);

/* Entry (i, j) is values[i * row_stride + j * col_stride]. So the strides are (cols, 1) in C and (1, rows) in Fortran.
 */
spamm_status spamm_from_dense(int64_t rows, int64_t cols, const double* values, int64_t row_stride, int64_t col_stride,
                              spamm_matrix** matrix);

/* Compressed sparse rows. row_starts has rows + 1 elements. It and columns count from base, which is 0 or 1. The
 * columns of a row may come in any order, and entries at one place are summed. */
spamm_status spamm_from_csr(int64_t rows, int64_t cols, const int64_t* row_starts, const int32_t* columns,
                            const double* values, int base, spamm_matrix** matrix);

/* A copy that stays on the device, with the options' tile, precision (fp32 or fp64), back end, GPU and order. A call
 * whose first matrix is resident follows those by default, and returns a resident matrix. */
spamm_status spamm_resident(const spamm_matrix* matrix, const spamm_options* options, spamm_matrix** resident);

/* Frees the memory that the library keeps on GPUs for later calls, which is at most 1/16 of each. */
spamm_status spamm_release_memory(void);

/* Does nothing for NULL. */
void spamm_free(spamm_matrix* matrix);

spamm_status spamm_shape(const spamm_matrix* matrix, int64_t* rows, int64_t* cols);
spamm_status spamm_nonzeros(const spamm_matrix* matrix, int64_t* count);

spamm_status spamm_to_dense(const spamm_matrix* matrix, double* values, int64_t row_stride, int64_t col_stride);

/* columns and values have room for capacity elements, which must be spamm_nonzeros() or more. Columns ascend. */
spamm_status spamm_to_csr(const spamm_matrix* matrix, int64_t capacity, int64_t* row_starts, int32_t* columns,
                          double* values, int base);

/* The same for complex matrices. values holds each real part followed by its imaginary part, as an array of
 * double _Complex does. Strides, capacity and spamm_nonzeros() count complex numbers.
 *
 * They serve in spamm_multiply(), spamm_inverse_root(), spamm_density() and a solver, with Hermitian in place of
 * symmetric. The result is complex if one of the matrices is, and is never resident. */
spamm_status spamm_from_dense_complex(int64_t rows, int64_t cols, const double* values, int64_t row_stride,
                                      int64_t col_stride, spamm_matrix** matrix);
spamm_status spamm_from_csr_complex(int64_t rows, int64_t cols, const int64_t* row_starts, const int32_t* columns,
                                    const double* values, int base, spamm_matrix** matrix);
spamm_status spamm_to_dense_complex(const spamm_matrix* matrix, double* values, int64_t row_stride, int64_t col_stride);
spamm_status spamm_to_csr_complex(const spamm_matrix* matrix, int64_t capacity, int64_t* row_starts, int32_t* columns,
                                  double* values, int base);

/* What a product would keep, known from the tile norms alone: for each tile of A*B, the number of its valid products.
 */
spamm_status spamm_analyze(const spamm_matrix* a, const spamm_matrix* b, const spamm_options* options,
                           spamm_matrix** workload);

spamm_status spamm_multiply(const spamm_matrix* a, const spamm_matrix* b, const spamm_options* options,
                            spamm_matrix** product);

/* alpha*A + beta*B, for square matrices. b may be NULL. The sum is resident. */
spamm_status spamm_add(double alpha, const spamm_matrix* a, double beta, const spamm_matrix* b, spamm_matrix** sum);

/* The Frobenius norm, to about seven digits, and the trace. A matrix that is not resident is loaded for them. */
spamm_status spamm_norm(const spamm_matrix* matrix, double* norm);
spamm_status spamm_trace(const spamm_matrix* matrix, double* trace);

/* S^-1/2, for a symmetric positive definite S. */
spamm_status spamm_inverse_root(const spamm_matrix* overlap, const spamm_options* options, spamm_matrix** root);

/* The D with D*S*D = D and trace(D*S) = occupied that spans the lowest solutions of F*c = e*S*c. A NULL overlap is the
 * identity. With no occupied orbital, D is zero. */
spamm_status spamm_density(const spamm_matrix* fock, const spamm_matrix* overlap, int64_t occupied,
                           const spamm_options* options, spamm_matrix** density);

/* For the many density matrices of one calculation. It keeps the overlap, which may be NULL, on the device, with its
 * factor and what earlier calls have learnt. The promised error holds in every call. */
spamm_status spamm_solver_create(const spamm_matrix* overlap, const spamm_options* options, spamm_solver** solver);

/* After the atoms have moved. With a NULL pattern, the last one stays. No other thread may use the solver meanwhile. */
spamm_status spamm_solver_update(spamm_solver* solver, const spamm_matrix* overlap, const spamm_matrix* pattern);

/* Occupies the orbitals by the Fermi function. The temperature is kT in the units of F, and may be 0; above that,
 * occupied may be any fraction. */
spamm_status spamm_solver_density(const spamm_solver* solver, const spamm_matrix* fock, double occupied,
                                  double temperature, spamm_matrix** density);

/* The same at a given chemical potential. */
spamm_status spamm_solver_density_at(const spamm_solver* solver, const spamm_matrix* fock, double chemical_potential,
                                     double temperature, spamm_matrix** density);

/* Does nothing for NULL. */
void spamm_solver_free(spamm_solver* solver);

/* For a density matrix, which keeps F and S for this: the energy density W that forces need, to the same error and on
 * the same pattern, and the diagonal of D*S, or its real part. W may cost as much as D. */
spamm_status spamm_energy_density(const spamm_matrix* density, spamm_matrix** energy_density);
spamm_status spamm_populations(const spamm_matrix* density, double* populations);

/* A number from the computation that gave this result, by its key in the command line's JSON, such as "band_energy".
 * NaN where that has null. */
spamm_status spamm_figure(const spamm_matrix* result, const char* key, double* value);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, cppcoreguidelines-*) */
