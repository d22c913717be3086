module exchanges
  use, intrinsic :: iso_c_binding
  use checks
  use mpi_f08
  implicit none
  integer, parameter :: extents(3) = [10, 6, 4]

contains

  subroutine test_transpose_and_gather()
    type(weft_plan) :: plan
    type(weft_layout) :: layout
    integer, pointer :: x(:, :, :), z(:, :, :)
    integer, target :: whole(10, 6, 4)
    integer :: i, j, k

    call weft_create_redistribution(plan, MPI_COMM_WORLD, extents, weft_int32, &
                                    weft_pencil(extents, [ranks], 1, rank), &
                                    weft_pencil(extents, [ranks], 3, rank, contiguous=.true.))
    call weft_get_layout(plan, weft_output, layout)
    call expect(all(layout%order == [3, 1, 2]), "z runs fastest")
    call weft_allocate(plan, weft_input, x)
    call weft_allocate(plan, weft_output, z)
    do concurrent(k=lbound(x, 3):ubound(x, 3), j=1:6, i=1:10)
      x(i, j, k) = i + 10*(j - 1) + 60*(k - 1)
    end do
    call weft_start(plan, weft_action_forward, weft_buffer(x), weft_buffer(z))
    call weft_finish(plan)
    j = lbound(z, 3)
    call expect(all(z(:, 2, j) == 2 + 10*(j - 1) + [0, 60, 120, 180]), "transpose")

    whole = 0
    call weft_copy_array(MPI_COMM_WORLD, weft_buffer(z, layout), weft_buffer( &
                         whole, weft_dense_layout([1, 1, 1], merge(extents, 0, rank == 0))))
    if (rank == 0) call expect(all(reshape(whole, [240]) == [(i, i=1, 240)]), "gather")
    call weft_free(x)
    call weft_free(z)
    call weft_destroy(plan)
  end subroutine

  subroutine test_halo()
    type(weft_plan) :: plan
    real(dp), pointer :: u(:)
    integer :: i

    call weft_create_halo(plan, MPI_COMM_WORLD, [8], weft_float64, [3], [1], origin=[0])
    call weft_allocate(plan, weft_input, u)
    if (rank == 0) call expect(lbound(u, 1) == -3, "ghost cells lie before the origin")
    u = -1
    do i = lbound(u, 1) + 3, ubound(u, 1) - 3
      u(i) = i
    end do
    call weft_fill_halo(plan, u)
    call expect(all(nint(u) == [(modulo(i, 8), i=lbound(u, 1), ubound(u, 1))]), "halo")
    u = 1
    call weft_sum_halo(plan, u)
    i = nint(sum(u(lbound(u, 1) + 3:ubound(u, 1) - 3)))
    call MPI_Allreduce(MPI_IN_PLACE, i, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call expect(i == 8 + 6*ranks, "halo sum")
    call weft_free(u)
    call weft_destroy(plan)
  end subroutine

  type(c_ptr) function place_pairs(source, count, user_data) bind(c)
    integer(c_int), value :: source
    integer(c_size_t), value :: count
    type(c_ptr), value :: user_data

    place_pairs = merge(user_data, c_null_ptr, count == 2 .and. source >= 0)
  end function

  subroutine test_sparse()
    type(weft_sparse) :: sparse
    integer, target :: data(3), room(3)
    integer, allocatable :: received(:), sources(:)
    integer(c_int64_t), allocatable :: counts(:)
    integer(c_size_t) :: count
    integer :: next, previous, error, i

    next = modulo(rank + 1, ranks)
    previous = modulo(rank - 1, ranks)
    data = [rank, 10, 20]
    call weft_create_sparse(sparse, MPI_COMM_WORLD)
    call weft_exchange(sparse, data, [2, 1], received, [next, next])
    call weft_get_arrivals(sparse, sources, counts)
    call expect(all(received == [previous, 10, 20]), "sparse exchange")
    call expect(all(sources == previous .and. counts == [2, 1]), "arrivals")
    call weft_exchange(sparse, spread(rank, 1, ranks), spread(1, 1, ranks), received)
    call expect(all(received == [(i, i=0, ranks - 1)]), "one message for each rank")
    call weft_exchange(sparse, data, [merge(4, 1, rank == 0)], received, [next], error)
    call expect_refused(error, "counts do not fit")

    call weft_exchange_into(sparse, weft_outbox(weft_buffer(data), [3], [next], MPI_INTEGER), &
                            weft_buffer(room), count)
    call expect(count == 3 .and. room(1) == previous, "into a buffer, by datatype")
    call weft_exchange_each(sparse, weft_outbox(weft_buffer(data), [1, 2], [next, next]), &
                            place_pairs, c_loc(room))
    call expect(all(room(:2) == [10, 20]), "through a callback")
    call weft_destroy(sparse)
  end subroutine
end module
