#pragma once

#include <complex>
#include <vector>

#include "weft/indices.hpp"

namespace weft::detail {

using Root = std::complex<long double>;

/// exp(-2πi step / period), for any `step`. Quarter turns are exact.
Root unit_root(Index step, Index period);

/// The product, without the search for infinities that `operator*` makes.
template <class T>
std::complex<T> times(std::complex<T> a, std::complex<T> b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// Every root of one period, from two tables of about its square root.
class RootTable {
 public:
  explicit RootTable(Index period);

  Index period() const { return period_; }

  /// `unit_root(step, period())` for `step` in [0, period).
  std::complex<double> operator[](Index step) const {
    const std::complex<double> coarse = coarse_[step >> shift_];
    return coarse + times(coarse, fine_[step & ((Index{1} << shift_) - 1)]);
  }

  /// `a + b` modulo the period, for terms below it.
  Index sum(Index a, Index b) const { return a + b < period_ ? a + b : a + b - period_; }

  /// `a * b` modulo the period, for factors that are not negative.
  Index product(Index a, Index b) const {
    __extension__ using Wide = unsigned __int128;
    const Wide whole = static_cast<Wide>(a) * static_cast<Wide>(b);
    return static_cast<Index>(whole < static_cast<Wide>(period_) ? whole : whole % period_);
  }

 private:
  Index period_;
  int shift_;
  std::vector<std::complex<double>> coarse_;
  /// Less one, which keeps the product's rounding error small.
  std::vector<std::complex<double>> fine_;
};

}  // namespace weft::detail
