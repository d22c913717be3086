module weft_m_devices
  use weft_m_arguments
  use weft_m_c_system
  use weft_m_constants
  use weft_m_errors
  implicit none
  private
  public :: weft_initialize_device, weft_set_device, weft_current_device, weft_device_count
  public :: weft_device_type, weft_is_fallback, weft_memory_info, weft_log_memory, weft_allocations
  public :: weft_get_allocations, weft_describe_device, weft_obstacle, weft_allocate_bytes
  public :: weft_free_bytes, weft_copy_bytes, weft_zero_bytes, weft_synchronize

  type :: weft_allocations
    integer(c_size_t) :: live_count, live_bytes, peak_count, peak_bytes
  end type

contains

  !> Collective and optional. Makes a GPU current or, unless it is `required`, falls back to the
  !> host on all ranks. GPUs count from 0. With `MPI_COMM_SELF`, MPI need not be initialised.
  subroutine weft_initialize_device(comm, device, required, number, error)
    class(*), intent(in) :: comm
    integer, intent(in), optional :: device, number
    logical, intent(in), optional :: required
    integer, intent(out), optional :: error

    call report(c_initialize_device(mpi_handle(comm), integer_or(device, weft_gpu), &
                                    flag(required), integer_or(number, weft_any_device)), error)
  end subroutine

  subroutine weft_set_device(number, error)
    integer, intent(in) :: number
    integer, intent(out), optional :: error

    call report(c_set_device(number), error)
  end subroutine

  integer function weft_current_device()
    weft_current_device = c_current_device()
  end function

  integer function weft_device_count()
    weft_device_count = c_device_count()
  end function

  integer function weft_device_type()
    weft_device_type = c_device_type()
  end function

  logical function weft_is_fallback()
    weft_is_fallback = c_is_fallback() /= 0
  end function

  subroutine weft_memory_info(free, total, error)
    integer(c_size_t), intent(out) :: free, total
    integer, intent(out), optional :: error

    call report(c_memory_info(free, total), error)
  end subroutine

  !> Appends the line "tag free total" to a file.
  subroutine weft_log_memory(path, tag, error)
    character(len=*), intent(in) :: path, tag
    integer, intent(out), optional :: error

    call report(c_log_memory(trim(path)//c_null_char, trim(tag)//c_null_char), error)
  end subroutine

  subroutine weft_get_allocations(device, allocations, error)
    integer, intent(in) :: device
    type(weft_allocations), intent(out) :: allocations
    integer, intent(out), optional :: error
    integer(c_size_t) :: values(4)

    call report(c_get_allocations(device, values), error)
    allocations = weft_allocations(values(1), values(2), values(3), values(4))
  end subroutine

  function weft_describe_device(prefix, error) result(text)
    character(len=*), intent(in), optional :: prefix
    integer, intent(out), optional :: error
    character(len=:), allocatable :: text
    type(c_ptr) :: found

    found = c_null_ptr
    text = ""
    if (present(prefix)) text = prefix
    call report(c_describe_device(text//c_null_char, found), error)
    text = text_at(found)
  end function

  !> Collective. Why this rank cannot use an engine or a transport, or "" if it can.
  function weft_obstacle(comm, device, choice, value, error) result(text)
    class(*), intent(in) :: comm
    integer, intent(in) :: device, choice, value
    integer, intent(out), optional :: error
    character(len=:), allocatable :: text
    type(c_ptr) :: found

    found = c_null_ptr
    call report(c_get_obstacle(mpi_handle(comm), device, choice, value, found), error)
    text = text_at(found)
  end function

  subroutine weft_allocate_bytes(data, bytes, device, error)
    type(c_ptr), intent(out) :: data
    integer(c_size_t), intent(in) :: bytes
    integer, intent(in), optional :: device
    integer, intent(out), optional :: error

    call report(c_allocate(data, bytes, integer_or(device, weft_cpu)), error)
  end subroutine

  subroutine weft_free_bytes(data, error)
    type(c_ptr), intent(in) :: data
    integer, intent(out), optional :: error

    call report(c_free(data), error)
  end subroutine

  subroutine weft_copy_bytes(to, from, bytes, stream, error)
    type(c_ptr), intent(in) :: to, from
    integer(c_size_t), intent(in) :: bytes
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: error

    call report(c_copy_bytes(to, from, bytes, address_or_null(stream)), error)
  end subroutine

  subroutine weft_zero_bytes(data, bytes, stream, error)
    type(c_ptr), intent(in) :: data
    integer(c_size_t), intent(in) :: bytes
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: error

    call report(c_zero_bytes(data, bytes, address_or_null(stream)), error)
  end subroutine

  subroutine weft_synchronize(stream, error)
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: error

    call report(c_synchronize(address_or_null(stream)), error)
  end subroutine
end module
