!> Solves Poisson's equation on a cell-centred grid that is periodic in x, has Dirichlet walls in y
!> and Neumann walls in z: transforms along x and y, and a tridiagonal solve along z.
program poisson
  use, intrinsic :: iso_c_binding, only: c_loc
  use mpi_f08
  use weft
  implicit none
  integer, parameter :: dp = kind(1d0), n(3) = [12, 10, 9]
  type(weft_plan) :: halo, solver
  type(weft_layout) :: own
  type(weft_options) :: options
  type(weft_buffer) :: interior
  real(dp), pointer :: p(:, :, :)
  real(dp), allocatable :: exact(:, :, :)
  real(dp) :: worst, ones(n(3)), diagonal(n(3))
  type(weft_operation) :: lines
  integer :: rank, ranks, j0, j1

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  if (ranks > n(2)) error stop "this example needs a row of cells for each rank"

  ! The field has one layer of ghost cells, and is split along y.
  call weft_create_halo(halo, MPI_COMM_WORLD, n, weft_float64, widths=[1], periodic_axes=[1], &
                        array=weft_split(n, [ranks, 1], rank))
  call weft_allocate(halo, weft_input, p)
  call weft_get_layout(halo, weft_interior, own)
  j0 = int(own%lower(2))
  j1 = int(own%upper(2))

  ! The second difference between Neumann walls, plus the eigenvalue of the other two axes.
  ones = 1
  diagonal = -2
  diagonal([1, n(3)]) = -1
  lines = weft_tridiagonal(3, ones, diagonal, ones, &
                           weft_formula("-4 * sin(pi * k1 / n1)**2 - 4 * sin(pi * k2 / n2)**2"))

  ! The solver works on the interior of the array, where it lies.
  options%kinds = [weft_kind_rfft, weft_kind_dst2, weft_kind_none]
  options%norm = weft_norm_backward
  options%in_place = .true.
  options%input = weft_placement_of(own)
  call weft_create_convolution(solver, MPI_COMM_WORLD, n, weft_float64, weft_spectral, [lines], options)
  interior = weft_buffer(c_loc(p(1, j0, 1)))

  allocate (exact(n(1), j0:j1, n(3)))
  call random_number(exact)
  p(1:n(1), j0:j1, 1:n(3)) = exact
  call apply_laplacian()
  call weft_execute(solver, weft_action_convolve, interior, interior)

  worst = maxval(abs(p(1:n(1), j0:j1, 1:n(3)) - exact))
  call MPI_Allreduce(MPI_IN_PLACE, worst, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD)
  if (rank == 0) print "('largest error: ', es8.2)", worst
  if (.not. worst < 1d-12) error stop "the field was not recovered"

  call weft_free(p)
  call weft_destroy(solver)
  call weft_destroy(halo)
  call MPI_Finalize()

contains

  !> Replaces the field by its 7-point Laplacian.
  subroutine apply_laplacian()
    call weft_fill_halo(halo, p)
    if (j0 == 1) p(:, 0, :) = -p(:, 1, :)
    if (j1 == n(2)) p(:, j1 + 1, :) = -p(:, j1, :)
    p(:, :, 0) = p(:, :, 1)
    p(:, :, n(3) + 1) = p(:, :, n(3))
    associate (nx => n(1), nz => n(3))
      p(1:nx, j0:j1, 1:nz) = p(0:nx - 1, j0:j1, 1:nz) + p(2:nx + 1, j0:j1, 1:nz) &
                             + p(1:nx, j0 - 1:j1 - 1, 1:nz) + p(1:nx, j0 + 1:j1 + 1, 1:nz) &
                             + p(1:nx, j0:j1, 0:nz - 1) + p(1:nx, j0:j1, 2:nz + 1) &
                             - 6*p(1:nx, j0:j1, 1:nz)
    end associate
  end subroutine
end program
