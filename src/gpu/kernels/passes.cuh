#pragma once

#include "butterfly.cuh"

namespace weft::device {

/// A thread's share of a tile: which line, and which of the threads of that line it is.
struct Lane {
  int slot;
  /// Negative if the block has more threads than the tile. Such a thread only passes barriers.
  int thread;
};

/// A Stockham FFT by the `threads` of each line. The values stay in registers, and go through a
/// line of `pitch` values in shared memory between two passes. `table` is the word of the roots.
/// `in_warp` says that each line stays with the threads of one warp.
template <int length, int sign, class Radices, int threads, int pitch, int table, bool in_warp>
struct Passes {
  static constexpr int last = Radices::size - 1;

  static constexpr int radix(int pass) { return Radices::at(pass); }
  static constexpr int butterflies(int pass) { return length / radix(pass); }
  static constexpr int rounds(int pass) { return (butterflies(pass) + threads - 1) / threads; }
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

  /// Calls `work(values, number)` for each of the thread's butterflies.
  template <int pass, class Work>
  __forceinline__ static void each_butterfly(Complex* values, int thread, Work work) {
    constexpr int count = butterflies(pass), size = radix(pass), turns = rounds(pass);
    if (thread < 0) return;
#pragma unroll
    for (int round = 0; round < turns; ++round) {
      const int number = thread + round * threads;
      if ((round + 1) * threads <= count || number < count) work(values + round * size, number);
    }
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
      butterfly<size, sign>(legs);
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
