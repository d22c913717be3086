!> Running plans on buffers. The generic calls on ordinary arrays end here.
module weft_m_execution
  use weft_m_arguments
  use weft_m_c_plan
  use weft_m_constants
  use weft_m_errors
  use weft_m_layouts
  use weft_m_options
  implicit none
  private
  public :: weft_buffer, weft_call, weft_execute, weft_start, weft_finish, weft_copy_array
  public :: weft_address, buffer_fields, broken_buffer

  !> The address of an array, with whatever is known about it.
  type :: weft_buffer
    private
    type(c_buffer) :: fields
    type(c_layout), allocatable :: layout
    type(c_buffer), allocatable :: entries(:)
  end type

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

    allocate (buffer%entries(size(entries)))
    do i = 1, size(entries)
      buffer%entries(i) = entries(i)%fields
    end do
  end function

  type(c_ptr) function weft_address(buffer)
    type(weft_buffer), intent(in) :: buffer

    weft_address = buffer%fields%data
  end function

  type(c_buffer) function buffer_fields(buffer)
    type(weft_buffer), intent(in) :: buffer

    buffer_fields = buffer%fields
  end function

  type(weft_buffer) function broken_buffer() result(buffer)
    character(len=40, kind=c_char), target, save :: reason = &
      "an array is not contiguous"//c_null_char

    buffer%fields%fault = c_loc(reason)
  end function

  !> In place, and for a halo, leave out `destination`.
  subroutine weft_execute(plan, action, source, destination, options, error)
    type(weft_plan), intent(in) :: plan
    integer, intent(in) :: action
    type(weft_buffer), intent(in), target :: source
    type(weft_buffer), intent(in), target, optional :: destination
    type(weft_call), intent(in), optional :: options
    integer, intent(out), optional :: error

    call report(c_execute(plan%handle, action, buffer_to_c(source), &
                          buffer_to_c(source, destination), call_to_c(options)), error)
  end subroutine

  !> The first half of a redistribution or a halo exchange.
  subroutine weft_start(plan, action, source, destination, options, error)
    type(weft_plan), intent(in) :: plan
    integer, intent(in) :: action
    type(weft_buffer), intent(in), target :: source
    type(weft_buffer), intent(in), target, optional :: destination
    type(weft_call), intent(in), optional :: options
    integer, intent(out), optional :: error

    call report(c_start(plan%handle, action, buffer_to_c(source), &
                        buffer_to_c(source, destination), call_to_c(options)), error)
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

  recursive type(c_buffer) function buffer_to_c(buffer, preferred) result(converted)
    type(weft_buffer), intent(in), target :: buffer
    type(weft_buffer), intent(in), target, optional :: preferred

    if (present(preferred)) then
      converted = buffer_to_c(preferred)
      return
    end if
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
