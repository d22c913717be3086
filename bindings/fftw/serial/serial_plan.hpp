#pragma once

#include <memory>

#include "plan.hpp"

namespace weft::fftw {

/// A dimension of a transform or, with `Kind::none`, a loop. Strides count reals, with any sign.
struct Axis {
  Index n = 1;
  Index in_stride = 0;
  Index out_stride = 0;
  Kind kind = Kind::none;
};

/// Any threads may run it at once, on different arrays. A complex transform is forward on the parts
/// of its `Arrays`.
std::unique_ptr<Plan> make_serial_plan(const Request& request, std::vector<Axis> axes,
                                       const Arrays& arrays, int threads);

/// The same as a plan of the program's: with its threads, its wisdom and its log.
std::unique_ptr<Plan> plan_serial(const Request& request, std::vector<Axis> axes,
                                  const Arrays& arrays);

}  // namespace weft::fftw
