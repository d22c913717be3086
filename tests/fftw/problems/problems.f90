!> As the C program, through the interfaces of Fortran 2003 and through the legacy names.
module fftw
  use, intrinsic :: iso_c_binding
  implicit none
  include 'fftw3-mpi.f03'
end module

module drawing
  use, intrinsic :: iso_fortran_env
  implicit none
  integer(int64) :: state
  integer :: transcript

contains

  integer function draw(least, most)
    integer, intent(in) :: least, most

    state = modulo(state*48271 + 11, 2147483647_int64)
    draw = least + int(modulo(state/64, int(most - least + 1, int64)))
  end function

  function values(count, first)
    integer, intent(in) :: count, first
    real(real64) :: values(count)
    integer :: i

    values = [(modulo(int(first + i, int64)**2*7919 + state, 4096_int64)/2048d0 - 1, i=1, count)]
  end function

  subroutine write_results(results)
    real(real64), intent(in) :: results(:)

    write (transcript, '(*(1x, es24.16e3))') results
  end subroutine
end module

!> A 3-D problem in double precision, or a 2-D or 1-D one in single.
subroutine distributed_problem(seed)
  use drawing
  use fftw
  use mpi
  implicit none
  integer, intent(in) :: seed
  integer(c_intptr_t) :: n(3), stored, total, counts(2), starts(2), howmany
  integer(c_fftw_r2r_kind) :: kinds(3)
  integer :: family, flags, sign, side, slice(2), i
  type(c_ptr) :: plan, memory(2)
  real(c_double), pointer :: x(:), y(:)
  complex(c_double_complex), pointer :: u(:), v(:)
  real(c_float), pointer :: xf(:), yf(:)
  complex(c_float_complex), pointer :: uf(:), vf(:)

  family = draw(1, 6)
  n = [(draw(2, 12), i=1, 3)]
  kinds = [(draw(FFTW_R2HC, FFTW_RODFT11), i=1, 3)]
  sign = 2*draw(0, 1) - 1
  howmany = draw(1, 4)
  side = merge(draw(1, 2), 1, family <= 4)
  flags = FFTW_ESTIMATE
  if (side == 2) flags = ior(flags, merge(FFTW_MPI_TRANSPOSED_IN, FFTW_MPI_TRANSPOSED_OUT, family == 3))
  stored = merge(n(3)/2 + 1, n(3), family == 2 .or. family == 3)
  if (family <= 4) then
    total = fftw_mpi_local_size_3d_transposed(n(1), n(2), stored, MPI_COMM_WORLD, &
                                              counts(1), starts(1), counts(2), starts(2))
    slice = int(merge(1, 2, family == 4)*stored*[n(2), n(1)])
  else if (family == 5) then
    total = fftwf_mpi_local_size_many_transposed(2, n, howmany, FFTW_MPI_DEFAULT_BLOCK, &
                                                 FFTW_MPI_DEFAULT_BLOCK, MPI_COMM_WORLD, &
                                                 counts(1), starts(1), counts(2), starts(2))
    slice = int(howmany*[n(2), n(1)])
  else
    total = fftwf_mpi_local_size_1d(product(n), MPI_COMM_WORLD, sign, flags, &
                                    counts(1), starts(1), counts(2), starts(2))
    slice = 2
  end if
  write (transcript, '(a, *(1x, i0))') merge("double", "single", family <= 4), seed, family, n, &
    flags, total, counts, starts
  memory = [fftw_alloc_complex(total), fftw_alloc_complex(total)]
  call c_f_pointer(memory(1), x, [2*total])
  call c_f_pointer(memory(1), u, [total])
  call c_f_pointer(memory(1), xf, [2*total])
  call c_f_pointer(memory(1), uf, [total])
  i = draw(1, 2)
  call c_f_pointer(memory(i), y, [2*total])
  call c_f_pointer(memory(i), v, [total])
  call c_f_pointer(memory(i), yf, [2*total])
  call c_f_pointer(memory(i), vf, [total])
  i = merge(side, 1, family == 3)
  if (family <= 4) x(:counts(i)*slice(i)) = values(int(counts(i))*slice(i), int(starts(i))*slice(i))
  if (family > 4) xf(:counts(1)*slice(1)) = real(values(int(counts(1))*slice(1), int(starts(1))))

  select case (family)
  case (1)
    plan = fftw_mpi_plan_dft_3d(n(1), n(2), n(3), u, v, MPI_COMM_WORLD, sign, flags)
    call fftw_mpi_execute_dft(plan, u, v)
  case (2)
    plan = fftw_mpi_plan_dft_r2c(3, n, x, v, MPI_COMM_WORLD, flags)
    call fftw_mpi_execute_dft_r2c(plan, x, v)
  case (3)
    plan = fftw_mpi_plan_dft_c2r_3d(n(1), n(2), n(3), u, y, MPI_COMM_WORLD, flags)
    call fftw_mpi_execute_dft_c2r(plan, u, y)
    do i = int(n(3)) + 1, int(2*stored)
      y(i::2*stored) = 0
    end do
    side = 1
  case (4)
    plan = fftw_mpi_plan_r2r(3, n, x, y, MPI_COMM_WORLD, kinds, flags)
    call fftw_mpi_execute_r2r(plan, x, y)
  case (5)
    plan = fftwf_mpi_plan_many_transpose(n(1), n(2), howmany, FFTW_MPI_DEFAULT_BLOCK, &
                                         FFTW_MPI_DEFAULT_BLOCK, xf, yf, MPI_COMM_WORLD, flags)
    call fftwf_mpi_execute_r2r(plan, xf, yf)
  case (6)
    plan = fftwf_mpi_plan_dft_1d(product(n), uf, vf, MPI_COMM_WORLD, sign, flags)
    call fftwf_mpi_execute_dft(plan, uf, vf)
  end select
  if (family <= 4) then
    call write_results(y(:counts(side)*slice(side)))
    call fftw_destroy_plan(plan)
  else
    call write_results(real(yf(:counts(2)*slice(2)), real64))
    call fftwf_destroy_plan(plan)
  end if
  call fftw_free(memory(1))
  call fftw_free(memory(2))
