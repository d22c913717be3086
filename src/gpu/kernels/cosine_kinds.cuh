#pragma once

#include "fourier_kinds.cuh"

// Cosine and sine transforms of `T::length` points. The maps are linear over the complex numbers,
// so they serve real and complex data alike. With `T::sine`, types II to IV reverse one side and
// alternate the signs of the other.

namespace weft::device {

constexpr double root_two = 1.41421356237309504880;

/// SciPy's weight of an end point.
template <class T, class Value>
__forceinline__ Value weighted(Value value, bool end, double weight) {
  return T::orthogonal && end ? value * Real(weight) : value;
}

template <class Value>
__forceinline__ Value negated_if(bool condition, Value value) {
  return condition ? -value : value;
}

/// Makhoul's order: the even points, then the odd ones backwards.
template <class T>
__forceinline__ Coordinate makhoul(Coordinate m) {
  return m < (T::length + 1) / 2 ? 2 * m : 2 * (T::length - m) - 1;
}

template <class T>
__forceinline__ Coordinate reversed_if_sine(Coordinate k) {
  return T::sine ? T::length - 1 - k : k;
}

/// The spectrum of the even or odd extension.
template <class T>
struct TypeOne : Analysis<T> {
  using Value = typename T::In;
  static constexpr Coordinate half = T::period / 2;

  template <class In>
  __forceinline__ Complex enter(Coordinate m, const In& in) const {
    return this->pack(m, [&](Coordinate p) {
      const Coordinate j = p <= half ? p : T::period - p;
      const bool end = j == 0 || j == half;
      if (!T::sine) return weighted<T>(in(j), end, root_two);
      return end ? Value{} : negated_if(p > half, in(j - 1));
    });
  }
  template <class Out>
  __forceinline__ void leave(Coordinate item, Complex low, Complex high, const Out& out) const {
    this->unpack(item, low, high, [&](Coordinate k, Complex up, Complex down) {
      const bool end = k == 0 || k == half;
      if (!T::sine) {
        out(k, weighted<T>(as<Value>((up + down) * Real(0.5)), end, 1 / root_two));
      } else if (!end) {
        out(k - 1, as<Value>(times_i(up - down) * Real(0.5)));
      }
    });
  }
};

template <class T>
struct TypeTwo : Analysis<T> {
  using Value = typename T::In;

  template <class In>
  __forceinline__ Complex enter(Coordinate m, const In& in) const {
    return this->pack(m, [&](Coordinate p) {
      const Coordinate j = makhoul<T>(p);
      return negated_if(T::sine && j % 2 == 1, in(j));
    });
  }
  template <class Out>
  __forceinline__ void leave(Coordinate item, Complex low, Complex high, const Out& out) const {
    this->unpack(item, low, high, [&](Coordinate k, Complex up, Complex down) {
      const Complex root = T::ShiftRoots::at(this->arguments, k);
      const Complex a = root * up;
      const Complex b = Traits<Value>::complex ? conj(root) * down : conj(a);
      out(reversed_if_sine<T>(k), weighted<T>(as<Value>(a + b), k == 0, 1 / root_two));
      if (k == 0 || 2 * k == T::length) return;
      out(reversed_if_sine<T>(T::length - k), as<Value>(times_i(a - b)));
    });
  }
};

template <class T>
struct TypeThree : Synthesis<T> {
  using Value = typename T::In;

  template <class In>
  __forceinline__ Complex enter(Coordinate m, const In& in) const {
    return this->pack(m, [&](Coordinate k) {
      const Value low = weighted<T>(in(reversed_if_sine<T>(k)), k == 0, root_two);
      const Value high = k == 0 ? Value{} : in(reversed_if_sine<T>(T::length - k));
      const Complex root = conj(T::ShiftRoots::at(this->arguments, k));
      return root * low - times_i(root * high);
    });
  }
  template <class Out>
  __forceinline__ void leave(Coordinate m, Complex z, const Out& out) const {
    this->unpack(m, z, [&](Coordinate p, Value value) {
      const Coordinate j = makhoul<T>(p);
      out(j, negated_if(T::sine && j % 2 == 1, value));
    });
  }
};

template <class T>
struct TypeFour {
  using Value = typename T::In;
  static constexpr bool paired = true;
  const Arguments& arguments;

  template <class In>
  __forceinline__ Complex enter(Coordinate m, const In& in) const {
    const Coordinate j = makhoul<T>(m);
    return T::PackRoots::at(arguments, m) * negated_if(j % 2 == 1, in(reversed_if_sine<T>(j)));
  }
  __forceinline__ static Coordinate partner(Coordinate k) { return T::length - 1 - k; }
  template <class Out>
  __forceinline__ void leave(Coordinate k, Complex low, Complex high, const Out& out) const {
    const Coordinate mirror = partner(k);
    const Complex root = T::ShiftRoots::at(arguments, 2 * k + 1);
    const Complex a = root * low, b = conj(root) * high;
    out(k, negated_if(T::sine && k % 2 == 1, as<Value>(a + b)));
    if (mirror == k) return;
    out(mirror, negated_if(T::sine && mirror % 2 == 1, as<Value>(times_i(a - b))));
  }
};

}  // namespace weft::device
