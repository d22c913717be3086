#pragma once

#include "schedule/factor.cuh"
#include "schedule/fold.hpp"

namespace weft::detail {

/// Where a factor acts: on a folded box, whose elements it turns from one type into another. One of
/// the two is complex. A real result is the real part.
struct FactorSite {
  Box box;
  Rows rows;
  ElementType from = ElementType::complex128;
  ElementType to = ElementType::complex128;
};

/// The step that multiplies by the factor, on either device.
Step factor_step(const Factor& factor, const FactorSite& site);

}  // namespace weft::detail
