!> Power in shells of |k|.
module weft_m_power_spectra
  use weft_m_arguments
  use weft_m_c_types
  use weft_m_constants
  use weft_m_errors
  use weft_m_execution, only: weft_buffer, weft_call, run_on_arrays
  use weft_m_options
  implicit none
  private
  public :: weft_create_power_spectrum, weft_get_shells, weft_sum_power

  type, bind(c) :: c_shells
    integer(c_size_t) :: size = 0
    type(c_ptr) :: edges = c_null_ptr
    integer(c_int64_t) :: edge_count = 0
    type(c_ptr) :: lengths = c_null_ptr
    integer(c_int) :: length_count = 0, cross = 0
  end type

  type, bind(c) :: c_shell_info
    integer(c_size_t) :: size = 0, shell_count = 0, sum_count = 0
    type(c_ptr) :: edges = c_null_ptr, counts = c_null_ptr, mean_wavenumbers = c_null_ptr
  end type

  interface
    integer(c_int) function c_create_power_spectrum(plan, comm, shape, type, shells, options) &
        bind(c, name="weft_f_create_power_spectrum")
      import
      type(c_ptr), intent(out) :: plan
      integer(c_int), value :: comm, type
      type(c_indices), intent(in) :: shape
      type(c_shells), intent(in) :: shells
      type(c_options), intent(in) :: options
    end function
    integer(c_int) function c_get_shells(plan, info) bind(c, name="weft_get_shells")
      import
      type(c_ptr), value :: plan
      type(c_shell_info), intent(inout) :: info
    end function
  end interface

contains

  !> `lengths` are the sides of the box, by default 2 pi. By default the shells lie around each whole
  !> number of periods. `cross` sums the products of every two batch entries.
  subroutine weft_create_power_spectrum(plan, comm, shape, type, edges, lengths, cross, options, &
                                        error)
    type(weft_plan), intent(out) :: plan
    class(*), intent(in) :: comm, shape(:)
    integer, intent(in) :: type
    real(c_double), intent(in), optional :: edges(:), lengths(:)
    logical, intent(in), optional :: cross
    type(weft_options), intent(in), optional :: options
    integer, intent(out), optional :: error
    type(options_in_c), target :: chosen
    real(c_double), allocatable, target :: own_edges(:), own_lengths(:)
    type(c_shells) :: shells

    shells = c_shells(size=c_sizeof(shells), cross=flag(cross))
    if (present(edges)) then
      own_edges = [edges, 0.0_c_double]
      shells%edges = c_loc(own_edges)
      shells%edge_count = size(edges)
    end if
    if (present(lengths)) then
      own_lengths = [lengths(size(lengths):1:-1), 0.0_c_double]
      shells%lengths = c_loc(own_lengths)
      shells%length_count = size(lengths)
    end if
    call options_to_c(options, size(shape), chosen)
    call report(c_create_power_spectrum(plan%handle, mpi_handle(comm), reversed(wide(shape)), &
                                        type, shells, chosen%c), error)
  end subroutine

  !> For each shell: its modes in the full spectrum, and their mean |k|.
  subroutine weft_get_shells(plan, edges, counts, mean_wavenumbers, error)
    type(weft_plan), intent(in) :: plan
    real(c_double), allocatable, intent(out), optional :: edges(:), mean_wavenumbers(:)
    integer(int64), allocatable, intent(out), optional :: counts(:)
    integer, intent(out), optional :: error
    type(c_shell_info) :: info
    real(c_double), pointer :: reals(:)
    integer(c_int64_t), pointer :: integers(:)

    if (.not. fetch_shells(plan, info, error)) return
    call c_f_pointer(info%edges, reals, [info%shell_count + 1])
    if (present(edges)) edges = reals
    call c_f_pointer(info%counts, integers, [info%shell_count])
    if (present(counts)) counts = integers
    call c_f_pointer(info%mean_wavenumbers, reals, [info%shell_count])
    if (present(mean_wavenumbers)) mean_wavenumbers = reals
  end subroutine

  !> Collective. Every rank gets `sums(shell, entry)`. For cross power in a batch of n, the column of
  !> the entries a and b is a + n (b - 1).
  subroutine weft_sum_power(plan, input, sums, options, error)
    type(weft_plan), intent(in) :: plan
    type(weft_buffer), intent(in), target :: input
    real(c_double), allocatable, intent(out), target :: sums(:, :)
    type(weft_call), intent(in), optional :: options
    integer, intent(out), optional :: error
    type(c_shell_info) :: info

    if (.not. fetch_shells(plan, info, error)) return
    allocate (sums(info%shell_count, info%sum_count/info%shell_count))
    call run_on_arrays(plan, weft_action_sum_power, input, &
                       weft_buffer(c_loc(sums), 8*info%sum_count), options, error)
  end subroutine

  logical function fetch_shells(plan, info, error) result(found)
    type(weft_plan), intent(in) :: plan
    type(c_shell_info), intent(out) :: info
    integer, intent(out), optional :: error
    integer :: status

    info%size = c_sizeof(info)
    status = c_get_shells(plan%handle, info)
    found = status == weft_success
    call report(status, error)
  end function
end module
