!> Compares the shape and the strides of a Fortran array with a side of a plan.
module weft_m_shapes
  use weft_m_arguments
  use weft_m_c_types
  implicit none
  private
  public :: array_form, form_of, is_dense, lies_as, has_shape_of, mismatch_text

  !> Strides are in bytes. Of memory that is known by its address alone, the rank is 0.
  type, bind(c) :: array_form
    type(c_ptr) :: first = c_null_ptr
    integer(c_int64_t) :: rank = 0, element_bytes = 0, extents(9) = 1, strides(9) = 0
  end type

contains

  !> `next` has, for each dimension, the address of the second element along it.
  type(array_form) function form_of(first, next, extents, element_bytes) result(form)
    type(c_ptr), intent(in) :: first, next(:)
    integer(int64), intent(in) :: extents(:)
    integer, intent(in) :: element_bytes
    integer :: i

    form = array_form(first, size(extents), element_bytes)
    form%extents(:form%rank) = extents
    do i = 1, size(next)
      form%strides(i) = transfer(next(i), 0_c_intptr_t) - transfer(first, 0_c_intptr_t)
    end do
  end function

  !> One array of a side: its axes from fastest to slowest, and then the batch.
  type(array_form) function form_of_side(side) result(form)
    type(c_side_info), intent(in) :: side
    integer(int64) :: axes(side%layout%order%count)

    axes = unreversed(side%layout%order) + 1
    form = array_form(c_null_ptr, size(axes), side%element%bytes)
    form%extents(:form%rank) = side%layout%box%upper%values(axes) - &
                               side%layout%box%lower%values(axes)
    form%strides(:form%rank) = side%layout%strides%values(axes)*form%element_bytes
    if (side%separate /= 0 .or. side%layout%batch == 1) return
    form%rank = form%rank + 1
    form%extents(form%rank) = side%layout%batch
    form%strides(form%rank) = side%layout%batch_stride*form%element_bytes
  end function

  !> The strides that it would have without gaps.
  function dense_strides(form) result(strides)
    type(array_form), intent(in) :: form
    integer(int64) :: strides(size(form%strides))
    integer :: i

    strides = [(form%element_bytes*product(form%extents(:i - 1)), i=1, size(strides))]
  end function

  logical function is_dense(form)
    type(array_form), intent(in) :: form

    is_dense = all(form%strides == dense_strides(form) .or. form%extents == 1)
  end function

  !> Whether the array is the side where it lies, with the same gaps.
  logical function lies_as(form, side)
    type(array_form), intent(in) :: form
    type(c_side_info), intent(in) :: side
    type(array_form) :: wanted
    integer :: i

    wanted = form_of_side(side)
    lies_as = side%raw == 0 .and. count(form%extents /= 1) == count(wanted%extents /= 1)
    do i = 1, int(wanted%rank)
      if (wanted%extents(i) == 1) cycle
      lies_as = lies_as .and. &
                any(form%extents == wanted%extents(i) .and. form%strides == wanted%strides(i))
    end do
  end function

  !> Whether a dense array of this shape can stand for the side. It may join the side's axes or,
  !> if it has more dimensions, cut them, and its last dimension may be longer than needed.
  logical function has_shape_of(form, side)
    type(array_form), intent(in) :: form
    type(c_side_info), intent(in) :: side
    type(array_form) :: wanted
    integer(int64), allocatable :: given(:), steps(:), ends(:)
    integer :: i

    has_shape_of = .true.
    if (side%raw /= 0 .or. side%bytes == 0 .or. count(form%extents /= 1) <= 1) return
    wanted = form_of_side(side)
    given = pack(dense_strides(form), form%extents /= 1)
    steps = pack(wanted%strides, wanted%extents /= 1)
    ends = [int(side%bytes, int64), maxval(wanted%strides*wanted%extents, wanted%extents /= 1)]
    do i = 2, size(given)
      if (any(given(i) == steps)) cycle
      if (any(given(i) == ends) .and. (form%rank < wanted%rank .or. i > size(steps))) cycle
      has_shape_of = has_shape_of .and. form%rank > wanted%rank .and. cuts_an_axis(given(i))
    end do

  contains

    logical function cuts_an_axis(stride)
      integer(int64), intent(in) :: stride
      integer :: j

      cuts_an_axis = stride < side%bytes
      do j = 1, size(steps)
        if (steps(j) > stride) cuts_an_axis = cuts_an_axis .and. any(given == steps(j))
        if (steps(j) < stride) cuts_an_axis = cuts_an_axis .and. mod(stride, steps(j)) == 0
      end do
    end function
  end function

  function mismatch_text(name, form, side) result(text)
    character(len=*), intent(in) :: name
    type(array_form), intent(in) :: form
    type(c_side_info), intent(in) :: side
    character(len=:), allocatable :: text
    type(array_form) :: wanted

    wanted = form_of_side(side)
    text = "the "//name//" has the shape "//listed(form%extents(:form%rank))// &
           ", but this rank's part has "//listed(wanted%extents(:wanted%rank))
    if (is_dense(wanted)) return
    text = text//" with the strides "//listed(wanted%strides(:wanted%rank)/wanted%element_bytes)
  end function

  function listed(values) result(text)
    integer(int64), intent(in) :: values(:)
    character(len=:), allocatable :: text
    character(len=21*size(values)) :: numbers

    write (numbers, "(*(i0, :, ','))") values
    text = "("//trim(numbers)//")"
  end function
end module
