// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_SHORT_LINES) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_SHORT_LINES
#undef WEFT_CPU_SIMD_SHORT_LINES
#else
#define WEFT_CPU_SIMD_SHORT_LINES
#endif

#include "cpu/simd/dft.hpp"

// Codelets for lines without gaps that are one butterfly long. A group goes from memory to memory
// without a tile. An inverse is the forward transform between two conjugations.

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

/// Element j of each line goes to `legs[j]`. `factors` multiply the reals as they lie in memory.
template <int Count, class T>
HWY_INLINE void read_lines(Complex<T>* legs, const std::byte* lines, Index stride,
                           Vector<T> factors) {
#pragma GCC unroll 9
  for (int start = 0; start < 2 * Count; start += lanes<T>) {
    const int first = std::min(start, 2 * Count - lanes<T>);
    const std::byte* line = opaque(lines);
    Vector<T> square[lanes<T>];
#pragma GCC unroll 16
    for (int i = 0; i < lanes<T>; ++i, line = opaque(line + stride)) {
      square[i] = hn::Mul(load<T>(line + first * sizeof(T)), factors);
    }
    transpose<T>(square);
#pragma GCC unroll 8
    for (int i = start - first; i < lanes<T>; i += 2)
      legs[(first + i) / 2] = {square[i], square[i + 1]};
  }
}

/// The reverse. `signs` are those of the imaginary parts.
template <int Count, class T>
HWY_INLINE void write_lines(const Complex<T>* legs, std::byte* lines, Index stride,
                            Vector<T> signs) {
#pragma GCC unroll 9
  for (int start = 0; start < 2 * Count; start += lanes<T>) {
    const int first = std::min(start, 2 * Count - lanes<T>);
    Vector<T> square[lanes<T>];
#pragma GCC unroll 8
    for (int i = 0; i < lanes<T>; i += 2) {
      square[i] = legs[(first + i) / 2].re;
      square[i + 1] = hn::Xor(legs[(first + i) / 2].im, signs);
    }
    transpose<T>(square);
    std::byte* line = opaque(lines);
#pragma GCC unroll 16
    for (int i = 0; i < lanes<T>; ++i, line = opaque(line + stride)) {
      store<T>(square[i], line + first * sizeof(T));
    }
  }
}

/// A forward `Untangle` of numbers 0 to `Half`.
template <int Half, class T>
HWY_INLINE void untangle_legs(Complex<T>* legs) {
  constexpr const Circle<T, 2 * Half>& roots = circle<T, 2 * Half>;
#pragma GCC unroll 16
  for (int k = 0; 2 * k < Half; ++k) {
    untangle<T>(legs[k], legs[Half - k],
                {splat((1 - roots.sine[k]) / 2), splat(-roots.cosine[k] / 2)});
  }
  if constexpr (Half % 2 == 0) legs[Half / 2].im = hn::Neg(legs[Half / 2].im);
}

/// With more `Inputs` or `Outputs` than `Radix`, those are the half spectrum of a real line.
template <class T, int Radix, int Inputs, int Outputs>
HWY_INLINE void transform_lines(const LineRun& given, double factor, bool inverse,
                                Lookahead& ahead) {
  Pacer pace(ahead);
  const LineRun lines = given;
  for (Index start = 0; start < lines.count; start += lanes<T>) {
    pace(3 * Radix);
    const Index first = std::min(start, lines.count - lanes<T>);
    const Vector<T> signs = splat(static_cast<T>(inverse ? -0.0 : 0.0));
    const Vector<T> scale = splat(static_cast<T>(factor));
    Complex<T> legs[Inputs];
    read_lines<Inputs>(legs, lines.from + first * lines.from_stride, lines.from_stride,
                       hn::OddEven(hn::Xor(scale, signs), scale));
    if constexpr (Inputs > Radix) {
      legs[0].im = legs[Radix].im = splat(T{0});
      untangle_legs<Radix>(legs);
    }
    Complex<T> results[Outputs];
    dft<Radix, T>(Registers<T>{legs}, Registers<T>{results});
    if constexpr (Outputs > Radix) {
      results[Radix] = results[0];
      untangle_legs<Radix>(results);
    }
    write_lines<Outputs>(results, lines.to + first * lines.to_stride, opaque(lines.to_stride),
                         signs);
  }
}

template <class T, int Radix>
void level_between_lines(const LineRun& lines, double scale, bool inverse, Lookahead& ahead) {
  transform_lines<T, Radix, Radix, Radix>(lines, scale, inverse, ahead);
}

template <class T, int Radix>
void level_between_real_lines(const LineRun& lines, double scale, bool inverse, Lookahead& ahead) {
  inverse ? transform_lines<T, Radix, Radix + 1, Radix>(lines, scale, true, ahead)
          : transform_lines<T, Radix, Radix, Radix + 1>(lines, scale, false, ahead);
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
