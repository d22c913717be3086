#pragma once

#include <optional>

#include "cpu/fft/factor_series.hpp"
#include "cpu/fft/recipe.hpp"
#include "cpu/kernels.hpp"

namespace weft::detail::cpu {

/// Carries out a `CopyReals` from one array to another.
void copy_reals(std::byte* to, const std::byte* from, const CopyReals& copy, ElementType precision,
                int threads);

/// A `Fixup`, applied along one work array in natural order.
class LineFixup {
 public:
  LineFixup(const Fixup& fixup, const Recipe& recipe, const Kernels& kernels);

  /// Whether it reads and writes all that matters of the array, so that `to` may differ from
  /// `from`.
  bool copies() const { return std::holds_alternative<Untangle>(fixup_); }

  void apply(std::byte* to, const std::byte* from, int threads) const;

 private:
  void untangle(std::byte* to, const std::byte* from, int threads) const;

  const Kernels& kernels_;
  Fixup fixup_;
  Index core_;
  bool inverse_;
  std::optional<FactorSeries> factors_;
};

}  // namespace weft::detail::cpu
