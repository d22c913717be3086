#include <stdlib.h>

#include "problems.h"

enum { most_axes = 13 };
enum interface { BASIC, MANY, GURU, GURU64, SPLIT, SPLIT64 };

/* Strides count reals. The element at index 0 lies `origin` reals into the memory. */
struct side {
  int complex;
  int extents[most_axes], embed[most_axes];
  ptrdiff_t strides[most_axes], origin, imaginary, size;
};

/* The dimensions come first, and then the loops. */
struct problem {
  enum family family;
  enum interface interface;
  int rank, axes, n[most_axes], sign, in_place;
  unsigned flags;
  fftw_r2r_kind kinds[most_axes];
  struct side in, out;
};

/* Lays out the axes in `order`, the fastest first, for the larger extents of the two sides. */
static void lay_out(struct problem* p, struct side* side, const int* order, int gaps) {
  const int split = p->interface >= SPLIT;
  const int pads = p->in.complex != p->out.complex && p->in_place;
  ptrdiff_t stride = (side->complex && !split) || (pads && order[0] != p->rank - 1) ? 2 : 1;
  if (gaps && !pads && one_in(3)) stride *= draw(2, 3);
  for (int place = 0; place < p->axes; ++place) {
    const int axis = order[place];
    const int halved = axis == p->rank - 1 && p->in.complex != p->out.complex;
    side->extents[axis] = halved && side->complex ? p->n[axis] / 2 + 1 : p->n[axis];
    side->embed[axis] = side->extents[axis] + (gaps && p->axes < 6 && one_in(3));
    if (halved && pads) side->embed[axis] = (p->n[axis] / 2 + 1) * (side->complex ? 1 : 2);
    /* With negative strides on more axes, FFTW itself leaves the array. */
    const int reversed = p->interface >= GURU && !pads && p->axes <= 2 && one_in(4);
    side->strides[axis] = reversed ? -stride : stride;
    if (reversed && side->extents[axis] > 0) side->origin += stride * (side->extents[axis] - 1);
    stride *= side->embed[axis] > 0 ? side->embed[axis] : 1;
  }
  side->imaginary = split ? stride : 1;
  side->size = side->complex && split ? 2 * stride : stride;
}

static void draw_layout(struct problem* p, struct side* side) {
  int order[most_axes];
  for (int place = 0; place < p->axes; ++place) {
    order[place] = place < p->rank ? p->rank - 1 - place : place;
  }
  const int pads = p->in.complex != p->out.complex && p->in_place;
  if (p->interface == MANY && !pads && one_in(2)) {
    for (int place = 0; place < p->axes; ++place) order[place] = p->axes - 1 - place;
  }
  for (int place = 1; p->interface >= GURU && !pads && place < p->axes; ++place) {
    const int other = one_in(2) ? place : draw(0, place);
    const int axis = order[place];
    order[place] = order[other];
    order[other] = axis;
  }
  lay_out(p, side, order, p->interface != BASIC && !pads);
}

static struct problem draw_problem(void) {
  struct problem p = {.family = draw(COMPLEX, R2R), .interface = draw(BASIC, SPLIT64)};
  if (p.family == R2R && p.interface >= SPLIT) p.interface -= 2;
  p.rank = one_in(30) ? draw(5, 9) : one_in(10) ? 0 : draw(1, 4);
  p.axes = p.rank + (p.interface == BASIC  ? 0
                     : p.interface == MANY ? 1
                                           : draw(0, p.rank > 4 ? 1 : 3));
  const int longest[] = {1, 300, 30, 12, 7, 5, 4, 3, 3, 2, 2, 2, 2, 2};
  for (int axis = 0; axis < p.axes; ++axis) {
    p.n[axis] = axis >= p.rank && one_in(30) ? 0 : draw(p.axes > 7 ? 2 : 1, longest[p.axes]);
    p.kinds[axis] = draw(FFTW_R2HC, FFTW_RODFT11);
    if (p.n[axis] == 1 && p.kinds[axis] == FFTW_REDFT00) p.kinds[axis] = FFTW_DHT;
  }
  p.sign = one_in(2) ? FFTW_FORWARD : FFTW_BACKWARD;
  p.flags = draw_flags();
  p.in.complex = p.family == COMPLEX || p.family == C2R;
  p.out.complex = p.family == COMPLEX || p.family == R2C;
  const int alike = p.in.complex == p.out.complex;
  p.in_place = one_in(3) && (alike || (p.interface < SPLIT && p.rank > 0));
  draw_layout(&p, &p.in);
  /* In place, FFTW can be wrong where a real-to-real transform also transposes. */
  const int may_transpose = p.interface / 2 == GURU / 2 && (p.family == COMPLEX || p.rank == 0);
  if (p.in_place && alike && !(may_transpose && one_in(2))) {
    p.out = p.in;
  } else {
    draw_layout(&p, &p.out);
  }
  if (p.in_place && alike && p.in.origin != p.out.origin) p.out = p.in;
  if (p.in_place) p.in.size = p.out.size = p.in.size > p.out.size ? p.in.size : p.out.size;
  return p;
}

