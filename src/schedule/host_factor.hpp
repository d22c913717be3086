#pragma once

#include "schedule/factor_step.hpp"

namespace weft::detail {

/// The CPU form of `factor_callback`.
Callback host_factor(const Factor& factor, const FactorSite& site);

}  // namespace weft::detail
