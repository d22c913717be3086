#pragma once

#include "schedule/factor.cuh"
#include "schedule/fold.hpp"

namespace weft::detail {

/// Where a factor acts: on a line, whose elements it turns from one type into another. One of the
/// two is complex. A real result is the real part.
struct FactorSite {
  Rows rows;
  ElementType from = ElementType::complex128;
  ElementType to = ElementType::complex128;
};

/// The `rows` of a line that is not folded.
inline constexpr Rows unfolded{0, 1};

/// Multiplies by the factor, on either device.
Callback factor_callback(const Factor& factor, const FactorSite& site);

/// The same as a step on `box`.
Step factor_step(const Factor& factor, const FactorSite& site, const Box& box);

}  // namespace weft::detail
