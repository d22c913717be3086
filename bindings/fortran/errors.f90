!> Every call ends in `report`: with an `error` argument it returns the status, and without one a
!> failure prints its message and stops the program.
module weft_m_errors
  use, intrinsic :: iso_fortran_env, only: error_unit
  use weft_m_c_system
  use weft_m_constants
  implicit none
  private
  public :: weft_error_message, weft_check, report, refuse, text_at

  !> A refusal by this module, if it is later than any by the C library.
  character(len=200) :: own_message = ""

  interface
    integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  !> The message of the latest failure.
  function weft_error_message() result(message)
    character(len=:), allocatable :: message

    message = trim(own_message)
    if (message == "") message = text_at(c_last_error())
  end function

  !> Stops with that message, unless `error` is `weft_success`.
  subroutine weft_check(error, file, line)
    integer, intent(in) :: error
    character(len=*), intent(in), optional :: file
    integer, intent(in), optional :: line
    character(len=:), allocatable :: message

    if (error == weft_success) return
    message = "weft: "//weft_error_message()
    if (present(file) .and. present(line)) then
      write (error_unit, "(a, ':', i0, ': ', a)") file, line, message
    else
      write (error_unit, "(a)") message
    end if
    flush (error_unit)
    error stop 1
  end subroutine

  subroutine report(status, error)
    integer, intent(in) :: status
    integer, intent(out), optional :: error

    if (status /= weft_success) own_message = ""
    call hand_over(status, error)
  end subroutine

  subroutine refuse(message, error)
    character(len=*), intent(in) :: message
    integer, intent(out), optional :: error

    own_message = message
    call hand_over(weft_error_invalid_argument, error)
  end subroutine

  subroutine hand_over(status, error)
    integer, intent(in) :: status
    integer, intent(out), optional :: error

    if (present(error)) then
      error = status
    else
      call weft_check(status)
    end if
  end subroutine

  !> A C string, or "" for a null pointer.
  function text_at(address) result(text)
    type(c_ptr), intent(in) :: address
    character(len=:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    integer :: i

    text = ""
    if (.not. c_associated(address)) return
    call c_f_pointer(address, letters, [c_strlen(address)])
    text = repeat(" ", size(letters))
    do i = 1, size(letters)
      text(i:i) = letters(i)
    end do
  end function
end module
