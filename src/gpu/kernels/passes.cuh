#pragma once

#include "values.cuh"

namespace weft::device {

/// The discrete Fourier transform of `radix` registers, in natural order. If they are `real`, their
/// imaginary parts are zero. The generator defines it.
template <int radix, bool real>
void forward_butterfly(Complex* x);

/// With their real and imaginary parts exchanged, the values go backward.
template <int radix, int sign, bool real>
__forceinline__ void butterfly(Complex* x) {
  const auto exchange = [x] {
#pragma unroll
    for (int leg = 0; leg < radix; ++leg) x[leg] = {x[leg].y, x[leg].x};
  };
  if constexpr (sign > 0) exchange();
  forward_butterfly<radix, real>(x);
  if constexpr (sign > 0) exchange();
}

/// A thread's share of a tile: which line, and which of the threads of that line it is.
struct Lane {
  int slot;
  /// Negative if the block has more threads than the tile. Such a thread only passes barriers.
  int thread;
};

/// A Stockham FFT by the `threads` of each line. The values stay in registers, and go through a
/// line of `pitch` values in shared memory between two passes. `table` is the word of the roots.
/// `in_warp` says that each line stays with the threads of one warp. In the pass `mirrored`, if
/// that is not -1, a thread has each butterfly together with its mirror image. `real` says that the
/// inputs of a forward FFT are.
template <int length, int sign, class Radices, int threads, int pitch, int table, bool in_warp,
          int mirrored, bool real>
struct Passes {
  using Leading = Passes;
  static constexpr int last = Radices::size - 1;
  static constexpr bool exchanges = last > 0;
  static constexpr bool has_mirror = mirrored >= 0;

  static constexpr int radix(int pass) { return Radices::at(pass); }
  static constexpr int butterflies(int pass) { return length / radix(pass); }
  /// The length of the transforms that the earlier passes have finished.
  static constexpr int span(int pass) { return pass == 0 ? 1 : span(pass - 1) * radix(pass - 1); }
  static constexpr int first_root(int pass) {
    return pass <= 1 ? 0 : first_root(pass - 1) + span(pass - 1) * (radix(pass - 1) - 1);
  }

  /// A gap after each butterfly of the first pass keeps its stores out of each other's banks.
  __forceinline__ static int padded(int index) {
    constexpr unsigned run = radix(0);
    return run % 2 == 0 ? index + unsigned(index) / run : index;
  }
  /// The same for `first + leg * step`, in a form that leaves constant offsets.
  template <int step>
  __forceinline__ static int padded(int first, int leg) {
    constexpr bool whole_runs = step % radix(0) == 0;
    return whole_runs ? padded(first) + leg * padded(step) : padded(first + leg * step);
  }

  __forceinline__ static void sync_line() { in_warp ? __syncwarp() : __syncthreads(); }

  /// Multiplying two roots is cheaper than loading a third, where there are registers to keep them.
  template <int size, int step>
  __forceinline__ static Complex root(const Complex* roots, int leg) {
    const auto load = [&](int power) { return fetch(roots + (power - 1) * step); };
    const int low = size * sizeof(Complex) <= 256 ? leg % 4 : 0;
    return low == 0 || low == leg ? load(leg) : load(low) * load(leg - low);
  }

  /// Calls `work(round, number)` for the thread's share of `count` numbers.
  template <int count, class Work>
  __forceinline__ static void each_number(int thread, Work work) {
    if (thread < 0) return;
#pragma unroll
    for (int round = 0; round * threads < count; ++round) {
      const int number = thread + round * threads;
      if ((round + 1) * threads <= count || number < count) work(round, number);
    }
  }

  /// Calls `work(values, number)` for each of the thread's butterflies. Butterfly 0 is its own
  /// mirror image, and comes with the other such one if there is one.
  template <int pass, class Work>
  __forceinline__ static void each_butterfly(Complex* values, int thread, Work work) {
    constexpr int count = butterflies(pass), size = radix(pass);
    if constexpr (pass == mirrored && count > 1) {
      each_number<(count + 1) / 2>(thread, [&](int round, int number) {
        const bool first = round == 0 && number == 0;
        work(values + 2 * round * size, number);
        if (count % 2 == 0 || !first)
          work(values + (2 * round + 1) * size, first ? count / 2 : count - number);
      });
    } else {
      each_number<count>(thread,
                         [&](int round, int number) { work(values + round * size, number); });
    }
  }

