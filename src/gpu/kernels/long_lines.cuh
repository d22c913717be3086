#pragma once

#include "ends.cuh"
#include "operations.cuh"

// A line that is too long for the chip goes through several levels, which are Stockham passes whose
// butterflies are the FFTs of a tile. Each line of such a tile is a subline: its number is the
// site's coordinate on the axis. The transform `T` of a level also has:
//   Whole                  the kind of the whole line
//   total, radix, span     the points of all levels, of this one, and of those before it
//   sublines, level_sign   their number, and the sign of this level's exponent
//   enters, leaves         whether this level applies the maps of the kind
// If `total` exceeds `size`, the levels belong to a convolution with a chirp.

namespace weft::device {

/// Numbers the sublines so that a tile holds subline s in its first half and `mirror` - s in its
/// second, as a real transform needs them together.
template <Coordinate sublines, Coordinate mirror>
struct Fold {
  __forceinline__ static Coordinate image(Coordinate subline) {
    return (subline > mirror ? mirror + sublines : mirror) - subline;
  }

  /// Turns a number below half the sublines into a subline, and says whether there is one.
  __forceinline__ static bool place(Coordinate& number, bool second_half) {
    Coordinate subline = number + (mirror + 1) / 2;
    if (subline >= sublines) subline -= sublines;
    const Coordinate other = image(subline);
    number = second_half ? other : subline;
    if (!second_half || other != subline) return true;
    // This one is its own mirror image. An even count has a second such, which takes its place.
    number = subline + sublines / 2;
    return sublines % 2 == 0;
  }

  /// The inverse of `place`: turns a subline into its number, and says whether it is a second half.
  __forceinline__ static bool find(Coordinate& subline) {
    constexpr Coordinate first = (mirror + 1) / 2, half = (sublines + 1) / 2;
    const Coordinate number = subline < first ? subline + sublines - first : subline - first;
    const Coordinate other = sublines - mirror % 2 - number;
    subline = number < half ? number : other < half ? other : 0;
    return number >= half;
  }
};

/// The middle of the convolution with a chirp, whose factors are at the word `table`.
template <int axis, int table>
struct Filter {
  __forceinline__ static Fields<Complex, 1> apply(const Arguments& arguments, const Site& site,
                                                  const Fields<Complex, 1>& field) {
    return {{field.values[0] * fetch(arguments.pointer<Complex>(table) + site.at[axis])}};
  }
};

template <class T>
struct Level {
  using Whole = typename T::Whole;
  static constexpr bool paired = T::leaves && Whole::paired;
  static constexpr bool chirped = T::total != T::size;
  static constexpr Coordinate sublines = T::sublines;
  const Arguments& arguments;

  /// Multiplies by the chirp at point `m` of the whole line, if there is one.
  __forceinline__ static Complex with_chirp(Complex value, Coordinate m) {
    if constexpr (chirped) {
      constexpr Index period = Index{2} * T::size;
      const auto square = static_cast<unsigned long long>(m) * m;
      value = value * oriented<T::sign>(computed_root<period>(square % period));
    }
    return value;
  }

  template <class Line>
  __forceinline__ Complex enter(Coordinate i, const Input<T, Line>& in) const {
    const Coordinate m = in.line.site.at[T::axis] + i * sublines;
    if constexpr (T::enters) {
      if (chirped && m >= T::size) return {};
      return with_chirp(Whole{arguments}.enter(m, in), m);
    } else {
      return in.line.get(Line::linked ? i : m);
    }
  }

  /// Four legs of a butterfly share a computed root.
  __forceinline__ static void twiddle(Complex* values, int thread, Coordinate subline) {
    using Fft = typename T::Fft::Leading;
    constexpr int legs = Fft::radix(0), step = Fft::butterflies(0);
    const auto root = [turn = Index(subline % T::span)](int power) {
      return oriented<T::level_sign>(computed_root<Index(T::span) * T::radix>(turn * power));
    };
    Complex low[4];
#pragma unroll
    for (int leg = 1; leg < 4 && leg < legs; ++leg) low[leg] = root(leg * step);
    Fft::template each_butterfly<0>(values, thread, [&](Complex* value, int number) {
      Complex high;
#pragma unroll
      for (int leg = 0; leg < legs; ++leg) {
        if (leg % 4 == 0) high = root(number + leg * step);
        value[leg] = value[leg] * (leg % 4 == 0 ? high : high * low[leg % 4]);
      }
    });
  }

  template <class Line>
  __forceinline__ void leave(Coordinate k, Complex z, const Output<T, Line>& out) const {
    const Coordinate subline = out.line.site.at[T::axis];
    if constexpr (T::leaves) {
      const Coordinate m = subline + k * sublines;
      if (!chirped || m < T::size) Whole{arguments}.leave(m, with_chirp(z, m), out);
    } else {
      out.line.put(Line::linked ? k : place(subline, k), z);
    }
  }

  /// Where result `k` of a subline waits for the next level.
  __forceinline__ static Coordinate place(Coordinate subline, Coordinate k) {
    return subline / T::span * (T::span * T::radix) + subline % T::span + k * T::span;
  }

  /// Here `m` counts along the whole line.
  __forceinline__ static Coordinate partner(Coordinate m) { return Whole::partner(m); }

  template <class Out>
  __forceinline__ void leave(Coordinate m, Complex low, Complex high, const Out& out) const {
    Whole{arguments}.leave(m, with_chirp(low, m), with_chirp(high, partner(m)), out);
  }
};

}  // namespace weft::device
