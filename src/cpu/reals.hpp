#pragma once

#include <complex>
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
  explicit Reals(ElementType precision) : single_(precision == ElementType::float32) {}

  void push_back(long double value) {
    if (single_) {
      floats_.push_back(static_cast<float>(value));
    } else {
      doubles_.push_back(static_cast<double>(value));
    }
  }
  void push_back(std::complex<long double> value) {
    push_back(value.real());
    push_back(value.imag());
  }

  const void* data() const {
    return single_ ? static_cast<const void*>(floats_.data()) : doubles_.data();
  }

 private:
  bool single_;
  std::vector<float> floats_;
  std::vector<double> doubles_;
};

}  // namespace weft::detail::cpu
