!> An all-to-all, on host memory, in which receivers do not know their senders.
module weft_m_sparse
  use weft_m_arguments
  use weft_m_c_system
  use weft_m_constants
  use weft_m_errors
  use weft_m_execution
  implicit none
  private
  public :: weft_sparse, weft_outbox, weft_place_function, weft_create_sparse, weft_destroy
  public :: weft_exchange_into, weft_exchange_each, weft_get_arrivals, exchange_anew

  type :: weft_sparse
    type(c_ptr) :: handle = c_null_ptr
  end type

  !> What one rank sends. It refers to the caller's array.
  type :: weft_outbox
    private
    type(c_outbox) :: fields
    integer(c_size_t), allocatable :: counts(:)
    integer(c_int), allocatable :: destinations(:)
    integer(c_intptr_t), allocatable :: datatype
  end type

  interface weft_outbox
    module procedure make_outbox
  end interface

  interface weft_destroy
    module procedure destroy_sparse
  end interface

  abstract interface
    !> Returns room for one message, or null to discard it.
    type(c_ptr) function weft_place_function(source, count, user_data) bind(c)
      import
      integer(c_int), value :: source
      integer(c_size_t), value :: count
      type(c_ptr), value :: user_data
    end function
  end interface

contains

  subroutine weft_create_sparse(sparse, comm, algorithm, error)
    type(weft_sparse), intent(out) :: sparse
    class(*), intent(in) :: comm
    integer, intent(in), optional :: algorithm
    integer, intent(out), optional :: error

    call report(c_create_sparse(sparse%handle, mpi_handle(comm), &
                                integer_or(algorithm, weft_sparse_nbx)), error)
  end subroutine

  subroutine destroy_sparse(sparse)
    type(weft_sparse), intent(inout) :: sparse

    call c_destroy_sparse(sparse%handle)
    sparse%handle = c_null_ptr
  end subroutine

  !> Messages of `counts` elements lie back to back in `data`. Without `destinations` they go to
  !> ranks 0, 1 and so on. A `datatype`, of either MPI module, describes the elements.
  type(weft_outbox) function make_outbox(data, counts, destinations, datatype) result(outbox)
    type(weft_buffer), intent(in) :: data
    class(*), intent(in) :: counts(:)
    integer, intent(in), optional :: destinations(:)
    class(*), intent(in), optional :: datatype
    character(len=70, kind=c_char), target, save :: mismatch = &
      "the counts do not fit the array or the destinations"//c_null_char
    type(c_buffer) :: array
    logical :: fits

    array = buffer_fields(data)
    if (present(datatype)) then
      allocate (outbox%datatype)
      array%element%bytes = c_convert_datatype(mpi_handle(datatype), outbox%datatype)
    end if
    outbox%counts = wide(counts)
    outbox%fields = c_outbox(c_sizeof(outbox%fields), array%element%bytes, &
                             message_count=size(counts), data=array%data, fault=array%fault)
    fits = all(outbox%counts >= 0)
    if (array%bytes >= 0) fits = fits .and. sum(outbox%counts)*array%element%bytes <= array%bytes
    if (present(destinations)) then
      outbox%destinations = destinations
      fits = fits .and. size(destinations) == size(counts)
    end if
    if (.not. fits) outbox%fields%fault = c_loc(mismatch)
  end function

  type(c_outbox) function outbox_to_c(outbox) result(converted)
    type(weft_outbox), intent(in), target :: outbox

    converted = outbox%fields
    if (allocated(outbox%datatype)) converted%datatype = c_loc(outbox%datatype)
    if (converted%message_count == 0) return
    converted%counts = c_loc(outbox%counts)
    if (allocated(outbox%destinations)) converted%destinations = c_loc(outbox%destinations)
  end function

  !> Into new memory, for `c_free`. `count` is 0 after a failure.
  subroutine exchange_anew(sparse, outbox, data, count, error)
    type(weft_sparse), intent(in) :: sparse
    type(weft_outbox), intent(in), target :: outbox
    type(c_ptr), intent(out) :: data
    integer(c_size_t), intent(out) :: count
    integer, intent(out), optional :: error
    integer :: status

    status = c_exchange(sparse%handle, outbox_to_c(outbox), data, count)
    if (status /= weft_success) count = 0
    call report(status, error)
  end subroutine

  !> More elements than `room` has bytes for are an error on all ranks.
  subroutine weft_exchange_into(sparse, outbox, room, count, error)
    type(weft_sparse), intent(in) :: sparse
    type(weft_outbox), intent(in), target :: outbox
    type(weft_buffer), intent(in) :: room
    integer(c_size_t), intent(out) :: count
    integer, intent(out), optional :: error
    type(c_buffer) :: array
    integer(c_size_t) :: capacity

    array = buffer_fields(room)
    capacity = max(array%bytes, 0_c_size_t)/max(outbox%fields%element_bytes, 1_c_size_t)
    call report(c_exchange_into(sparse%handle, outbox_to_c(outbox), weft_address(room), capacity, &
                                count), error)
  end subroutine

  subroutine weft_exchange_each(sparse, outbox, place, user_data, error)
    type(weft_sparse), intent(in) :: sparse
    type(weft_outbox), intent(in), target :: outbox
    procedure(weft_place_function) :: place
    type(c_ptr), intent(in), optional :: user_data
    integer, intent(out), optional :: error
    integer(c_size_t) :: count

    call report(c_exchange_each(sparse%handle, outbox_to_c(outbox), c_funloc(place), &
                                address_or_null(user_data), count), error)
  end subroutine

  !> The messages of the latest exchange, in order.
  subroutine weft_get_arrivals(sparse, sources, counts, error)
    type(weft_sparse), intent(in) :: sparse
    integer, allocatable, intent(out) :: sources(:)
    integer(int64), allocatable, intent(out) :: counts(:)
    integer, intent(out), optional :: error
    type(c_arrival), pointer :: arrivals(:)
    type(c_ptr) :: address
    integer(c_size_t) :: count
    integer :: status

    status = c_get_arrivals(sparse%handle, address, count)
    call report(status, error)
    allocate (sources(0), counts(0))
    if (status /= weft_success .or. count == 0) return
    call c_f_pointer(address, arrivals, [count])
    sources = arrivals%source
    counts = arrivals%count
  end subroutine
end module
