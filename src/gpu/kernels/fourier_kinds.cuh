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

  /// Over all items, calls `emit(k, U[k], U[-k])` once for each k up to half the period.
  template <class Emit>
  __forceinline__ void unpack(Coordinate k, Complex low, Complex high, Emit emit) const {
    if constexpr (packed) {
      const Complex even = (low + conj(high)) * Real(0.5);
      const Complex odd = times_i(T::PackRoots::at(arguments, k) * (low - conj(high))) * Real(0.5);
      emit(k, even - odd, conj(even - odd));
      if (2 * k != T::size) emit(T::size - k, conj(even + odd), even + odd);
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

  /// For a real sequence, `spectrum(k)` is asked only up to half the period.
  template <class Spectrum>
  __forceinline__ Complex pack(Coordinate m, Spectrum spectrum) const {
    if constexpr (packed) {
      Complex low = spectrum(m), high = conj(spectrum(T::size - m));
      if (m == 0) low.y = high.y = 0;
      return low + high + times_i(conj(T::PackRoots::at(arguments, m)) * (low - high));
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
    if constexpr (Analysis<T>::packed) {
      return in.pair(2 * m);
    } else {
      return as<Complex>(in(m));
    }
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
    if constexpr (Synthesis<T>::packed) {
      out.pair(2 * m, z);
    } else {
      out(m, z.x);
    }
  }
};

}  // namespace weft::device
