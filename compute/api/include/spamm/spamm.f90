!> Sparse approximate matrix multiplication, from Fortran 2018. Compile this file with your program, and link libspamm.
!>
!> The functions are those of spamm_c.h, which describes them. A matrix or a solver is a type(c_ptr). Pass base=1 for
!> CSR arrays that count from 1, and the strides 1 and size(a, 1) for a dense array.
module spamm
    use, intrinsic :: iso_c_binding, only: c_char, c_double, c_double_complex, c_f_pointer, c_int, c_int32_t, &
                                           c_int64_t, c_null_char, c_null_ptr, c_ptr, c_size_t
    implicit none
    private

    public :: spamm_options, spamm_message, spamm_from_dense, spamm_from_csr, spamm_free, spamm_shape, spamm_nonzeros, &
              spamm_to_dense, spamm_to_csr, spamm_analyze, spamm_multiply, spamm_inverse_root, spamm_density, &
              spamm_figure, spamm_resident, spamm_add, spamm_norm, spamm_trace, spamm_release_memory, &
              spamm_solver_create, spamm_solver_update, spamm_solver_density, spamm_solver_density_at, &
              spamm_solver_free, spamm_energy_density, spamm_populations, spamm_from_dense_complex, &
              spamm_from_csr_complex, spamm_to_dense_complex, spamm_to_csr_complex, spamm_solver_create_mpi

    integer(c_int), parameter, public :: SPAMM_OK = 0, SPAMM_BAD_INPUT = 1, SPAMM_NO_MEMORY = 2, SPAMM_NO_DEVICE = 3, &
                                         SPAMM_FAILED = 4
    integer(c_int), parameter, public :: SPAMM_DEFAULT_PRECISION = 0, SPAMM_FP64 = 1, SPAMM_FP32 = 2, SPAMM_MIXED = 3, &
                                         SPAMM_TF32 = 4, SPAMM_FP16 = 5, SPAMM_BF16 = 6
    integer(c_int), parameter, public :: SPAMM_AUTO = 0, SPAMM_CPU = 1, SPAMM_CUDA = 2
    integer(c_int), parameter, public :: SPAMM_MEASURE_NONE = 0, SPAMM_MEASURE_PROBE = 1, SPAMM_MEASURE_EXACT = 2
    integer(c_int), parameter, public :: SPAMM_METHOD_AUTO = 0, SPAMM_METHOD_SPAMM = 1, SPAMM_METHOD_DENSE = 2
    integer(c_int), parameter, public :: SPAMM_CURRENT_GPU = 0, SPAMM_GPU_0 = 1000

    type, bind(c) :: spamm_options
        real(c_double) :: error = 0, threshold = 0, ratio = 0, max_error = 0, drop = 0
        integer(c_int) :: measure = 0, tile = 0, precision = 0, backend = 0, reorder = 0, symmetric = 0, gpu = 0
        integer(c_int) :: no_reorder = 0
        type(c_ptr) :: pattern = c_null_ptr
        integer(c_int) :: method = 0
        integer(c_int), private :: reserved(43) = 0
    end type

    interface
        integer(c_int) function spamm_from_dense(rows, cols, values, row_stride, col_stride, matrix) bind(c)
            import
            integer(c_int64_t), value :: rows, cols, row_stride, col_stride
            real(c_double), intent(in) :: values(*)
            type(c_ptr), intent(out) :: matrix
        end function

        integer(c_int) function spamm_from_dense_complex(rows, cols, values, row_stride, col_stride, matrix) bind(c)
            import
            integer(c_int64_t), value :: rows, cols, row_stride, col_stride
            complex(c_double_complex), intent(in) :: values(*)
            type(c_ptr), intent(out) :: matrix
        end function

        integer(c_int) function spamm_from_csr(rows, cols, row_starts, columns, values, base, matrix) bind(c)
            import
            integer(c_int64_t), value :: rows, cols
            integer(c_int64_t), intent(in) :: row_starts(*)
            integer(c_int32_t), intent(in) :: columns(*)
            real(c_double), intent(in) :: values(*)
            integer(c_int), value :: base
            type(c_ptr), intent(out) :: matrix
        end function

        integer(c_int) function spamm_from_csr_complex(rows, cols, row_starts, columns, values, base, matrix) bind(c)
            import
            integer(c_int64_t), value :: rows, cols
            integer(c_int64_t), intent(in) :: row_starts(*)
            integer(c_int32_t), intent(in) :: columns(*)
            complex(c_double_complex), intent(in) :: values(*)
            integer(c_int), value :: base
            type(c_ptr), intent(out) :: matrix
        end function

        integer(c_int) function spamm_resident(matrix, options, resident) bind(c)
            import
            type(c_ptr), value :: matrix
            type(spamm_options), intent(in) :: options
            type(c_ptr), intent(out) :: resident
        end function

        integer(c_int) function spamm_release_memory() bind(c)
            import
        end function

        integer(c_int) function spamm_add(alpha, a, beta, b, sum) bind(c)
            import
            real(c_double), value :: alpha, beta
            type(c_ptr), value :: a, b
            type(c_ptr), intent(out) :: sum
        end function

        integer(c_int) function spamm_norm(matrix, norm) bind(c)
            import
            type(c_ptr), value :: matrix
            real(c_double), intent(out) :: norm
        end function

        integer(c_int) function spamm_trace(matrix, trace) bind(c)
            import
            type(c_ptr), value :: matrix
            real(c_double), intent(out) :: trace
        end function

        subroutine spamm_free(matrix) bind(c)
            import
            type(c_ptr), value :: matrix
        end subroutine

        integer(c_int) function spamm_shape(matrix, rows, cols) bind(c)
            import
            type(c_ptr), value :: matrix
            integer(c_int64_t), intent(out) :: rows, cols
        end function

        integer(c_int) function spamm_nonzeros(matrix, count) bind(c)
            import
            type(c_ptr), value :: matrix
            integer(c_int64_t), intent(out) :: count
        end function

        integer(c_int) function spamm_to_dense(matrix, values, row_stride, col_stride) bind(c)
            import
            type(c_ptr), value :: matrix
            real(c_double), intent(inout) :: values(*)
            integer(c_int64_t), value :: row_stride, col_stride
        end function

        integer(c_int) function spamm_to_dense_complex(matrix, values, row_stride, col_stride) bind(c)
            import
            type(c_ptr), value :: matrix
            complex(c_double_complex), intent(inout) :: values(*)
            integer(c_int64_t), value :: row_stride, col_stride
        end function

        integer(c_int) function spamm_to_csr(matrix, capacity, row_starts, columns, values, base) bind(c)
            import
            type(c_ptr), value :: matrix
            integer(c_int64_t), value :: capacity
            integer(c_int64_t), intent(out) :: row_starts(*)
            integer(c_int32_t), intent(out) :: columns(*)
            real(c_double), intent(out) :: values(*)
            integer(c_int), value :: base
        end function

        integer(c_int) function spamm_to_csr_complex(matrix, capacity, row_starts, columns, values, base) bind(c)
            import
            type(c_ptr), value :: matrix
            integer(c_int64_t), value :: capacity
            integer(c_int64_t), intent(out) :: row_starts(*)
            integer(c_int32_t), intent(out) :: columns(*)
            complex(c_double_complex), intent(out) :: values(*)
            integer(c_int), value :: base
        end function

        integer(c_int) function spamm_analyze(a, b, options, workload) bind(c)
            import
            type(c_ptr), value :: a, b
            type(spamm_options), intent(in) :: options
            type(c_ptr), intent(out) :: workload
        end function

        integer(c_int) function spamm_multiply(a, b, options, product) bind(c)
            import
            type(c_ptr), value :: a, b
            type(spamm_options), intent(in) :: options
            type(c_ptr), intent(out) :: product
        end function

        integer(c_int) function spamm_inverse_root(overlap, options, root) bind(c)
            import
            type(c_ptr), value :: overlap
            type(spamm_options), intent(in) :: options
            type(c_ptr), intent(out) :: root
        end function

        integer(c_int) function spamm_density(fock, overlap, occupied, options, density) bind(c)
            import
            type(c_ptr), value :: fock, overlap
            integer(c_int64_t), value :: occupied
            type(spamm_options), intent(in) :: options
            type(c_ptr), intent(out) :: density
        end function

        integer(c_int) function spamm_solver_create(overlap, options, solver) bind(c)
            import
            type(c_ptr), value :: overlap
            type(spamm_options), intent(in) :: options
            type(c_ptr), intent(out) :: solver
        end function

        !> That of spamm_mpi.h, which needs Spamm::mpi too. With the module mpi_f08, give comm%mpi_val.
        integer(c_int) function spamm_solver_create_mpi(comm, count, rows, base, overlap, options, solver) &
            bind(c, name="spamm_solver_create_mpi_f")
            import
            integer(c_int), value :: comm, base
            integer(c_int64_t), value :: count
            integer(c_int64_t), intent(in) :: rows(*)
            type(c_ptr), value :: overlap
            type(spamm_options), intent(in) :: options
            type(c_ptr), intent(out) :: solver
        end function

        integer(c_int) function spamm_solver_update(solver, overlap, pattern) bind(c)
            import
            type(c_ptr), value :: solver, overlap, pattern
        end function

        integer(c_int) function spamm_solver_density(solver, fock, occupied, temperature, density) bind(c)
            import
            type(c_ptr), value :: solver, fock
            real(c_double), value :: occupied, temperature
            type(c_ptr), intent(out) :: density
        end function

        integer(c_int) function spamm_solver_density_at(solver, fock, chemical_potential, temperature, density) bind(c)
            import
            type(c_ptr), value :: solver, fock
            real(c_double), value :: chemical_potential, temperature
            type(c_ptr), intent(out) :: density
        end function

        subroutine spamm_solver_free(solver) bind(c)
            import
            type(c_ptr), value :: solver
        end subroutine

        integer(c_int) function spamm_energy_density(density, energy_density) bind(c)
            import
            type(c_ptr), value :: density
            type(c_ptr), intent(out) :: energy_density
        end function

        integer(c_int) function spamm_populations(density, populations) bind(c)
            import
            type(c_ptr), value :: density
            real(c_double), intent(out) :: populations(*)
        end function

        integer(c_int) function c_figure(result, key, value) bind(c, name="spamm_figure")
            import
            type(c_ptr), value :: result
            character(kind=c_char), intent(in) :: key(*)
            real(c_double), intent(out) :: value
        end function

        type(c_ptr) function c_message() bind(c, name="spamm_message")
            import
        end function

        integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    integer(c_int) function spamm_figure(result, key, value)
        type(c_ptr), intent(in) :: result
        character(*), intent(in) :: key
        real(c_double), intent(out) :: value

        spamm_figure = c_figure(result, trim(key)//c_null_char, value)
    end function

    !> A subroutine, because gfortran keeps the length of a function's text in a variable that all threads share.
    subroutine spamm_message(message)
        character(:), allocatable, intent(out) :: message
        character(kind=c_char), pointer :: letters(:)

        call c_f_pointer(c_message(), letters, [c_strlen(c_message())])
        allocate (character(size(letters)) :: message)
        if (size(letters) > 0) message = transfer(letters, message)
    end subroutine

end module
