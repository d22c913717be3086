#pragma once

#include <array>

#include "schedule/factor.cuh"
#include "weft/indices.hpp"

namespace weft::detail {

/// The factors that are made at once.
inline constexpr Index series_length = 128;

/// With the parts apart, for loops that vectorise.
struct Series {
  std::array<double, series_length> x;
  std::array<double, series_length> y;
};

/// The factor at positions `step` apart. The angle at m + i × step is the one at m, plus one that
/// depends on i alone and is kept, plus i times one that is 0 without a slope.
class FactorWalk {
 public:
  FactorWalk(const Factor& factor, Index step);

  Index step() const { return step_; }
  /// Whether all of `count` factors from `position` on are 1.
  bool is_idle(Index position, Index count) const;
  /// At most `series_length` of them.
  void make(Index position, Index count, Series& factors) const;

 private:
  Index steps_to(Index distance, Index most) const;
  /// Whether the terms from `first` to `last` have one weight.
  bool is_flat(Index first, Index last) const;
  void make_terms(Index m, Index count, Series& terms) const;

  Factor factor_;
  Index step_;
  Series kept_;
};

}  // namespace weft::detail
