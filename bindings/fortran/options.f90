!> The options of a plan, and the handles that they and the other modules share.
module weft_m_options
  use weft_m_arguments
  use weft_m_c_types
  use weft_m_constants
  use weft_m_layouts
  use weft_m_operations
  implicit none
  private
  public :: weft_plan, weft_workspace, weft_options, options_in_c, options_to_c

  !> `handle` is the C library's, for programs in both languages.
  type :: weft_plan
    type(c_ptr) :: handle = c_null_ptr
  end type

  type :: weft_workspace
    type(c_ptr) :: handle = c_null_ptr
  end type

  !> "Input" is the physical side and "output" the spectral side, in both directions.
  type :: weft_options
    ! These serve all plans.
    integer(int64) :: batch = 1
    logical :: in_place = .false.
    integer :: device = weft_cpu
    logical :: require_device = .false.
    type(c_ptr) :: stream = c_null_ptr
    integer :: threads = 0, transport = weft_transport_automatic, pipeline_depth = 0
    type(weft_workspace) :: workspace = weft_workspace()
    logical :: defer_workspace = .false.

    integer :: effort = weft_effort_estimate
    character(len=4096) :: wisdom = ""
    real(c_double) :: time_limit = 60
    integer :: warmup_runs = 2, timed_runs = 5, kernel_candidates = 4
    integer, allocatable :: tuned_transports(:)
    logical :: tune_kernels = .true., log_tuning = .false.

    ! The rest serve transforms and convolutions.
    integer, allocatable :: kinds(:)
    integer :: norm = weft_norm_none, engine = weft_engine_automatic
    integer(int64), allocatable :: modes(:), samples(:), origin(:)
    type(weft_placement) :: input = weft_placement(), output = weft_placement()
    integer, allocatable :: grid(:), whole_axes(:)
    logical :: output_like_input = .false., split_batch = .false.
    logical :: first_slab = .true., last_slab = .true.
    integer :: middle_ranks = 0
    type(weft_operation), allocatable :: forward_load(:), forward_store(:)
    type(weft_operation), allocatable :: backward_load(:), backward_store(:)

    !> For all plans: a `bind(c)` function of `interrupt_data` by value, which tuning calls before
    !> each run. A result other than 0 ends planning on all ranks.
    type(c_funptr) :: interrupted = c_null_funptr
    type(c_ptr) :: interrupt_data = c_null_ptr

    !> For transforms. A plan of one direction spares the time and memory of the other.
    integer :: direction = weft_both_directions
    !> For transforms and convolutions. A call may leave any values in its source.
    logical :: overwrite_source = .false.
    integer :: split_rule = weft_split_balanced
    !> For all plans: the most bytes of workspace on any rank; 0 sets none.
    integer(int64) :: workspace_limit = 0
    !> For transforms and convolutions.
    integer :: exchange_precision = weft_exchange_full
  end type

  !> The C structure, and what it points to.
  type :: options_in_c
    type(c_options) :: c
    type(weft_options) :: copy
    character(kind=c_char), allocatable :: wisdom(:)
    type(operations_in_c) :: forward_load, forward_store, backward_load, backward_store
  end type

contains

  subroutine options_to_c(options, dimensions, made)
    type(weft_options), intent(in), optional :: options
    integer, intent(in) :: dimensions
    type(options_in_c), intent(out), target :: made

    if (present(options)) made%copy = options
    made%wisdom = transfer(trim(made%copy%wisdom)//c_null_char, ["a"])
    associate (from => made%copy, to => made%c)
      to = c_options( &
           size=c_sizeof(made%c), batch=from%batch, in_place=flag(from%in_place), &
           device=from%device, require_device=flag(from%require_device), threads=from%threads, &
           stream=from%stream, transport=from%transport, pipeline_depth=from%pipeline_depth, &
           workspace=from%workspace%handle, defer_workspace=flag(from%defer_workspace), &
           effort=from%effort, wisdom=c_loc(made%wisdom), time_limit=from%time_limit, &
           warmup_runs=from%warmup_runs, timed_runs=from%timed_runs, &
           tuned_transports=transport_bits(from%tuned_transports), &
           tune_kernels=flag(from%tune_kernels), kernel_candidates=from%kernel_candidates, &
           log_tuning=flag(from%log_tuning), kinds=reversed_integers(from%kinds), norm=from%norm, &
           engine=from%engine, modes=reversed(from%modes), samples=reversed(from%samples), &
           input=placement_to_c(from%input, dimensions), &
           output=placement_to_c(from%output, dimensions), origin=reversed(from%origin, -1), &
           grid=reversed_integers(from%grid), &
           whole_axes=reversed_axes(from%whole_axes, dimensions), &
           output_like_input=flag(from%output_like_input), split_batch=flag(from%split_batch), &
           first_slab=flag(from%first_slab), last_slab=flag(from%last_slab), &
           middle_ranks=from%middle_ranks, forward_load=c_operations(), &
           forward_store=c_operations(), backward_load=c_operations(), &
           backward_store=c_operations(), interrupted=from%interrupted, &
           interrupt_data=from%interrupt_data, direction=from%direction, &
           overwrite_source=flag(from%overwrite_source), split_rule=from%split_rule)
      to%workspace_limit = from%workspace_limit
      to%exchange_precision = from%exchange_precision
      call operations_to_c(from%forward_load, dimensions, made%forward_load, to%forward_load)
      call operations_to_c(from%forward_store, dimensions, made%forward_store, to%forward_store)
      call operations_to_c(from%backward_load, dimensions, made%backward_load, to%backward_load)
      call operations_to_c(from%backward_store, dimensions, made%backward_store, to%backward_store)
    end associate
  end subroutine

  type(c_indices) function reversed_integers(values)
    integer, intent(in), optional :: values(:)

    reversed_integers = c_indices()
    if (present(values)) reversed_integers = reversed(int(values, int64))
  end function

  integer(c_int) function transport_bits(transports) result(bits)
    integer, intent(in), optional :: transports(:)
    integer :: i

    bits = 0
    if (.not. present(transports)) return
    do i = 1, size(transports)
      ! The library refuses bit 30.
      bits = ibset(bits, merge(transports(i), 30, transports(i) >= 0 .and. transports(i) < 30))
    end do
  end function
end module
