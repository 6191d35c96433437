!> Molecular dynamics of a water cluster with tblite's GFN2-xTB: once with its own solver, and with ours by each method.
!>
!> It needs tblite 0.7, and a gfortran that reads its module files. With the engine installed in $PREFIX:
!>
!>     micromamba create -n tblite -c conda-forge tblite=0.7 gfortran pkg-config
!>     micromamba activate tblite
!>     export PKG_CONFIG_PATH=$CONDA_PREFIX/lib/pkgconfig
!>     gfortran -O2 $PREFIX/include/spamm/spamm.f90 tblite_dynamics.f90 $(pkg-config --cflags --libs tblite) \
!>         -lmctc-lib -L$PREFIX/lib -lspamm -Wl,-rpath,$PREFIX/lib -Wl,--allow-shlib-undefined -o tblite_dynamics
!>     ./tblite_dynamics [MOLECULES [STEPS [ERROR]]]
!>
!> ERROR is that of each density matrix. Its noise must stay below tblite's tolerance, or the field does not converge.
module spamm_for_tblite
    use, intrinsic :: iso_c_binding
    use mctc_env, only: error_type, fatal_error, wp
    use spamm
    use tblite_context_solver, only: context_solver
    use tblite_scf_solver, only: solver_type
    implicit none
    private

    public :: calculation, solver_factory

    !> What outlasts a geometry: tblite makes a new solver for each.
    type :: calculation
        type(spamm_options) :: options
        type(c_ptr) :: solver = c_null_ptr
        !> -kT*S, to be added to tblite's energy. It takes that term from the orbitals' occupations, and there are none.
        real(wp) :: entropy_term = 0
    contains
        procedure :: free
    end type

    type, extends(context_solver) :: solver_factory
        type(calculation), pointer :: kept
    contains
        procedure :: new => new_solver
        procedure :: delete => delete_solver
    end type

    type, extends(solver_type) :: geometry_solver
        type(calculation), pointer :: kept
        logical :: has_overlap = .false.
        type(c_ptr) :: densities(2) = c_null_ptr
    contains
        procedure :: get_density, get_wdensity
        procedure :: delete => free_densities
    end type

