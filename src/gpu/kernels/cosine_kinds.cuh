#pragma once

#include "fourier_kinds.cuh"

// The kinds that are real on both sides, as the sum that `KindReduction` describes. `T::From` and
// `T::To` are its two sides. The maps are linear over the complex numbers, so they serve real and
// complex data.

namespace weft::device {

template <class Value>
__forceinline__ Value negated_if(bool condition, Value value) {
  return condition ? -value : value;
}

/// A `ReducedSide` `S`, by coordinates: position 0 is coordinate `S::start`, plus `S::shift`
/// quarters. Its second segment starts at position `S::split`.
template <class S>
struct Reduced {
  static constexpr int shift = S::shift;

  __forceinline__ static bool holds(Coordinate coordinate) {
    return coordinate >= S::start && coordinate < S::start + S::count;
  }

  /// Where the FFT's point `slot` lies, if the side has it.
  __forceinline__ static Coordinate of_slot(Coordinate slot, Coordinate period) {
    return S::start < 0 && slot >= S::start + period ? slot - period : slot;
  }

  __forceinline__ static Coordinate index(Coordinate coordinate) {
    const Coordinate position = coordinate - S::start;
    return position < S::split ? S::first_index + position * S::first_step
                               : S::second_index + (position - S::split) * S::second_step;
  }

  template <class Value>
  __forceinline__ static Value weighted(Coordinate coordinate, Value value) {
    const Coordinate position = coordinate - S::start;
    const bool edge = position == S::first_edge || position == S::second_edge;
    if (S::edge_weight != 1 && edge) value = value * Real(S::edge_weight);
    return negated_if(S::negated > 0 && position < S::negated, value);
  }

  template <class In>
  __forceinline__ static auto get(const In& in, Coordinate coordinate) {
    return weighted(coordinate, in(index(coordinate)));
  }

  template <class In>
  __forceinline__ static auto get_or_zero(const In& in, Coordinate coordinate) {
    return holds(coordinate) ? get(in, coordinate) : decltype(in(0)){};
  }

  template <class Out, class Value>
  __forceinline__ static void put(const Out& out, Coordinate coordinate, Value value) {
    out(index(coordinate), weighted(coordinate, value));
  }
};

/// From the sums with exp(-iθ) and exp(iθ) at one frequency: the result there, or at its mirror
/// image about half the period.
template <class T>
__forceinline__ typename T::Out cosine_or_sine(Complex minus, Complex plus, bool mirrored) {
  return as<typename T::Out>(T::sine != mirrored ? times_i(minus - plus) : minus + plus);
}

/// Whole output frequencies: the spectrum of the points, turned if those are shifted.
template <class T>
struct ToWholeModes : Analysis<T> {
  using From = Reduced<typename T::From>;
  using To = Reduced<typename T::To>;

  template <class In>
  __forceinline__ Complex enter(Coordinate m, const In& in) const {
    return this->pack(m, [&](Coordinate slot) {
      if (From::shift == 0) return From::get_or_zero(in, slot);
      return From::get(in, From::of_slot(slot, T::period));
    });
  }

  template <class Out>
  __forceinline__ void leave(Coordinate item, Complex low, Complex high, const Out& out) const {
    this->unpack(item, low, high, [&](Coordinate k, Complex up, Complex down) {
      if constexpr (From::shift > 0) {
        const Complex root = T::ShiftRoots::at(this->arguments, k);
        up = root * up;
        down = Traits<typename T::In>::complex ? conj(root) * down : conj(up);
        if (2 * k != T::period && To::holds(T::period - k)) {
          To::put(out, T::period - k, cosine_or_sine<T>(up, down, true));
        }
      }
      if (To::holds(k)) To::put(out, k, cosine_or_sine<T>(up, down, false));
    });
  }
};

/// The transpose of that. Frequency 0 stands for no mirror image, so it counts twice.
template <class T>
struct FromWholeModes : Synthesis<T> {
  using From = Reduced<typename T::From>;
  using To = Reduced<typename T::To>;

