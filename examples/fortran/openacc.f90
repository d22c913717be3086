!> Transforms arrays that OpenACC keeps on the GPU, on OpenACC's own stream. Built without
!> offloading, the same program runs on the host.
program device_arrays
  use, intrinsic :: iso_c_binding
  use mpi_f08
  use openacc
  use weft
  implicit none
  integer, parameter :: dp = kind(1d0), n = 32, queue = 1
  type(weft_plan) :: plan
  type(weft_options) :: options
  type(weft_layout) :: physical, spectral
  complex(dp), allocatable :: u(:), spectrum(:)
  real(dp) :: energy
  integer :: i

  interface
    type(c_ptr) function stream_of(async) bind(c, name="acc_get_cuda_stream")
      import
      integer(c_int), value :: async
    end function
  end interface

  call MPI_Init()
  if (acc_get_device_type() == acc_device_nvidia) then
    call weft_initialize_device(MPI_COMM_WORLD, required=.true.)
    call acc_set_device_num(weft_current_device(), acc_device_nvidia)
    options%device = weft_gpu
  end if
  call weft_create_transform(plan, MPI_COMM_WORLD, [n, n, n], weft_complex128, options)
  call weft_get_layout(plan, weft_input, physical)
  call weft_get_layout(plan, weft_output, spectral)
  allocate (u(physical%size), spectrum(spectral%size))

  energy = 0
  !$acc data create(u, spectrum)
  !$acc parallel loop async(queue)
  do i = 1, size(u)
    u(i) = 1
  end do

  call transform(u, size(u), spectrum, size(spectrum))

  !$acc parallel loop reduction(+:energy) async(queue)
  do i = 1, size(spectrum)
    energy = energy + real(spectrum(i))**2 + aimag(spectrum(i))**2
  end do
  !$acc wait(queue)
  !$acc end data

  call MPI_Allreduce(MPI_IN_PLACE, energy, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
  print "(a, ': the spectrum has the norm ', f0.1)", &
    weft_name_of(weft_choice_device, options%device), sqrt(energy)
  call weft_destroy(plan)
  call MPI_Finalize()

contains

  ! gfortran 12 takes no allocatable array in `use_device`.
  subroutine transform(from, from_size, to, to_size)
    integer, intent(in) :: from_size, to_size
    complex(dp), intent(in) :: from(from_size)
    complex(dp), intent(inout) :: to(to_size)

    !$acc host_data use_device(from, to)
    call weft_forward(plan, from, to, weft_call(stream=stream_of(queue)))
    !$acc end host_data
  end subroutine
end program
