!> The C calls for errors, names, devices, memory and the sparse all-to-all.
module weft_m_c_system
  use weft_m_c_types
  implicit none

  interface
    type(c_ptr) function c_last_error() bind(c, name="weft_last_error")
      import
    end function
    integer(c_int) function c_name_of(choice, value, name) bind(c, name="weft_name_of")
      import
      integer(c_int), value :: choice, value
      type(c_ptr), intent(inout) :: name
    end function
    integer(c_int) function c_parse(choice, name, value) bind(c, name="weft_parse")
      import
      integer(c_int), value :: choice
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), intent(inout) :: value
    end function
    integer(c_int) function c_initialize_device(comm, device, required, number) &
        bind(c, name="weft_f_initialize_device")
      import
      integer(c_int), value :: comm, device, required, number
    end function
    integer(c_int) function c_set_device(number) bind(c, name="weft_set_device")
      import
      integer(c_int), value :: number
    end function
    integer(c_int) function c_current_device() bind(c, name="weft_current_device")
      import
    end function
    integer(c_int) function c_device_count() bind(c, name="weft_device_count")
      import
    end function
    integer(c_int) function c_device_type() bind(c, name="weft_device_type")
      import
    end function
    integer(c_int) function c_is_fallback() bind(c, name="weft_is_fallback")
      import
    end function
    integer(c_int) function c_memory_info(free, total) bind(c, name="weft_memory_info")
      import
      integer(c_size_t), intent(out) :: free, total
    end function
    integer(c_int) function c_log_memory(path, tag) bind(c, name="weft_log_memory")
      import
      character(kind=c_char), intent(in) :: path(*), tag(*)
    end function
    integer(c_int) function c_get_allocations(device, values) bind(c, name="weft_get_allocations")
      import
      integer(c_int), value :: device
      integer(c_size_t), intent(out) :: values(4)
    end function
    integer(c_int) function c_describe_device(prefix, text) bind(c, name="weft_describe_device")
      import
      character(kind=c_char), intent(in) :: prefix(*)
      type(c_ptr), intent(inout) :: text
    end function
    integer(c_int) function c_get_obstacle(comm, device, choice, value, text) &
        bind(c, name="weft_f_get_obstacle")
      import
      integer(c_int), value :: comm, device, choice, value
      type(c_ptr), intent(inout) :: text
    end function
    integer(c_int) function c_allocate(data, bytes, device) bind(c, name="weft_allocate")
      import
      type(c_ptr), intent(out) :: data
      integer(c_size_t), value :: bytes
      integer(c_int), value :: device
    end function
    integer(c_int) function c_free(data) bind(c, name="weft_free")
      import
      type(c_ptr), value :: data
    end function
    integer(c_int) function c_copy_bytes(to, from, bytes, stream) bind(c, name="weft_copy_bytes")
      import
      type(c_ptr), value :: to, from, stream
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function c_zero_bytes(data, bytes, stream) bind(c, name="weft_zero_bytes")
      import
      type(c_ptr), value :: data, stream
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function c_synchronize(stream) bind(c, name="weft_synchronize")
      import
      type(c_ptr), value :: stream
    end function
    integer(c_int) function c_create_sparse(sparse, comm, algorithm) &
        bind(c, name="weft_f_create_sparse")
      import
      type(c_ptr), intent(out) :: sparse
      integer(c_int), value :: comm, algorithm
    end function
    subroutine c_destroy_sparse(sparse) bind(c, name="weft_destroy_sparse")
      import
      type(c_ptr), value :: sparse
    end subroutine
    integer(c_size_t) function c_convert_datatype(datatype, converted) &
        bind(c, name="weft_f_convert_datatype")
      import
      integer(c_int), value :: datatype
      integer(c_intptr_t), intent(out) :: converted
    end function
    integer(c_int) function c_exchange(sparse, outbox, data, count) bind(c, name="weft_exchange")
      import
      type(c_ptr), value :: sparse
      type(c_outbox), intent(in) :: outbox
      type(c_ptr), intent(out) :: data
      integer(c_size_t), intent(out) :: count
    end function
    integer(c_int) function c_exchange_into(sparse, outbox, data, capacity, count) &
        bind(c, name="weft_exchange_into")
      import
      type(c_ptr), value :: sparse, data
      type(c_outbox), intent(in) :: outbox
      integer(c_size_t), value :: capacity
      integer(c_size_t), intent(out) :: count
    end function
    integer(c_int) function c_exchange_each(sparse, outbox, place, user_data, count) &
        bind(c, name="weft_exchange_each")
      import
      type(c_ptr), value :: sparse, user_data
      type(c_outbox), intent(in) :: outbox
      type(c_funptr), value :: place
      integer(c_size_t), intent(out) :: count
    end function
    integer(c_int) function c_get_arrivals(sparse, arrivals, count) &
        bind(c, name="weft_get_arrivals")
      import
      type(c_ptr), value :: sparse
      type(c_ptr), intent(out) :: arrivals
      integer(c_size_t), intent(out) :: count
    end function
  end interface
end module
