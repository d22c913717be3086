#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <functional>
#include <numbers>
#include <string>

#include "support/check.hpp"
#include "support/world.hpp"
#include "weft/weft.hpp"

namespace weft::test {

using Complex = std::complex<double>;
/// A value for each global index and batch entry.
using Pattern = std::function<Complex(const Indices& point, Index entry)>;

inline constexpr double two_pi = 2 * std::numbers::pi;

/// exp(+2πi Σ k·j/n).
inline Pattern wave(const Indices& shape, const Indices& k) {
  return [=](const Indices& point, Index) {
    double turns = 0;
    for (int axis = 0; axis < shape.size(); ++axis) {
      turns += static_cast<double>(k[axis] * point[axis] % shape[axis]) /
               static_cast<double>(shape[axis]);
    }
    return std::polar(1.0, two_pi * turns);
  };
}

inline Pattern spike(const Indices& at, double height) {
  return [=](const Indices& point, Index) { return point == at ? height : 0; };
}

inline Pattern constant(double value) {
  return [=](const Indices&, Index) { return value; };
}

/// A real array takes the real part.
template <class T>
void set(const View<T>& view, const Pattern& pattern) {
  view.for_each_point([&](T& element, const Indices& point, Index entry) {
    const Complex value = pattern(point, view.layout().first_batch + entry);
    if constexpr (std::is_arithmetic_v<T>) {
      element = static_cast<T>(value.real());
    } else {
      element = T(value);
    }
  });
}

/// This rank's largest difference, or NaN if it meets one.
template <class T>
double deviation(const View<T>& view, const Pattern& pattern) {
  double largest = 0;
  view.for_each_point([&](const T& element, const Indices& point, Index entry) {
    const double off =
        std::abs(Complex(element) - pattern(point, view.layout().first_batch + entry));
    if (std::isnan(off) || off > largest) largest = off;
  });
  return largest;
}

/// Collective. Transforms wave `k`, and expects the number of points in bin `k` alone.
inline void expect_wave_becomes_spike(ComplexPlan<double>& plan, const Indices& k) {
  auto field = plan.make_input();
  auto spectrum = plan.make_output();
  set(field, wave(plan.input_shape(), k));
  plan.forward(field, spectrum);
  const auto points = static_cast<double>(plan.input_shape().product());
  EXPECT_LT(deviation(spectrum, spike(k, points)), 2e-15 * points);
}

/// Every grid of two dimensions on all ranks.
inline std::vector<Indices> all_grids() {
  std::vector<Indices> grids;
  for (int rows = 1; rows <= world_size(); ++rows) {
    if (world_size() % rows == 0) grids.push_back({rows, world_size() / rows});
  }
  return grids;
}

inline testing::AssertionResult mentions(const std::string& text, const std::string& words) {
  if (text.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << text << "' lacks '" << words << "'";
}

inline bool is_last_rank() { return world_rank() == world_size() - 1; }

}  // namespace weft::test
