#include "weft/check.fh"

!> With an argument, it makes a mistake without an `error` to take it.
program main
  use exchanges
  use files
  use formulas
  use misuse
  use transforms
  implicit none
  type(weft_plan) :: plan
  integer :: error

  call weft_create_transform(plan, MPI_COMM_SELF, [4], weft_float32, error=error)
  WEFT_CHECK(error)
  call weft_destroy(plan)
  if (command_argument_count() > 0) then
    call weft_create_transform(plan, MPI_COMM_SELF, [4], weft_float32, weft_options(norm=17))
    print *, "went on"
  end if

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call test_options()
  call test_halves_with_a_limit_and_a_narrow_exchange()
  call test_convolution()
  call test_files()
  call test_formula()
  call test_power_spectrum()
  call test_real_batch_in_place()
  call test_own_arrays()
  call test_layouts_without_a_plan()
  call test_transpose_and_gather()
  call test_halo()
  call test_sparse()
  call test_refusals()
  call test_shapes()
  call test_sections()
  call test_backward_sides()
  call test_spoiled_arguments()
  call test_devices()
  call MPI_Finalize()
  call weft_create_transform(plan, MPI_COMM_WORLD, [4], weft_float32, error=error)
  call expect_refused(error, "MPI has been finalised")
  if (failures > 0) error stop 1

contains

  subroutine test_refusals()
    real, pointer :: wrong_type(:, :)
    complex, pointer :: wrong_rank(:, :, :, :)
    complex, target :: u(8, 8), v(8, 8), flat(64), other(64)

    call weft_create_transform(plan, MPI_COMM_WORLD, spread(2, 1, merge(9, 2, rank == 0)), &
                               weft_complex64, error=error)
    call expect_refused(error, "not 9")
    call weft_create_transform(plan, MPI_COMM_WORLD, [8, 8], weft_complex64)
    call weft_allocate(plan, weft_input, wrong_type, error=error)
    call expect_refused(error, "pointer's type")
    call weft_allocate(plan, weft_input, wrong_rank, error=error)
    call expect_refused(error, "this many dimensions")
    call expect(.not. associated(wrong_rank), "a refused pointer is null")
    u = 0
    flat = 0
    call weft_forward(plan, flat(:merge(8, 64, rank == 0)), other, error=error)
    call expect_refused(error, "holds 8 elements")
    call weft_execute(plan, weft_action_forward, weft_buffer(u(::2, :)), weft_buffer(v), &
                      error=error)
    call expect_refused(error, "not contiguous")
    call weft_destroy(plan)
    call weft_forward(plan, u, v, error=error)
    call expect_refused(error, "plan is null")
  end subroutine

  subroutine test_devices()
    integer(c_size_t) :: free, total
    type(weft_allocations) :: held

    call weft_initialize_device(MPI_COMM_WORLD)
    call expect((weft_current_device() == weft_host_device) .eqv. (weft_device_count() == 0), "GPU")
    call weft_memory_info(free, total)
    call expect(0 < free .and. free <= total, "memory")
    call weft_get_allocations(weft_cpu, held)
    call expect(held%live_count == 0 .and. held%peak_count > 0, "every array was freed")
    call expect(index(weft_describe_device("! "), "! host") == 1, "description")
    call expect(weft_obstacle(MPI_COMM_WORLD, weft_cpu, weft_choice_engine, weft_engine_weft) &
                == "", "obstacle")
    call expect(weft_name_of(weft_choice_transport, weft_transport_nvshmem_pipelined) &
                == "nvshmem-pipelined", "names")
    call expect(weft_parse(weft_choice_type, "INT64 ") == weft_int64, "parsing")
    call expect(index(weft_dry_run(64, [512, 512, 512], weft_float64), "512") > 0, "dry run")
  end subroutine
end program
