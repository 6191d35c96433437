!> The density matrix of a dimerised chain whose rows are spread over ranks: mpirun -n 3 ./ranks
program ranks
    use, intrinsic :: iso_c_binding, only: c_double, c_int32_t, c_int64_t, c_null_ptr, c_ptr
    use mpi_f08
    use spamm
    implicit none

    integer(c_int64_t), parameter :: n = 6000, block = 100
    integer(c_int64_t), allocatable :: rows(:), starts(:)
    integer(c_int32_t), allocatable :: columns(:)
    real(c_double), allocatable :: hopping(:), bonds(:)
    integer(c_int64_t) :: count, i
    integer :: rank, ranks_in_all
    real(c_double) :: energy
    type(c_ptr) :: fock, solver, density
    type(spamm_options) :: options

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks_in_all)

    ! Blocks of rows, dealt in turn. Each rank builds only its own, with the columns of a row ascending.
    rows = [(i, i=1, n)]
    rows = pack(rows, mod((rows - 1)/block, int(ranks_in_all, c_int64_t)) == rank)
    count = size(rows)
    starts = [(2*i + 1, i=0, count)]
    allocate (columns(2*count), hopping(2*count), bonds(2*count))
    do i = 1, count
        columns(2*i - 1:2*i) = int(modulo([rows(i) - 2, rows(i)], n) + 1, c_int32_t)
        hopping(2*i - 1:2*i) = merge([-0.5d0, -1d0], [-1d0, -0.5d0], mod(rows(i), 2_c_int64_t) == 1)
        if (columns(2*i - 1) > columns(2*i)) then
            columns(2*i - 1:2*i) = columns([2*i, 2*i - 1])
            hopping(2*i - 1:2*i) = hopping([2*i, 2*i - 1])
        end if
    end do
    call check(spamm_from_csr(count, n, starts, columns, hopping, 1, fock))

    options%error = 1d-6
    options%pattern = fock
    call check(spamm_solver_create_mpi(MPI_COMM_WORLD%mpi_val, count, rows, 1, c_null_ptr, options, solver))
    call check(spamm_solver_density(solver, fock, real(n/2, c_double), 0d0, density))

    ! D comes back with the same rows and places as F.
    call check(spamm_to_csr(density, 2*count, starts, columns, bonds, 1))
    call MPI_Allreduce(dot_product(bonds, hopping), energy, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
    if (rank == 0) print '(a, f9.6, a)', 'band energy ', energy/n, ' for each site'

    call spamm_free(density)
    call spamm_free(fock)
    call spamm_solver_free(solver)
    call MPI_Finalize()

contains

    subroutine check(status)
        integer, intent(in) :: status
        character(:), allocatable :: message

        if (status == SPAMM_OK) return
        call spamm_message(message)
        error stop message
    end subroutine

end program
