!> What a plan does to each element of its first load, its last store or its middle.
module weft_m_operations
  use weft_m_arguments
  use weft_m_c_types
  use weft_m_constants
  use weft_m_variables
  implicit none
  private
  public :: weft_run, weft_run_function, weft_run_index, weft_run_axis, weft_operation
  public :: weft_callback, weft_convert, weft_scale, weft_multiply, weft_multiply_axis
  public :: weft_centre, weft_squared_magnitude, weft_sum_batch, weft_formula, weft_tridiagonal
  public :: operations_in_c, operations_to_c

  enum, bind(c)
    enumerator :: callback = 0, convert, scaling, multiply, multiply_axis, centre, &
      squared_magnitude, sum_batch, formula, tridiagonal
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
    character(kind=c_char), allocatable :: source(:), name(:), text(:)
    type(weft_variable), allocatable :: variables(:)
    real(c_double), allocatable :: bands(:, :)
  end type

  !> What a list of operations in C points to.
  type :: operations_in_c
    type(c_operation), allocatable :: list(:)
    type(c_variable), allocatable :: variables(:, :)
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

  !> Its axes, indices and fields count from 1: "v * exp(-a * k1**2)".
  type(weft_operation) function weft_formula(text, variables) result(made)
    character(len=*), intent(in) :: text
    type(weft_variable), intent(in), optional :: variables(:)

    made%fields%kind = formula
    allocate (made%text, source=transfer(trim(text)//c_null_char, ["a"]))
    if (.not. present(variables)) return
    made%fields%variable_count = size(variables)
    allocate (made%variables, source=variables)
  end function

  !> In a convolution: solves a system on each line along `axis`, with the formula `shift` added to
  !> its diagonal.
  type(weft_operation) function weft_tridiagonal(axis, lower, diagonal, upper, shift) result(made)
    integer, intent(in) :: axis
    real(c_double), intent(in) :: lower(:), diagonal(:), upper(:)
    type(weft_operation), intent(in), optional :: shift

    made = weft_formula("0")
    if (present(shift)) made = shift
    made%fields%kind = tridiagonal
    made%axis = axis
    ! The library refuses bands of no length.
    if (any([size(lower), size(upper)] /= size(diagonal)) .or. size(diagonal) == 0) return
    made%fields%count = size(diagonal)
    made%bands = reshape([lower, diagonal, upper], [size(diagonal), 3])
  end function

  !> `converted` points into `given` and `kept`.
  subroutine operations_to_c(given, dimensions, kept, converted)
    type(weft_operation), intent(in), optional, target :: given(:)
    integer, intent(in) :: dimensions
    type(operations_in_c), target, intent(out) :: kept
    type(c_operations), intent(out) :: converted
    integer :: i, j

    if (.not. present(given)) return
    if (size(given) == 0) return
    allocate (kept%list(size(given)))
    allocate (kept%variables(maxval(given%fields%variable_count) + 1, size(given)))
    do i = 1, size(given)
      associate (from => given(i), to => kept%list(i))
        to = from%fields
        to%size = c_sizeof(kept%list(i))
        to%axis = dimensions - from%axis
        ! In C, -1 means no axis, so one beyond the last must not become that.
        if (from%axis > dimensions) to%axis = from%axis
        if (from%axis /= 0) to%line_axis = to%axis
        if (allocated(from%factors)) to%factors = c_loc(from%factors)
        if (allocated(from%source)) to%cuda_source = c_loc(from%source)
        if (allocated(from%name)) to%cuda_name = c_loc(from%name)
        if (allocated(from%text)) to%text = c_loc(from%text)
        do j = 1, to%variable_count
          kept%variables(j, i) = variable_to_c(from%variables(j))
        end do
        to%variables = c_loc(kept%variables(1, i))
        if (allocated(from%bands)) then
          to%lower = c_loc(from%bands(1, 1))
          to%diagonal = c_loc(from%bands(1, 2))
          to%upper = c_loc(from%bands(1, 3))
        end if
      end associate
    end do
    converted = c_operations(size(given), c_loc(kept%list))
  end subroutine
end module
