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

// Indices and factors here are constants once the loops are unrolled. A real factor is not applied
// when it arises, but waits for an addition that can take it for free.

/// a + factor * b.
template <class T>
HWY_INLINE Vector<T> add_times(Vector<T> a, Vector<T> b, T factor) {
  if (factor == 1) return hn::Add(a, b);
  if (factor == -1) return hn::Sub(a, b);
  return factor > 0 ? hn::MulAdd(b, splat(factor), a) : hn::NegMulAdd(b, splat(-factor), a);
}

template <class T>
HWY_INLINE Complex<T> plus(Complex<T> a, Complex<T> b, T factor) {
  return {add_times(a.re, b.re, factor), add_times(a.im, b.im, factor)};
}

/// a + i * factor * b.
template <class T>
HWY_INLINE Complex<T> plus_i(Complex<T> a, Complex<T> b, T factor) {
  return {add_times(a.re, b.im, -factor), add_times(a.im, b.re, factor)};
}

/// x times exp(-2πi k / N), but for `turn_factor`.
template <int N, class T>
HWY_INLINE Complex<T> turn(Complex<T> x, int k) {
  if (k == 0 || 2 * k == N) return x;
  if (4 * k == N) return {x.im, hn::Neg(x.re)};
  const T tangent = circle<T, N>.sine[k] / circle<T, N>.cosine[k];
  return plus_i(x, x, -tangent);
}

template <int N, class T>
HWY_INLINE T turn_factor(int k) {
  return 4 * k == N ? 1 : circle<T, N>.cosine[k];
}

template <int N, class T, class Factors>
HWY_INLINE void odd_dft(Complex<T>* x, const Factors& factor) {
  constexpr int half = N / 2;
  constexpr const Circle<T, N>& roots = circle<T, N>;
  const Complex<T> first = x[0];
  Complex<T> sums[half];
  Complex<T> differences[half];
#pragma GCC unroll 8
  for (int j = 1; j <= half; ++j) {
    sums[j - 1] = plus(x[j], x[N - j], factor(N - j) / factor(j));
    differences[j - 1] = plus(x[j], x[N - j], -factor(N - j) / factor(j));
    x[0] = plus(x[0], sums[j - 1], factor(j));
  }
#pragma GCC unroll 8
  for (int k = 1; k <= half; ++k) {
    Complex<T> even = plus(first, sums[0], factor(1) * roots.cosine[k]);
    Complex<T> odd = differences[0];
    const T odd_factor = factor(1) * roots.sine[k];
#pragma GCC unroll 8
    for (int j = 2; j <= half; ++j) {
      even = plus(even, sums[j - 1], factor(j) * roots.cosine[j * k % N]);
      odd = plus(odd, differences[j - 1], factor(j) * roots.sine[j * k % N] / odd_factor);
    }
    x[k] = plus_i(even, odd, -odd_factor);
    x[N - k] = plus_i(even, odd, odd_factor);
  }
}

/// Of the terms `factor(j) * x[j]`, where `factor(0)` is 1. For 1, 2, 4 and odd primes.
template <int N, class T, class Factors>
HWY_INLINE void small_dft(Complex<T>* x, const Factors& factor) {
  if constexpr (N == 2) {
    const Complex<T> sum = plus(x[0], x[1], factor(1));
    x[1] = plus(x[0], x[1], -factor(1));
    x[0] = sum;
  } else if constexpr (N == 4) {
    const Complex<T> even = plus(x[0], x[2], factor(2));
    const Complex<T> low = plus(x[0], x[2], -factor(2));
    const Complex<T> odd = plus(x[1], x[3], factor(3) / factor(1));
    const Complex<T> high = plus(x[1], x[3], -factor(3) / factor(1));
    x[0] = plus(even, odd, factor(1));
    x[1] = plus_i(low, high, -factor(1));
    x[2] = plus(even, odd, -factor(1));
    x[3] = plus_i(low, high, factor(1));
  } else if constexpr (N > 1) {
    odd_dft<N>(x, factor);
  }
}

/// What `turn` leaves out for each multiple of `step`.
template <int N, class T>
struct TurnFactors {
  int step;

  HWY_INLINE T operator()(int j) const { return turn_factor<N, T>(step * j); }
};

/// The length of the second of the two rounds of transforms in a DFT of length n, which
/// `small_dft` must take. It is 1 if that takes n itself.
constexpr int second_round(int n) {
  for (const int factor : {4, 3, 5, 2}) {
    if (n % factor == 0 && n != 4 && n > factor && std::gcd(factor, n / factor) == 1) return factor;
  }
  for (const int factor : {4, 3, 5}) {
    if (n % factor == 0 && n > factor) return factor;
  }
  return 1;
}

/// Terms `first`, `first + step` and so on of a source, modulo N.
template <int N, class Source>
struct Decimated {
  const Source& source;
  int first;
  int step;

  HWY_INLINE auto get(int j) const { return source.get((first + j * step) % N); }
};

template <class T>
struct Registers {
  Complex<T>* values;

  HWY_INLINE Complex<T> get(int j) const { return values[j]; }
  HWY_INLINE void put(int k, Complex<T> value) const { values[k] = value; }
};

/// The forward DFT from `source.get(j)` to `sink.put(k, value)`. It reads as late and writes as
/// early as it can, to spare registers, but reads everything before it writes. A sink with
/// `locate(k)` learns of a few results at a time before they come.
template <int N, class T, class Source, class Sink>
HWY_INLINE void dft(const Source& source, const Sink& sink) {
  constexpr int columns = second_round(N);
  constexpr int rows = N / columns;
  // Coprime rounds need no factors between them, by Good's mapping.
  constexpr bool coprime = std::gcd(rows, columns) == 1;
  Complex<T> middle[columns][rows];
  if constexpr (columns == 1) {
#pragma GCC unroll 16
    for (int j = 0; j < N; ++j) middle[0][j] = source.get(j);
    small_dft<N>(middle[0], TurnFactors<N, T>{0});
  } else {
#pragma GCC unroll 8
    for (int column = 0; column < columns; ++column) {
      dft<rows, T>(Decimated<N, Source>{source, column * (coprime ? rows : 1), columns},
                   Registers<T>{middle[column]});
    }
  }
#pragma GCC unroll 16
  for (int row = 0; row < rows; ++row) {
    if constexpr (requires { sink.locate(0); }) {
      constexpr int batch = address_batch / columns;
#pragma GCC unroll 8
      for (int i = 0; i < batch * columns; ++i) {
        const int next = row + i / columns;
        if (row % batch == 0 && next < rows) sink.locate(next + i % columns * rows);
      }
    }
    Complex<T> x[columns];
#pragma GCC unroll 8
    for (int column = 0; column < columns; ++column) {
      x[column] = turn<N>(middle[column][row], coprime ? 0 : row * column);
    }
    small_dft<columns>(x, TurnFactors<N, T>{coprime ? 0 : row});
#pragma GCC unroll 8
    for (int k = row; k < N; k += rows) sink.put(k, x[coprime ? k % columns : k / rows]);
  }
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
