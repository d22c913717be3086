!> The C calls for plans, workspaces and layouts.
module weft_m_c_plan
  use weft_m_c_types
  implicit none

  interface
    integer(c_int) function c_create_transform(plan, comm, shape, type, options) &
        bind(c, name="weft_f_create_transform")
      import
      type(c_ptr), intent(out) :: plan
      integer(c_int), value :: comm, type
      type(c_indices), intent(in) :: shape
      type(c_options), intent(in) :: options
    end function
    integer(c_int) function c_plan_layouts(comm, shape, type, options, layouts) &
        bind(c, name="weft_f_plan_layouts")
      import
      integer(c_int), value :: comm, type
      type(c_indices), intent(in) :: shape
      type(c_options), intent(in) :: options
      type(c_layouts), intent(inout) :: layouts
    end function
    integer(c_int) function c_create_convolution(plan, comm, shape, type, domain, operations, &
        options) bind(c, name="weft_f_create_convolution")
      import
      type(c_ptr), intent(out) :: plan
      integer(c_int), value :: comm, type, domain
      type(c_indices), intent(in) :: shape
      type(c_operations), intent(in) :: operations
      type(c_options), intent(in) :: options
    end function
    integer(c_int) function c_create_redistribution(plan, comm, whole, element, input, output, &
        options) bind(c, name="weft_f_create_redistribution")
      import
      type(c_ptr), intent(out) :: plan
      integer(c_int), value :: comm
      type(c_box), intent(in) :: whole
      type(c_element), intent(in) :: element
      type(c_placement), intent(in) :: input, output
      type(c_options), intent(in) :: options
    end function
    integer(c_int) function c_create_halo(plan, comm, whole, element, array, widths, &
        periodic_axes, options) bind(c, name="weft_f_create_halo")
      import
      type(c_ptr), intent(out) :: plan
      integer(c_int), value :: comm
      type(c_box), intent(in) :: whole
      type(c_element), intent(in) :: element
      type(c_placement), intent(in) :: array
      type(c_indices), intent(in) :: widths, periodic_axes
      type(c_options), intent(in) :: options
    end function
    integer(c_int) function c_set_variable(plan, variable) bind(c, name="weft_set_variable")
      import
      type(c_ptr), value :: plan
      type(c_variable), value :: variable
    end function
    subroutine c_destroy_plan(plan) bind(c, name="weft_destroy_plan")
      import
      type(c_ptr), value :: plan
    end subroutine
    integer(c_int) function c_execute(plan, action, source, destination, options) &
        bind(c, name="weft_execute")
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: action
      type(c_buffer), value :: source, destination
      type(c_call), intent(in) :: options
    end function
    integer(c_int) function c_start(plan, action, source, destination, options) &
        bind(c, name="weft_start")
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: action
      type(c_buffer), value :: source, destination
      type(c_call), intent(in) :: options
    end function
    integer(c_int) function c_progress(plan, done) bind(c, name="weft_progress")
      import
      type(c_ptr), value :: plan
      integer(c_int), intent(inout) :: done
    end function
    integer(c_int) function c_finish(plan) bind(c, name="weft_finish")
      import
      type(c_ptr), value :: plan
    end function
    integer(c_int) function c_copy_array(comm, source, destination) &
        bind(c, name="weft_f_copy_array")
      import
      integer(c_int), value :: comm
      type(c_buffer), intent(in) :: source, destination
    end function
    integer(c_int) function c_get_layout(plan, side, layout) bind(c, name="weft_get_layout")
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: side
      type(c_layout), intent(inout) :: layout
    end function
    integer(c_int) function c_get_side(plan, side, info) bind(c, name="weft_get_side")
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: side
      type(c_side_info), intent(inout) :: info
    end function
    integer(c_int) function c_get_info(plan, info) bind(c, name="weft_get_info")
      import
      type(c_ptr), value :: plan
      type(c_info), intent(inout) :: info
    end function
    integer(c_int) function c_get_wavenumbers(plan, axis, values, capacity) &
        bind(c, name="weft_get_wavenumbers")
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: axis
      real(c_double), intent(out) :: values(*)
      integer(c_size_t), value :: capacity
    end function
    integer(c_int) function c_get_weights(plan, axis, values, capacity) &
        bind(c, name="weft_get_weights")
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: axis
      real(c_double), intent(out) :: values(*)
      integer(c_size_t), value :: capacity
    end function
    integer(c_int) function c_get_report(plan, format, text) bind(c, name="weft_get_report")
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: format
      type(c_ptr), intent(inout) :: text
    end function
    integer(c_int) function c_dry_run(ranks, ranks_per_node, rank, shape, type, options, &
        format, text) bind(c, name="weft_dry_run")
      import
      integer(c_int), value :: ranks, ranks_per_node, rank, type, format
      type(c_indices), value :: shape
      type(c_options), intent(in) :: options
      type(c_ptr), intent(inout) :: text
    end function
    integer(c_int) function c_create_workspace(workspace, comm, bytes, device, transport) &
        bind(c, name="weft_f_create_workspace")
      import
      type(c_ptr), intent(out) :: workspace
      integer(c_int), value :: comm, device, transport
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function c_wrap_workspace(workspace, data, bytes, device) &
        bind(c, name="weft_wrap_workspace")
      import
      type(c_ptr), intent(out) :: workspace
      type(c_ptr), value :: data
      integer(c_size_t), value :: bytes
      integer(c_int), value :: device
    end function
    integer(c_int) function c_get_workspace(plan, workspace) bind(c, name="weft_get_workspace")
      import
      type(c_ptr), value :: plan
      type(c_ptr), intent(out) :: workspace
    end function
    integer(c_int) function c_set_workspace(plan, workspace) bind(c, name="weft_set_workspace")
      import
      type(c_ptr), value :: plan, workspace
    end function
    integer(c_int) function c_get_workspace_memory(workspace, data, bytes) &
        bind(c, name="weft_get_workspace_memory")
      import
      type(c_ptr), value :: workspace
      type(c_ptr), intent(out) :: data
      integer(c_size_t), intent(out) :: bytes
    end function
    subroutine c_destroy_workspace(workspace) bind(c, name="weft_destroy_workspace")
      import
      type(c_ptr), value :: workspace
    end subroutine
    integer(c_int) function c_split_box(rule, shape, grid, rank, box) &
        bind(c, name="weft_split_box_by")
      import
      type(c_indices), value :: shape, grid
      integer(c_int), value :: rule, rank
      type(c_box), intent(inout) :: box
    end function
    integer(c_int) function c_pencil(shape, grid, axis, rank, contiguous, placement) &
        bind(c, name="weft_pencil")
      import
      type(c_indices), value :: shape, grid
      integer(c_int), value :: axis, rank, contiguous
      type(c_placement), intent(inout) :: placement
    end function
    integer(c_int) function c_dense_layout(box, order, batch, layout) &
        bind(c, name="weft_dense_layout")
      import
      type(c_box), intent(in) :: box
      type(c_indices), value :: order
      integer(c_int64_t), value :: batch
      type(c_layout), intent(inout) :: layout
    end function
  end interface
end module
