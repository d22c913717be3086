!> The structures of weft.h, field for field.
module weft_m_c_types
  use, intrinsic :: iso_c_binding
  implicit none

  type, bind(c) :: c_indices
    integer(c_int) :: count = 0
    integer(c_int64_t) :: values(8) = 0
  end type

  type, bind(c) :: c_element
    integer(c_int) :: type = 0
    integer(c_size_t) :: bytes = 0
  end type

  type, bind(c) :: c_box
    type(c_indices) :: lower, upper
  end type

  type, bind(c) :: c_placement
    type(c_box) :: box
    type(c_indices) :: strides, order
    integer(c_int64_t) :: batch_stride = 0
    integer(c_int) :: separate = 0
  end type

  type, bind(c) :: c_layout
    type(c_box) :: box
    type(c_indices) :: strides
    integer(c_int64_t) :: batch = 1, batch_stride = 0, first_batch = 0, size = 0
    type(c_indices) :: order
  end type

  type, bind(c) :: c_operation
    integer(c_size_t) :: size = 0
    integer(c_int) :: kind = 0, type = 0
    real(c_double) :: value = 0
    type(c_ptr) :: factors = c_null_ptr
    integer(c_int64_t) :: count = 0
    integer(c_int) :: axis = 0, accumulate = 0
    type(c_indices) :: strides
    integer(c_int64_t) :: batch_stride = 0
    type(c_funptr) :: cpu = c_null_funptr
    type(c_ptr) :: cuda_source = c_null_ptr, cuda_name = c_null_ptr
    type(c_element) :: input, output
    integer(c_int) :: raw = 0
    integer(c_size_t) :: shared_bytes = 0
    integer(c_int) :: input_fields = 0, output_fields = 0, line_axis = -1
    type(c_ptr) :: user_data = c_null_ptr
    type(c_ptr) :: text = c_null_ptr, variables = c_null_ptr
    integer(c_int) :: variable_count = 0, fortran_numbering = 1
    type(c_ptr) :: lower = c_null_ptr, diagonal = c_null_ptr, upper = c_null_ptr
  end type

  type, bind(c) :: c_variable
    type(c_ptr) :: name = c_null_ptr
    integer(c_int) :: type = 0, is_array = 0
    real(c_double) :: real = 0, imaginary = 0
    type(c_ptr) :: data = c_null_ptr
    type(c_indices) :: strides
    integer(c_int64_t) :: batch_stride = 0
  end type

  type, bind(c) :: c_operations
    integer(c_int) :: count = 0
    type(c_ptr) :: list = c_null_ptr
  end type

  type, bind(c) :: c_options
    integer(c_size_t) :: size
    integer(c_int64_t) :: batch
    integer(c_int) :: in_place, device, require_device, threads
    type(c_ptr) :: stream
    integer(c_int) :: transport, pipeline_depth
    type(c_ptr) :: workspace
    integer(c_int) :: defer_workspace, effort
    type(c_ptr) :: wisdom
    real(c_double) :: time_limit
    integer(c_int) :: warmup_runs, timed_runs, tuned_transports, tune_kernels, kernel_candidates
    integer(c_int) :: log_tuning
    type(c_indices) :: kinds
    integer(c_int) :: norm, engine
    type(c_indices) :: modes, samples
    type(c_placement) :: input, output
    type(c_indices) :: origin, grid, whole_axes
    integer(c_int) :: output_like_input, split_batch, first_slab, last_slab, middle_ranks
    type(c_operations) :: forward_load, forward_store, backward_load, backward_store
    type(c_funptr) :: interrupted = c_null_funptr
    type(c_ptr) :: interrupt_data = c_null_ptr
    integer(c_int) :: direction = 0, overwrite_source = 0, split_rule = 0
    integer(c_size_t) :: workspace_limit = 0
    integer(c_int) :: exchange_precision = 0
  end type

  type, bind(c) :: c_call
    integer(c_size_t) :: size = 0
    integer(c_int) :: has_stream = 0, time_stages = 0
    type(c_ptr) :: stream = c_null_ptr, user_data = c_null_ptr
  end type

  type, bind(c) :: c_buffer
    type(c_ptr) :: data = c_null_ptr
    integer(c_size_t) :: bytes = -1
    type(c_element) :: element
    type(c_ptr) :: layout = c_null_ptr, entries = c_null_ptr
    integer(c_size_t) :: entry_count = 0
    type(c_ptr) :: fault = c_null_ptr
  end type

  type, bind(c) :: c_info
    integer(c_size_t) :: size = 0
    type(c_indices) :: input_shape, output_shape, kinds, grid
    type(c_element) :: input_element, output_element
    integer(c_int) :: in_place = 0, device = 0, engine = 0, transport = 0, network_transport = 0
    integer(c_int) :: threads = 0
    type(c_ptr) :: stream = c_null_ptr
    integer(c_size_t) :: in_place_bytes = 0, workspace_bytes = 0, buffer_workspace_bytes = 0
    integer(c_size_t) :: scratch_bytes = 0
  end type

  type, bind(c) :: c_side_info
    integer(c_size_t) :: size = 0
    type(c_layout) :: layout
    type(c_element) :: element
    type(c_indices) :: shape
    integer(c_int64_t) :: batch = 1
    integer(c_size_t) :: bytes = 0
    integer(c_int) :: separate = 0, raw = 0, accumulates = 0
  end type

  type, bind(c) :: c_layouts
    integer(c_size_t) :: size = 0
    type(c_layout) :: input, output
    integer(c_size_t) :: input_bytes = 0, output_bytes = 0, in_place_bytes = 0
    type(c_indices) :: grid
  end type

  type, bind(c) :: c_outbox
    integer(c_size_t) :: size = 0, element_bytes = 0
    type(c_ptr) :: datatype = c_null_ptr
    integer(c_size_t) :: message_count = 0
    type(c_ptr) :: counts = c_null_ptr, destinations = c_null_ptr, data = c_null_ptr
    type(c_ptr) :: messages = c_null_ptr, fault = c_null_ptr
  end type

  type, bind(c) :: c_arrival
    integer(c_int) :: source
    integer(c_size_t) :: count
  end type
end module