static X(plan) plan_basic(const struct problem* p, void* in, void* out) {
  const int* n = p->n;
  const fftw_r2r_kind* k = p->kinds;
  const unsigned flags = p->flags;
#define BY_RANK(name, ...)                                                      \
  (p->rank == 1   ? X(plan_##name##_1d)(n[0], in, out, __VA_ARGS__)             \
   : p->rank == 2 ? X(plan_##name##_2d)(n[0], n[1], in, out, __VA_ARGS__)       \
   : p->rank == 3 ? X(plan_##name##_3d)(n[0], n[1], n[2], in, out, __VA_ARGS__) \
                  : X(plan_##name)(p->rank, n, in, out, __VA_ARGS__))
  if (p->family == COMPLEX) return BY_RANK(dft, p->sign, flags);
  if (p->family == R2C) return BY_RANK(dft_r2c, flags);
  if (p->family == C2R) return BY_RANK(dft_c2r, flags);
  return p->rank == 1   ? X(plan_r2r_1d)(n[0], in, out, k[0], flags)
         : p->rank == 2 ? X(plan_r2r_2d)(n[0], n[1], in, out, k[0], k[1], flags)
         : p->rank == 3 ? X(plan_r2r_3d)(n[0], n[1], n[2], in, out, k[0], k[1], k[2], flags)
                        : X(plan_r2r)(p->rank, n, in, out, k, flags);
}

static int in_elements(const struct problem* p, const struct side* side, int axis) {
  return axis < 0 ? 1 : (int)side->strides[axis] / (side->complex && p->interface < SPLIT ? 2 : 1);
}

static X(plan) plan_many(const struct problem* p, void* in, void* out) {
#define SIDE(side) \
  side, p->side.embed, in_elements(p, &p->side, p->rank - 1), in_elements(p, &p->side, p->rank)
#define MANY(name, ...) \
  X(plan_many_##name)(p->rank, p->n, p->n[p->rank], SIDE(in), SIDE(out), __VA_ARGS__)
  if (p->family == COMPLEX) return MANY(dft, p->sign, p->flags);
  if (p->family == R2C) return MANY(dft_r2c, p->flags);
  return p->family == C2R ? MANY(dft_c2r, p->flags) : MANY(r2r, p->kinds, p->flags);
}

static X(plan) plan_guru(const struct problem* p, real* in, real* out) {
  X(iodim) narrow[most_axes];
  X(iodim64) wide[most_axes];
  for (int axis = 0; axis < p->axes; ++axis) {
    narrow[axis] =
        (X(iodim)){p->n[axis], in_elements(p, &p->in, axis), in_elements(p, &p->out, axis)};
    wide[axis] = (X(iodim64)){narrow[axis].n, narrow[axis].is, narrow[axis].os};
  }
  const int loops = p->axes - p->rank;
#define GURU(name, ...)                                                                       \
  (p->interface % 2 == 0                                                                      \
       ? X(plan_guru_##name)(p->rank, narrow, loops, narrow + p->rank, __VA_ARGS__, p->flags) \
       : X(plan_guru64_##name)(p->rank, wide, loops, wide + p->rank, __VA_ARGS__, p->flags))
  real* ii = in + p->in.imaginary;
  real* io = out + p->out.imaginary;
  if (p->interface >= SPLIT) {
    if (p->family == COMPLEX) return GURU(split_dft, in, ii, out, io);
    return p->family == R2C ? GURU(split_dft_r2c, in, out, io) : GURU(split_dft_c2r, in, ii, out);
  }
  if (p->family == COMPLEX) return GURU(dft, (void*)in, (void*)out, p->sign);
  if (p->family == R2C) return GURU(dft_r2c, in, (void*)out);
  return p->family == C2R ? GURU(dft_c2r, (void*)in, out) : GURU(r2r, in, out, p->kinds);
}

static void execute_on(const struct problem* p, X(plan) plan, real* in, real* out) {
  real* ii = in + p->in.imaginary;
  real* io = out + p->out.imaginary;
  const int split = p->interface >= SPLIT;
  if (p->family == COMPLEX && split) X(execute_split_dft)(plan, in, ii, out, io);
  if (p->family == R2C && split) X(execute_split_dft_r2c)(plan, in, out, io);
  if (p->family == C2R && split) X(execute_split_dft_c2r)(plan, in, ii, out);
  if (p->family == COMPLEX && !split) X(execute_dft)(plan, (void*)in, (void*)out);
  if (p->family == R2C && !split) X(execute_dft_r2c)(plan, in, (void*)out);
  if (p->family == C2R && !split) X(execute_dft_c2r)(plan, (void*)in, out);
  if (p->family == R2R) X(execute_r2r)(plan, in, out);
}

/* Prints the elements from `axis` on, and leaves zeros in their place. */
static void take_results(const struct problem* p, int axis, real* at) {
  for (int i = 0; axis < p->axes && i < p->out.extents[axis]; ++i) {
    take_results(p, axis + 1, at + i * p->out.strides[axis]);
  }
  for (int part = 0; axis == p->axes && part <= p->out.complex; ++part) {
    fprintf(transcript, " %.17g", at[part * p->out.imaginary]);
    at[part * p->out.imaginary] = 0;
  }
}

void X(serial_problem)(void) {
  const struct problem p = draw_problem();
  fprintf(transcript, " family %d, interface %d, rank %d, in place %d, flags %x,", p.family,
          p.interface, p.rank, p.in_place, p.flags);
  for (int axis = 0; axis < p.axes; ++axis) {
    fprintf(transcript, " %d:%td:%td:%d", p.n[axis], p.in.strides[axis], p.out.strides[axis],
            p.kinds[axis]);
  }
  fputc('\n', transcript);

  const size_t in_bytes = p.in.size * sizeof(real);
  const size_t out_bytes = p.out.size * sizeof(real);
  real* ins[2];
  real* outs[2];
  for (int i = 0; i < 2; ++i) {
    ins[i] = guarded(in_bytes);
    outs[i] = p.in_place ? ins[i] : guarded(out_bytes);
  }
  X(init_threads)();
  X(plan_with_nthreads)(one_in(6) ? 2 : 1);
  real* from = ins[0] + p.in.origin;
  real* to = outs[0] + p.out.origin;
  X(plan)
  plan = p.interface == BASIC  ? plan_basic(&p, from, to)
         : p.interface == MANY ? plan_many(&p, from, to)
                               : plan_guru(&p, from, to);
  const int fresh = one_in(2);
  real* in = ins[fresh];
  real* out = outs[fresh];
  if (plan == NULL) {
    fprintf(transcript, "no plan");
  } else {
    for (ptrdiff_t i = 0; i < p.in.size; ++i) in[i] = (real)value_at(i);
    if (fresh) {
      execute_on(&p, plan, in + p.in.origin, out + p.out.origin);
    } else {
      X(execute)(plan);
    }
    take_results(&p, 0, out + p.out.origin);
    int damage = 0;
    const int preserved = !p.in_place && preserves_input(p.family, p.flags, p.rank, p.kinds);
    for (ptrdiff_t i = 0; preserved && i < p.in.size; ++i) damage += in[i] != (real)value_at(i);
    for (ptrdiff_t i = 0; !p.in_place && i < p.out.size; ++i) damage += out[i] != 0;
    if (damage > 0) fprintf(transcript, " damage");
  }
  X(destroy_plan)(plan);
  for (int i = 0; i < 2; ++i) {
    release(ins[i], in_bytes);
    if (!p.in_place) release(outs[i], out_bytes);
  }
}