  template <class In>
  __forceinline__ Complex enter(Coordinate m, const In& in) const {
    return this->pack(m, [&](Coordinate k) {
      const auto low = From::get(in, T::sine ? T::period - k : k);
      const auto high = From::get_or_zero(in, T::sine ? k : T::period - k);
      const Complex root = conj(T::ShiftRoots::at(this->arguments, k));
      return root * (k == 0 ? low + low : low) - times_i(root * high);
    });
  }

  template <class Out>
  __forceinline__ void leave(Coordinate m, Complex z, const Out& out) const {
    this->unpack(m, z, [&](Coordinate slot, typename T::Out value) {
      To::put(out, To::of_slot(slot, T::period), value);
    });
  }
};

/// Output frequencies k + 1/2, for which a point changes its sign with each period.
template <class T>
struct ToHalfModes {
  using From = Reduced<typename T::From>;
  using To = Reduced<typename T::To>;
  static constexpr bool paired = true;

  const Arguments& arguments;

  template <class In>
  __forceinline__ Complex enter(Coordinate m, const In& in) const {
    const Coordinate coordinate = From::of_slot(m, T::period);
    return T::PackRoots::at(arguments, m) * negated_if(coordinate != m, From::get(in, coordinate));
  }

  __forceinline__ static Coordinate partner(Coordinate k) { return T::period - 1 - k; }

  template <class Out>
  __forceinline__ void leave(Coordinate k, Complex low, Complex high, const Out& out) const {
    const Complex root = T::ShiftRoots::at(arguments, 2 * k + 1);
    const Complex minus = root * low, plus = conj(root) * high;
    To::put(out, k, cosine_or_sine<T>(minus, plus, false));
    if (partner(k) != k) To::put(out, partner(k), cosine_or_sine<T>(minus, plus, true));
  }
};

/// Half-complex and Hartley results: index k and its mirror image hold the cosine sum and the sine
/// sum of frequency k, or mixtures of the two.
template <class T>
struct ToModeParts : Analysis<T> {
  using To = Reduced<typename T::To>;

  template <class In>
  __forceinline__ Complex enter(Coordinate m, const In& in) const {
    return this->pack(m, [&](Coordinate slot) { return in(slot); });
  }

  template <class Out>
  __forceinline__ void leave(Coordinate item, Complex low, Complex high, const Out& out) const {
    this->unpack(item, low, high, [&](Coordinate k, Complex up, Complex down) {
      constexpr Real half = T::hartley ? Real(0.5) : T::gain / 2;
      const auto cosine = as<typename T::Out>(up + down) * half;
      const auto sine = as<typename T::Out>(times_i(up - down)) * half;
      To::put(out, k, T::hartley ? cosine + sine : cosine);
      if (k > 0 && 2 * k < T::period)
        To::put(out, T::period - k, T::hartley ? cosine - sine : -sine);
    });
  }
};

/// From half-complex input.
template <class T>
struct FromModeParts : Synthesis<T> {
  using From = Reduced<typename T::From>;

  template <class In>
  __forceinline__ Complex enter(Coordinate m, const In& in) const {
    return this->pack(m, [&](Coordinate k) {
      const bool mirrored = 2 * k > T::period;
      const Coordinate low = mirrored ? T::period - k : k;
      const Complex real = as<Complex>(From::get(in, low));
      if (low == 0 || 2 * low == T::period) return real * Real(T::gain);
      const Complex imaginary = times_i(as<Complex>(From::get(in, T::period - low)));
      return (real + negated_if(mirrored, imaginary)) * (T::gain / 2);
    });
  }

  template <class Out>
  __forceinline__ void leave(Coordinate m, Complex z, const Out& out) const {
    this->unpack(m, z, [&](Coordinate slot, typename T::Out value) { out(slot, value); });
  }
};

}  // namespace weft::device
