// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_ODD_LEVELS) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_ODD_LEVELS
#undef WEFT_CPU_SIMD_ODD_LEVELS
#else
#define WEFT_CPU_SIMD_ODD_LEVELS
#endif

#include "cpu/simd/transfer.hpp"

// The butterflies of an `OddLevel`. They add up their terms directly, so one kernel serves every
// odd radix.

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

/// Calls `put(q, sum)` for `Count` rows of the matrix from row `q` on.
template <int Count, class T, class Put>
HWY_INLINE void sum_rows(const OddLevel& level, int q, Vector<T> first, const Complex<T>* terms,
                         const Put& put) {
  const Index pitch = 2 * Index{level.pairs};
  const T* root = static_cast<const T*>(level.matrix) + q * pitch;
  Complex<T> sums[Count];
#pragma GCC unroll 4
  for (int i = 0; i < Count; ++i) sums[i] = {first, splat(T{0})};
  for (int t = 0; t < level.pairs; ++t, root += 2) {
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) {
      sums[i].re = hn::MulAdd(terms[t].re, splat(root[i * pitch]), sums[i].re);
      sums[i].im = hn::MulAdd(terms[t].im, splat(root[i * pitch + 1]), sums[i].im);
    }
  }
#pragma GCC unroll 4
  for (int i = 0; i < Count; ++i) put(q + i, sums[i]);
}

/// The same for all rows.
template <class T, class Put>
HWY_INLINE void sum_all_rows(const OddLevel& level, Vector<T> first, const Complex<T>* terms,
                             const Put& put) {
  int q = 0;
  for (; q + 4 <= level.pairs; q += 4) sum_rows<4, T>(level, q, first, terms, put);
  if (level.pairs - q == 3) sum_rows<3, T>(level, q, first, terms, put);
  if (level.pairs - q == 2) sum_rows<2, T>(level, q, first, terms, put);
  if (level.pairs - q == 1) sum_rows<1, T>(level, q, first, terms, put);
}

template <class T>
HWY_INLINE Complex<T> sum_and_difference(Vector<T> a, Vector<T> b) {
  return {hn::Add(a, b), hn::Sub(a, b)};
}

// The real parts of the legs, and their imaginary parts, each give half a spectrum.
template <class T>
void complex_level_in_group(std::byte* group, const OddLevel& given, const Cell* cells,
                            Lookahead& ahead) {
  Pacer pace(ahead);
  const OddLevel level = given;
  const int radix = 2 * level.pairs + 1;
  for (Index j = 0; j < level.count; ++j) {
    pace(radix);
    std::byte* data = group + cells[j];
    const Complex<T> first = load_cells<T>(data);
    Complex<T> total = first;
    Complex<T> terms[2][max_odd_radix / 2];
    for (int t = 0; t < level.pairs; ++t) {
      const Complex<T> low = load_cells<T>(data + (t + 1) * level.block_bytes);
      const Complex<T> high = load_cells<T>(data + (radix - t - 1) * level.block_bytes);
      terms[0][t] = sum_and_difference<T>(low.re, high.re);
      terms[1][t] = sum_and_difference<T>(low.im, high.im);
      total = {hn::Add(total.re, terms[0][t].re), hn::Add(total.im, terms[1][t].re)};
    }
    store_cells(total, data);
    Complex<T> of_reals[max_odd_radix / 2];
    sum_all_rows<T>(level, first.re, terms[0],
                    [&](int q, Complex<T> sum) HWY_ATTR { of_reals[q] = sum; });
    sum_all_rows<T>(level, first.im, terms[1],
                    [&](int q, Complex<T> b) HWY_ATTR WEFT_INLINE_LAMBDA {
                      const Complex<T> a = of_reals[q];
                      store_cells<T>({hn::Sub(a.re, b.im), hn::Add(b.re, a.im)},
                                     data + (q + 1) * level.block_bytes);
                      store_cells<T>({hn::Add(a.re, b.im), hn::Sub(b.re, a.im)},
                                     data + (radix - q - 1) * level.block_bytes);
                    });
  }
}

