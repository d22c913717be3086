! A Fortran program written against Weft 0.1.0, for four ranks. Never edit it: see ../README.md.
#include "weft/check.fh"
#define EXPECT(condition) call expect(condition, __LINE__)

module release_checks
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int8, int64
  use mpi_f08
  use weft
  implicit none
  integer, parameter :: n(3) = [5, 6, 4]
  real(c_double), parameter :: pi = acos(-1d0)
  integer :: rank
  !> A whole field, and its Fourier transform as a direct sum.
  real(c_double) :: field(5, 6, 4)
  complex(c_double) :: modes(5, 6, 4)

contains

  subroutine expect(holds, line)
    logical, intent(in) :: holds
    integer, intent(in) :: line
    if (holds) return
    print "(a, i0, a, i0)", "program.F90:", line, " fails on rank ", rank
    call MPI_Abort(MPI_COMM_WORLD, 1)
  end subroutine

  subroutine make_field()
    integer :: i, j, k, a, b, c
    do concurrent(i=1:5, j=1:6, k=1:4)
      field(i, j, k) = mod(7*k + 3*j*j + 5*i*k, 11)
    end do
    modes = 0
    do c = 0, 3; do b = 0, 5; do a = 0, 4
      do k = 0, 3; do j = 0, 5; do i = 0, 4
        modes(a + 1, b + 1, c + 1) = modes(a + 1, b + 1, c + 1) + field(i + 1, j + 1, k + 1)* &
                                     exp(cmplx(0, -2*pi*(a*i/5d0 + b*j/6d0 + c*k/4d0), c_double))
      end do; end do; end do
    end do; end do; end do
  end subroutine

  !> Checks both directions of a real plan whose arrays have the axes in order, and destroys it.
  subroutine run_real(plan, spectrum, round_trip, info)
    type(weft_plan), intent(inout) :: plan
    complex(c_double), intent(in) :: spectrum(:, :, :)
    real(c_double), intent(in) :: round_trip
    type(weft_info), intent(out) :: info
    real(c_double), pointer :: u(:, :, :)
    complex(c_double), pointer :: v(:, :, :)
    integer :: l(3), h(3), p(3), q(3)
    call weft_allocate(plan, weft_input, u)
    call weft_allocate(plan, weft_output, v)
    l = lbound(u); h = ubound(u); p = lbound(v); q = ubound(v)
    u = field(l(1):h(1), l(2):h(2), l(3):h(3))
    call weft_forward(plan, u, v)
    EXPECT(all(abs(v - spectrum(p(1):q(1), p(2):q(2), p(3):q(3))) < 1d-9))
    u = 0
    call weft_backward(plan, v, u, weft_call(time_stages=.true., has_stream=.true.))
    EXPECT(all(abs(u - round_trip*field(l(1):h(1), l(2):h(2), l(3):h(3))) < 1d-8))
    call weft_get_info(plan, info)
    call weft_free(u)
    call weft_free(v)
    call weft_destroy(plan)
  end subroutine

  subroutine transforms()
    type(weft_plan) :: plan
    type(weft_info) :: info
    type(weft_layout) :: layout
    type(weft_options) :: options
    real(c_double), allocatable :: values(:)
    character(len=:), allocatable :: text
    integer :: error

    call weft_create_transform(plan, MPI_COMM_WORLD, n, weft_float64, error=error)
    WEFT_CHECK(error)
    call weft_get_layout(plan, weft_input, layout)
    EXPECT(all(layout%lower == [1, 1, rank + 1]) .and. all(layout%upper == [5, 6, rank + 1]))
    EXPECT(all(layout%strides == [1, 5, 30]) .and. all(layout%order == [1, 2, 3]))
    EXPECT(layout%size == 30 .and. layout%batch == 1 .and. layout%first_batch == 1)
    call weft_get_wavenumbers(plan, 3, values)
    EXPECT(all(nint(values) == [0, 1, -2, -1]))
    call weft_get_weights(plan, axis=1, values=values)
    EXPECT(all(nint(values) == [1, 2, 2]))
    text = weft_report(plan, format=weft_json)
    EXPECT(text(1:1) == "{")
    text = weft_dry_run(64, n, weft_complex64, ranks_per_node=8, rank=9, format=weft_text)
    EXPECT(len(text) > 0)
    call run_real(plan, modes, 120d0, info)
    EXPECT(all(info%input_shape == n) .and. all(info%output_shape == [3, 6, 4]))
    EXPECT(all(info%kinds == [weft_kind_rfft, weft_kind_fft, weft_kind_fft]))
    EXPECT(info%input_type == weft_float64 .and. info%output_type == weft_complex128)
    EXPECT(info%input_element_bytes == 8 .and. info%output_element_bytes == 16)
    EXPECT(info%device == weft_cpu .and. .not. (info%in_place .or. c_associated(info%stream)))

    options = weft_options(norm=weft_norm_ortho, threads=2, engine=weft_engine_weft, &
                           transport=weft_transport_pipelined, pipeline_depth=2, &
                           first_slab=.false., last_slab=.false., middle_ranks=0, &
                           device=weft_cpu, require_device=.false., stream=c_null_ptr)
    call weft_create_transform(plan, MPI_COMM_WORLD%mpi_val, int(n, int64), weft_float64, options)
    call run_real(plan, modes/sqrt(120d0), 1d0, info)
    EXPECT(all(info%grid == [2, 2]) .and. info%threads == 2 .and. info%engine == weft_engine_weft)
    EXPECT(all([info%transport, info%network_transport] == weft_transport_pipelined))

    options = weft_options(effort=weft_effort_patient, wisdom="", time_limit=0.2d0, warmup_runs=0, &
                           timed_runs=1, kernel_candidates=2, tune_kernels=.false., &
                           log_tuning=.false., output_like_input=.true.)
    options%tuned_transports = [weft_transport_alltoall]
    options%input = weft_split(n, [2, 2], rank)
    EXPECT(all(options%input%lower == [1, 1 + 3*mod(rank, 2), 1 + 2*(rank/2)]))
    call weft_create_transform(plan=plan, comm=MPI_COMM_WORLD, shape=n, type=weft_float64, &
                               options=options)
    call run_real(plan, modes, 120d0, info)
    EXPECT(info%transport == weft_transport_alltoall)

    options = weft_options()
    options%kinds = [weft_kind_fft, weft_kind_dct2, weft_kind_none]
    options%modes = [3, 6, 4]
    options%samples = [5, 4, 4]
    options%origin = [2, 3, 4]
    options%grid = [4]
    options%whole_axes = [3]
    call weft_create_transform(plan, MPI_COMM_WORLD, n, weft_complex64, options)
    call weft_get_layout(plan, weft_input, layout)
    EXPECT(all(layout%lower == [2, 3 + rank, 4]) .and. all(layout%upper == [6, 3 + rank, 7]))
    call weft_get_info(plan, info)
    EXPECT(all(info%output_shape == [3, 6, 4]))
    call weft_destroy(plan)

    call weft_create_transform(plan, MPI_COMM_WORLD, n, weft_float64, weft_options(grid=[3]), error)
    EXPECT(error == weft_error_invalid_argument .and. len(weft_error_message()) > 0)
  end subroutine

  subroutine batches()
    type(weft_plan) :: plan
    type(weft_info) :: info
    type(weft_options) :: options
    real(c_float), pointer :: u(:, :, :, :), flat(:)
    complex(c_float), pointer :: v(:, :, :)
    real(c_double), target :: first(5), second(5), cosines(5, 2)
    integer :: k, j

    ! Each rank has two whole transforms, in place.
    options = weft_options(batch=8, split_batch=.true., in_place=.true., norm=weft_norm_backward)
    call weft_create_transform(plan, MPI_COMM_WORLD, n, weft_float32, options)
    call weft_allocate(plan, weft_input, u)
    call weft_get_info(plan, info)
    EXPECT(all(ubound(u) == [6, 6, 4, 2*rank + 2]) .and. info%in_place_bytes == 4*size(u))
    u(1:5, :, :, 2*rank + 2) = real(field)
    call weft_forward_in_place(plan, u)
    call weft_view(plan, weft_output, v, weft_buffer(u), entry=2*rank + 2)
    EXPECT(all(abs(v - modes(1:3, :, :)) < 1e-3))
    call weft_view(plan, weft_input, flat, weft_buffer(u))
    call weft_backward_in_place(plan, u)
    EXPECT(all(abs(u(1:5, :, :, 2*rank + 2) - field) < 1e-4) .and. abs(flat(145) - field(1, 1, 1)) < 1e-4)
    call weft_free(u)
    call weft_destroy(plan)

    options = weft_options(batch=2, kinds=[weft_kind_dct2], input=weft_placement(separate=.true.))
    options%output%batch_stride = 5
    call weft_create_transform(plan, MPI_COMM_SELF, [5], weft_float64, options)
    first = field(:, 1, 1)
    second = field(:, 2, 1)
    call weft_execute(plan, weft_action_forward, weft_buffer([weft_buffer(first), weft_buffer(second)]), &
                      weft_buffer(c_loc(cosines), bytes=80_c_size_t, type=weft_float64))
    do k = 0, 4
      EXPECT(abs(cosines(k + 1, 2) - 2*sum([(second(j + 1)*cos(pi*(j + 0.5d0)*k/5), j=0, 4)])) < 1d-9)
    end do
    call weft_destroy(plan)
  end subroutine

  subroutine workspaces()
    type(weft_plan) :: plan
    type(weft_info) :: info
    type(weft_workspace) :: made, got
    type(c_ptr) :: memory, seen
    integer(c_size_t) :: bytes

    call weft_create_transform(plan, MPI_COMM_WORLD, n, weft_float64, weft_options(defer_workspace=.true.))
    call weft_get_info(plan, info)
    call weft_create_workspace(made, MPI_COMM_WORLD, info%workspace_bytes, device=weft_cpu, &
                               transport=weft_transport_automatic)
    call weft_set_workspace(plan, made)
    call weft_destroy(made)
    call run_real(plan, modes, 120d0, info)

    call weft_allocate_bytes(memory, info%buffer_workspace_bytes, device=weft_cpu)
    call weft_wrap_workspace(made, memory, info%buffer_workspace_bytes)
    call weft_create_transform(plan, MPI_COMM_WORLD, n, weft_float64, weft_options(workspace=made))
    call weft_get_workspace(plan, got)
    call weft_get_workspace_memory(got, seen, bytes)
    EXPECT(c_associated(seen, memory) .and. bytes == info%buffer_workspace_bytes)
    EXPECT(c_associated(plan%handle) .and. c_associated(got%handle))
    call run_real(plan, modes, 120d0, info)
    call weft_destroy(got)
    call weft_destroy(made)
    call weft_free_bytes(memory)
  end subroutine

  !> Multiplies by the index along axis 2 and by the user's number.
  recursive integer(c_int) function weigh(run) bind(c)
    type(weft_run), intent(in) :: run
    complex(c_double), pointer :: from(:), to(:)
    real(c_double), pointer :: factor
    integer(int64) :: point(3), i
    call c_f_pointer(run%input, from, [(run%count - 1)*run%input_stride + 1])
    call c_f_pointer(run%output, to, [(run%count - 1)*run%output_stride + 1])
    call c_f_pointer(run%user_data, factor)
    point = weft_run_index(run)
    do i = 0, run%count - 1
      to(1 + i*run%output_stride) = from(1 + i*run%input_stride)*factor*point(2)
      point(weft_run_axis(run)) = point(weft_run_axis(run)) + 1
    end do
    weigh = merge(0, 1, run%dimensions == 3 .and. run%batch == 0)
  end function

  subroutine operations()
    type(weft_plan) :: plan
    type(weft_info) :: info
    type(weft_options) :: options
    type(weft_operation) :: middle(2)
    real(c_double), target :: three = 3, ramp(3) = [1, 2, 3], power(2)
    real(c_double) :: u(5, 6, 1), v(5, 6, 1)
    complex(c_double) :: expected(3, 6, 4), line(4), centred(4)
    integer(int8), target :: bytes(2, 2)
    integer :: i, j

    options%forward_load = [weft_scale(2d0)]
    options%forward_store = [weft_callback(cpu=weigh, user_data=c_loc(three), input=weft_complex128, &
                                           output=weft_complex128, raw=.false., shared_bytes=0, &
                                           input_bytes=16, output_bytes=16, input_fields=0, &
                                           output_fields=0, cuda_source="", cuda_name=""), &
                             weft_multiply(c_loc(ramp), weft_float64, strides=[1_int64, 0_int64, 0_int64], &
                                           batch_stride=0_int64)]
    options%backward_load = [weft_multiply_axis(1, 1/ramp), weft_multiply_axis(2, [(1d0/j, j=1, 6)])]
    options%backward_store = [weft_scale(factor=0.5d0)]
    do concurrent(i=1:3, j=1:6)
      expected(i, j, :) = 6*i*j*modes(i, j, :)
    end do
    call weft_create_transform(plan, MPI_COMM_WORLD, n, weft_float64, options)
    call run_real(plan, expected, 360d0, info)

    ! The rows are 1 2 and 0 4, and so their spectra 3 -1 and 4 -4.
    options = weft_options(batch=2)
    options%forward_load = [weft_convert(weft_int8, offset=1d0)]
    options%forward_store = [weft_squared_magnitude(), weft_sum_batch(2, accumulate=.true.)]
    bytes = reshape(int([2, 3, 1, 5], int8), [2, 2])
    power = [100, 200]
    call weft_create_transform(plan, MPI_COMM_SELF, [2], weft_float64, options)
    call weft_execute(plan, weft_action_forward, weft_buffer(bytes), weft_buffer(power))
    EXPECT(all(abs(power - [125, 217]) < 1d-9))
    call weft_destroy(plan)

    options = weft_options()
    options%forward_load = [weft_centre()]
    call weft_create_transform(plan, MPI_COMM_SELF, [4], weft_complex128, options)
    line = 1
    call weft_forward(plan, source=line, destination=centred)
    EXPECT(all(abs(centred - [0, 0, 4, 0]) < 1d-9))
    call weft_destroy(plan)

    middle(1) = weft_callback(weigh, line_axis=2)
    middle(2) = weft_multiply_axis(2, [(exp(cmplx(0, -2*pi*(j - 1)/6, c_double))/j, j=1, 6)])
    call weft_create_convolution(plan, MPI_COMM_WORLD, n, weft_float64, domain=weft_spectral, &
                                 operations=middle, options=weft_options(norm=weft_norm_forward))
    u(:, :, 1) = field(:, :, rank + 1)
    call weft_convolve(plan, u, v, weft_call(user_data=c_loc(three), stream=c_null_ptr))
    EXPECT(all(abs(v - 3*cshift(u, -1, 2)) < 1d-9))
    call weft_destroy(plan)
  end subroutine

  subroutine exchanges()
    type(weft_plan) :: plan
    type(weft_placement) :: columns
    type(weft_layout) :: layout
    integer, target :: slab(5, 6, 1), back(5, 6, 1), whole(5, 6, 4)
    integer, pointer :: moved(:, :, :)
    real(c_double), target :: grown(5, 6, -1:1)
    integer :: i, j

    columns = weft_pencil(n, [2, 2], axis=3, rank=rank, contiguous=.true.)
    call weft_create_redistribution(plan, MPI_COMM_WORLD, n, weft_int32, output=columns)
    call weft_allocate(plan, weft_output, moved, order=columns%order)
    slab(:, :, 1) = nint(field(:, :, rank + 1))
    call weft_execute(plan, weft_action_forward, weft_buffer(slab), weft_buffer(moved))
    EXPECT(all(columns%order == [3, 1, 2]))
    do j = int(columns%lower(2)), int(columns%upper(2))
      do i = int(columns%lower(1)), int(columns%upper(1))
        EXPECT(all(moved(:, i, j) == nint(field(i, j, :))))
      end do
    end do
    call weft_start(plan, weft_action_backward, weft_buffer(moved), weft_buffer(back))
    call weft_finish(plan)
    EXPECT(all(back == slab) .and. c_associated(weft_address(weft_buffer(back)), c_loc(back)))

    call weft_get_layout(plan, weft_output, layout)
    call weft_copy_array(MPI_COMM_WORLD, weft_buffer(moved, layout), &
                         weft_buffer(whole, weft_dense_layout([1, 1, 1], merge(n, 0*n, rank == 2))))
    if (rank == 2) call expect(all(whole == nint(field)), __LINE__)
    call weft_free(moved)
    call weft_destroy(plan)

    layout = weft_dense_layout([1, 1, rank], [5, 6, rank], order=[1, 2, 3], batch=1)
    call weft_create_redistribution(plan, MPI_COMM_WORLD, n, weft_opaque, input=weft_placement_of(layout), &
                                    output=weft_placement(lower=[1, 1, 3 - rank], upper=[5, 6, 3 - rank]), &
                                    origin=[1, 1, 0], bytes=4)
    call weft_execute(plan, weft_action_forward, weft_buffer(c_loc(slab), type=weft_opaque, element_bytes=4), &
                      weft_buffer(c_loc(back)))
    EXPECT(all(back(:, :, 1) == nint(field(:, :, 4 - rank))))
    call weft_destroy(plan)

    call weft_create_halo(plan, MPI_COMM_WORLD, n, weft_float64, widths=[0, 0, 1], periodic_axes=[3], &
                          array=weft_split(n, [4], rank))
    call weft_get_layout(plan, weft_interior, layout)
    EXPECT(layout%lower(3) == rank + 1 .and. layout%size == 30)
    grown(:, :, 0) = field(:, :, rank + 1)
    call weft_fill_halo(plan, grown)
    EXPECT(all(nint(grown(:, :, 1)) == nint(field(:, :, mod(rank + 1, 4) + 1))))
    call weft_sum_halo(plan, grown)
    call weft_start(plan, weft_action_fill_halo, weft_buffer(grown))
    call weft_finish(plan)
    EXPECT(all(nint(grown(:, :, -1)) == 3*nint(field(:, :, mod(rank + 3, 4) + 1))))
    call weft_destroy(plan)
  end subroutine

  type(c_ptr) function place(source, count, user_data) bind(c)
    integer(c_int), value :: source
    integer(c_size_t), value :: count
    type(c_ptr), value :: user_data
    integer, pointer :: room(:)
    call c_f_pointer(user_data, room, [4])
    place = c_loc(room(4 - source*count))
  end function

  subroutine sparse(algorithm)
    integer, intent(in) :: algorithm
    type(weft_sparse) :: alltoall
    type(weft_outbox) :: outbox
    integer, target :: each(4), room(4)
    integer, allocatable :: received(:), sources(:)
    integer(int64), allocatable :: counts(:)
    integer(c_size_t) :: count

    each = rank + [0, 10, 20, 30]
    call weft_create_sparse(alltoall, MPI_COMM_WORLD, algorithm)
    call weft_exchange(alltoall, each, [2], received, destinations=[mod(rank + 1, 4)])
    call weft_get_arrivals(alltoall, sources, counts)
    EXPECT(all(received == mod(rank + 3, 4) + [0, 10]) .and. all(counts == [2]))
    EXPECT(all(sources == [mod(rank + 3, 4)]))
    outbox = weft_outbox(weft_buffer(each), [1, 1, 1, 1], datatype=MPI_INTEGER)
    call weft_exchange_into(alltoall, outbox, weft_buffer(room), count)
    EXPECT(count == 4 .and. all(room == 10*rank + [0, 1, 2, 3]))
    call weft_exchange_each(alltoall, outbox, place, c_loc(room))
    EXPECT(all(room == 10*rank + [3, 2, 1, 0]))
    call weft_destroy(alltoall)
  end subroutine

  !> Each list of constants has the values from 0 up, as in C.
  subroutine constants()
    call ascending([weft_success, weft_error_invalid_argument, weft_error_unavailable, &
                    weft_error_out_of_memory, weft_error_mpi, weft_error_device, weft_error_callback, &
                    weft_error_io, weft_error_internal])
    call ascending([weft_unspecified, weft_float32, weft_float64, weft_complex64, weft_complex128, &
                    weft_int8, weft_uint8, weft_int16, weft_float16, weft_complex_int8, &
                    weft_complex_uint8, weft_complex_int16, weft_complex_float16, weft_int32, &
                    weft_int64, weft_opaque])
    call ascending([weft_kind_none, weft_kind_fft, weft_kind_rfft, weft_kind_dct1, weft_kind_dct2, &
                    weft_kind_dct3, weft_kind_dct4, weft_kind_dst1, weft_kind_dst2, weft_kind_dst3, &
                    weft_kind_dst4])
    call ascending([weft_norm_none, weft_norm_backward, weft_norm_ortho, weft_norm_forward])
    call ascending([weft_engine_automatic, weft_engine_weft, weft_engine_fftw, weft_engine_mkl, &
                    weft_engine_cufft, weft_engine_vkfft])
    call ascending([weft_transport_automatic, weft_transport_shared, weft_transport_alltoall, &
                    weft_transport_datatype, weft_transport_p2p, weft_transport_pipelined, &
                    weft_transport_ipc, weft_transport_nccl, weft_transport_nccl_pipelined, &
                    weft_transport_nvshmem, weft_transport_nvshmem_pipelined])
    call ascending([weft_effort_estimate, weft_effort_measure, weft_effort_patient])
    call ascending([weft_choice_type, weft_choice_kind, weft_choice_norm, weft_choice_device, &
                    weft_choice_engine, weft_choice_transport, weft_choice_effort])
    call ascending([weft_cpu, weft_gpu])
    call ascending([weft_spectral, weft_physical])
    call ascending([weft_input, weft_output, weft_middle, weft_interior])
    call ascending([weft_action_forward, weft_action_backward, weft_action_convolve, &
                    weft_action_fill_halo, weft_action_sum_halo])
    EXPECT(weft_name_of(weft_choice_kind, weft_kind_dst3) == "dst3")
    EXPECT(weft_parse(weft_choice_transport, "P2P") == weft_transport_p2p)
  contains
    subroutine ascending(values)
      integer, intent(in) :: values(:)
      integer :: i
      EXPECT(all(values == [(i, i=0, size(values) - 1)]))
    end subroutine
  end subroutine

  subroutine devices_and_memory()
    type(weft_allocations) :: held
    type(c_ptr) :: memory
    integer, target :: given(3) = [1, 2, 3]
    integer, pointer :: seen(:)
    integer(c_size_t) :: free, total
    character(len=:), allocatable :: text
    integer :: error

    EXPECT(.not. weft_is_fallback())
    EXPECT(weft_device_count() >= 0)
    call weft_initialize_device(MPI_COMM_WORLD, device=weft_cpu, required=.false., number=weft_any_device)
    text = weft_obstacle(MPI_COMM_WORLD, weft_cpu, weft_choice_engine, weft_engine_weft)
    EXPECT(text == "")
    call weft_set_device(weft_host_device)
    EXPECT(weft_current_device() == -1)
    EXPECT(weft_device_type() == weft_cpu)
    text = weft_describe_device(prefix="> ")
    call weft_memory_info(free, total)
    EXPECT(text(1:2) == "> " .and. total > 0 .and. free <= total)
    call weft_log_memory(".", "tag", error)
    EXPECT(error == weft_error_io)

    call weft_allocate_bytes(memory, 4096_c_size_t, error=error)
    call weft_check(error)
    call weft_get_allocations(weft_cpu, held)
    EXPECT(held%live_count > 0 .and. held%live_bytes >= 4096)
    EXPECT(held%peak_count >= held%live_count .and. held%peak_bytes >= held%live_bytes)
    call weft_copy_bytes(memory, c_loc(given), 12_c_size_t)
    call weft_zero_bytes(memory, 4_c_size_t, stream=c_null_ptr)
    call weft_synchronize()
    call c_f_pointer(memory, seen, [4])
    EXPECT(all(seen == [0, 2, 3, 0]))
    call weft_free_bytes(memory)
  end subroutine
end module

program main
  use release_checks
  implicit none
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call make_field()
  call transforms()
  call batches()
  call workspaces()
  call operations()
  call exchanges()
  call sparse(weft_sparse_nbx)
  call sparse(weft_sparse_pcx)
  call sparse(weft_sparse_rsx)
  call constants()
  call devices_and_memory()
  call MPI_Finalize()
end program
