#pragma once

#include "roots.cuh"

// What lies between a stored line and the full-length line of a transform: zero padding,
// truncation, scaling and twiddle factors. A transform `T` has:
//   In, Out                   the values of its two sides
//   InWindow, OutWindow       which of them are stored
//   scale                     the word of its factor, or -1
//   twiddle_axis (or -1), twiddle_length, twiddle_origin (a word), sign

namespace weft::device {

/// `count` of `length` points are stored: the first or, if it `wraps`, the lowest frequencies.
/// The one at `nyquist` is stored as zero.
template <Coordinate length, Coordinate count, bool wraps, Coordinate nyquist>
struct Window {
  static constexpr Coordinate size = count;
  static constexpr bool whole = count == length;

  __forceinline__ static bool holds(Coordinate k) {
    return whole || (wraps ? k <= count / 2 || length - k <= (count - 1) / 2 : k < count);
  }
  __forceinline__ static Coordinate position(Coordinate k) {
    return !whole && wraps && k > count / 2 ? k - (length - count) : k;
  }
  __forceinline__ static bool zero(Coordinate k) { return nyquist >= 0 && k == nyquist; }
};

template <class T, class Line>
struct Input {
  using Stored = typename T::InWindow;
  const Line& line;

  __forceinline__ typename T::In operator()(Coordinate k) const {
    if (!Stored::holds(k) || Stored::zero(k)) return {};
    return as<typename T::In>(line.get(Stored::position(k)));
  }

  /// Real points `k` and `k + 1`, for an even `k`.
  __forceinline__ Complex pair(Coordinate k) const {
    if constexpr (Line::pairs) {
      return Stored::holds(k) ? line.get_pair(k) : Complex{};
    } else {
      return {(*this)(k), (*this)(k + 1)};
    }
  }
};

template <class T, class Line>
struct Output {
  using Stored = typename T::OutWindow;
  const Arguments& arguments;
  const Line& line;

  template <class Value>
  __forceinline__ Value scaled(Value value) const {
    if constexpr (T::scale >= 0) value = value * arguments.real(T::scale);
    return value;
  }

  __forceinline__ void operator()(Coordinate k, typename T::Out value) const {
    if (!Stored::holds(k)) return;
    const Coordinate position = Stored::position(k);
    if constexpr (T::twiddle_axis >= 0) {
      const Index j = arguments.integer(T::twiddle_origin) + line.site.at[T::twiddle_axis];
      const Index turn = static_cast<unsigned long long>(j * position) % T::twiddle_length;
      value = value * oriented<T::sign>(computed_root<T::twiddle_length>(turn));
    }
    line.put(position, Stored::zero(k) ? typename T::Out{} : scaled(value));
  }

  __forceinline__ void pair(Coordinate k, Complex values) const {
    if constexpr (Line::pairs) {
      if (Stored::holds(k)) line.put_pair(k, scaled(values));
    } else {
      (*this)(k, values.x);
      (*this)(k + 1, values.y);
    }
  }
};

template <class T, class Line>
__forceinline__ Input<T, Line> input_of(const Line& line) {
  return {line};
}

template <class T, class Line>
__forceinline__ Output<T, Line> output_of(const Arguments& arguments, const Line& line) {
  return {arguments, line};
}

}  // namespace weft::device
