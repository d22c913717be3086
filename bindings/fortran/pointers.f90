!> The bounds and memory behind `weft_allocate` and `weft_view`, for any type and rank.
module weft_m_pointers
  use weft_m_arguments
  use weft_m_c_system
  use weft_m_constants
  use weft_m_errors
  use weft_m_execution
  use weft_m_layouts
  use weft_m_options
  use weft_m_queries
  implicit none
  private
  public :: find_side

contains

  !> The bounds of an array that covers one side of a plan, and its memory: `given`, or new.
  !> `address` is null after a failure.
  subroutine find_side(plan, side, element_bytes, lower, upper, address, given, entry, order, &
                       error)
    type(weft_plan), intent(in) :: plan
    integer, intent(in) :: side, element_bytes
    integer(int64), intent(out) :: lower(:), upper(:)
    type(c_ptr), intent(out) :: address
    type(weft_buffer), intent(in), optional :: given
    integer, intent(in), optional :: entry, order(:)
    integer, intent(out), optional :: error
    type(weft_layout) :: layout
    type(c_info) :: info
    type(c_side_info) :: array
    type(c_buffer) :: room
    integer(c_size_t) :: bytes
    integer(c_intptr_t) :: start
    integer(int64) :: skipped
    integer :: status
    logical :: too_small

    address = c_null_ptr
    call weft_get_layout(plan, side, layout, status)
    if (status == weft_success) status = fetch_info(plan, info)
    if (status == weft_success) status = &
      fetch_side(plan, merge(weft_input, side, side == weft_middle .or. side == weft_interior), array)
    call report(status, error)
    if (status /= weft_success) return
    if (present(order)) layout%order = order
    skipped = 0
    if (present(entry) .and. present(given)) then
      skipped = entry - layout%first_batch
      if (skipped < 0 .or. skipped >= layout%batch) then
        call refuse("this rank has no such batch entry", error)
        return
      end if
      layout%size = max(layout%size - (layout%batch - 1)*layout%batch_stride, 0_int64)
      layout%batch = 1
    end if

    if (present(given)) room = buffer_fields(given)
    ! In place, a pointer to one side does not show the room for the other.
    too_small = info%in_place == 0 .and. room%bytes >= 0 .and. layout%size > 0 .and. &
                room%bytes < (skipped*layout%batch_stride + layout%size)*element_bytes
    if (side /= weft_middle .and. element_bytes /= array%element%bytes) then
      call refuse("the pointer's type is not that of this side of the plan", error)
    else if (.not. find_bounds(layout, lower, upper)) then
      call refuse("no array with this many dimensions has the layout; one of rank 1 has", error)
    else if (present(given) .and. c_associated(room%fault)) then
      call refuse(text_at(room%fault), error)
    else if (present(given) .and. too_small) then
      call refuse("the array is too small for this side of the plan", error)
    else if (present(given)) then
      start = transfer(weft_address(given), start) + skipped*layout%batch_stride*element_bytes
      address = transfer(start, address)
    else
      ! An empty array gets an address too, so that it can be freed like any other.
      bytes = max(product(upper - lower + 1)*element_bytes, 1_int64)
      if (info%in_place /= 0) bytes = max(bytes, info%in_place_bytes)
      call report(c_allocate(address, bytes, info%device), error)
    end if
  end subroutine

  !> An array has the axes in memory order, then perhaps the batch. Padding extends upper bounds.
  logical function find_bounds(layout, lower, upper) result(found)
    type(weft_layout), intent(in) :: layout
    integer(int64), intent(out) :: lower(:), upper(:)
    integer(int64) :: strides(size(lower)), span
    integer :: axes, level, inner

    axes = size(layout%lower)
    if (size(lower) == 1 .and. (axes > 1 .or. layout%batch /= 1 .or. layout%strides(1) /= 1)) then
      lower = 1
      upper = layout%size
      found = .true.
      return
    end if
    found = size(lower) == axes + 1 .or. (size(lower) == axes .and. layout%batch == 1)
    found = found .and. size(layout%order) == axes
    found = found .and. all([(any(layout%order == level), level=1, axes)])
    if (.not. found) return

    lower = layout%first_batch
    upper = layout%first_batch + layout%batch - 1
    strides = layout%batch_stride
    lower(:axes) = layout%lower(layout%order)
    upper(:axes) = layout%upper(layout%order)
    strides(:axes) = layout%strides(layout%order)
    if (layout%size == 0) return
    found = strides(1) == 1 .or. upper(1) == lower(1)
    span = 1
    inner = 1
    do level = 2, size(lower)
      ! The stride of an axis of one point means nothing.
      if (upper(level) == lower(level)) cycle
      found = found .and. mod(strides(level), span) == 0
      found = found .and. strides(level)/span > upper(inner) - lower(inner)
      upper(inner) = lower(inner) + strides(level)/span - 1
      span = max(strides(level), 1_int64)
      inner = level
    end do
  end function
end module
