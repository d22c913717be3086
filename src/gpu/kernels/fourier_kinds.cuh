#pragma once

#include "ends.cuh"

// Every kind of transform is one complex FFT of `size` points between two cheap maps:
//   enter(m, in)          gives input m of the FFT from the kind's inputs `in(j)`;
//   leave(m, z, out)      turns result m into calls of `out(k, value)`;
//   leave(m, z, w, out)   in a `paired` kind, does so for results m < `T::items` and `partner(m)`.

namespace weft::device {

template <class T>
struct Fourier {
  static constexpr bool paired = false;
  const Arguments& arguments;

  template <class In>
  __forceinline__ Complex enter(Coordinate m, const In& in) const {
    return in(m);
  }
  template <class Out>
  __forceinline__ void leave(Coordinate m, Complex z, const Out& out) const {
    out(m, z);
  }
};

/// The spectrum U of a sequence of `T::period` values. A real sequence of even period is packed
/// into half as many complex values.
template <class T>
struct Analysis {
  static constexpr bool paired = true;
  static constexpr bool packed = T::size != T::period;
  const Arguments& arguments;

  template <class Sequence>
  __forceinline__ static Complex pack(Coordinate m, Sequence u) {
    if constexpr (packed) {
      return {u(2 * m), u(2 * m + 1)};
    } else {
      return as<Complex>(u(m));
    }
  }

  __forceinline__ static Coordinate partner(Coordinate k) { return k == 0 ? 0 : T::size - k; }

  /// Of a packed sequence, turns results `k` and `partner(k)` of the FFT into U[k] and U[size - k].
  __forceinline__ void unpack_pair(Coordinate k, Complex& low, Complex& high) const {
    const Complex even = (low + conj(high)) * Real(0.5);
    const Complex odd = times_i(T::PackRoots::at(arguments, k) * (low - conj(high))) * Real(0.5);
    low = even - odd;
    high = conj(even + odd);
  }

  /// Over all items, calls `emit(k, U[k], U[-k])` once for each k up to half the period.
  template <class Emit>
  __forceinline__ void unpack(Coordinate k, Complex low, Complex high, Emit emit) const {
    if constexpr (packed) {
      unpack_pair(k, low, high);
      emit(k, low, conj(low));
      if (2 * k != T::size) emit(T::size - k, high, conj(high));
    } else {
      emit(k, low, high);
    }
  }
};

/// The inverse of `Analysis`.
template <class T>
struct Synthesis {
  static constexpr bool paired = false;
  static constexpr bool packed = T::size != T::period;
  const Arguments& arguments;

  /// Of a packed sequence, inputs `m` and `T::size` - `m` of the FFT.
  template <class Spectrum>
  __forceinline__ void pack_pair(Coordinate m, Spectrum spectrum, Complex& z, Complex& w) const {
    Complex low = spectrum(m), high = conj(spectrum(T::size - m));
    if (m == 0) low.y = high.y = 0;
    const Complex odd = times_i(conj(T::PackRoots::at(arguments, m)) * (low - high));
    z = low + high + odd;
    w = conj(low + high - odd);
  }

  /// For a real sequence, `spectrum(k)` is asked only up to half the period.
  template <class Spectrum>
  __forceinline__ Complex pack(Coordinate m, Spectrum spectrum) const {
    if constexpr (packed) {
      Complex z, unused;
      pack_pair(m, spectrum, z, unused);
      return z;
    } else if constexpr (Traits<typename T::Out>::complex) {
      return spectrum(m);
    } else {
      const bool mirrored = m > T::period / 2;
      const Complex value = spectrum(mirrored ? T::period - m : m);
      return {value.x, m == 0 ? 0 : mirrored ? -value.y : value.y};
    }
  }

  template <class Emit>
  __forceinline__ static void unpack(Coordinate m, Complex z, Emit emit) {
    if constexpr (packed) {
      emit(2 * m, z.x);
      emit(2 * m + 1, z.y);
    } else {
      emit(m, as<typename T::Out>(z));
    }
  }
};

template <class T>
struct RealForward : Analysis<T> {
  template <class In>
  __forceinline__ Complex enter(Coordinate m, const In& in) const {
    return in.pair(2 * m);
  }
  template <class Out>
  __forceinline__ void leave(Coordinate item, Complex low, Complex high, const Out& out) const {
    this->unpack(item, low, high, [&](Coordinate k, Complex value, Complex) { out(k, value); });
  }
};

template <class T>
struct RealBackward : Synthesis<T> {
  template <class In>
  __forceinline__ Complex enter(Coordinate m, const In& in) const {
    return this->pack(m, in);
  }
  template <class Out>
  __forceinline__ void leave(Coordinate m, Complex z, const Out& out) const {
    out.pair(2 * m, z);
  }
};

/// An odd length uses only the first half of the FFT's results.
template <class T>
struct OddRealForward : Fourier<T> {
  template <class In>
  __forceinline__ Complex enter(Coordinate m, const In& in) const {
    return as<Complex>(in(m));
  }
  template <class Out>
  __forceinline__ void leave(Coordinate m, Complex z, const Out& out) const {
    if (m <= T::size / 2) out(m, Complex{z.x, m == 0 ? 0 : z.y});
  }
};

/// Each mode stands for its mirror image too, which would add the same real part.
template <class T>
struct OddRealBackward : Fourier<T> {
  template <class In>
  __forceinline__ Complex enter(Coordinate m, const In& in) const {
    if (m > T::size / 2) return {};
    const Complex mode = in(m);
    return m == 0 ? Complex{mode.x, 0} : mode + mode;
  }
  template <class Out>
  __forceinline__ void leave(Coordinate m, Complex z, const Out& out) const {
    out(m, z.x);
  }
};

}  // namespace weft::device
