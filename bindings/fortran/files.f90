!> Distributed arrays in .npy, raw and HDF5 files. A file lists the axes from the last to the first.
module weft_m_files
  use weft_m_arguments
  use weft_m_c_types
  use weft_m_errors
  use weft_m_execution, only: weft_buffer, buffer_to_c
  implicit none
  private
  public :: weft_file_options, weft_inspect_file, weft_read_array, weft_write_array

  type :: weft_file_options
    !> Cells on both sides of each axis that a layout includes, and that are left out of the file.
    integer(int64), allocatable :: ghosts(:)
    !> The file holds only values. By default they have the array's shape and type.
    logical :: raw = .false.
    integer(int64), allocatable :: raw_shape(:)
    character(len=32) :: raw_type = ""
    integer(int64) :: raw_offset = 0
    logical :: durable = .false.
  end type

  type, bind(c) :: c_file_options
    integer(c_size_t) :: size = 0
    type(c_indices) :: ghosts
    integer(c_int) :: raw = 0
    type(c_indices) :: raw_shape
    type(c_ptr) :: raw_type = c_null_ptr
    integer(c_int64_t) :: raw_offset = 0
    integer(c_int) :: durable = 0
  end type

  type, bind(c) :: c_file_info
    integer(c_size_t) :: size = 0
    type(c_indices) :: shape
    character(kind=c_char) :: dtype(8) = c_null_char
    integer(c_int) :: type = 0
  end type

  interface
    integer(c_int) function c_inspect_file(comm, location, options, info) &
        bind(c, name="weft_f_inspect_file")
      import
      integer(c_int), value :: comm
      character(kind=c_char), intent(in) :: location(*)
      type(c_file_options), intent(in) :: options
      type(c_file_info), intent(inout) :: info
    end function
    integer(c_int) function c_transfer_file(comm, location, array, options, writes) &
        bind(c, name="weft_f_transfer_file")
      import
      integer(c_int), value :: comm, writes
      character(kind=c_char), intent(in) :: location(*)
      type(c_buffer), intent(in) :: array
      type(c_file_options), intent(in) :: options
    end function
  end interface

contains

  !> Collective. `type` is what NumPy would transform the values in.
  subroutine weft_inspect_file(comm, location, shape, type, options, error)
    class(*), intent(in) :: comm
    character(len=*), intent(in) :: location
    integer(int64), allocatable, intent(out) :: shape(:)
    integer, intent(out), optional :: type, error
    type(weft_file_options), intent(in), optional :: options
    character(len=33, kind=c_char), target :: raw_type
    type(c_file_options) :: chosen
    type(c_file_info) :: info

    call file_options_to_c(options, chosen, raw_type)
    info%size = c_sizeof(info)
    call report(c_inspect_file(mpi_handle(comm), trim(location)//c_null_char, chosen, info), error)
    shape = unreversed(info%shape)
    if (present(type)) type = info%type
  end subroutine

  !> Collective. The buffer needs a layout: `weft_buffer(u, layout)`.
  subroutine weft_read_array(comm, location, destination, options, error)
    class(*), intent(in) :: comm
    character(len=*), intent(in) :: location
    type(weft_buffer), intent(in), target :: destination
    type(weft_file_options), intent(in), optional :: options
    integer, intent(out), optional :: error

    call transfer_file(comm, location, destination, 0, options, error)
  end subroutine

  subroutine weft_write_array(comm, location, source, options, error)
    class(*), intent(in) :: comm
    character(len=*), intent(in) :: location
    type(weft_buffer), intent(in), target :: source
    type(weft_file_options), intent(in), optional :: options
    integer, intent(out), optional :: error

    call transfer_file(comm, location, source, 1, options, error)
  end subroutine

  subroutine transfer_file(comm, location, array, writes, options, error)
    class(*), intent(in) :: comm
    character(len=*), intent(in) :: location
    type(weft_buffer), intent(in), target :: array
    integer, intent(in) :: writes
    type(weft_file_options), intent(in), optional :: options
    integer, intent(out), optional :: error
    character(len=33, kind=c_char), target :: raw_type
    type(c_file_options) :: chosen

    call file_options_to_c(options, chosen, raw_type)
    call report(c_transfer_file(mpi_handle(comm), trim(location)//c_null_char, buffer_to_c(array), &
                                chosen, writes), error)
  end subroutine

  !> `made` points to `raw_type`.
  subroutine file_options_to_c(options, made, raw_type)
    type(weft_file_options), intent(in), optional :: options
    type(c_file_options), intent(out) :: made
    character(len=33, kind=c_char), intent(out), target :: raw_type

    made%size = c_sizeof(made)
    if (.not. present(options)) return
    raw_type = trim(options%raw_type)//c_null_char
    made = c_file_options(made%size, reversed(options%ghosts), flag(options%raw), &
                          reversed(options%raw_shape), c_loc(raw_type), options%raw_offset, &
                          flag(options%durable))
  end subroutine
end module
