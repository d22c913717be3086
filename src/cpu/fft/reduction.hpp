#pragma once

#include <variant>
#include <vector>

#include "program/stage.hpp"

// Every kind of transform is one FFT, its core, with a little work before and after. A
// reduction says so in a few ranges, whatever the length. It speaks of a work array of reals in
// natural order, where complex number k is reals 2k and 2k + 1.

namespace weft::detail::cpu {

struct Progression {
  Index first = 0;
  Index step = 1;

  Index operator[](Index term) const { return first + term * step; }
};

/// Pairs reals of a line, where a complex element counts as two, with reals of the work array.
struct Link {
  Index count = 0;
  Progression line;
  Progression work;
};

/// work[to[i]] = factor * work[from[i]]. The two are the same, or disjoint.
struct CopyReals {
  Index count = 0;
  Progression from;
  Progression to;
  long double factor = 1;
};

/// Multiplies complex number `first + i` by `unit_root(angle[i], period)`, and may then conjugate
/// it.
struct Rotate {
  Index first = 0;
  Index count = 0;
  Progression angle;
  Index period = 1;
  bool conjugate = false;
};

/// Between the spectrum of 2h reals and that of the same data as h complex numbers. With
/// w = unit_root(k, 2h), d = (1 - iw) / 2 (conjugated for an inverse) and t = d (a - conj b), it
/// turns numbers a = k and b = h - k into conj b + t and conj(a - t). Forward, it first copies
/// number 0 to h. An inverse takes those two as real.
struct Untangle {};

/// d, from w.
template <class T>
std::complex<T> untangle_factor(std::complex<T> w, bool inverse) {
  return {(1 + w.imag()) / 2, (inverse ? w.real() : -w.real()) / 2};
}

using Fixup = std::variant<CopyReals, Rotate, Untangle>;

/// The elements of a line on one side of a transform.
struct LineShape {
  Index count = 0;
  /// 1 or 2. Cosine and sine kinds see complex data as two real lines.
  int components = 2;

  Index reals() const { return count * components; }
};

struct Reduction {
  LineShape input;
  LineShape output;
  /// The complex numbers in the work array. What `loads` leave out starts as zero.
  Index size = 0;
  std::vector<Link> loads;
  std::vector<Fixup> before;
  /// The length of the FFT, and whether its exponent is positive.
  Index core = 0;
  bool inverse = false;
  /// The core goes between an odd number of reals and their `size` modes. An inverse ignores the
  /// imaginary part of mode 0, and gives half of each sum.
  bool real = false;
  std::vector<Fixup> after;
  /// What they leave out is stored as zero.
  std::vector<Link> stores;
  double scale = 1;

  /// Those that the core reads, and that it writes.
  Index core_input_reals() const { return real && inverse ? 2 * size : real ? core : 2 * core; }
  Index core_output_reals() const { return real && !inverse ? 2 * size : real ? core : 2 * core; }
};

Reduction make_reduction(const Transform& transform);

/// Adds the FFT of `length` reals, or its inverse, and tells where those lie. Mode k is complex
/// number k.
Progression add_real_fft(Reduction& reduction, Index length, bool inverse);

/// The kinds that are real on both sides, at their full length.
Reduction trigonometric_reduction(const Transform& transform);

}  // namespace weft::detail::cpu
