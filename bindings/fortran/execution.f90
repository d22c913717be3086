!> Running plans on buffers. The generic calls on ordinary arrays end here.
module weft_m_execution
  use weft_m_arguments
  use weft_m_c_plan
  use weft_m_constants
  use weft_m_errors
  use weft_m_layouts
  use weft_m_options
  use weft_m_queries, only: fetch_side
  use weft_m_shapes
  implicit none
  private
  public :: weft_buffer, weft_call, weft_execute, weft_start, weft_finish, weft_copy_array
  public :: weft_progress, weft_address, buffer_fields, array_buffer, buffer_to_c, run_on_arrays

  !> The address of an array, with whatever is known about it.
  type :: weft_buffer
    private
    type(c_buffer) :: fields
    type(c_layout), allocatable :: layout
    type(c_buffer), allocatable :: entries(:)
    type(array_form) :: form
    type(array_form), allocatable :: entry_forms(:)
  end type

  !> A buffer as one call takes it, and what that points to.
  type :: argument
    type(c_buffer) :: c
    type(c_buffer), allocatable :: entries(:)
    character(len=:, kind=c_char), allocatable :: fault
    !> Of a section that the plan cannot use where it lies.
    integer(int64), allocatable :: copy(:)
  end type

  interface
    subroutine copy_section(form, dense, back) bind(c, name="weft_f_copy_section")
      import
      type(array_form), intent(in) :: form
      integer(c_int64_t), intent(inout) :: dense(*)
      integer(c_int), value :: back
    end subroutine
  end interface

  interface weft_buffer
    module procedure buffer_at, buffer_of_entries
  end interface

  !> Options of one call. `stream` takes the place of the plan's; a null one needs `has_stream`.
  type :: weft_call
    logical :: has_stream = .false., time_stages = .false.
    type(c_ptr) :: stream = c_null_ptr, user_data = c_null_ptr
  end type

