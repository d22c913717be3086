!> Making and destroying plans and workspaces. A `comm` is a `type(MPI_Comm)` or an integer, and
!> shapes are arrays of default or 64-bit integers.
module weft_m_plans
  use weft_m_arguments
  use weft_m_c_plan
  use weft_m_constants
  use weft_m_errors
  use weft_m_layouts
  use weft_m_operations
  use weft_m_options
  use weft_m_variables
  implicit none
  private
  public :: weft_create_transform, weft_create_convolution, weft_create_redistribution
  public :: weft_create_halo, weft_create_workspace, weft_wrap_workspace, weft_get_workspace
  public :: weft_set_workspace, weft_get_workspace_memory, weft_set_variable, weft_destroy

  interface weft_destroy
    module procedure destroy_plan, destroy_workspace
  end interface

contains

  !> `type` is that of the physical side. A real transform halves its first Fourier axis.
  subroutine weft_create_transform(plan, comm, shape, type, options, error)
    type(weft_plan), intent(out) :: plan
    class(*), intent(in) :: comm, shape(:)
    integer, intent(in) :: type
    type(weft_options), intent(in), optional :: options
    integer, intent(out), optional :: error
    type(options_in_c), target :: chosen

    call options_to_c(options, size(shape), chosen)
    call report(c_create_transform(plan%handle, mpi_handle(comm), reversed(wide(shape)), type, &
                                   chosen%c), error)
  end subroutine

  subroutine weft_create_convolution(plan, comm, shape, type, domain, operations, options, error)
    type(weft_plan), intent(out) :: plan
    class(*), intent(in) :: comm, shape(:)
    integer, intent(in) :: type, domain
    type(weft_operation), intent(in), target :: operations(:)
    type(weft_options), intent(in), optional :: options
    integer, intent(out), optional :: error
    type(options_in_c), target :: chosen
    type(operations_in_c), target :: list
    type(c_operations) :: middle

    call options_to_c(options, size(shape), chosen)
    call operations_to_c(operations, size(shape), list, middle)
    call report(c_create_convolution(plan%handle, mpi_handle(comm), reversed(wide(shape)), type, &
                                     domain, middle, chosen%c), error)
  end subroutine

  !> For the calls that follow, in every formula of the plan that has this name. Not collective.
  subroutine weft_set_variable(plan, variable, error)
    type(weft_plan), intent(in) :: plan
    type(weft_variable), intent(in), target :: variable
    integer, intent(out), optional :: error

    call report(c_set_variable(plan%handle, variable_to_c(variable)), error)
  end subroutine

  !> `bytes` is the size of a `weft_opaque` element.
  subroutine weft_create_redistribution(plan, comm, shape, type, input, output, options, origin, &
                                        bytes, error)
    type(weft_plan), intent(out) :: plan
    class(*), intent(in) :: comm, shape(:)
    integer, intent(in) :: type
    type(weft_placement), intent(in), optional :: input, output
    type(weft_options), intent(in), optional :: options
    class(*), intent(in), optional :: origin(:)
    integer, intent(in), optional :: bytes
    integer, intent(out), optional :: error
    type(options_in_c), target :: chosen

    call options_to_c(options, size(shape), chosen)
    call report(c_create_redistribution(plan%handle, mpi_handle(comm), whole_box(shape, origin), &
                                        c_element(type, integer_or(bytes, 0)), &
                                        placement_to_c(input, size(shape)), &
                                        placement_to_c(output, size(shape)), chosen%c), error)
  end subroutine

  !> The bounds of `array` are those of the interior.
  subroutine weft_create_halo(plan, comm, shape, type, widths, periodic_axes, array, options, &
                              origin, bytes, error)
    type(weft_plan), intent(out) :: plan
    class(*), intent(in) :: comm, shape(:), widths(:)
    integer, intent(in) :: type
    integer, intent(in), optional :: periodic_axes(:), bytes
    type(weft_placement), intent(in), optional :: array
    type(weft_options), intent(in), optional :: options
    class(*), intent(in), optional :: origin(:)
    integer, intent(out), optional :: error
    type(options_in_c), target :: chosen

    call options_to_c(options, size(shape), chosen)
    call report(c_create_halo(plan%handle, mpi_handle(comm), whole_box(shape, origin), &
                              c_element(type, integer_or(bytes, 0)), &
                              placement_to_c(array, size(shape)), reversed(wide(widths)), &
                              reversed_axes(periodic_axes, size(shape)), chosen%c), error)
  end subroutine

  subroutine destroy_plan(plan)
    type(weft_plan), intent(inout) :: plan

    call c_destroy_plan(plan%handle)
    plan%handle = c_null_ptr
  end subroutine

  subroutine weft_create_workspace(workspace, comm, bytes, device, transport, error)
    type(weft_workspace), intent(out) :: workspace
    class(*), intent(in) :: comm
    integer(c_size_t), intent(in) :: bytes
    integer, intent(in), optional :: device, transport
    integer, intent(out), optional :: error

    call report(c_create_workspace(workspace%handle, mpi_handle(comm), bytes, &
                                   integer_or(device, weft_cpu), &
                                   integer_or(transport, weft_transport_automatic)), error)
  end subroutine

  subroutine weft_wrap_workspace(workspace, data, bytes, device, error)
    type(weft_workspace), intent(out) :: workspace
    type(c_ptr), intent(in) :: data
    integer(c_size_t), intent(in) :: bytes
    integer, intent(in), optional :: device
    integer, intent(out), optional :: error

    call report(c_wrap_workspace(workspace%handle, data, bytes, integer_or(device, weft_cpu)), &
                error)
  end subroutine

  subroutine weft_get_workspace(plan, workspace, error)
    type(weft_plan), intent(in) :: plan
    type(weft_workspace), intent(out) :: workspace
    integer, intent(out), optional :: error

    call report(c_get_workspace(plan%handle, workspace%handle), error)
  end subroutine

  subroutine weft_set_workspace(plan, workspace, error)
    type(weft_plan), intent(in) :: plan
    type(weft_workspace), intent(in) :: workspace
    integer, intent(out), optional :: error

    call report(c_set_workspace(plan%handle, workspace%handle), error)
  end subroutine

  subroutine weft_get_workspace_memory(workspace, data, bytes, error)
    type(weft_workspace), intent(in) :: workspace
    type(c_ptr), intent(out) :: data
    integer(c_size_t), intent(out) :: bytes
    integer, intent(out), optional :: error

    call report(c_get_workspace_memory(workspace%handle, data, bytes), error)
  end subroutine

  subroutine destroy_workspace(workspace)
    type(weft_workspace), intent(inout) :: workspace

    call c_destroy_workspace(workspace%handle)
    workspace%handle = c_null_ptr
  end subroutine
end module
