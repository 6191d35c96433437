!> Purifies the Hamiltonian of a ring of atoms, given in CSR, and holds its band energy against the exact one.
program purify
    use, intrinsic :: iso_c_binding
    use spamm
    implicit none

    integer(c_int64_t), parameter :: n = 2000
    real(c_double), parameter :: onsite = 1, hopping = -0.5d0, pi = acos(-1d0)
    integer(c_int64_t), allocatable :: row_starts(:)
    integer(c_int32_t), allocatable :: columns(:)
    real(c_double), allocatable :: values(:)
    type(c_ptr) :: hamiltonian, density
    integer(c_int64_t) :: nonzeros
    real(c_double) :: energy, exact, trace
    integer :: i

    ! Two kinds of atom alternate, which opens a gap at half filling.
    row_starts = [(3*i + 1, i=0, n)]
    columns = [(modulo(i - 2, int(n)) + 1, i, modulo(i, int(n)) + 1, i=1, n)]
    values = [(hopping, onsite*(-1)**i, hopping, i=1, n)]

    call check(spamm_from_csr(n, n, row_starts, columns, values, 1, hamiltonian))
    call check(spamm_density(hamiltonian, c_null_ptr, n/2, spamm_options(error=1d-8), density))
    call check(spamm_figure(density, "band_energy", energy))

    call check(spamm_nonzeros(density, nonzeros))
    deallocate (columns, values)
    allocate (columns(nonzeros), values(nonzeros))
    call check(spamm_to_csr(density, nonzeros, row_starts, columns, values, 1))
    call spamm_free(density)
    call spamm_free(hamiltonian)

    trace = 0
    do i = 1, n
        associate (first => row_starts(i), last => row_starts(i + 1) - 1)
            trace = trace + sum(values(first:last), mask=columns(first:last) == i)
        end associate
    end do
    exact = -sum([(hypot(onsite, 2*hopping*cos(2*pi*i/n)), i=1, n/2)])
    print '(a, f0.4, a, i0, a)', "trace ", trace, " from ", nonzeros, " non-zero entries"
    print '(a, f0.8, a, f0.8)', "band energy ", energy, ", exactly ", exact
    deallocate (row_starts, columns, values)
    if (abs(energy - exact) > 1d-7*abs(exact)) error stop "the band energy is wrong"

contains

    subroutine check(status)
        integer(c_int), intent(in) :: status
        character(:), allocatable :: message

        if (status == SPAMM_OK) return
        call spamm_message(message)
        error stop message
    end subroutine

end program
