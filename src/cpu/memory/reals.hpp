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

  void push_back(double value) { append(&value, 1); }
  void push_back(std::complex<double> value) {
    const std::array parts{value.real(), value.imag()};
    append(parts.data(), 2);
  }
  /// Adds a complex number as a group has it, with `value_of(line)` in the lane of each line.
  template <class Function>
  void push_number(const Kernels& kernels, const Function& value_of) {
    std::array<double, std::size_t{2} * max_lanes> parts;
    for (int lane = 0; lane < kernels.lanes; ++lane) {
      const std::complex<double> value = value_of(kernels.line_in(lane));
      parts[lane] = value.real();
      parts[kernels.lanes + lane] = value.imag();
    }
    append(parts.data(), 2 * kernels.lanes);
  }

  /// Null if there are none.
  const std::byte* data() const { return lines_.empty() ? nullptr : lines_.front().bytes; }

 private:
  struct alignas(cache_line) CacheLine {
    std::byte bytes[cache_line];
  };

  void append(const double* values, int count) {
    const Index end = bytes_ + count * real_bytes_;
    while (std::ssize(lines_) * cache_line < end) lines_.emplace_back();
    std::byte* place = reinterpret_cast<std::byte*>(lines_.data()) + bytes_;
    for (int i = 0; i < count; ++i, place += real_bytes_) {
      const auto narrow = static_cast<float>(values[i]);
      real_bytes_ == 4 ? std::memcpy(place, &narrow, 4) : std::memcpy(place, &values[i], 8);
    }
    bytes_ = end;
  }

  Index real_bytes_;
  Index bytes_ = 0;
  std::vector<CacheLine> lines_;
};

}  // namespace weft::detail::cpu
