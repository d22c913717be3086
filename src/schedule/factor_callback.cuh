#pragma once

// Follows factor.cuh in the source of a CUDA callback.

namespace weft::detail {

template <class Real>
struct Phasor {
  Real x;
  Real y;
};

template <class Real>
__forceinline__ Real device_erfc(Real x) {
  return erfc(x);
}

/// Whole quarter turns are taken out first, which keeps the digits of the rest.
template <class Real>
__forceinline__ Phasor<Real> phasor_of(Word angle) {
  const Word quarters = (angle + (Word{1} << 61)) >> 62;
  const Real rest = Real(static_cast<long long>(angle - (quarters << 62))) * Real(0x1p-63);
  Phasor<Real> root;
  if constexpr (sizeof(Real) == sizeof(float)) {
    sincospif(rest, &root.y, &root.x);
  } else {
    sincospi(rest, &root.y, &root.x);
  }
  if (quarters & 1) root = {-root.y, root.x};
  return quarters & 2 ? Phasor<Real>{-root.x, -root.y} : root;
}

/// `words` are the bytes of a `Factor`. A real `To` takes the real part.
template <class Real, class To, class From>
__forceinline__ To multiplied(const Word* words, From value, long long position) {
  Factor factor;
  memcpy(&factor, words, sizeof factor);
  long long m = factor.base + position;
  if (m < factor.lowest) m += factor.length;
  if (m > factor.highest) return {};
  Phasor<Real> by{0, 0};
#pragma unroll 1
  do {
    const Real weight = factor.weight(m, device_erfc<Real>);
    const Phasor<Real> root =
        factor.rotates() ? phasor_of<Real>(factor.angle(m)) : Phasor<Real>{1, 0};
    by = {by.x + weight * root.x, by.y + weight * root.y};
  } while (factor.highest - factor.lowest >= factor.length &&
           (m += factor.length) <= factor.highest);
  if constexpr (sizeof(From) == sizeof(Real)) {
    return {value * by.x, value * by.y};
  } else if constexpr (sizeof(To) == sizeof(Real)) {
    return value.x * by.x - value.y * by.y;
  } else {
    return {value.x * by.x - value.y * by.y, value.x * by.y + value.y * by.x};
  }
}

}  // namespace weft::detail
