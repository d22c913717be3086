module transforms
  use, intrinsic :: iso_c_binding
  use checks
  use mpi_f08
  implicit none
  integer, parameter :: n(3) = [11, 5, 7], mode(3) = [4, 3, 2]

contains

  subroutine fill_wave(u)
    complex(dp), pointer, intent(in) :: u(:, :, :)
    integer :: i, j, k

    do concurrent(k=lbound(u, 3):ubound(u, 3), j=lbound(u, 2):ubound(u, 2), i=1:n(1))
      u(i, j, k) = exp(cmplx(0, 2*pi*sum(([i, j, k] - 1)*(mode - 1)/real(n, dp)), dp))
    end do
  end subroutine

  subroutine expect_peak(spectrum, point, peak, what)
    complex(dp), pointer, intent(in) :: spectrum(:, :, :)
    integer, intent(in) :: point(3)
    complex(dp), intent(in) :: peak
    character(len=*), intent(in) :: what
    complex(dp), allocatable :: exact(:, :, :)

    if (size(spectrum) == 0) return
    allocate (exact(lbound(spectrum, 1):ubound(spectrum, 1), &
                    lbound(spectrum, 2):ubound(spectrum, 2), &
                    lbound(spectrum, 3):ubound(spectrum, 3)))
    exact = 0
    if (all(point >= lbound(exact) .and. point <= ubound(exact))) then
      exact(point(1), point(2), point(3)) = peak
    end if
    call expect(all(abs(spectrum - exact) < 1d-9), what)
  end subroutine

  subroutine test_layouts_without_a_plan()
    type(weft_layouts) :: layouts
    type(weft_placement) :: part

    call weft_plan_layouts(layouts, MPI_COMM_WORLD, n, weft_float64, &
                           weft_options(kinds=[weft_kind_r2hc, weft_kind_hc2r, weft_kind_dht], &
                                        grid=[ranks], split_rule=weft_split_fftw))
    part = weft_split(n, layouts%grid, rank, rule=weft_split_fftw)
    call expect(part%upper(3) == min(7, (rank + 1)*((7 + ranks - 1)/ranks)), "FFTW's split")
    call expect(all(layouts%input%upper == part%upper), "the input without a plan")
    call expect(layouts%output_bytes == 8*layouts%output%size, "the output without a plan")
  end subroutine

  subroutine expect_transform(options, point, peak, what)
    type(weft_options), intent(in) :: options
    integer, intent(in) :: point(3)
    complex(dp), intent(in) :: peak
    character(len=*), intent(in) :: what
    type(weft_plan) :: plan
    complex(dp), pointer :: u(:, :, :), spectrum(:, :, :)

    call weft_create_transform(plan, MPI_COMM_WORLD, n, weft_complex128, options)
    call weft_allocate(plan, weft_input, u)
    call weft_allocate(plan, weft_output, spectrum, options%output%order)
    call fill_wave(u)
    call weft_forward(plan, u, spectrum)
    call expect_peak(spectrum, point, peak, what)
    call weft_free(u)
    call weft_free(spectrum)
    call weft_destroy(plan)
  end subroutine

  !> Multiplies by the first index and by the user's number.
  recursive integer(c_int) function weigh(run) bind(c)
    type(weft_run), intent(in) :: run
    complex(dp), pointer :: from(:), to(:)
    real(dp), pointer :: factor
    integer(c_int64_t) :: point(3), i

    call c_f_pointer(run%input, from, [run%count*run%input_stride + 1])
    call c_f_pointer(run%output, to, [run%count*run%output_stride + 1])
    call c_f_pointer(run%user_data, factor)
    point = weft_run_index(run)
    do i = 0, run%count - 1
      to(1 + i*run%output_stride) = from(1 + i*run%input_stride)*point(1)*factor
      point(weft_run_axis(run)) = point(weft_run_axis(run)) + 1
    end do
    weigh = 0
  end function

  subroutine test_halves_with_a_limit_and_a_narrow_exchange()
    type(weft_options) :: options
    type(weft_plan) :: plan
    type(weft_info) :: info
    complex(dp), pointer :: u(:, :, :), spectrum(:, :, :)
    logical :: done

    options%transport = weft_transport_p2p
    options%workspace_limit = 4500
    options%exchange_precision = weft_exchange_single
    call weft_create_transform(plan, MPI_COMM_WORLD, n, weft_complex128, options)
    call weft_get_info(plan, info)
    call expect(info%workspace_bytes <= 4500, "the workspace limit")
    call expect(index(weft_report(plan), "32 bits") + index(weft_report(plan), "0 of 1") > 0, &
                "the exchange precision")
    call weft_allocate(plan, weft_input, u)
    call weft_allocate(plan, weft_output, spectrum)
    call fill_wave(u)
    call weft_start(plan, weft_action_forward, weft_buffer(u), weft_buffer(spectrum))
    done = .false.
    do while (.not. done)
      call weft_progress(plan, done)
    end do
    call weft_finish(plan)
    spectrum = spectrum*1d-5
    call expect_peak(spectrum, mode, (385d-5, 0d0), "a transform in halves")
    call weft_free(u)
    call weft_free(spectrum)
    call weft_destroy(plan)
  end subroutine

  subroutine test_options()
    real(dp), target :: two = 2
    type(weft_options) :: options

    call expect_transform(options, mode, (385d0, 0d0), "defaults")
    options = weft_options(norm=weft_norm_forward, grid=[ranks, 1], effort=weft_effort_measure, &
                           tuned_transports=[weft_transport_p2p], timed_runs=1)
    options%output%order = [3, 1, 2]
    call expect_transform(options, mode([3, 1, 2]), (1d0, 0d0), "grid and memory order")
    options = weft_options(direction=weft_forward_only, overwrite_source=.true.)
    options%forward_store = [weft_scale(0.5d0), weft_callback(weigh, c_loc(two)), &
                             weft_multiply_axis(2, [1d0, 2d0, 3d0, 4d0, 5d0])]
    call expect_transform(options, mode, (385d0, 0d0)*0.5d0*4*2*3, "operations")
  end subroutine

  subroutine test_convolution()
    real(dp), target :: factor = 1d0/385
    type(weft_plan) :: plan
    complex(dp), pointer :: u(:, :, :), v(:, :, :)

    call weft_create_convolution(plan, MPI_COMM_WORLD, n, weft_complex128, weft_spectral, &
                                 [weft_callback(weigh)])
    call weft_allocate(plan, weft_input, u)
    call weft_allocate(plan, weft_output, v)
    call fill_wave(u)
    call weft_convolve(plan, u, v, weft_call(user_data=c_loc(factor)))
    call expect(all(abs(v - 4*u) < 1d-12), "convolution")
    call weft_free(u)
    call weft_free(v)
    call weft_destroy(plan)
  end subroutine

  !> With an integer communicator, a 64-bit shape, and on 3 ranks or more an empty rank.
  subroutine test_real_batch_in_place()
    type(weft_plan) :: plan
    type(weft_info) :: info
    real, pointer :: data(:), u(:, :, :)
    complex, pointer :: spectrum(:, :, :)
    integer :: entry
    real(dp), allocatable :: weights(:), k(:)

    call weft_create_transform(plan, MPI_COMM_WORLD%MPI_VAL, int([5, 4, 2], c_int64_t), &
                               weft_float32, weft_options(in_place=.true., batch=2))
    call weft_get_info(plan, info)
    call expect(all(info%output_shape == [3, 4, 2]) .and. info%kinds(1) == weft_kind_rfft, "info")
    call expect(info%in_place .and. info%output_type == weft_complex64, "info's types")
    call weft_allocate(plan, weft_input, data)
    do entry = 1, 2
      call weft_view(plan, weft_input, u, weft_buffer(data), entry)
      u(:5, :, :) = entry
    end do
    if (size(u) > 0) call expect(ubound(u, 1) == 6, "the first axis is padded")
    call weft_forward_in_place(plan, data)
    call weft_view(plan, weft_output, spectrum, weft_buffer(data), entry=2)
    if (rank == 0) call expect(abs(spectrum(1, 1, 1) - 80) < 1e-4, "batch in place")
    call weft_backward_in_place(plan, data)
    call expect(all(abs(u(:5, :, :) - 80) < 1e-4), "back in place")

    call weft_get_weights(plan, 1, weights)
    call weft_get_wavenumbers(plan, 2, k)
    call expect(nint(sum(weights)) == 2*size(weights) - count(lbound(weights) == 1), "weights")
    if (lbound(k, 1) <= 4 .and. ubound(k, 1) >= 4) call expect(nint(k(4)) == -1, "wavenumbers")
    call expect(index(weft_report(plan, weft_json), "{") == 1, "report")
    call weft_free(data)
    call weft_destroy(plan)
  end subroutine

  !> Sections, narrow samples and a workspace of the caller's.
  subroutine test_own_arrays()
    type(weft_plan) :: plan
    type(weft_options) :: options
    type(weft_workspace) :: workspace
    complex, pointer :: batch(:, :)
    real(dp) :: table(3, 8)
    complex(dp) :: spectrum(5)
    integer(c_int8_t), target :: samples(8, 2)
    complex, target :: spectra(5, 2)
    real, target :: room(1000)

    table = 1
    call weft_create_transform(plan, MPI_COMM_SELF, [8], weft_float64)
    call weft_forward(plan, table(2, :), spectrum)
    call weft_backward(plan, spectrum, table(3, :))
    call expect(all(abs(table(3, :) - 8) + abs(table(2, :) - 1) < 1d-12), "sections")
    call weft_destroy(plan)

    samples(:, 1) = 3
    samples(:, 2) = 5
    call weft_wrap_workspace(workspace, c_loc(room), c_sizeof(room))
    options = weft_options(batch=2, workspace=workspace)
    options%input%separate = .true.
    options%forward_load = [weft_convert(weft_int8, 1d0)]
    call weft_create_transform(plan, MPI_COMM_SELF, [8], weft_float32, options)
    call weft_execute(plan, weft_action_forward, &
                      weft_buffer([weft_buffer(samples(:, 2)), weft_buffer(samples(:, 1))]), &
                      weft_buffer(spectra))
    call weft_view(plan, weft_output, batch, weft_buffer(spectra))
    call expect(all(abs(batch(1, :) - [32, 16]) < 1e-5), "separate arrays of samples")
    call weft_destroy(plan)
    call weft_destroy(workspace)
  end subroutine
end module
