#pragma once

#include "values.cuh"

namespace weft::device {

/// exp(-2πi k / period). The generator defines it for each radix and its divisors.
template <int period>
Complex radix_root(int k);

/// `k` is a constant once the loops are unrolled, so only one branch remains.
template <int period, int sign>
__forceinline__ Complex rotate(Complex value, int k) {
  if (k == 0) return value;
  if (2 * k == period) return -value;
  if (4 * k == period) return sign < 0 ? -times_i(value) : times_i(value);
  if (4 * k == 3 * period) return sign < 0 ? times_i(value) : -times_i(value);
  if constexpr (period > 4) value = value * oriented<sign>(radix_root<period>(k));
  return value;
}

constexpr int first_factor(int radix) {
  if (radix > 4 && radix % 4 == 0) return 4;
  int factor = 2;
  while (factor < radix && radix % factor != 0) ++factor;
  return factor;
}

/// Pairs opposite points, which halves the multiplications of the direct sum.
template <int radix, int sign>
__forceinline__ void prime_butterfly(Complex* x) {
  constexpr int half = radix / 2;
  const Complex first = x[0];
  Complex sums[half], differences[half];
#pragma unroll
  for (int j = 0; j < half; ++j) {
    sums[j] = x[j + 1] + x[radix - 1 - j];
    differences[j] = x[j + 1] - x[radix - 1 - j];
    x[0] = x[0] + sums[j];
  }
#pragma unroll
  for (int k = 1; k <= half; ++k) {
    Complex even = first, odd;
#pragma unroll
    for (int j = 0; j < half; ++j) {
      const Complex root = oriented<sign>(radix_root<radix>(k * (j + 1) % radix));
      even = even + sums[j] * root.x;
      odd = j == 0 ? differences[j] * root.y : odd + differences[j] * root.y;
    }
    x[k] = even + times_i(odd);
    x[radix - k] = even - times_i(odd);
  }
}

/// The discrete Fourier transform of `radix` registers, in natural order.
template <int radix, int sign>
__forceinline__ void butterfly(Complex* x) {
  if constexpr (radix == 2) {
    const Complex difference = x[0] - x[1];
    x[0] = x[0] + x[1];
    x[1] = difference;
  } else if constexpr (radix == first_factor(radix)) {
    prime_butterfly<radix, sign>(x);
  } else if constexpr (radix > 1) {
    constexpr int rows = first_factor(radix), columns = radix / rows;
    Complex matrix[rows][columns];
#pragma unroll
    for (int c = 0; c < columns; ++c) {
      Complex column[rows];
#pragma unroll
      for (int r = 0; r < rows; ++r) column[r] = x[r * columns + c];
      butterfly<rows, sign>(column);
#pragma unroll
      for (int r = 0; r < rows; ++r) matrix[r][c] = rotate<radix, sign>(column[r], r * c);
    }
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      butterfly<columns, sign>(matrix[r]);
#pragma unroll
      for (int c = 0; c < columns; ++c) x[r + rows * c] = matrix[r][c];
    }
  }
}

}  // namespace weft::device
