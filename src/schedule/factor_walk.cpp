#include "schedule/factor_walk.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "geometry/arithmetic.hpp"

namespace weft::detail {
namespace {

/// The nearest root of a table, turned by the start of Taylor's series.
std::complex<double> root_of(Word angle) {
  constexpr int rest_bits = 54;
  static const auto table = [] {
    std::array<std::complex<double>, 1 << (64 - rest_bits)> roots;
    for (std::size_t step = 0; step < roots.size(); ++step) {
      roots[step] = std::polar(1.0L, 2 * std::numbers::pi_v<long double> * step / roots.size());
    }
    return roots;
  }();
  const Word step = (angle + (Word{1} << (rest_bits - 1))) >> rest_bits;
  const auto rest = static_cast<Index>(angle - (step << rest_bits));
  const double x = static_cast<double>(rest) * (std::numbers::pi * 0x1p-63);
  const double square = x * x;
  const double cosine_less_one = square * (square * (1.0 / 24) - 0.5);
  const double sine = x + x * square * (square * (1.0 / 120) - 1.0 / 6);
  const std::complex<double> near = table[step];
  return {near.real() + (near.real() * cosine_less_one - near.imag() * sine),
          near.imag() + (near.imag() * cosine_less_one + near.real() * sine)};
}

}  // namespace

FactorWalk::FactorWalk(const Factor& factor, Index step) : factor_(factor), step_(step) {
  for (Index i = 0; i < series_length; ++i) {
    const std::complex<double> root = root_of(factor.angle(i * step) - factor.start);
    kept_.x[i] = root.real();
    kept_.y[i] = root.imag();
  }
}

bool FactorWalk::is_idle(Index position, Index count) const {
  const Index last = position + (count - 1) * step_;
  return !factor_.rotates() && position >= std::max(factor_.lowest, factor_.negated) &&
         last <= factor_.highest && is_flat(position, last);
}

void FactorWalk::make(Index position, Index count, Series& factors) const {
  bool written = false;
  for (Index m = factor_.base + position; m <= factor_.highest; m += factor_.length) {
    const Index first = steps_to(factor_.lowest - m, count);
    const Index last = steps_to(factor_.highest + 1 - m, count);
    if (first == last) continue;
    if (!written && last - first == count) {
      make_terms(m, count, factors);
    } else {
      if (!written) factors = {};
      Series terms;
      make_terms(m + first * step_, last - first, terms);
      for (Index i = first; i < last; ++i) {
        factors.x[i] += terms.x[i - first];
        factors.y[i] += terms.y[i - first];
      }
    }
    written = true;
  }
  if (!written) factors = {};
}

Index FactorWalk::steps_to(Index distance, Index most) const {
  return distance <= 0 ? 0 : distance > (most - 1) * step_ ? most : ceil_div(distance, step_);
}

bool FactorWalk::is_flat(Index first, Index last) const {
  if (factor_.steepness != 0) {
    return std::min(factor_.depth(first), factor_.depth(last)) >= Factor::ramp_reach;
  }
  const auto within = [&](Index m) { return first <= m && m <= last; };
  return !within(factor_.negated - 1) && !within(factor_.edges[0]) && !within(factor_.edges[1]);
}

void FactorWalk::make_terms(Index m, Index count, Series& terms) const {
  const auto weight = [&](Index i) { return factor_.weight<double>(m + i * step_, std::erfc); };
  const bool flat = is_flat(m, m + (count - 1) * step_);
  const std::complex<double> first = root_of(factor_.angle(m)) * (flat ? weight(0) : 1);
  Index known = factor_.slope == 0 ? count : 1;
  std::fill_n(terms.x.begin(), known, first.real());
  std::fill_n(terms.y.begin(), known, first.imag());
  // Doubling with exact roots keeps each term within a few roundings.
  for (; known < count; known *= 2) {
    const std::complex<double> by =
        root_of(factor_.rate.times(m, 2 * factor_.slope * known * step_));
#pragma omp simd
    for (Index i = 0; i < known; ++i) {
      terms.x[known + i] = terms.x[i] * by.real() - terms.y[i] * by.imag();
      terms.y[known + i] = terms.x[i] * by.imag() + terms.y[i] * by.real();
    }
  }
  for (Index i = 0; !flat && i < count; ++i) {
    const double size = weight(i);
    terms.x[i] *= size;
    terms.y[i] *= size;
  }
#pragma omp simd
  for (Index i = 0; i < count; ++i) {
    const double x = terms.x[i];
    terms.x[i] = x * kept_.x[i] - terms.y[i] * kept_.y[i];
    terms.y[i] = x * kept_.y[i] + terms.y[i] * kept_.x[i];
  }
}

}  // namespace weft::detail