end subroutine

!> Out of place. The results are the whole array, with whatever lies in its gaps.
subroutine legacy_problem(seed)
  use drawing
  implicit none
  include 'fftw3.f'
  integer, intent(in) :: seed
  integer, parameter :: room = 4000, flags = FFTW_ESTIMATE + FFTW_UNALIGNED
  integer :: call, n(3), embed(3), strides(3), kinds(3), sign, i
  integer(int64) :: plan
  real(real64), volatile :: x(room), y(room)
  real(real32), volatile :: xf(room), yf(room)

  call = draw(1, 23)
  n = [(draw(2, 8), i=1, 3)]
  embed = n + [(draw(0, 1), i=1, 3)]
  strides = [1, embed(1), embed(1)*embed(2)]
  kinds = [(draw(FFTW_R2HC, FFTW_RODFT11), i=1, 3)]
  sign = 2*draw(0, 1) - 1
  write (transcript, '(a, *(1x, i0))') merge("single", "double", call > 21), seed, call, n, kinds
  x = values(room, 0)
  xf = real(x, real32)
  y = 0
  yf = 0
  select case (call)
  case (1); call dfftw_plan_dft(plan, 3, n, x, y, sign, flags)
  case (2); call dfftw_plan_dft_1d(plan, n(1), x, y, sign, flags)
  case (3); call dfftw_plan_dft_2d(plan, n(1), n(2), x, y, sign, flags)
  case (4); call dfftw_plan_dft_r2c(plan, 3, n, x, y, flags)
  case (5); call dfftw_plan_dft_r2c_3d(plan, n(1), n(2), n(3), x, y, flags)
  case (6); call dfftw_plan_dft_c2r_2d(plan, n(1), n(2), x, y, flags)
  case (7); call dfftw_plan_dft_c2r(plan, 3, n, x, y, flags)
  case (8); call dfftw_plan_r2r(plan, 3, n, x, y, kinds, flags)
  case (9); call dfftw_plan_r2r_2d(plan, n(1), n(2), x, y, kinds(1), kinds(2), flags)
  case (10); call dfftw_plan_r2r_3d(plan, n(1), n(2), n(3), x, y, kinds(1), kinds(2), kinds(3), flags)
  case (11); call dfftw_plan_many_dft(plan, 2, n, n(3), x, embed, 1, 99, y, n, n(3), 1, sign, flags)
  case (12); call dfftw_plan_many_dft_r2c(plan, 2, n, n(3), x, embed, 1, 99, y, n, 2, 200, flags)
  case (13); call dfftw_plan_many_dft_c2r(plan, 2, n, n(3), x, embed, 1, 99, y, n, 1, 64, flags)
  case (14); call dfftw_plan_many_r2r(plan, 2, n, n(3), x, embed, 1, 99, y, n, 1, 64, kinds, flags)
  case (15); call dfftw_plan_guru_dft(plan, 2, n, strides, strides, 1, n(3:), [99], [90], x, y, sign, flags)
  case (16); call dfftw_plan_guru_dft_r2c(plan, 2, n, strides, strides, 1, n(3:), [99], [90], x, y, flags)
  case (17); call dfftw_plan_guru_dft_c2r(plan, 2, n, strides, strides, 1, n(3:), [99], [90], x, y, flags)
  case (18); call dfftw_plan_guru_r2r(plan, 2, n, strides, strides, 1, n(3:), [99], [90], x, y, kinds, flags)
  case (19); call dfftw_plan_guru_split_dft(plan, 3, n, strides, strides, 0, n, n, n, x, x(999:), y, y(999:), flags)
  case (20); call dfftw_plan_guru_split_dft_r2c(plan, 3, n, strides, strides, 0, n, n, n, x, y, y(999:), flags)
  case (21); call dfftw_plan_guru_split_dft_c2r(plan, 3, n, strides, strides, 0, n, n, n, x, x(999:), y, flags)
  case (22); call sfftw_plan_dft_3d(plan, n(1), n(2), n(3), xf, yf, sign, flags)
  case (23); call sfftw_plan_dft_r2c_2d(plan, n(1), n(2), xf, yf, flags)
  end select
  select case (call)
  case (1, 15); call dfftw_execute_dft(plan, x, y)
  case (4); call dfftw_execute_dft_r2c(plan, x, y)
  case (7); call dfftw_execute_dft_c2r(plan, x, y)
  case (8); call dfftw_execute_r2r(plan, x, y)
  case (19); call dfftw_execute_split_dft(plan, x, x(999:), y, y(999:))
  case (22:); call sfftw_execute(plan)
  case default; call dfftw_execute(plan)
  end select
  call write_results(y + yf)
  if (call <= 21) call dfftw_destroy_plan(plan)
  if (call > 21) call sfftw_destroy_plan(plan)
end subroutine

program problems
  use drawing
  use fftw
  use mpi
  implicit none
  character(len=4096) :: words(4), name
  integer :: first, count, seed, rank, error

  do seed = 1, 4
    call get_command_argument(seed, words(seed))
  end do
  read (words(2:3), *) first, count
  rank = 0
  if (words(1) == "mpi") then
    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call fftw_mpi_init()
    call fftwf_mpi_init()
    call fftw_mpi_broadcast_wisdom(MPI_COMM_WORLD)
  end if
  write (name, '(a, ".", i0)') trim(words(4)), rank
  open (newunit=transcript, file=name)
  do seed = first, first + count - 1
    state = modulo(seed*2654435761_int64, 2147483647_int64)
    if (words(1) == "mpi") call distributed_problem(seed)
    if (words(1) /= "mpi") call legacy_problem(seed)
  end do
  close (transcript)
  if (words(1) == "mpi") call MPI_Finalize(error)
end program
