module weft_m_queries
  use weft_m_arguments
  use weft_m_c_plan
  use weft_m_c_system, only: c_name_of, c_parse
  use weft_m_constants
  use weft_m_errors
  use weft_m_layouts
  use weft_m_options
  implicit none
  private
  public :: weft_info, weft_get_info, weft_get_layout, weft_get_wavenumbers, weft_get_weights
  public :: weft_report, weft_dry_run, weft_name_of, weft_parse, fetch_info
  public :: weft_side_info, weft_get_side, fetch_side, weft_layouts, weft_plan_layouts

  !> The array that a call takes on one side. `shape` and `batch` are global, and `bytes` is what
  !> this rank's array needs out of place.
  type :: weft_side_info
    type(weft_layout) :: layout
    integer :: type, element_bytes
    integer(int64), allocatable :: shape(:)
    integer(int64) :: batch
    integer(c_size_t) :: bytes
    logical :: separate, raw, accumulates
  end type

  !> This rank's parts of the two sides of a transform, and what an array needs for them.
  type :: weft_layouts
    type(weft_layout) :: input, output
    integer(c_size_t) :: input_bytes, output_bytes, in_place_bytes
    integer, allocatable :: grid(:)
  end type

  !> What a plan is, and what it chose.
  type :: weft_info
    integer(int64), allocatable :: input_shape(:), output_shape(:)
    integer, allocatable :: kinds(:), grid(:)
    integer :: input_type, output_type, input_element_bytes, output_element_bytes
    integer :: device, engine, transport, network_transport, threads
    logical :: in_place
    type(c_ptr) :: stream
    integer(c_size_t) :: in_place_bytes, workspace_bytes, buffer_workspace_bytes
    integer(c_size_t) :: scratch_bytes = 0
  end type

