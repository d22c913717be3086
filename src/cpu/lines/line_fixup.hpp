#pragma once

#include <memory>
#include <optional>

#include "cpu/fft/factor_series.hpp"
#include "cpu/fft/reduction.hpp"
#include "cpu/kernels.hpp"

namespace weft::detail::cpu {

/// Evenly spaced lines without gaps.
struct LineArray {
  std::byte* data;
  Index stride;

  std::byte* operator[](Index line) const { return data + line * stride; }
};

/// Carries out a `CopyReals` from one array to another.
void copy_reals(std::byte* to, const std::byte* from, const CopyReals& copy, ElementType precision,
                int threads);

/// The factors of an `Untangle`, for stretches of pairs from pair 1 on.
struct UntangleFactors {
  static constexpr Index stretch = 256;

  UntangleFactors(const Kernels& kernels, Index half, bool inverse);

  /// As in `UntanglePairs`, for a whole stretch and for a shorter last one.
  Reals fine;
  Reals last_fine;
  /// Empty if there is only one stretch.
  std::vector<std::complex<double>> coarse;
};

/// A `Fixup`, applied along work arrays in natural order.
class LineFixup {
 public:
  LineFixup(const Fixup& fixup, const Reduction& reduction, const Kernels& kernels);

  /// Whether it reads and writes all that matters of the array, so that `to` may differ from
  /// `from`.
  bool copies() const { return std::holds_alternative<Untangle>(fixup_); }

  /// For `followed`, see `CoreLines`.
  void apply(LineArray to, LineArray from, Index lines, bool followed, int threads,
             Lookahead& ahead) const;

 private:
  void untangle(LineArray to, LineArray from, Index lines, bool followed, int threads,
                Lookahead& ahead) const;

  const Kernels& kernels_;
  Fixup fixup_;
  Index core_;
  bool inverse_;
  std::optional<FactorSeries> factors_;
  std::shared_ptr<const UntangleFactors> untangle_;
};

}  // namespace weft::detail::cpu
