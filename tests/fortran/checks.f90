module checks
  use, intrinsic :: iso_fortran_env, only: error_unit
  use weft
  implicit none
  integer, parameter :: dp = kind(1d0)
  real(dp), parameter :: pi = acos(-1.0_dp)
  integer :: rank = 0, ranks = 1, failures = 0

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(len=*), intent(in) :: what

    if (holds) return
    failures = failures + 1
    write (error_unit, "('rank ', i0, ': ', a, ' (last error: ', a, ')')") &
      rank, what, weft_error_message()
  end subroutine

  subroutine expect_refused(error, words)
    integer, intent(in) :: error
    character(len=*), intent(in) :: words

    call expect(error == weft_error_invalid_argument, "no refusal for: "//words)
    call expect(index(weft_error_message(), words) > 0, "the message lacks: "//words)
  end subroutine
end module
