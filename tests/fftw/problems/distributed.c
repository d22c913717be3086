#include "problems.h"

enum { most_axes = 10 };

struct problem {
  enum family family;
  int rank, basic, sign, in_place;
  /* `stored` has the extents of the complex side of a real transform. */
  ptrdiff_t n[most_axes], stored[most_axes], howmany, blocks[2];
  unsigned flags;
  fftw_r2r_kind kinds[most_axes];
  /* For the input and the output: the axis that is split, and this rank's part of it. */
  int split[2];
  ptrdiff_t counts[2], starts[2], elements;
};

static void draw_distribution(struct problem* p) {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (p->rank == 1) {
    if (p->family == COMPLEX && one_in(4)) p->flags |= FFTW_MPI_SCRAMBLED_IN;
    if (p->family == COMPLEX && one_in(4)) p->flags |= FFTW_MPI_SCRAMBLED_OUT;
    return;
  }
  if (p->family != R2C && one_in(3)) p->flags |= FFTW_MPI_TRANSPOSED_IN;
  if (p->family != C2R && one_in(3)) p->flags |= FFTW_MPI_TRANSPOSED_OUT;
  p->split[0] = p->family != TRANSPOSE && (p->flags & FFTW_MPI_TRANSPOSED_IN);
  p->split[1] = p->family == TRANSPOSE || (p->flags & FFTW_MPI_TRANSPOSED_OUT);
  ptrdiff_t blocks[2] = {FFTW_MPI_DEFAULT_BLOCK, FFTW_MPI_DEFAULT_BLOCK};
  for (int axis = 0; axis < 2 && !p->basic; ++axis) {
    const ptrdiff_t block = (p->stored[axis] + ranks - 1) / ranks + draw(0, 3);
    /* For a block that holds a whole axis, FFTW's plans do not keep to its `local_size`. */
    if (one_in(2) && block < p->stored[axis]) blocks[axis] = block;
  }
  for (int side = 0; side < 2; ++side) p->blocks[side] = blocks[p->split[side]];
}

static struct problem draw_problem(void) {
  struct problem p = {.family = draw(COMPLEX, TRANSPOSE), .basic = one_in(2)};
  p.rank = p.family == TRANSPOSE ? 2 : one_in(15) ? draw(5, 10) : draw(2, 4);
  if ((p.family == COMPLEX && one_in(2)) || (p.family == R2R && one_in(8))) p.rank = 1;
  const int longest[] = {0, 200, 24, 12, 7, 5, 4, 3, 3, 3, 2};
  for (int axis = 0; axis < p.rank; ++axis) {
    /* FFTW drops an axis of one point, and would then transpose the wrong two. */
    p.n[axis] = p.stored[axis] = draw(axis >= 2 && one_in(8) ? 1 : 2, longest[p.rank]);
    p.kinds[axis] = draw(FFTW_R2HC, FFTW_RODFT11);
    if (p.n[axis] == 1 && p.kinds[axis] == FFTW_REDFT00) p.kinds[axis] = FFTW_DHT;
  }
  /* Long enough for the ranks to share the work. */
  if (p.rank == 1 && one_in(4)) p.n[0] = p.stored[0] = draw(1024, 1400);
  if (p.family == R2C || p.family == C2R) p.stored[p.rank - 1] = p.n[p.rank - 1] / 2 + 1;
  p.howmany = p.basic || one_in(3) ? 1 : draw(2, p.rank < 3 ? 8 : 3);
  /* Only then does a `local_size` of FFTW's describe a real line. */
  if (p.rank == 1 && p.family == R2R) p.basic = 0, p.howmany = draw(7, 8);
  p.sign = one_in(2) ? FFTW_FORWARD : FFTW_BACKWARD;
  p.in_place = one_in(2);
  p.flags = draw_flags();
  draw_distribution(&p);
  return p;
}

