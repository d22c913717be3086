!> Boxes and layouts, with inclusive bounds that start at 1.
module weft_m_layouts
  use weft_m_arguments
  use weft_m_c_plan
  use weft_m_constants, only: weft_split_balanced
  use weft_m_errors
  implicit none
  private
  public :: weft_placement, weft_layout, weft_placement_of, weft_dense_layout, weft_split
  public :: weft_pencil, placement_to_c, layout_to_c, layout_from_c, whole_box

  !> A request for one side of a plan. What it leaves out takes the plan's default.
  type :: weft_placement
    !> This rank's part, given by all ranks or by none. It is empty if `upper` < `lower`.
    integer(int64), allocatable :: lower(:), upper(:)
    !> In elements. They take the place of `order`, the axes from fastest to slowest.
    integer(int64), allocatable :: strides(:)
    integer, allocatable :: order(:)
    integer(int64) :: batch_stride = 0
    logical :: separate = .false.
  end type

  !> Where a rank's elements lie. `size` is the elements that a buffer needs.
  type :: weft_layout
    integer(int64), allocatable :: lower(:), upper(:), strides(:)
    integer, allocatable :: order(:)
    integer(int64) :: batch = 1, batch_stride = 0, first_batch = 1, size = 0
  end type

contains

  !> Lets one plan ask for the layout of another.
  function weft_placement_of(layout) result(placement)
    type(weft_layout), intent(in) :: layout
    type(weft_placement) :: placement

    placement = weft_placement(layout%lower, layout%upper, layout%strides)
    if (layout%batch > 1) placement%batch_stride = layout%batch_stride
  end function

  !> The layout of an ordinary array with these bounds.
  function weft_dense_layout(lower, upper, order, batch, error) result(layout)
    class(*), intent(in) :: lower(:), upper(:)
    integer, intent(in), optional :: order(:), batch
    integer, intent(out), optional :: error
    type(weft_layout) :: layout
    type(c_layout) :: found

    call report(c_dense_layout(box_to_c(wide(lower), wide(upper)), &
                               reversed_axes(order, size(upper)), &
                               int(integer_or(batch, 1), int64), found), error)
    layout = layout_from_c(found)
  end function

  !> The part of `rank` when `grid` ranks share the last axes. Rank numbers run along the first.
  function weft_split(shape, grid, rank, error, rule) result(placement)
    class(*), intent(in) :: shape(:), grid(:)
    integer, intent(in) :: rank
    integer, intent(out), optional :: error
    integer, intent(in), optional :: rule
    type(weft_placement) :: placement
    type(c_placement) :: found

    call report(c_split_box(integer_or(rule, weft_split_balanced), reversed(wide(shape)), &
                            reversed(wide(grid)), rank, found%box), error)
    placement = placement_from_c(found)
  end function

  !> The part of `rank` with whole lines along `axis`, which is the fastest if `contiguous`.
  function weft_pencil(shape, grid, axis, rank, contiguous, error) result(placement)
    class(*), intent(in) :: shape(:), grid(:)
    integer, intent(in) :: axis, rank
    logical, intent(in), optional :: contiguous
    integer, intent(out), optional :: error
    type(weft_placement) :: placement
    type(c_placement) :: found

    call report(c_pencil(reversed(wide(shape)), reversed(wide(grid)), size(shape) - axis, rank, &
                         flag(contiguous), found), error)
    placement = placement_from_c(found)
  end function

  type(c_box) function box_to_c(lower, upper) result(box)
    integer(int64), intent(in), optional :: lower(:), upper(:)

    box = c_box(reversed(lower, -1), reversed(upper))
    box%upper%values = max(box%upper%values, box%lower%values)
  end function

  !> The global index space of an array, which starts at 1 or at `origin`.
  type(c_box) function whole_box(shape, origin) result(box)
    class(*), intent(in) :: shape(:)
    class(*), intent(in), optional :: origin(:)

    box = c_box(c_indices(), reversed(wide(shape)))
    if (present(origin)) box%lower = reversed(wide(origin), -1)
    box%upper%values = box%upper%values + box%lower%values
  end function

  type(c_placement) function placement_to_c(placement, dimensions) result(converted)
    type(weft_placement), intent(in), optional :: placement
    integer, intent(in) :: dimensions

    converted = c_placement(c_box(c_indices(), c_indices()), c_indices(), c_indices())
    if (.not. present(placement)) return
    converted = c_placement(box_to_c(placement%lower, placement%upper), &
                            reversed(placement%strides), &
                            reversed_axes(placement%order, dimensions), &
                            placement%batch_stride, flag(placement%separate))
  end function

  function placement_from_c(given) result(placement)
    type(c_placement), intent(in) :: given
    type(weft_placement) :: placement

    allocate (placement%lower, source=unreversed(given%box%lower) + 1)
    allocate (placement%upper, source=unreversed(given%box%upper))
    if (given%strides%count > 0) allocate (placement%strides, source=unreversed(given%strides))
    if (given%order%count > 0) placement%order = int(given%order%count - unreversed(given%order))
  end function

  type(c_layout) function layout_to_c(layout) result(converted)
    type(weft_layout), intent(in) :: layout

    converted = c_layout(box_to_c(layout%lower, layout%upper), reversed(layout%strides), &
                         layout%batch, layout%batch_stride, layout%first_batch - 1, 0, c_indices())
  end function

  function layout_from_c(given) result(layout)
    type(c_layout), intent(in) :: given
    type(weft_layout) :: layout

    allocate (layout%lower, source=unreversed(given%box%lower) + 1)
    allocate (layout%upper, source=unreversed(given%box%upper))
    allocate (layout%strides, source=unreversed(given%strides))
    allocate (layout%order, source=int(given%order%count - unreversed(given%order)))
    layout%batch = given%batch
    layout%batch_stride = given%batch_stride
    layout%first_batch = given%first_batch + 1
    layout%size = given%size
  end function
end module