contains

  integer function fetch_info(plan, found) result(status)
    type(weft_plan), intent(in) :: plan
    type(c_info), intent(out) :: found

    found%size = c_sizeof(found)
    status = c_get_info(plan%handle, found)
  end function

  subroutine weft_get_info(plan, info, error)
    type(weft_plan), intent(in) :: plan
    type(weft_info), intent(out) :: info
    integer, intent(out), optional :: error
    type(c_info) :: c

    call report(fetch_info(plan, c), error)
    info = weft_info(unreversed(c%input_shape), unreversed(c%output_shape), &
                     int(unreversed(c%kinds)), int(unreversed(c%grid)), c%input_element%type, &
                     c%output_element%type, int(c%input_element%bytes), &
                     int(c%output_element%bytes), c%device, c%engine, c%transport, &
                     c%network_transport, c%threads, c%in_place /= 0, c%stream, c%in_place_bytes, &
                     c%workspace_bytes, c%buffer_workspace_bytes, c%scratch_bytes)
  end subroutine

  integer function fetch_side(plan, side, found) result(status)
    type(weft_plan), intent(in) :: plan
    integer, intent(in) :: side
    type(c_side_info), intent(out) :: found

    found%size = c_sizeof(found)
    status = c_get_side(plan%handle, side, found)
  end function

  subroutine weft_get_side(plan, side, info, error)
    type(weft_plan), intent(in) :: plan
    integer, intent(in) :: side
    type(weft_side_info), intent(out) :: info
    integer, intent(out), optional :: error
    type(c_side_info) :: c

    call report(fetch_side(plan, side, c), error)
    info%layout = layout_from_c(c%layout)
    info%type = c%element%type
    info%element_bytes = int(c%element%bytes)
    info%shape = unreversed(c%shape)
    info%batch = c%batch
    info%bytes = c%bytes
    info%separate = c%separate /= 0
    info%raw = c%raw /= 0
    info%accumulates = c%accumulates /= 0
  end subroutine

  subroutine weft_get_layout(plan, side, layout, error)
    type(weft_plan), intent(in) :: plan
    integer, intent(in) :: side
    type(weft_layout), intent(out) :: layout
    integer, intent(out), optional :: error
    type(c_layout) :: found

    call report(c_get_layout(plan%handle, side, found), error)
    layout = layout_from_c(found)
  end subroutine

  !> Collective. The layouts that `weft_create_transform` would give, without making the plan.
  subroutine weft_plan_layouts(layouts, comm, shape, type, options, error)
    type(weft_layouts), intent(out) :: layouts
    class(*), intent(in) :: comm, shape(:)
    integer, intent(in) :: type
    type(weft_options), intent(in), optional :: options
    integer, intent(out), optional :: error
    type(options_in_c), target :: chosen
    type(c_layouts) :: c

    c%size = c_sizeof(c)
    call options_to_c(options, size(shape), chosen)
    call report(c_plan_layouts(mpi_handle(comm), reversed(wide(shape)), type, chosen%c, c), error)
    layouts%input = layout_from_c(c%input)
    layouts%output = layout_from_c(c%output)
    layouts%input_bytes = c%input_bytes
    layouts%output_bytes = c%output_bytes
    layouts%in_place_bytes = c%in_place_bytes
    layouts%grid = int(unreversed(c%grid))
  end subroutine

  !> `values` gets the bounds of this rank's output along `axis`.
  subroutine weft_get_wavenumbers(plan, axis, values, error)
    type(weft_plan), intent(in) :: plan
    integer, intent(in) :: axis
    real(c_double), allocatable, intent(out) :: values(:)
    integer, intent(out), optional :: error

    call values_along(c_get_wavenumbers, plan, axis, values, error)
  end subroutine

  subroutine weft_get_weights(plan, axis, values, error)
    type(weft_plan), intent(in) :: plan
    integer, intent(in) :: axis
    real(c_double), allocatable, intent(out) :: values(:)
    integer, intent(out), optional :: error

    call values_along(c_get_weights, plan, axis, values, error)
  end subroutine

  subroutine values_along(query, plan, axis, values, error)
    procedure(c_get_weights) :: query
    type(weft_plan), intent(in) :: plan
    integer, intent(in) :: axis
    real(c_double), allocatable, intent(out) :: values(:)
    integer, intent(out), optional :: error
    type(weft_layout) :: layout
    integer :: status

    call weft_get_layout(plan, weft_spectral_side, layout, status)
    if (status == weft_success) then
      if (axis < 1 .or. axis > size(layout%lower)) then
        call refuse("the plan has no such axis", error)
        return
      end if
      allocate (values(layout%lower(axis):layout%upper(axis)))
      status = query(plan%handle, size(layout%lower) - axis, values, size(values, kind=c_size_t))
    end if
    call report(status, error)
  end subroutine

  !> Reports and messages list the axes as C does: in reverse, and from 0.
  function weft_report(plan, format, error) result(text)
    type(weft_plan), intent(in) :: plan
    integer, intent(in), optional :: format
    integer, intent(out), optional :: error
    character(len=:), allocatable :: text
    type(c_ptr) :: found

    found = c_null_ptr
    call report(c_get_report(plan%handle, integer_or(format, weft_text), found), error)
    text = text_at(found)
  end function

  !> The report of one rank of a job that need not exist.
  function weft_dry_run(ranks, shape, type, options, ranks_per_node, rank, format, error) &
    result(text)
    integer, intent(in) :: ranks, type
    class(*), intent(in) :: shape(:)
    type(weft_options), intent(in), optional :: options
    integer, intent(in), optional :: ranks_per_node, rank, format
    integer, intent(out), optional :: error
    character(len=:), allocatable :: text
    type(options_in_c), target :: chosen
    type(c_ptr) :: found

    found = c_null_ptr
    call options_to_c(options, size(shape), chosen)
    call report(c_dry_run(ranks, integer_or(ranks_per_node, 0), integer_or(rank, 0), &
                          reversed(wide(shape)), type, chosen%c, integer_or(format, weft_text), &
                          found), error)
    text = text_at(found)
  end function

  function weft_name_of(choice, value, error) result(name)
    integer, intent(in) :: choice, value
    integer, intent(out), optional :: error
    character(len=:), allocatable :: name
    type(c_ptr) :: found

    found = c_null_ptr
    call report(c_name_of(choice, value, found), error)
    name = text_at(found)
  end function

  integer function weft_parse(choice, name, error) result(value)
    integer, intent(in) :: choice
    character(len=*), intent(in) :: name
    integer, intent(out), optional :: error

    value = 0
    call report(c_parse(choice, trim(name)//c_null_char, value), error)
  end function
end module
