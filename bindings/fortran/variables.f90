!> The numbers and arrays that a formula names.
module weft_m_variables
  use weft_m_arguments
  use weft_m_c_types
  use weft_m_constants
  implicit none
  private
  public :: weft_variable, variable_to_c

  type :: weft_variable
    private
    type(c_variable) :: fields
    character(kind=c_char), allocatable :: name(:)
  end type

  interface weft_variable
    module procedure real_variable, complex_variable, array_variable
  end interface

contains

  type(weft_variable) function real_variable(name, value) result(made)
    character(len=*), intent(in) :: name
    real(c_double), intent(in) :: value

    allocate (made%name, source=transfer(trim(name)//c_null_char, ["a"]))
    made%fields = c_variable(type=weft_float64, real=value)
  end function

  type(weft_variable) function complex_variable(name, value) result(made)
    character(len=*), intent(in) :: name
    complex(c_double_complex), intent(in) :: value

    made = real_variable(name, real(value))
    made%fields%type = weft_complex128
    made%fields%imaginary = aimag(value)
  end function

  !> As the array of `weft_multiply`. `address` may be null until the first call.
  type(weft_variable) function array_variable(name, address, type, strides, batch_stride) result(made)
    character(len=*), intent(in) :: name
    type(c_ptr), intent(in) :: address
    integer, intent(in) :: type
    integer(int64), intent(in), optional :: strides(:), batch_stride

    made = real_variable(name, 0.0_c_double)
    made%fields = c_variable(type=type, is_array=1, data=address, strides=reversed(strides))
    if (present(batch_stride)) made%fields%batch_stride = batch_stride
  end function

  !> It points into `variable`.
  type(c_variable) function variable_to_c(variable) result(converted)
    type(weft_variable), intent(in), target :: variable

    converted = variable%fields
    if (allocated(variable%name)) converted%name = c_loc(variable%name)
  end function
end module
