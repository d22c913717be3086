!> From Fortran's habits to C's: axes in reverse and from 0, and optional and generic arguments.
!> What cannot be converted becomes a value that the library refuses, and so on all ranks.
module weft_m_arguments
  use, intrinsic :: iso_fortran_env, only: int32, int64
  use weft_m_c_types
  implicit none
  private
  public :: int32, int64, wide, reversed, reversed_axes, unreversed, flag, integer_or
  public :: address_or_null, mpi_handle

contains

  !> Integers of either size as 64-bit ones. Other types give -1.
  function wide(values)
    class(*), intent(in) :: values(:)
    integer(int64) :: wide(size(values))

    select type (values)
    type is (integer(int32))
      wide = values
    type is (integer(int64))
      wide = values
    class default
      wide = -1
    end select
  end function

  type(c_indices) function reversed(values, shift)
    integer(int64), intent(in), optional :: values(:)
    integer, intent(in), optional :: shift

    reversed = c_indices()
    if (.not. present(values)) return
    reversed%count = size(values)
    if (size(values) > size(reversed%values)) return
    reversed%values(:size(values)) = values(size(values):1:-1) + integer_or(shift, 0)
  end function

  !> A list of axis numbers.
  type(c_indices) function reversed_axes(axes, dimensions)
    integer, intent(in), optional :: axes(:)
    integer, intent(in) :: dimensions

    reversed_axes = c_indices()
    if (present(axes)) reversed_axes = reversed(int(dimensions - axes, int64))
  end function

  function unreversed(indices) result(values)
    type(c_indices), intent(in) :: indices
    integer(int64) :: values(indices%count)

    values = indices%values(indices%count:1:-1)
  end function

  integer(c_int) function flag(given)
    logical, intent(in), optional :: given

    flag = 0
    if (present(given)) flag = merge(1, 0, given)
  end function

  integer function integer_or(given, default)
    integer, intent(in), optional :: given
    integer, intent(in) :: default

    integer_or = default
    if (present(given)) integer_or = given
  end function

  type(c_ptr) function address_or_null(given)
    type(c_ptr), intent(in), optional :: given

    address_or_null = c_null_ptr
    if (present(given)) address_or_null = given
  end function

  !> The integer inside an MPI handle. Those of mpi_f08 are interoperable types, which `select type`
  !> cannot name, and consist of that integer alone.
  integer function mpi_handle(handle)
    class(*), intent(in) :: handle

    mpi_handle = transfer(handle, mpi_handle)
  end function
end module