/// `get(q)` and `put(q, value)` serve pair q: legs q + 1 and radix - q - 1 of the real side, or
/// number q + 1 of the other, with its twiddle `twiddle(q)`. Returns what becomes of `first`.
template <bool Inverse, class T, class Get, class Put, class Twiddle>
HWY_INLINE Vector<T> real_butterfly(const OddLevel& level, Vector<T> first, const Get& get,
                                    const Put& put, const Twiddle& twiddle) {
  const auto fold = [](Complex<T> x)
                        HWY_ATTR WEFT_INLINE_LAMBDA { return sum_and_difference<T>(x.re, x.im); };
  Complex<T> terms[max_odd_radix / 2];
  Vector<T> total = first;
  for (int q = 0; q < level.pairs; ++q) {
    terms[q] = Inverse ? multiply<T>(get(q), twiddle(q)) : fold(get(q));
    total = hn::Add(total, terms[q].re);
  }
  sum_all_rows<T>(level, first, terms, [&](int q, Complex<T> sum) HWY_ATTR WEFT_INLINE_LAMBDA {
    put(q, Inverse ? fold(sum) : multiply<T>(sum, twiddle(q)));
  });
  return total;
}

template <class T, bool Inverse>
void real_level_in_group(std::byte* group, const OddLevel& given, const Cell* cells,
                         Lookahead& ahead) {
  Pacer pace(ahead);
  const OddLevel level = given;
  const T* twiddles = static_cast<const T*>(level.twiddles);
  for (Index j = 0; j < level.count; ++j, twiddles += 2 * level.pairs) {
    pace(level.pairs + 1);
    std::byte* first = group + cells[j];
    std::byte* second = first + level.block_bytes;
    const Vector<T> total = real_butterfly<Inverse, T>(
        level, load<T>(first),
        [&](int q) HWY_ATTR { return load_cells<T>(second + q * level.block_bytes); },
        [&](int q, Complex<T> x) HWY_ATTR { store_cells(x, second + q * level.block_bytes); },
        [&](int q)
            HWY_ATTR { return Complex<T>(splat(twiddles[2 * q]), splat(twiddles[2 * q + 1])); });
    store_cells<T>({total, splat(T{0})}, first);
  }
}

template <class T, bool Inverse>
void real_level_in_line(std::byte* reals, Index leg_bytes, std::byte* blocks, const OddLevel& given,
                        const std::complex<double>* coarse) {
  constexpr Index step = 2 * vector_bytes<T>;
  const OddLevel level = given;
  const auto* fine = static_cast<const std::byte*>(level.twiddles);
  std::complex<T> factors[max_odd_radix / 2];
  std::copy_n(coarse, level.pairs, factors);
  const auto twiddle = [&](int q) HWY_ATTR {
    return multiply<T>(load_cells<T>(fine + q * step),
                       {splat(factors[q].real()), splat(factors[q].imag())});
  };
  const auto leg = [&](int t) { return reals + t * leg_bytes; };
  const auto block = [&](int q) { return blocks + q * level.block_bytes; };
  const auto read = [&](int t) HWY_ATTR { return reorder<T, true>(load<T>(leg(t))); };
  const auto write = [&](int t, Vector<T> x) HWY_ATTR { store<T>(reorder<T, false>(x), leg(t)); };
  for (Index j = 0; j < level.count; j += lanes<T>) {
    if constexpr (Inverse) {
      write(0, real_butterfly<true, T>(
                   level, load_elements<T>(block(0)).re,
                   [&](int q) HWY_ATTR { return load_elements<T>(block(q + 1)); },
                   [&](int q, Complex<T> x) HWY_ATTR {
                     write(q + 1, x.re);
                     write(2 * level.pairs - q, x.im);
                   },
                   twiddle));
    } else {
      const Vector<T> total = real_butterfly<false, T>(
          level, read(0),
          [&](int q) HWY_ATTR { return Complex<T>(read(q + 1), read(2 * level.pairs - q)); },
          [&](int q, Complex<T> x) HWY_ATTR { store_elements(x, block(q + 1)); }, twiddle);
      store_elements(Complex<T>(total, splat(T{0})), block(0));
    }
    reals += vector_bytes<T>;
    blocks += step;
    fine += level.pairs * step;
  }
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
