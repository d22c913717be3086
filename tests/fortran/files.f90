module files
  use, intrinsic :: iso_c_binding
  use checks
  use mpi_f08
  implicit none

contains

  !> A raw file is what Fortran's own stream access reads, without the ghost cells.
  subroutine test_files()
    type(weft_plan) :: halo
    type(weft_layout) :: layout
    type(weft_file_options) :: options
    real(dp), pointer :: u(:, :)
    real(dp) :: whole(4, 6)
    integer(c_int64_t), allocatable :: extents(:)
    character(len=32) :: name
    integer :: i, j, unit, type

    write (name, "('fortran_test_', i0, '.raw')") ranks
    call weft_create_halo(halo, MPI_COMM_WORLD, [4, 6], weft_float64, widths=[1, 0])
    call weft_allocate(halo, weft_input, u)
    call weft_get_layout(halo, weft_input, layout)
    do concurrent(j=lbound(u, 2):ubound(u, 2), i=lbound(u, 1):ubound(u, 1))
      u(i, j) = i + 4*(j - 1)
    end do
    options%ghosts = [1, 0]
    call weft_write_array(MPI_COMM_WORLD, name, weft_buffer(u, layout), options)
    u = 0
    call weft_read_array(MPI_COMM_WORLD, name, weft_buffer(u, layout), options)
    call expect(nint(u(4, ubound(u, 2))) == 4*ubound(u, 2) .and. all(abs(u(0, :)) < 0.5), "reading")
    options%raw_shape = [8, 6]
    options%raw_type = "float32"
    call weft_inspect_file(MPI_COMM_WORLD, name, extents, type, options)
    call expect(all(extents == [8, 6]) .and. type == weft_float32, "a file's shape")
    if (rank == 0) then
      open (newunit=unit, file=name, access="stream", status="old")
      read (unit) whole
      close (unit, status="delete")
      call expect(all(nint(reshape(whole, [24])) == [(i, i=1, 24)]), "writing")
    end if
    call weft_free(u)
    call weft_destroy(halo)
  end subroutine
end module
