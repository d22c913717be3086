!> What a plan does to each element of its first load, its last store or its middle.
module weft_m_operations
  use weft_m_arguments
  use weft_m_c_types
  use weft_m_constants
  implicit none
  private
  public :: weft_run, weft_run_function, weft_run_index, weft_run_axis, weft_operation
  public :: weft_callback, weft_convert, weft_scale, weft_multiply, weft_multiply_axis
  public :: weft_centre, weft_squared_magnitude, weft_sum_batch, operations_to_c

  enum, bind(c)
    enumerator :: callback = 0, convert, scaling, multiply, multiply_axis, centre, &
      squared_magnitude, sum_batch
  end enum

  !> Neighbouring elements along one axis, as in C. Offsets and `batch` count from 0.
  type, bind(c) :: weft_run
    type(c_ptr) :: input
    integer(c_int64_t) :: input_stride
    type(c_ptr) :: output
    integer(c_int64_t) :: output_stride, count
    type(c_ptr) :: c_index
    integer(c_int) :: dimensions, c_axis
    integer(c_int64_t) :: batch
    type(c_ptr) :: buffer
    integer(c_int64_t) :: offset, offset_stride, input_field_stride, output_field_stride
    type(c_ptr) :: user_data
  end type

  abstract interface
    !> Runs on several threads at once. Any result but 0 fails the call on all ranks.
    integer(c_int) function weft_run_function(run) bind(c)
      import
      type(weft_run), intent(in) :: run
    end function
  end interface

  !> Made by the functions below.
  type :: weft_operation
    private
    type(c_operation) :: fields
    !> 0 for none.
    integer :: axis = 0
    complex(c_double_complex), allocatable :: factors(:)
    character(kind=c_char), allocatable :: source(:), name(:)
  end type

  interface weft_multiply_axis
    module procedure multiply_axis_by_real, multiply_axis_by_complex
  end interface

contains

  !> The global index of a run's first element, which grows by one along `weft_run_axis`.
  recursive function weft_run_index(run) result(point)
    type(weft_run), intent(in) :: run
    integer(int64) :: point(run%dimensions)
    integer(c_int64_t), pointer :: in_c(:)

    call c_f_pointer(run%c_index, in_c, [run%dimensions])
    point = in_c(run%dimensions:1:-1) + 1
  end function

  recursive integer function weft_run_axis(run)
    type(weft_run), intent(in) :: run

    weft_run_axis = run%dimensions - run%c_axis
  end function

  type(weft_operation) function weft_callback(cpu, user_data, cuda_source, cuda_name, input, &
      output, input_bytes, output_bytes, raw, shared_bytes, input_fields, output_fields, &
      line_axis) result(made)
    procedure(weft_run_function), optional :: cpu
    type(c_ptr), intent(in), optional :: user_data
    character(len=*), intent(in), optional :: cuda_source, cuda_name
    integer, intent(in), optional :: input, output, input_bytes, output_bytes, shared_bytes
    integer, intent(in), optional :: input_fields, output_fields, line_axis
    logical, intent(in), optional :: raw

    made%fields%kind = callback
    if (present(cpu)) made%fields%cpu = c_funloc(cpu)
    if (present(cuda_source)) made%source = transfer(trim(cuda_source)//c_null_char, ["a"])
    if (present(cuda_name)) made%name = transfer(trim(cuda_name)//c_null_char, ["a"])
    made%fields%user_data = address_or_null(user_data)
    made%fields%input = c_element(integer_or(input, weft_unspecified), integer_or(input_bytes, 0))
    made%fields%output = c_element(integer_or(output, weft_unspecified), &
                                   integer_or(output_bytes, 0))
    made%fields%raw = flag(raw)
    made%fields%shared_bytes = integer_or(shared_bytes, 0)
    made%fields%input_fields = integer_or(input_fields, 0)
    made%fields%output_fields = integer_or(output_fields, 0)
    made%axis = integer_or(line_axis, 0)
  end function

  type(weft_operation) function weft_convert(from, offset) result(made)
    integer, intent(in) :: from
    real(c_double), intent(in), optional :: offset

    made%fields%kind = convert
    made%fields%type = from
    if (present(offset)) made%fields%value = offset
  end function

  type(weft_operation) function weft_scale(factor) result(made)
    real(c_double), intent(in) :: factor

    made%fields%kind = scaling
    made%fields%value = factor
  end function

  !> By the array at `factors`, on the plan's device, which is read at every call.
  type(weft_operation) function weft_multiply(factors, type, strides, batch_stride) result(made)
    type(c_ptr), intent(in) :: factors
    integer, intent(in) :: type
    integer(int64), intent(in), optional :: strides(:), batch_stride

    made%fields%kind = multiply
    made%fields%factors = factors
    made%fields%type = type
    made%fields%strides = reversed(strides)
    if (present(batch_stride)) made%fields%batch_stride = batch_stride
  end function

  type(weft_operation) function multiply_axis_by_complex(axis, factors) result(made)
    integer, intent(in) :: axis
    complex(c_double_complex), intent(in) :: factors(:)

    made%fields%kind = multiply_axis
    made%fields%type = weft_complex128
    made%fields%count = size(factors)
    made%axis = axis
    if (size(factors) > 0) allocate (made%factors, source=factors)
  end function

  type(weft_operation) function multiply_axis_by_real(axis, factors) result(made)
    integer, intent(in) :: axis
    real(c_double), intent(in) :: factors(:)

    made = multiply_axis_by_complex(axis, cmplx(factors, kind=c_double))
  end function

  type(weft_operation) function weft_centre() result(made)
    made%fields%kind = centre
  end function

  type(weft_operation) function weft_squared_magnitude() result(made)
    made%fields%kind = squared_magnitude
  end function

  type(weft_operation) function weft_sum_batch(group, accumulate) result(made)
    integer, intent(in) :: group
    logical, intent(in), optional :: accumulate

    made%fields%kind = sum_batch
    made%fields%count = group
    made%fields%accumulate = flag(accumulate)
  end function

  !> `converted` points into `given` and `list`.
  subroutine operations_to_c(given, dimensions, list, converted)
    type(weft_operation), intent(in), optional, target :: given(:)
    integer, intent(in) :: dimensions
    type(c_operation), allocatable, target, intent(out) :: list(:)
    type(c_operations), intent(out) :: converted
    integer :: i

    if (.not. present(given)) return
    if (size(given) == 0) return
    allocate (list(size(given)))
    do i = 1, size(given)
      list(i) = given(i)%fields
      list(i)%size = c_sizeof(list(i))
      list(i)%axis = dimensions - given(i)%axis
      ! In C, -1 means no axis, so one beyond the last must not become that.
      if (given(i)%axis > dimensions) list(i)%axis = given(i)%axis
      if (given(i)%axis /= 0) list(i)%line_axis = list(i)%axis
      if (allocated(given(i)%factors)) list(i)%factors = c_loc(given(i)%factors)
      if (allocated(given(i)%source)) list(i)%cuda_source = c_loc(given(i)%source)
      if (allocated(given(i)%name)) list(i)%cuda_name = c_loc(given(i)%name)
    end do
    converted = c_operations(size(list), c_loc(list))
  end subroutine
end module