contains

    subroutine free(self)
        class(calculation), intent(inout) :: self

        call spamm_solver_free(self%solver)
        self%solver = c_null_ptr
    end subroutine

    !> This cannot return an error, so the overlap waits for get_density.
    subroutine new_solver(self, solver, overlap, nel, kt)
        class(solver_factory), intent(inout) :: self
        class(solver_type), allocatable, intent(out) :: solver
        real(wp), intent(in) :: overlap(:, :), nel(:), kt

        solver = geometry_solver(kt=kt, nel=nel, kept=self%kept)
    end subroutine

    subroutine delete_solver(self, solver)
        class(solver_factory), intent(inout) :: self
        class(solver_type), allocatable, intent(inout) :: solver

        if (.not. allocated(solver)) return
        call solver%delete()
        deallocate (solver)
    end subroutine

    subroutine get_density(self, hmat, smat, eval, focc, density, error)
        class(geometry_solver), intent(inout) :: self
        real(wp), contiguous, intent(inout) :: hmat(:, :, :), eval(:, :), focc(:, :), density(:, :, :)
        real(wp), contiguous, intent(in) :: smat(:, :)
        type(error_type), allocatable, intent(out) :: error
        type(c_ptr) :: matrix
        integer(c_int64_t) :: n
        integer(c_int) :: status
        integer :: spin, spins
        real(wp) :: entropy

        n = size(smat, 1)
        if (.not. self%has_overlap) then
            if (failed(spamm_from_dense(n, n, smat, 1_c_int64_t, n, matrix), error)) return
            if (c_associated(self%kept%solver)) then
                status = spamm_solver_update(self%kept%solver, matrix, c_null_ptr)
            else
                status = spamm_solver_create(matrix, self%kept%options, self%kept%solver)
            end if
            call spamm_free(matrix)
            if (failed(status, error)) return
            self%has_overlap = .true.
        end if

        call self%delete()
        eval = 0
        focc = 0
        self%kept%entropy_term = 0
        spins = merge(1, 2, size(hmat, 3) == 1 .and. self%nel(1) == self%nel(2))
        do spin = 1, spins
            status = spamm_from_dense(n, n, hmat(:, :, min(spin, size(hmat, 3))), 1_c_int64_t, n, matrix)
            if (failed(status, error)) return
            status = spamm_solver_density(self%kept%solver, matrix, self%nel(spin), self%kt, self%densities(spin))
            call spamm_free(matrix)
            if (failed(status, error)) return
            if (failed(spamm_figure(self%densities(spin), "entropy", entropy), error)) return
            self%kept%entropy_term = self%kept%entropy_term - self%kt*entropy*2/spins
        end do
        call unpack_spins(self%densities(:spins), density, error)
    end subroutine

    subroutine get_wdensity(self, hmat, smat, eval, focc, density, error)
        class(geometry_solver), intent(inout) :: self
        real(wp), contiguous, intent(inout) :: hmat(:, :, :), eval(:, :), focc(:, :), density(:, :, :)
        real(wp), contiguous, intent(in) :: smat(:, :)
        type(error_type), allocatable, intent(out) :: error
        type(c_ptr) :: weighted(2)
        integer :: spin, spins

        weighted = c_null_ptr
        spins = merge(2, 1, c_associated(self%densities(2)))
        do spin = 1, spins
            if (failed(spamm_energy_density(self%densities(spin), weighted(spin)), error)) exit
        end do
        if (.not. allocated(error)) call unpack_spins(weighted(:spins), density, error)
        call spamm_free(weighted(1))
        call spamm_free(weighted(2))
        ! tblite does not look at the error of this call, and would go on to wrong forces.
        if (allocated(error)) error stop error%message
    end subroutine

    !> Without spin polarisation, tblite wants the sum of both spins. A closed shell has one matrix for the two.
    subroutine unpack_spins(matrices, array, error)
        type(c_ptr), intent(in) :: matrices(:)
        real(wp), intent(out) :: array(:, :, :)
        type(error_type), allocatable, intent(out) :: error
        real(wp), allocatable :: values(:, :)
        integer :: spin, channel

        allocate (values, mold=array(:, :, 1))
        array = 0
        do spin = 1, size(matrices)
            if (failed(spamm_to_dense(matrices(spin), values, 1_c_int64_t, size(values, 1, c_int64_t)), error)) return
            channel = min(spin, size(array, 3))
            array(:, :, channel) = array(:, :, channel) + values*2/size(matrices)
        end do
    end subroutine

    subroutine free_densities(self)
        class(geometry_solver), intent(inout) :: self

        call spamm_free(self%densities(1))
        call spamm_free(self%densities(2))
        self%densities = c_null_ptr
    end subroutine

    logical function failed(status, error)
        integer(c_int), intent(in) :: status
        type(error_type), allocatable, intent(out) :: error
        character(:), allocatable :: message

        failed = status /= SPAMM_OK
        if (.not. failed) return
        call spamm_message(message)
        call fatal_error(error, message)
    end function

end module

program tblite_dynamics
    use, intrinsic :: iso_fortran_env, only: int64
    use mctc_env, only: error_type, wp
    use mctc_io, only: new, structure_type
    use spamm, only: spamm_options, SPAMM_METHOD_AUTO, SPAMM_METHOD_SPAMM
    use spamm_for_tblite
    use tblite_context, only: context_type
    use tblite_wavefunction, only: new_wavefunction, wavefunction_type
    use tblite_xtb_calculator, only: xtb_calculator
    use tblite_xtb_gfn2, only: new_gfn2_calculator
    use tblite_xtb_singlepoint, only: xtb_singlepoint
    implicit none

    ! In atomic units: steps of 0.5 fs, and electrons at 300 K.
    real(wp), parameter :: femtosecond = 41.341373_wp, dalton = 1822.888486_wp, kelvin = 3.1668116e-6_wp
    real(wp), parameter :: time_step = 0.5_wp*femtosecond, kt = 300*kelvin, scf_accuracy = 0.1_wp
    integer :: molecules, steps
    real(wp) :: aim

    molecules = nint(argument(1, 8.0_wp))
    steps = nint(argument(2, 100.0_wp))
    aim = argument(3, 1e-8_wp)
    if (molecules < 1 .or. steps < 1) error stop "there must be a molecule and a step"

    print '(a8, 2a18, 2a14, a10)', "solver", "first energy", "last energy", "drift per ps", "range", "seconds"
    call simulate("tblite")
    call simulate("auto", spamm_options(error=aim, method=SPAMM_METHOD_AUTO))
    call simulate("spamm", spamm_options(error=aim, method=SPAMM_METHOD_SPAMM))