static ptrdiff_t local_size(const struct problem* p, ptrdiff_t* counts, ptrdiff_t* starts) {
  MPI_Comm comm = MPI_COMM_WORLD;
  const ptrdiff_t* n = p->stored;
  const int transposed = p->split[0] || p->split[1];
  ptrdiff_t blocks[2] = {FFTW_MPI_DEFAULT_BLOCK, FFTW_MPI_DEFAULT_BLOCK};
  for (int side = 0; side < 2; ++side) blocks[p->split[side]] = p->blocks[side];
#define ONE counts, starts
#define BOTH counts, starts, counts + 1, starts + 1
  if (p->rank == 1 && p->family == COMPLEX) {
    return p->basic ? X(mpi_local_size_1d)(n[0], comm, p->sign, p->flags, BOTH)
                    : X(mpi_local_size_many_1d)(n[0], p->howmany, comm, p->sign, p->flags, BOTH);
  }
  if (!p->basic) {
    return transposed ? X(mpi_local_size_many_transposed)(p->rank, n, p->howmany, blocks[0],
                                                          blocks[1], comm, BOTH)
                      : X(mpi_local_size_many)(p->rank, n, p->howmany, blocks[0], comm, ONE);
  }
  if (p->rank == 2) {
    return transposed ? X(mpi_local_size_2d_transposed)(n[0], n[1], comm, BOTH)
                      : X(mpi_local_size_2d)(n[0], n[1], comm, ONE);
  }
  if (p->rank == 3) {
    return transposed ? X(mpi_local_size_3d_transposed)(n[0], n[1], n[2], comm, BOTH)
                      : X(mpi_local_size_3d)(n[0], n[1], n[2], comm, ONE);
  }
  return transposed ? X(mpi_local_size_transposed)(p->rank, n, comm, BOTH)
                    : X(mpi_local_size)(p->rank, n, comm, ONE);
}