contains

  !> Any memory, such as a device array. `element_bytes` is the size of a `weft_opaque` element.
  type(weft_buffer) function buffer_at(address, bytes, type, element_bytes, layout) result(buffer)
    type(c_ptr), intent(in) :: address
    integer(c_size_t), intent(in), optional :: bytes
    integer, intent(in), optional :: type, element_bytes
    type(weft_layout), intent(in), optional :: layout

    buffer%fields%data = address
    if (present(bytes)) buffer%fields%bytes = bytes
    buffer%fields%element = c_element(integer_or(type, weft_unspecified), &
                                      integer_or(element_bytes, 0))
    if (present(layout)) allocate (buffer%layout, source=layout_to_c(layout))
  end function

  !> One buffer per batch entry, for a side that was planned as `separate`.
  type(weft_buffer) function buffer_of_entries(entries) result(buffer)
    type(weft_buffer), intent(in) :: entries(:)
    integer :: i

    allocate (buffer%entries(size(entries)), buffer%entry_forms(size(entries)))
    do i = 1, size(entries)
      buffer%entries(i) = entries(i)%fields
      buffer%entry_forms(i) = entries(i)%form
    end do
  end function

  !> A section stays unusable, unless a call finds that it lies as the plan needs it.
  type(weft_buffer) function array_buffer(form, type, layout) result(buffer)
    type(array_form), intent(in) :: form
    integer, intent(in) :: type
    type(weft_layout), intent(in), optional :: layout
    character(len=40, kind=c_char), target, save :: reason = &
      "an array is not contiguous"//c_null_char

    buffer = buffer_at(form%first, int(product(form%extents)*form%element_bytes, c_size_t), type, &
                       int(form%element_bytes), layout)
    buffer%form = form
    if (buffer%fields%bytes == 0 .or. is_dense(form)) return
    buffer%fields = c_buffer(bytes=0, element=buffer%fields%element, fault=c_loc(reason))
  end function

  type(c_ptr) function weft_address(buffer)
    type(weft_buffer), intent(in) :: buffer

    weft_address = buffer%fields%data
  end function

  type(c_buffer) function buffer_fields(buffer)
    type(weft_buffer), intent(in) :: buffer

    buffer_fields = buffer%fields
  end function

  !> In place, and for a halo, leave out `destination`.
  subroutine weft_execute(plan, action, source, destination, options, error)
    type(weft_plan), intent(in) :: plan
    integer, intent(in) :: action
    type(weft_buffer), intent(in), target :: source
    type(weft_buffer), intent(in), target, optional :: destination
    type(weft_call), intent(in), optional :: options
    integer, intent(out), optional :: error

    call submit(c_execute, plan, action, .false., source, destination, options, error)
  end subroutine

  !> The first half of a call, which waits for no other rank.
  subroutine weft_start(plan, action, source, destination, options, error)
    type(weft_plan), intent(in) :: plan
    integer, intent(in) :: action
    type(weft_buffer), intent(in), target :: source
    type(weft_buffer), intent(in), target, optional :: destination
    type(weft_call), intent(in), optional :: options
    integer, intent(out), optional :: error

    call submit(c_start, plan, action, .false., source, destination, options, error)
  end subroutine

  !> The generic calls, which copy a section if they must.
  subroutine run_on_arrays(plan, action, source, destination, options, error)
    type(weft_plan), intent(in) :: plan
    integer, intent(in) :: action
    type(weft_buffer), intent(in), target :: source
    type(weft_buffer), intent(in), target, optional :: destination
    type(weft_call), intent(in), optional :: options
    integer, intent(out), optional :: error

    call submit(c_execute, plan, action, .true., source, destination, options, error)
  end subroutine

  recursive subroutine submit(run, plan, action, copies, source, destination, options, error)
    procedure(c_execute) :: run
    type(weft_plan), intent(in) :: plan
    integer, intent(in) :: action
    logical, intent(in) :: copies
    type(weft_buffer), intent(in), target :: source
    type(weft_buffer), intent(in), target, optional :: destination
    type(weft_call), intent(in), optional :: options
    integer, intent(out), optional :: error
    type(argument), target :: from, to
    type(c_side_info) :: sides(2)
    integer :: status, known

    ! Where the plan has no such sides, the call itself will say so.
    known = merge(2, 0, fetch_sides(plan, action, sides))
    if (.not. present(destination)) then
      call prepare("array", source, sides(:known), copies, to)
      from%c = to%c
    else if (c_associated(source%form%first, destination%form%first)) then
      call prepare("array", source, sides(:known), copies, from)
      call prepare("array", destination, sides(:known), copies, to)
    else
      call prepare("source", source, sides(:known/2), copies, from)
      call prepare("destination", destination, sides(2:known), copies, to)
    end if
    status = run(plan%handle, action, from%c, to%c, call_to_c(options))
    if (allocated(to%copy) .and. status == weft_success) then
      if (present(destination)) call copy_section(destination%form, to%copy, 1)
      if (.not. present(destination)) call copy_section(source%form, to%copy, 1)
    end if
    call report(status, error)
  end subroutine

  logical function fetch_sides(plan, action, sides) result(found)
    type(weft_plan), intent(in) :: plan
    integer, intent(in) :: action
    type(c_side_info), intent(out) :: sides(2)
    integer :: names(2)

    names = [weft_input, weft_output]
    if (action == weft_action_backward) names = [weft_backward_source, weft_backward_destination]
    found = fetch_side(plan, names(1), sides(1)) == weft_success
    if (found) found = fetch_side(plan, names(2), sides(2)) == weft_success
  end function

  !> An array that serves both `sides` may have the shape of either.
  subroutine prepare(name, buffer, sides, copies, made)
    character(len=*), intent(in) :: name
    type(weft_buffer), intent(in), target :: buffer
    type(c_side_info), intent(in) :: sides(:)
    logical, intent(in) :: copies
    type(argument), intent(out), target :: made
    integer :: i

    made%c = buffer_to_c(buffer)
    if (size(sides) == 0 .or. allocated(buffer%layout)) return
    if (made%c%entry_count == 0) then
      call fit(buffer%form, made%c)
    else
      made%entries = buffer%entries
      made%c%entries = c_loc(made%entries)
      do i = 1, size(made%entries)
        call fit(buffer%entry_forms(i), made%entries(i))
      end do
    end if
    if (allocated(made%fault)) made%c%fault = c_loc(made%fault)

  contains

    subroutine fit(form, fields)
      type(array_form), intent(in) :: form
      type(c_buffer), intent(inout) :: fields
      integer(int64) :: bytes
      integer :: side, status

      bytes = product(form%extents)*form%element_bytes
      if (form%rank == 0 .or. bytes == 0) return
      if (.not. is_dense(form)) then
        if (all([(lies_as(form, sides(side)), side=1, size(sides))])) then
          bytes = sum((form%extents - 1)*form%strides) + form%element_bytes
          fields = c_buffer(form%first, bytes, fields%element)
          return
        end if
        if (.not. copies) return
        allocate (made%copy((bytes + 7)/8), stat=status)
        if (status /= 0) made%fault = "there is no memory to copy the "//name//c_null_char
        if (status /= 0) return
        call copy_section(form, made%copy, 0)
        fields = c_buffer(c_loc(made%copy), bytes, fields%element)
      end if
      ! A wrong type is the better explanation, and the library gives it.
      if (all(sides%element%bytes /= form%element_bytes)) return
      if (any([(has_shape_of(form, sides(side)), side=1, size(sides))])) return
      side = merge(1, size(sides), sides(1)%element%bytes == form%element_bytes)
      made%fault = mismatch_text(name, form, sides(side))//c_null_char
    end subroutine
  end subroutine

  !> Does all that needs no waiting. `done` tells whether the call is complete.
  subroutine weft_progress(plan, done, error)
    type(weft_plan), intent(in) :: plan
    logical, intent(out), optional :: done
    integer, intent(out), optional :: error
    integer(c_int) :: complete

    complete = 0
    call report(c_progress(plan%handle, complete), error)
    if (present(done)) done = complete /= 0
  end subroutine

  subroutine weft_finish(plan, error)
    type(weft_plan), intent(in) :: plan
    integer, intent(out), optional :: error

    call report(c_finish(plan%handle), error)
  end subroutine

  !> Collective. Both buffers need a layout.
  subroutine weft_copy_array(comm, source, destination, error)
    class(*), intent(in) :: comm
    type(weft_buffer), intent(in), target :: source, destination
    integer, intent(out), optional :: error

    call report(c_copy_array(mpi_handle(comm), buffer_to_c(source), buffer_to_c(destination)), &
                error)
  end subroutine

  type(c_buffer) function buffer_to_c(buffer) result(converted)
    type(weft_buffer), intent(in), target :: buffer

    converted = buffer%fields
    if (allocated(buffer%layout)) converted%layout = c_loc(buffer%layout)
    if (allocated(buffer%entries)) converted%entry_count = size(buffer%entries)
    if (converted%entry_count > 0) converted%entries = c_loc(buffer%entries)
  end function

  type(c_call) function call_to_c(options) result(converted)
    type(weft_call), intent(in), optional :: options

    converted = c_call(size=c_sizeof(converted))
    if (.not. present(options)) return
    converted%has_stream = flag(options%has_stream .or. c_associated(options%stream))
    converted%time_stages = flag(options%time_stages)
    converted%stream = options%stream
    converted%user_data = options%user_data
  end function
end module
