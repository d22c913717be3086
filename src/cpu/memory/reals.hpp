#pragma once

#include <complex>
#include <cstring>
#include <vector>

#include "cpu/kernels.hpp"

namespace weft::detail::cpu {

/// Calls `function` with a `float` or a `double`, to name the type.
template <class Function>
decltype(auto) with_real(ElementType precision, Function&& function) {
  if (precision == ElementType::float32) return function(float{});
  return function(double{});
}

/// Constants for a kernel, in a precision that is chosen at run time.
class Reals {
 public:
  explicit Reals(ElementType precision) : real_bytes_(precision == ElementType::float32 ? 4 : 8) {}

  void reserve(Index count) { lines_.reserve(count * real_bytes_ / cache_line + 1); }

  void push_back(double value) {
    const Index within = bytes_ % cache_line;
    if (within == 0) lines_.emplace_back();
    std::byte* place = &lines_.back().bytes[within];
    const auto narrow = static_cast<float>(value);
    real_bytes_ == 4 ? std::memcpy(place, &narrow, 4) : std::memcpy(place, &value, 8);
    bytes_ += real_bytes_;
  }
  void push_back(std::complex<double> value) {
    push_back(value.real());
    push_back(value.imag());
  }
  /// Adds a complex number as a group has it, with `value_of(line)` in the lane of each line.
  template <class Function>
  void push_number(const Kernels& kernels, const Function& value_of) {
    std::array<std::complex<double>, max_lanes> values;
    for (int lane = 0; lane < kernels.lanes; ++lane) values[lane] = value_of(kernels.line_in(lane));
    for (int lane = 0; lane < kernels.lanes; ++lane) push_back(values[lane].real());
    for (int lane = 0; lane < kernels.lanes; ++lane) push_back(values[lane].imag());
  }

  /// Null if there are none.
  const std::byte* data() const { return lines_.empty() ? nullptr : lines_.front().bytes; }

 private:
  struct alignas(cache_line) CacheLine {
    std::byte bytes[cache_line];
  };

  Index real_bytes_;
  Index bytes_ = 0;
  std::vector<CacheLine> lines_;
};

}  // namespace weft::detail::cpu
