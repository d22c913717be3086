// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_DFT) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_DFT
#undef WEFT_CPU_SIMD_DFT
#else
#define WEFT_CPU_SIMD_DFT
#endif

#include <numbers>
#include <numeric>

#include "cpu/simd/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

/// cos and sin of 2πk / N, at compile time.
template <class T, int N>
struct Circle {
  T cosine[N]{};
  T sine[N]{};

  constexpr Circle() {
    for (int k = 0; k < N; ++k) {
      const long double angle = 2 * std::numbers::pi_v<long double> * (2 * k > N ? k - N : k) / N;
      long double sums[2] = {0, 0};
      long double term = 1;
      for (int power = 0; power < 40; ++power) {
        sums[power % 2] += power % 4 < 2 ? term : -term;
        term *= angle / (power + 1);
      }
      cosine[k] = static_cast<T>(sums[0]);
      sine[k] = static_cast<T>(sums[1]);
    }
  }
};

template <class T, int N>
constexpr Circle<T, N> circle{};

/// x times exp(-2πi k / N), where k is a constant once the loops are unrolled.
template <int N, class T>
HWY_INLINE Complex<T> turn(Complex<T> x, int k) {
  if (k == 0) return x;
  if (4 * k == N) return {x.im, hn::Neg(x.re)};
  const Vector<T> sine = splat(circle<T, N>.sine[k]);
  if (8 * k == N) return scaled<T>({hn::Add(x.re, x.im), hn::Sub(x.im, x.re)}, sine);
  if (8 * k == 3 * N) {
    return {hn::Mul(hn::Sub(x.im, x.re), sine),
            hn::Mul(hn::Add(x.re, x.im), splat(circle<T, N>.cosine[k]))};
  }
  return multiply<T>(x, {splat(circle<T, N>.cosine[k]), splat(-circle<T, N>.sine[k])});
}

/// a - ib and a + ib.
template <class T>
HWY_INLINE void cross(Complex<T> a, Complex<T> b, Complex<T>& minus, Complex<T>& plus) {
  minus = {hn::Add(a.re, b.im), hn::Sub(a.im, b.re)};
  plus = {hn::Sub(a.re, b.im), hn::Add(a.im, b.re)};
}

template <class T>
HWY_INLINE Complex<T> add_scaled(Complex<T> sum, Complex<T> x, T factor) {
  return {hn::MulAdd(x.re, splat(factor), sum.re), hn::MulAdd(x.im, splat(factor), sum.im)};
}

template <int N, class T>
HWY_INLINE void odd_dft(Complex<T>* x) {
  constexpr int half = N / 2;
  const Complex<T> first = x[0];
  Complex<T> sums[half];
  Complex<T> differences[half];
#pragma GCC unroll 8
  for (int j = 0; j < half; ++j) {
    sums[j] = add(x[j + 1], x[N - 1 - j]);
    differences[j] = subtract(x[j + 1], x[N - 1 - j]);
    x[0] = add(x[0], sums[j]);
  }
#pragma GCC unroll 8
  for (int k = 1; k <= half; ++k) {
    Complex<T> even = add_scaled(first, sums[0], circle<T, N>.cosine[k]);
    Complex<T> odd = scaled(differences[0], splat(circle<T, N>.sine[k]));
#pragma GCC unroll 8
    for (int j = 1; j < half; ++j) {
      even = add_scaled(even, sums[j], circle<T, N>.cosine[(j + 1) * k % N]);
      odd = add_scaled(odd, differences[j], circle<T, N>.sine[(j + 1) * k % N]);
    }
    cross(even, odd, x[k], x[N - k]);
  }
}

/// For 1, 2, 4 and odd primes.
template <int N, class T>
HWY_INLINE void small_dft(Complex<T>* x) {
  if constexpr (N == 2) {
    const Complex<T> sum = add(x[0], x[1]);
    x[1] = subtract(x[0], x[1]);
    x[0] = sum;
  } else if constexpr (N == 4) {
    const Complex<T> even = add(x[0], x[2]);
    const Complex<T> low = subtract(x[0], x[2]);
    const Complex<T> odd = add(x[1], x[3]);
    cross(low, subtract(x[1], x[3]), x[1], x[3]);
    x[0] = add(even, odd);
    x[2] = subtract(even, odd);
  } else if constexpr (N > 1) {
    odd_dft<N>(x);
  }
}

/// The length of the first of the two rounds of small transforms in a DFT of length n.
constexpr int first_round(int n) {
  for (const int factor : {4, 5, 3}) {
    if (n % factor == 0) return factor;
  }
  return n;
}

/// The forward DFT from `source.get(j)` to `sink.put(k, value)`. It reads as late and writes as
/// early as it can, to spare registers, but reads everything before it writes.
template <int N, class T, class Source, class Sink>
HWY_INLINE void dft(const Source& source, const Sink& sink) {
  constexpr int rows = first_round(N);
  constexpr int columns = N / rows;
  // Coprime rounds need no factors between them, by Good's mapping.
  constexpr bool coprime = std::gcd(rows, columns) == 1;
  Complex<T> middle[rows][columns];
#pragma GCC unroll 16
  for (int column = 0; column < columns; ++column) {
    Complex<T> x[rows];
#pragma GCC unroll 16
    for (int j = 0; j < rows; ++j) {
      x[j] = source.get((j * columns + column * (coprime ? rows : 1)) % N);
    }
    small_dft<rows>(x);
#pragma GCC unroll 16
    for (int row = 0; row < rows; ++row) {
      middle[row][column] = coprime ? x[row] : turn<N>(x[row], row * column);
    }
  }
#pragma GCC unroll 16
  for (int row = 0; row < rows; ++row) {
    small_dft<columns>(middle[row]);
#pragma GCC unroll 16
    for (int k = row; k < N; k += rows) sink.put(k, middle[row][coprime ? k % columns : k / rows]);
  }
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