static X(plan) make_plan(const struct problem* p, void* in, void* out) {
  MPI_Comm comm = MPI_COMM_WORLD;
  const ptrdiff_t* n = p->n;
  const fftw_r2r_kind* k = p->kinds;
  const unsigned flags = p->flags;
#define MANY(name, ...)   \
  X(mpi_plan_many_##name) \
  (p->rank, n, p->howmany, p->blocks[0], p->blocks[1], in, out, comm, __VA_ARGS__)
#define ANY(name, ...)                                                                    \
  (!p->basic      ? MANY(name, __VA_ARGS__)                                               \
   : p->rank == 2 ? X(mpi_plan_##name##_2d)(n[0], n[1], in, out, comm, __VA_ARGS__)       \
   : p->rank == 3 ? X(mpi_plan_##name##_3d)(n[0], n[1], n[2], in, out, comm, __VA_ARGS__) \
                  : X(mpi_plan_##name)(p->rank, n, in, out, comm, __VA_ARGS__))
  if (p->family == COMPLEX && p->basic && p->rank == 1)
    return X(mpi_plan_dft_1d)(n[0], in, out, comm, p->sign, flags);
  if (p->family == COMPLEX) return ANY(dft, p->sign, flags);
  if (p->family == R2C) return ANY(dft_r2c, flags);
  if (p->family == C2R) return ANY(dft_c2r, flags);
  if (p->family == TRANSPOSE) {
    return p->basic ? X(mpi_plan_transpose)(n[0], n[1], in, out, comm, flags)
                    : X(mpi_plan_many_transpose)(n[0], n[1], p->howmany, p->blocks[0], p->blocks[1],
                                                 in, out, comm, flags);
  }
  return !p->basic      ? MANY(r2r, k, flags)
         : p->rank == 2 ? X(mpi_plan_r2r_2d)(n[0], n[1], in, out, comm, k[0], k[1], flags)
         : p->rank == 3
             ? X(mpi_plan_r2r_3d)(n[0], n[1], n[2], in, out, comm, k[0], k[1], k[2], flags)
             : X(mpi_plan_r2r)(p->rank, n, in, out, comm, k, flags);
}

static void execute_on(const struct problem* p, X(plan) plan, void* in, void* out) {
  if (p->family == COMPLEX) X(mpi_execute_dft)(plan, in, out);
  if (p->family == R2C) X(mpi_execute_dft_r2c)(plan, in, out);
  if (p->family == C2R) X(mpi_execute_dft_c2r)(plan, in, out);
  if (p->family >= R2R) X(mpi_execute_r2r)(plan, in, out);
}

/* The reals of one index of the split axis, padding included. */
static ptrdiff_t slice_of(const struct problem* p, int side) {
  ptrdiff_t reals = p->howmany * (p->family < R2R ? 2 : 1);
  for (int axis = 0; axis < p->rank; ++axis) reals *= axis == p->split[side] ? 1 : p->stored[axis];
  return reals;
}

/* A scrambled order is each library's own, so it is met only on the way there and back. */
static int go_back(struct problem* p, real* from, real* to) {
  const unsigned scrambled = FFTW_MPI_SCRAMBLED_IN | FFTW_MPI_SCRAMBLED_OUT;
  if (!(p->flags & scrambled)) return 1;
  struct problem back = *p;
  back.sign = -p->sign;
  back.flags = p->flags & ~scrambled;
  if (p->flags & FFTW_MPI_SCRAMBLED_IN) back.flags |= FFTW_MPI_SCRAMBLED_OUT;
  if (p->flags & FFTW_MPI_SCRAMBLED_OUT) back.flags |= FFTW_MPI_SCRAMBLED_IN;
  X(plan) plan = make_plan(&back, from, to);
  if (plan == NULL) return 0;
  X(execute)(plan);
  X(destroy_plan)(plan);
  p->counts[1] = p->counts[0];
  return 1;
}

static void run(struct problem* p, X(plan) plan, real* in, real* out, int fresh) {
  const ptrdiff_t reals = p->counts[0] * slice_of(p, 0);
  const ptrdiff_t first = p->starts[0] * slice_of(p, 0);
  for (ptrdiff_t i = 0; i < reals; ++i) in[i] = (real)value_at(first + i);
  if (fresh) {
    execute_on(p, plan, in, out);
  } else {
    X(execute)(plan);
  }
  int damage = 0;
  const int preserved = !p->in_place && preserves_input(p->family, p->flags, p->rank, p->kinds);
  for (ptrdiff_t i = 0; preserved && i < reals; ++i) damage += in[i] != (real)value_at(first + i);
  if (!go_back(p, out, out)) {
    fprintf(transcript, "no plan");
    return;
  }
  const ptrdiff_t row = 2 * p->stored[p->rank - 1];
  for (ptrdiff_t i = 0; i < p->counts[1] * slice_of(p, 1); ++i) {
    if (p->family == C2R && i / p->howmany % row >= p->n[p->rank - 1]) continue;
    fprintf(transcript, " %.17g", out[i]);
  }
  if (damage > 0) fprintf(transcript, " damage");
}

void X(distributed_problem)(void) {
  struct problem p = draw_problem();
  ptrdiff_t counts[2] = {0};
  ptrdiff_t starts[2] = {0};
  p.elements = local_size(&p, counts, starts);
  for (int side = 0; side < 2; ++side) {
    const int which = p.rank == 1 && p.family == COMPLEX ? side : p.split[side];
    p.counts[side] = counts[which];
    p.starts[side] = starts[which];
  }
  fprintf(transcript,
          " family %d, basic %d, sign %d, in place %d, flags %x, howmany %td, blocks %td %td,",
          p.family, p.basic, p.sign, p.in_place, p.flags, p.howmany, p.blocks[0], p.blocks[1]);
  for (int axis = 0; axis < p.rank; ++axis)
    fprintf(transcript, " %td:%d", p.n[axis], p.kinds[axis]);
  fprintf(transcript, ", local size %td, %td from %td, %td from %td\n", p.elements, p.counts[0],
          p.starts[0], p.counts[1], p.starts[1]);

  const size_t bytes = p.elements * sizeof(real) * (p.family < R2R ? 2 : 1);
  real* arrays[4];
  for (int i = 0; i < 4; ++i) arrays[i] = guarded(bytes);
  X(plan) plan = make_plan(&p, arrays[0], arrays[!p.in_place]);
  const int fresh = one_in(2);
  if (plan == NULL) {
    fprintf(transcript, "no plan");
  } else {
    run(&p, plan, arrays[2 * fresh], arrays[2 * fresh + !p.in_place], fresh);
  }
  X(destroy_plan)(plan);
  for (int i = 0; i < 4; ++i) release(arrays[i], bytes);
}
