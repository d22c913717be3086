#pragma once

#include "plan.hpp"
#include "weft/plan.hpp"

namespace weft::fftw {

/// Refuses a plan that `WEFT_DEVICE` has moved away from the program's arrays.
inline void require_host(const PlanBase& plan) {
  if (plan.device() == Device::cpu) return;
  refuse("FFTW's arrays lie on the host, but WEFT_DEVICE asks for a GPU");
}

/// A plan of Weft's that runs in one direction, with sides named as FFTW names them.
class HostPlan {
 public:
  /// `options.input` is what a call reads and `options.output` what it writes, in either direction.
  HostPlan(MPI_Comm comm, const Indices& shape, ElementType type, Direction direction,
           Options options)
      : direction_(direction), plan_(comm, shape, type, directed(std::move(options))) {
    require_host(plan_);
  }

  void run(void* in, void* out) {
    if (direction_ == Direction::forward) {
      plan_.forward(in, out);
    } else {
      plan_.backward(in, out);
    }
  }

  const PlanBase& plan() const { return plan_; }

 private:
  Options directed(Options options) const {
    if (direction_ == Direction::backward) std::swap(options.input, options.output);
    return options;
  }

  Direction direction_;
  weft::Plan plan_;
};

}  // namespace weft::fftw
