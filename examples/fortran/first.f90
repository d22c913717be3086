!> Transforms a cosine wave, and finds it again in the spectrum.
program first
  use mpi_f08
  use weft
  implicit none
  integer, parameter :: dp = kind(1d0), n = 32
  real(dp), parameter :: pi = acos(-1.0_dp)
  type(weft_plan) :: plan
  real(dp), pointer :: u(:, :, :)
  complex(dp), pointer :: spectrum(:, :, :)
  integer :: i, j, k

  call MPI_Init()
  call weft_create_transform(plan, MPI_COMM_WORLD, [n, n, n], weft_float64)
  call weft_allocate(plan, weft_input, u)  ! its bounds are this rank's global indices
  call weft_allocate(plan, weft_output, spectrum)

  do concurrent(k=lbound(u, 3):ubound(u, 3), j=lbound(u, 2):ubound(u, 2), i=1:n)
    u(i, j, k) = cos(2*pi*(3*(i - 1) + 2*(j - 1) + (k - 1))/n)
  end do
  call weft_forward(plan, u, spectrum)

  if (maxval(abs(spectrum)) > 1d-6) then
    print "('mode (', 2(i0, ', '), i0, ') holds ', f0.1)", &
      maxloc(abs(spectrum)) + lbound(spectrum) - 1, maxval(abs(spectrum))
  end if

  call weft_free(u)
  call weft_free(spectrum)
  call weft_destroy(plan)
  call MPI_Finalize()
end program