contains

    !> Velocity Verlet from rest. The drift is the least-squares slope of the conserved energy, in hartree.
    subroutine simulate(name, options)
        character(*), intent(in) :: name
        type(spamm_options), intent(in), optional :: options
        type(calculation), target :: kept
        type(context_type) :: context
        type(structure_type) :: cluster
        type(xtb_calculator) :: calculator
        type(wavefunction_type) :: wavefunction
        type(error_type), allocatable :: error
        real(wp), dimension(3, 3*molecules) :: mass, velocity, gradient
        real(wp) :: energies(0:steps), times(0:steps), virial(3, 3)
        integer(int64) :: start, finish, rate
        integer :: step

        cluster = water_cluster()
        mass = spread(merge(15.999_wp, 1.008_wp, cluster%num(cluster%id) == 8), 1, 3)*dalton
        call new_gfn2_calculator(calculator, cluster, error)
        if (allocated(error)) error stop error%message
        call new_wavefunction(wavefunction, cluster%nat, calculator%bas%nsh, calculator%bas%nao, 1, kt)
        if (present(options)) then
            kept%options = options
            context%solver = solver_factory(kept)
        end if

        call system_clock(start, rate)
        velocity = 0
        do step = 0, steps
            if (step > 0) then
                velocity = velocity - time_step/2*gradient/mass
                cluster%xyz = cluster%xyz + time_step*velocity
            end if
            call xtb_singlepoint(context, cluster, calculator, wavefunction, scf_accuracy, energies(step), gradient, &
                                 virial, verbosity=0)
            if (context%failed()) then
                call context%get_error(error)
                error stop error%message
            end if
            if (step > 0) velocity = velocity - time_step/2*gradient/mass
            energies(step) = energies(step) + kept%entropy_term + sum(mass*velocity**2)/2
        end do
        call system_clock(finish)
        call kept%free()

        times = [((step - steps/2.0_wp)*time_step/(1000*femtosecond), step=0, steps)]
        print '(a8, 2f18.10, 2es14.4, f10.2)', name, energies(0), energies(steps), &
            sum(times*(energies - energies(0)))/sum(times**2), maxval(energies) - minval(energies), &
            real(finish - start, wp)/rate
    end subroutine

    !> A cubic grid at the density of the liquid, in bohr. The molecules are turned, so that no symmetry is left.
    type(structure_type) function water_cluster() result(cluster)
        real(wp), parameter :: spacing = 5.87_wp, along = 1.11_wp, across = 1.43_wp
        real(wp) :: positions(3, 3, molecules), oxygen(3), axis(3), side(3)
        integer :: i, edge

        edge = ceiling(molecules**(1/3.0_wp) - 1e-9_wp)
        do i = 0, molecules - 1
            oxygen = spacing*[modulo(i, edge), modulo(i/edge, edge), i/edge**2]
            associate (polar => 0.3_wp + 0.2_wp*modulo(i, 5), azimuth => 2.4_wp*i)
                axis = [sin(polar)*cos(azimuth), sin(polar)*sin(azimuth), cos(polar)]
                side = [-sin(azimuth), cos(azimuth), 0.0_wp]
            end associate
            positions(:, :, i + 1) = spread(oxygen, 2, 3)
            positions(:, 2, i + 1) = oxygen + along*axis + across*side
            positions(:, 3, i + 1) = oxygen + along*axis - across*side
        end do
        call new(cluster, [([8, 1, 1], i=1, molecules)], reshape(positions, [3, 3*molecules]))
    end function

    real(wp) function argument(position, default)
        integer, intent(in) :: position
        real(wp), intent(in) :: default
        character(32) :: text
        integer :: status

        argument = default
        if (command_argument_count() < position) return
        call get_command_argument(position, text)
        read (text, *, iostat=status) argument
        if (status /= 0) error stop "usage: tblite_dynamics [MOLECULES [STEPS [ERROR]]]"
    end function

end program
