!> Arrays of the wrong shape, sections, and arguments that one rank has spoiled.
module misuse
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int64
  use checks
  use mpi_f08
  use weft
  implicit none
  private
  public :: test_shapes, test_sections, test_backward_sides, test_spoiled_arguments

  complex(dp), parameter :: guard = (-77, 55)
  integer(int64) :: state = 1
  type(c_ptr) :: seen = c_null_ptr

contains

  subroutine test_shapes()
    type(weft_plan) :: plan
    real(dp) :: u(8, 6, 4), turned(4, 6, 8), ghosted(0:9, 0:7, 0:5), flat(192), joined(48, 5)
    real(dp) :: cut(8, 6, 2, 2)
    complex(dp) :: s(5, 6, 4), full(8, 6, 4), line(120), planes(5, 24), quarters(5, 6, 2, 2)
    integer :: error

    u = 1; turned = 1; ghosted = 1; flat = 1; joined = 1; cut = 1
    call weft_create_transform(plan, MPI_COMM_SELF, [8, 6, 4], weft_float64)
    call weft_forward(plan, turned, s, error=error)
    call expect_refused(error, "source has the shape (4,6,8), but this rank's part has (8,6,4)")
    call weft_forward(plan, ghosted, s, error=error)
    call expect_refused(error, "(10,8,6), but this rank's part has (8,6,4)")
    call weft_forward(plan, u, full, error=error)
    call expect_refused(error, "destination has the shape (8,6,4), but this rank's part has (5,6,4)")
    call weft_execute(plan, weft_action_backward, weft_buffer(full), weft_buffer(u), error=error)
    call expect_refused(error, "source has the shape (8,6,4)")
    call weft_forward(plan, flat, line)
    call weft_forward(plan, joined, planes)
    call weft_forward(plan, cut, quarters)
    call expect(all(abs([line(1), planes(1, 1), quarters(1, 1, 1, 1)] - 192) < 1d-12), "reshaped")
    call weft_destroy(plan)
  end subroutine

  !> Notes the array that the plan got.
  integer(c_int) function note_buffer(run) bind(c)
    type(weft_run), intent(in) :: run
    real(dp), pointer :: from(:), to(:)

    seen = run%buffer
    call c_f_pointer(run%input, from, [1 + (run%count - 1)*run%input_stride])
    call c_f_pointer(run%output, to, [1 + (run%count - 1)*run%output_stride])
    to(::run%output_stride) = from(::run%input_stride)
    note_buffer = 0
  end function

  subroutine test_sections()
    type(weft_plan) :: halo, plan
    type(weft_layout) :: interior
    type(weft_options) :: options
    real(dp), target :: a(0:5, 0:5, 0:5)
    real(dp), pointer :: view(:, :, :)
    complex(dp) :: s(2, 3, 4, 4)
    integer :: error

    call weft_create_halo(halo, MPI_COMM_SELF, [4, 4, 4], weft_float64, [1])
    call weft_get_layout(halo, weft_interior, interior)
    options%input = weft_placement_of(interior)
    options%threads = 1
    options%forward_load = [weft_callback(note_buffer)]
    call weft_create_transform(plan, MPI_COMM_SELF, [4, 4, 4], weft_float64, options)
    a = 100
    a(1:4, 1:4, 1:4) = 1
    s = guard
    call weft_forward(plan, a(1:4, 1:4, 1:4), s(2, :, :, :))
    call expect(c_associated(seen, c_loc(a(1, 1, 1))), "the interior is not copied")
    call expect(abs(s(2, 1, 1, 1) - 64) < 1d-12 .and. all(s(1, :, :, :) == guard), "sections")
    call weft_backward(plan, s(2, :, :, :), a(1:4, 1:4, 1:4))
    call expect(abs(sum(a) - 64*64 - 152*100) < 1d-9, "the ghost cells stay")
    call weft_view(plan, weft_input, view, weft_buffer(a(:, :, 0:1)), error=error)
    call expect_refused(error, "too small")
    call weft_destroy(plan)
    call weft_destroy(halo)
  end subroutine

  integer(c_int) function always(data) bind(c)
    type(c_ptr), value :: data

    always = merge(0, 1, c_associated(data))
  end function

  subroutine test_backward_sides()
    type(weft_plan) :: plan
    type(weft_options) :: options
    type(weft_side_info) :: side
    complex(dp), pointer :: modes(:, :)
    real(dp), pointer :: power(:, :)
    integer :: error

    options%batch = 4
    options%backward_store = [weft_squared_magnitude(), weft_sum_batch(4)]
    call weft_create_transform(plan, MPI_COMM_SELF, [8], weft_complex128, options)
    call weft_get_side(plan, weft_backward_destination, side)
    call expect(side%type == weft_float64 .and. side%batch == 1 .and. side%bytes == 64, "the side")
    call weft_allocate(plan, weft_backward_source, modes)
    call weft_allocate(plan, weft_backward_destination, power)
    modes(1, :) = 2
    call weft_backward(plan, modes, power)
    call expect(all(shape(power) == [8, 1]) .and. all(abs(power - 16) < 1d-12), "summed powers")
    call weft_free(modes)
    call weft_free(power)
    call weft_destroy(plan)

    options = weft_options(effort=weft_effort_measure, interrupted=c_funloc(always))
    call weft_create_transform(plan, MPI_COMM_WORLD, [8, 8], weft_float32, options, error)
    call expect(error == weft_error_interrupted, "tuning is interrupted")
  end subroutine

  !> The same on all ranks.
  integer function draw(least, most)
    integer, intent(in) :: least, most

    state = mod(48271*state, 2147483647_int64)
    draw = least + int(mod(state, int(most - least + 1, int64)))
  end function

  !> Whether all ranks have this error and, unless it is none, the same message.
  logical function is_unanimous(error)
    integer, intent(in) :: error
    character(len=300) :: own, first

    write (own, "(i0)") error
    if (error /= weft_success) own = trim(own)//weft_error_message()
    first = own
    call MPI_Bcast(first, len(first), MPI_CHARACTER, 0, MPI_COMM_WORLD)
    is_unanimous = first == own
  end function

  subroutine test_spoiled_arguments()
    type(weft_plan) :: plan
    integer :: seed, n(3), way, error, refusals
    logical :: spoils

    refusals = 0
    do seed = 1, 300
      state = 1000003_int64*seed + ranks
      n = [draw(2, 6), draw(2, 6), draw(2, 6)]
      way = draw(0, 20)
      spoils = draw(0, ranks - 1) == rank
      call create_spoiled(plan, n, merge(way, 0, spoils), error)
      call expect(is_unanimous(error), "planning fails on all ranks alike")
      if (error == weft_success) call run_spoiled(plan, n, merge(way, 0, spoils), error)
      if (error /= weft_success) refusals = refusals + 1
      call expect(way /= 0 .or. error == weft_success, "a sound call works")
      call weft_destroy(plan)
    end do
    call expect(refusals > 100 .and. refusals < 270, "both outcomes occur")
  end subroutine

  subroutine create_spoiled(plan, n, way, error)
    type(weft_plan), intent(out) :: plan
    integer, intent(in) :: n(3), way
    integer, intent(out) :: error
    type(weft_options) :: options

    options%threads = merge(-1, 1, way == 1)
    if (way == 2) options%kinds = [weft_kind_fft, 99, weft_kind_fft]
    if (way == 3) options%input%order = [1, 1, 2]
    if (way == 4) options%batch = 0
    call weft_create_transform(plan, MPI_COMM_WORLD, merge(-n, n, way == 5), &
                               merge(weft_int32, weft_complex128, way == 6), options, error)
  end subroutine

  !> Both arrays lie amid guard values. A refused call writes nothing, and any other puts the
  !> transform of one point at the destination's own indices.
  subroutine run_spoiled(plan, n, way, error)
    type(weft_plan), intent(in) :: plan
    integer, intent(in) :: n(3), way
    integer, intent(out) :: error
    type(weft_layout) :: in, out
    complex(dp), allocatable, target :: memory(:), before(:), expected(:)
    complex(dp), pointer :: u(:, :, :), v(:, :, :)
    complex, target :: narrow(1000)
    integer :: point(3), i, j, k

    call weft_get_layout(plan, weft_input, in)
    call weft_get_layout(plan, weft_output, out)
    allocate (memory(8000), source=guard)
    u => array_in(memory(1001:), int(in%upper - in%lower + 1), way - 6)
    v => array_in(memory(5001:), int(out%upper - out%lower + 1), way - 11)
    if (way == 17) v => array_in(memory(1002:), shape(v), 0)
    u = 0
    point = int(2 - in%lower + 1)
    if (all(point >= 1 .and. point <= shape(u))) u(point(1), point(2), point(3)) = 1
    before = memory

    select case (way)
    case (18)
      call weft_execute(plan, 17, weft_buffer(u), weft_buffer(v), error=error)
    case (19)
      call weft_fill_halo(plan, u, error=error)
    case (20)
      call weft_execute(plan, weft_action_forward, weft_buffer(u), weft_buffer(narrow), error=error)
    case default
      call weft_forward(plan, u, v, error=error)
    end select
    call expect(is_unanimous(error), "a call fails on all ranks alike")

    if (error == weft_success .and. out%size > 0) then
      associate (own => int(out%upper - out%lower + 1), low => int(out%lower) - 2)
        expected = [(((exp(cmplx(0, -2*pi*sum(([i, j, k] + low)/real(n, dp)), dp)), &
                       i=1, own(1)), j=1, own(2)), k=1, own(3))]
        call expect(size(v, 1) == own(1) .and. size(v, 2) == own(2), "a wrong shape is refused")
      end associate
      call expect(size(v) >= size(expected), "a short destination is refused")
      call expect(all(abs(reshape(v, shape(expected)) - expected) < 1d-12), "the result")
      call expect(count(memory /= before) <= size(expected), "no more is written")
      v = guard
      if (way == 17) return
    end if
    call expect(all(memory == before), "the source and the guards are intact")
  end subroutine

  !> An array of the extents `own`, or one that is spoiled in one of five ways.
  function array_in(memory, own, way) result(array)
    complex(dp), intent(in), target, contiguous :: memory(:)
    integer, intent(in) :: own(3), way
    complex(dp), pointer :: array(:, :, :)
    integer :: e(3)

    e = own
    if (way == 1) e = own + 2
    if (way == 2) e = max(own - [0, 0, 1], 0)
    if (way == 3) e = own + [0, 0, 2]
    if (way == 4) e = own*[2, 1, 1]
    call c_f_pointer(c_loc(memory), array, e)
    if (way == 4) array => array(::2, :, :)
    if (way == 5) array => array(:, e(2):1:-1, :)
  end function
end module
