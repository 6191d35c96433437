!> Calls what examples/purify.f90 does not, so that every interface of the module is held against the library.
program module_test
    use, intrinsic :: iso_c_binding
    use spamm
    implicit none

    integer(c_int64_t), parameter :: one = 1, two = 2, three = 3
    real(c_double), parameter :: left(2, 3) = reshape([1, 2, 3, 4, 5, 6], [2, 3])
    real(c_double), parameter :: right(3, 2) = reshape([1, 0, 2, 0, 3, 0], [3, 2])
    complex(c_double_complex), parameter :: z(2, 2) = reshape([(1, 2), (3, 4), (5, 6), (7, 8)], [2, 2])
    complex(c_double_complex) :: numbers(2, 2)
    integer(c_int64_t) :: starts(3)
    integer(c_int32_t) :: columns(4)
    type(spamm_options) :: options
    type(c_ptr) :: a, b, c, s, x, y
    real(c_double) :: square(2, 2), figure
    integer(c_int64_t) :: rows, cols
    character(:), allocatable :: message

    call expect(spamm_from_dense(two, three, left, one, two, a) == SPAMM_OK)
    call expect(spamm_from_dense(three, two, right, one, three, b) == SPAMM_OK)
    call expect(spamm_shape(a, rows, cols) == SPAMM_OK)
    call expect(rows == 2 .and. cols == 3)

    options = spamm_options(ratio=1, drop=0.5d0, measure=SPAMM_MEASURE_EXACT, tile=64, precision=SPAMM_BF16, &
                            backend=SPAMM_CPU)
    call expect(spamm_multiply(a, b, options, c) == SPAMM_OK)
    call expect(spamm_to_dense(c, square, one, two) == SPAMM_OK)
    call expect(all(abs(square - matmul(left, right)) < 1d-12))
    call expect(spamm_figure(c, "tile    ", figure) == SPAMM_OK)
    call expect(nint(figure) == 64)
    call expect(spamm_figure(c, "error_max", figure) == SPAMM_OK)
    call expect(figure < 1d-12)
    call spamm_free(c)

    call expect(c_sizeof(options) == 256)
    call expect(spamm_multiply(a, b, spamm_options(gpu=SPAMM_GPU_0 + 99), c) == SPAMM_NO_DEVICE)
    call expect(spamm_multiply(a, b, spamm_options(error=1d-6), c) == SPAMM_OK)
    call spamm_free(c)

    call expect(spamm_analyze(a, b, spamm_options(), c) == SPAMM_OK)
    call expect(spamm_figure(c, "valid_products", figure) == SPAMM_OK)
    call expect(nint(figure) == 1)
    call spamm_free(c)

    call expect(spamm_from_dense(one, one, [4d0], one, one, s) == SPAMM_OK)
    call expect(spamm_inverse_root(s, spamm_options(error=1d-9), c) == SPAMM_OK)
    call expect(spamm_to_dense(c, square, one, one) == SPAMM_OK)
    call expect(abs(square(1, 1) - 0.5d0) < 1d-9)
    call spamm_message(message)
    call expect(len(message) == 0)
    call spamm_free(c)

    call expect(spamm_resident(s, spamm_options(tile=16), x) == SPAMM_OK)
    call expect(spamm_multiply(x, x, spamm_options(threshold=1d-3), y) == SPAMM_OK)
    call expect(spamm_add(2d0, x, -1d0, y, c) == SPAMM_OK)
    call expect(spamm_trace(c, figure) == SPAMM_OK)
    call expect(nint(figure) == -8)
    call expect(spamm_norm(c, figure) == SPAMM_OK)
    call expect(nint(figure) == 8)
    call spamm_free(c)
    call spamm_free(y)
    call expect(spamm_density(x, c_null_ptr, 0*one, spamm_options(error=1d-6, no_reorder=1, pattern=s), c) == SPAMM_OK)
    call expect(spamm_nonzeros(c, rows) == SPAMM_OK)
    call expect(rows == 1)
    call spamm_free(c)
    call expect(spamm_inverse_root(x, spamm_options(error=1d-6, reorder=1, no_reorder=1), c) == SPAMM_BAD_INPUT)
    call spamm_free(x)
    call expect(spamm_release_memory() == SPAMM_OK)

    call expect(spamm_solver_create(c_null_ptr, spamm_options(error=1d-9, method=SPAMM_METHOD_SPAMM), x) == SPAMM_OK)
    call expect(spamm_solver_update(x, s, c_null_ptr) == SPAMM_OK)
    call expect(spamm_solver_density(x, s, 0.25d0, 0.1d0, c) == SPAMM_OK)
    call expect(spamm_populations(c, square) == SPAMM_OK)
    call expect(abs(square(1, 1) - 0.25d0) < 1d-8)
    call spamm_free(c)
    call expect(spamm_solver_density_at(x, s, 1d0, 0.1d0, c) == SPAMM_OK)
    call spamm_solver_free(x)
    call expect(spamm_energy_density(c, y) == SPAMM_OK)
    call expect(spamm_trace(y, figure) == SPAMM_OK)
    call expect(abs(figure - 0.125d0) < 1d-8)
    call spamm_free(y)
    call spamm_free(c)
    call expect(spamm_energy_density(s, y) == SPAMM_BAD_INPUT)

    call expect(spamm_from_dense_complex(two, two, z, one, two, x) == SPAMM_OK)
    call expect(spamm_to_csr_complex(x, 4*one, starts, columns, numbers, 1) == SPAMM_OK)
    call expect(all(abs(numbers - transpose(z)) < 1d-12))
    call expect(spamm_from_csr_complex(two, two, starts, columns, numbers, 1, y) == SPAMM_OK)
    call expect(spamm_multiply(x, y, spamm_options(), c) == SPAMM_OK)
    call expect(spamm_nonzeros(c, rows) == SPAMM_OK)
    call expect(rows == 4)
    call expect(spamm_to_dense_complex(c, numbers, one, two) == SPAMM_OK)
    call expect(all(abs(numbers - matmul(z, z)) < 1d-12))
    call expect(spamm_to_dense(c, square, one, two) == SPAMM_BAD_INPUT)
    call spamm_free(c)
    call spamm_free(y)
    call spamm_free(x)

    call expect(spamm_multiply(a, a, options, c) == SPAMM_BAD_INPUT)
    call spamm_message(message)
    call expect(index(message, "B needs 3 rows") > 0 .and. .not. c_associated(c))
    deallocate (message)
    call spamm_free(s)
    call spamm_free(b)
    call spamm_free(a)

contains

    subroutine expect(holds)
        logical, intent(in) :: holds
        integer, save :: number = 0

        number = number + 1
        if (holds) return
        print '(a, i0, a)', "expectation ", number, " fails"
        error stop
    end subroutine

end program
