#pragma once

#include "passes.cuh"

namespace weft::device {

/// Bluestein's FFT of any length, as a convolution with a chirp by two longer `Passes`. `Back` has
/// the radices of `There` in reverse, so the values stay in their registers between the two.
/// `chirp` and `filter` are the words of the chirp and of the spectrum of its conjugate. Only the
/// first `inputs` and `outputs` count.
template <int inputs, int outputs, class There, class Back, int chirp, int filter>
struct ChirpFft {
  using Leading = There;
  static constexpr bool exchanges = There::exchanges;
  static constexpr bool has_mirror = false;

  __forceinline__ static int padded(int index) { return Back::padded(index); }

  template <class Work>
  __forceinline__ static void each_input(Complex* values, int thread, Work work) {
    There::each_input(values, thread, [&](Complex& value, int index) {
      if (index < inputs) {
        work(value, index);
      } else {
        value = {};
      }
    });
  }

  template <class Work>
  __forceinline__ static void each_result(Complex* values, int thread, Work work) {
    Back::each_result(values, thread, [&](Complex& value, int index) {
      if (index < outputs) work(value, index);
    });
  }

  __forceinline__ static void share_results(Complex* values, Complex* tile, Lane lane) {
    Back::share_results(values, tile, lane);
  }

  __forceinline__ static void run(const Arguments& arguments, Complex* values, Complex* tile,
                                  Lane lane, Lane final_lane) {
    const auto times = [&](int table) {
      return [factors = arguments.pointer<Complex>(table)](Complex& value, int index) {
        value = value * fetch(factors + index);
      };
    };
    each_input(values, lane.thread, times(chirp));
    There::run(arguments, values, tile, lane, lane);
    There::each_result(values, lane.thread, times(filter));
    There::sync_line();
    Back::run(arguments, values, tile, lane, final_lane);
    each_result(values, final_lane.thread, times(chirp));
  }
};

}  // namespace weft::device
