#include "expect.h"

#define RAMP_SHAPE WEFT_INDICES(4, 6, 10)

static const weft_element int32 = {WEFT_INT32, 0};

static int ramp(weft_index i, weft_index j, weft_index k) { return (int)(60 * i + 10 * j + k); }

static void test_transpose_and_gather(void) {
  const weft_box whole = {.upper = RAMP_SHAPE};
  weft_placement from, to;
  WEFT_CHECK(weft_pencil(RAMP_SHAPE, WEFT_INDICES(ranks), 2, rank, 0, &from));
  WEFT_CHECK(weft_pencil(RAMP_SHAPE, WEFT_INDICES(ranks), 0, rank, 1, &to));
  weft_plan* plan;
  weft_layout in, out, all;
  int source[240], destination[240], gathered[240] = {0};
  WEFT_CHECK(weft_create_redistribution(&plan, MPI_COMM_WORLD, &whole, int32, &from, &to, NULL));
  WEFT_CHECK(weft_get_layout(plan, WEFT_INPUT, &in));
  WEFT_CHECK(weft_get_layout(plan, WEFT_OUTPUT, &out));
  EXPECT(out.strides.values[0] == 1 && out.order.values[2] == 0);
  FOR_EACH_POINT(in) source[at] = ramp(i, j, k);
  WEFT_CHECK(weft_start(plan, WEFT_ACTION_FORWARD, weft_buffer_of(source),
                        weft_buffer_of(destination), NULL));
  WEFT_CHECK(weft_finish(plan));
  FOR_EACH_POINT(out) EXPECT(destination[at] == ramp(i, j, k));
  memset(source, 0, sizeof source);
  WEFT_CHECK(weft_backward(plan, destination, source));
  FOR_EACH_POINT(in) EXPECT(source[at] == ramp(i, j, k));
  weft_destroy_plan(plan);

  weft_box on_root;
  WEFT_CHECK(weft_split_box(RAMP_SHAPE, WEFT_INDICES(1), rank, &on_root));
  WEFT_CHECK(weft_dense_layout(&on_root, (weft_indices){0}, 1, &all));
  WEFT_CHECK(weft_copy_array(MPI_COMM_WORLD,
                             (weft_buffer){destination, sizeof destination, int32, &out},
                             (weft_buffer){gathered, sizeof gathered, int32, &all}));
  for (int n = 0; n < 240; ++n) EXPECT(gathered[n] == (rank == 0 ? n : 0));
}

static void test_halo(void) {
  weft_plan* plan;
  weft_layout grown, interior;
  int data[6 * 8 * 12] = {0};
  WEFT_CHECK(weft_create_halo(&plan, MPI_COMM_WORLD, &(weft_box){.upper = RAMP_SHAPE}, int32, NULL,
                              WEFT_INDICES(1), WEFT_INDICES(0, 1, 2), NULL));
  WEFT_CHECK(weft_get_layout(plan, WEFT_INPUT, &grown));
  WEFT_CHECK(weft_get_layout(plan, WEFT_INTERIOR, &interior));
  int* own = data + (interior.size > 0 ? weft_offset(&grown, interior.box.lower) : 0);
  FOR_EACH_POINT(interior) own[at] = ramp(i, j, k);
  WEFT_CHECK(weft_fill_halo(plan, data));
  FOR_EACH_POINT(grown) EXPECT(data[at] == ramp((i + 4) % 4, (j + 6) % 6, (k + 10) % 10));

  long total = 0;
  FOR_EACH_POINT(grown) total += data[at];
  WEFT_CHECK(weft_sum_halo(plan, data));
  FOR_EACH_POINT(interior) total -= own[at];
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  EXPECT(total == 0);
  weft_destroy_plan(plan);
}

static void* place_at(int source, size_t count, void* user_data) {
  (void)source;
  return count == 2 ? user_data : NULL;
}

static void test_sparse(weft_sparse_algorithm algorithm) {
  const int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
  const int data[] = {rank, 10, 20}, destinations[] = {next, next};
  const size_t counts[] = {2, 1};
  weft_outbox outbox = weft_outbox_of(data, sizeof(int), 2, counts, destinations);
  weft_sparse* sparse;
  const weft_arrival* arrivals;
  void* received;
  size_t count;
  WEFT_CHECK(weft_create_sparse(&sparse, MPI_COMM_WORLD, algorithm));
  WEFT_CHECK(weft_exchange(sparse, &outbox, &received, &count));
  EXPECT(count == 3 && memcmp(received, (int[]){previous, 10, 20}, sizeof data) == 0);
  WEFT_CHECK(weft_free(received));
  WEFT_CHECK(weft_get_arrivals(sparse, &arrivals, &count));
  EXPECT(count == 2 && arrivals[1].source == previous && arrivals[1].count == 1);

  int room[3] = {0};
  EXPECT(weft_exchange_into(sparse, &outbox, room, rank == 0 ? 2 : 3, NULL) != WEFT_SUCCESS);
  EXPECT(weft_exchange_into(sparse, rank == 0 ? NULL : &outbox, room, 3, NULL) != WEFT_SUCCESS);
  MPI_Datatype type = MPI_INT;
  outbox.datatype = &type;
  outbox.messages = (const void*[]){data + 1, data};
  WEFT_CHECK(weft_exchange_each(sparse, &outbox, place_at, room, NULL));
  EXPECT(room[0] == 10 && room[1] == 20);
  weft_destroy_sparse(sparse);
}

void test_exchanges(void) {
  test_transpose_and_gather();
  test_halo();
  test_sparse(WEFT_SPARSE_NBX);
  test_sparse(WEFT_SPARSE_PCX);
}