  /// Calls `work(m, z, w)`, which may change them, for pairs of the mirrored pass's points m and
  /// `length` - m. Each point is in one pair. Where the two are the same, `z` counts.
  template <class Work>
  __forceinline__ static void each_pair(Complex* values, int thread, Work work) {
    constexpr int count = butterflies(mirrored), size = radix(mirrored), lower = (size + 1) / 2;
    each_number<(count + 1) / 2>(thread, [&](int round, int number) {
      const bool first = count == 1 || (round == 0 && number == 0);
      Complex* own = values + 2 * round * size;
      Complex* image = count == 1 ? own : own + size;
      Complex old_own[size], old_image[size];
#pragma unroll
      for (int leg = 0; leg < size; ++leg) old_own[leg] = own[leg], old_image[leg] = image[leg];
#pragma unroll
      for (int leg = 0; leg < size; ++leg) {
        // The first thread pairs its own butterfly in the lower legs, and the other in the rest.
        const bool swaps_z = first && leg >= lower, swaps_w = first && leg < lower;
        if (count % 2 == 1 && swaps_z) continue;
        const int m = (swaps_z ? count / 2 : number) + leg * count;
        Complex z = pick(swaps_z, old_image[leg], old_own[leg]);
        Complex w = pick(swaps_w, old_own[(size - leg) % size], old_image[size - 1 - leg]);
        work(m, z, w);
        const auto set = [](bool wanted, Complex& place, Complex value) {
          place = pick(wanted, value, place);
        };
        set(swaps_w, own[(size - leg) % size], w);
        set(!swaps_w, image[size - 1 - leg], w);
        set(swaps_z, image[leg], z);
        set(!swaps_z, own[leg], z);
      }
      if (length % 2 == 0 && first) {
        Complex& middle = (size % 2 == 0 ? own : image)[size / 2];
        Complex same = middle;
        work(length / 2, middle, same);
      }
    });
  }

  /// Calls `work(value, index)` for the thread's inputs of the first pass or results of the last.
  template <int pass, class Work>
  __forceinline__ static void each_value(Complex* values, int thread, Work work) {
    each_butterfly<pass>(values, thread, [&](Complex* legs, int number) {
      constexpr int count = butterflies(pass), size = radix(pass);
#pragma unroll
      for (int leg = 0; leg < size; ++leg) work(legs[leg], number + leg * count);
    });
  }

  template <class Work>
  __forceinline__ static void each_input(Complex* values, int thread, Work work) {
    each_value<0>(values, thread, work);
  }
  template <class Work>
  __forceinline__ static void each_result(Complex* values, int thread, Work work) {
    each_value<last>(values, thread, work);
  }

  /// Leaves the results of a pass in shared memory, in the order of the next pass or the spectrum.
  template <int pass>
  __forceinline__ static void share(Complex* values, Complex* tile, Lane lane) {
    if (pass > 0) sync_line();
    Complex* line = tile + lane.slot * pitch;
    each_butterfly<pass>(values, lane.thread, [&](Complex* legs, unsigned number) {
      constexpr int size = radix(pass), step = span(pass);
      const int first = number / step * (step * size) + number % step;
#pragma unroll
      for (int leg = 0; leg < size; ++leg) {
        line[pass == 0 ? padded(first) + leg : padded<step>(first, leg)] = legs[leg];
      }
    });
    sync_line();
  }

  __forceinline__ static void share_results(Complex* values, Complex* tile, Lane lane) {
    share<last>(values, tile, lane);
  }

  /// The values start in `lane` and end in `final_lane`, which transposes the tile for nothing.
  /// With a single pass the two must be equal.
  template <int pass = 0>
  __forceinline__ static void run(const Arguments& arguments, Complex* values, Complex* tile,
                                  Lane lane, Lane final_lane) {
    each_butterfly<pass>(values, lane.thread, [&](Complex* legs, unsigned number) {
      constexpr int size = radix(pass), step = span(pass), first = first_root(pass);
      if constexpr (pass > 0) {
        const Complex* roots = arguments.pointer<Complex>(table) + first + number % step;
#pragma unroll
        for (int leg = 1; leg < size; ++leg) {
          legs[leg] = legs[leg] * oriented<sign>(root<size, step>(roots, leg));
        }
      }
      butterfly<size, sign, real && pass == 0>(legs);
    });
    if constexpr (pass < last) {
      share<pass>(values, tile, lane);
      const Lane next = pass + 1 == last ? final_lane : lane;
      const Complex* line = tile + next.slot * pitch;
      each_butterfly<pass + 1>(values, next.thread, [&](Complex* legs, int number) {
        constexpr int size = radix(pass + 1), step = butterflies(pass + 1);
#pragma unroll
        for (int leg = 0; leg < size; ++leg) legs[leg] = line[padded<step>(number, leg)];
      });
      run<pass + 1>(arguments, values, tile, next, final_lane);
    }
  }
};

}  // namespace weft::device
