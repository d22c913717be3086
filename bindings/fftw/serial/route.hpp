#pragma once

#include "serial/serial_plan.hpp"

namespace weft::fftw {

/// A serial transform. It has an axis, no empty one, and the slowest first.
struct SerialProblem {
  Request request;
  std::vector<Axis> axes;
  int threads = 1;

  /// The elements along an axis in the array that is read, and in the one that is written.
  Index inputs(const Axis& axis) const { return extent(axis, request.reads_complex()); }
  Index outputs(const Axis& axis) const { return extent(axis, request.writes_complex()); }

  static Index extent(const Axis& axis, bool complex) {
    return complex && axis.kind == Kind::rfft ? axis.n / 2 + 1 : axis.n;
  }
};

/// A way to run a problem, with the memory for that. One thread at a time uses it.
class Route {
 public:
  virtual ~Route() = default;
  virtual void run(const Arrays& arrays) = 0;
};

/// One plan of Weft's on the caller's arrays, whose complex numbers are pairs. Null if Weft cannot
/// take the axes or their strides. `swapped` says that the imaginary parts come first.
std::unique_ptr<Route> make_direct_route(const SerialProblem& problem, bool in_place, bool swapped);

/// Takes any arrays: it gathers the input into a dense array, and scatters the result from there.
std::unique_ptr<Route> make_buffered_route(const SerialProblem& problem);

}  // namespace weft::fftw
