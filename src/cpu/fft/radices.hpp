#pragma once

#include <numeric>
#include <vector>

#include "base/arithmetic.hpp"
#include "cpu/kernels.hpp"

namespace weft::detail::cpu {

/// A level whose radix is coprime to the length of the later ones needs none, by Good's mapping.
inline bool needs_twiddles(int radix, Index rest) { return std::gcd<Index>(radix, rest) > 1; }

/// The cheapest radices for a smooth length, from the first level to the last.
std::vector<int> choose_radices(Index length, const Kernels& kernels);

/// A cheap length for the convolution in Bluestein's algorithm.
Index convolution_length(Index length, const Kernels& kernels);

}  // namespace weft::detail::cpu
