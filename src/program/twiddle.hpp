#pragma once

// Twiddle factors along a line too long for a table, which are computed where they are needed. The
// GPU kernels compile this file too.

namespace weft::detail {

/// As an angle, it counts 2^-64 turns, and so wraps round as angles do.
using Word = unsigned long long;

inline Word high_product(Word a, Word b) {
#ifdef __CUDACC__
  return __umul64hi(a, b);
#else
  __extension__ using Wide = unsigned __int128;
  return static_cast<Word>(static_cast<Wide>(a) * b >> 64);
#endif
}

/// A part of a turn, in 192 bits.
struct Turns {
  Word high = 0;
  Word middle = 0;
  Word low = 0;

  /// The angle of `a` × `b` of them, good to its last bit or two for any factors.
  Word times(long long a, long long b) const {
    const Word u = a < 0 ? -a : a;
    const Word v = b < 0 ? -b : b;
    const Word carried = high_product(low, u);
    const Word fine = middle * u + carried;
    const Word coarse = high * u + high_product(middle, u) + (fine < carried ? 1 : 0);
    const Word angle = coarse * v + high_product(fine, v);
    return (a < 0) == (b < 0) ? angle : -angle;
  }
};

/// At position p, the sum of `weight(m)` × exp(i `angle(m)`) over the m from `lowest` to `highest`
/// that equal p modulo `length`. Where there is no such m, the result is zero whatever was there.
struct Twiddle {
  /// Beyond this distance from its middle, a ramp of the window is 0 or 1 in double precision.
  static constexpr double ramp_reach = 6.2;

  long long length = 1;
  long long lowest = 0;
  long long highest = 0;
  /// A multiple of `length` that puts each position at or below its first m.
  long long base = 0;

  Turns rate;
  long long slope = 0;
  long long shift = 0;
  Word start = 0;

  /// The m below it change their sign.
  long long negated = 0;
  /// The m from it on are multiplied by i.
  long long turned = 1LL << 62;
  /// Two single terms with a weight of their own, or -1.
  long long edges[2] = {-1, -1};
  double edge_weight = 1;
  /// Unless `steepness` is 0, a window with Gaussian ramps, whose middles are `rise` and `fall`.
  double steepness = 0;
  double rise = 0;
  double fall = 0;

  bool rotates() const { return slope != 0 || shift != 0 || start != 0 || turned <= highest; }
  Word angle(long long m) const { return start + rate.times(m, slope * m + shift); }

  /// How far m lies inside the window.
  double depth(long long m) const {
    const double after_rise = static_cast<double>(m) - rise;
    const double before_fall = fall - static_cast<double>(m);
    return steepness * (after_rise < before_fall ? after_rise : before_fall);
  }

  /// `erfc` is the device's own.
  template <class Real>
  Real weight(long long m, Real (*erfc)(Real)) const {
    if (steepness != 0) return depth(m) < ramp_reach ? erfc(static_cast<Real>(-depth(m))) / 2 : 1;
    const auto size = static_cast<Real>(m == edges[0] || m == edges[1] ? edge_weight : 1);
    return m < negated ? -size : size;
  }
};

}  // namespace weft::detail
