#pragma once

#include <complex>
#include <cstring>
#include <vector>

#include "weft/element.hpp"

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
  explicit Reals(ElementType precision) : precision_(precision) {}

  void push_back(long double value) {
    with_real(precision_, [&]<class T>(T) {
      if (bytes_ % sizeof(CacheLine) == 0) lines_.emplace_back();
      const auto rounded = static_cast<T>(value);
      std::memcpy(&lines_.back().bytes[bytes_ % sizeof(CacheLine)], &rounded, sizeof(T));
      bytes_ += sizeof(T);
    });
  }
  void push_back(std::complex<long double> value) {
    push_back(value.real());
    push_back(value.imag());
  }

  const void* data() const { return lines_.data(); }

 private:
  struct alignas(64) CacheLine {
    std::byte bytes[64];
  };

  ElementType precision_;
  std::size_t bytes_ = 0;
  std::vector<CacheLine> lines_;
};

}  // namespace weft::detail::cpu
