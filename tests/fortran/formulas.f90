module formulas
  use, intrinsic :: iso_c_binding
  use checks
  use mpi_f08
  implicit none
  integer, parameter, private :: n(3) = [8, 6, 5]

contains

  !> cos(2 x) on a side of 2 pi.
  subroutine make_cosine(plan, u)
    type(weft_plan), intent(in) :: plan
    real(dp), pointer, intent(out) :: u(:, :, :)
    integer :: i

    call weft_allocate(plan, weft_input, u)
    do i = 1, n(1)
      u(i, :, :) = cos(pi*(i - 1)/2)
    end do
  end subroutine

  subroutine test_formula()
    type(weft_plan) :: plan
    type(weft_options) :: options
    real(dp), pointer :: u(:, :, :), v(:, :, :)
    real(dp), allocatable :: kx(:)
    real(dp), target :: two = 2
    integer :: k, error

    options%norm = weft_norm_backward
    options%backward_store = [weft_formula("v + g * i3 + n1", &
                                           [weft_variable("g", c_null_ptr, weft_float64)])]
    call weft_create_convolution(plan, MPI_COMM_WORLD, n, weft_float64, weft_spectral, &
                                 [weft_formula("v1 * a * k1", [weft_variable("a", 1.0_dp)])], options)
    call weft_set_variable(plan, weft_variable("a", 3.0_dp))
    call weft_set_variable(plan, weft_variable("g", c_loc(two), weft_float64, [0_8, 0_8, 0_8]))
    call make_cosine(plan, u)
    call weft_allocate(plan, weft_output, v)
    call weft_convolve(plan, u, v)
    do k = lbound(v, 3), ubound(v, 3)
      call expect(all(abs(v(:, :, k) - 6*u(:, :, k) - 2*k - 8) < 1d-12), "a formula's numbering")
    end do
    call weft_get_wavenumbers(plan, 1, kx)
    call expect(all(nint(kx) == [0, 1, 2, 3, 4]), "a convolution's wavenumbers")
    call weft_free(u)
    call weft_free(v)
    call weft_destroy(plan)
    call weft_create_convolution(plan, MPI_COMM_WORLD, n, weft_float64, weft_spectral, &
                                 [weft_formula("v * k0")], error=error)
    call expect_refused(error, "the axes are 1 to 3")
  end subroutine

  subroutine test_power_spectrum()
    type(weft_plan) :: plan
    real(dp), pointer :: u(:, :, :)
    real(dp), allocatable :: sums(:, :), k(:)
    integer(c_int64_t), allocatable :: counts(:)

    call weft_create_power_spectrum(plan, MPI_COMM_WORLD, n, weft_float64, [0d0, 1.5d0, 2.5d0], &
                                    lengths=[2*pi, 1d0, 1d0])
    call make_cosine(plan, u)
    call weft_sum_power(plan, weft_buffer(u), sums)
    call weft_get_shells(plan, counts=counts, mean_wavenumbers=k)
    call expect(all(abs(sums(:, 1) - [0, 2*120*120]) < 1d-8), "power in shells")
    call expect(all(counts == [3, 2]) .and. abs(k(2) - 2) < 1d-14, "modes in shells")
    call weft_free(u)
    call weft_destroy(plan)
  end subroutine
end module
