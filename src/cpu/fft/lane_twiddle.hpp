#pragma once

#include "base/roots.hpp"
#include "cpu/fft/lane_fft.hpp"
#include "program/stage.hpp"

namespace weft::detail::cpu {

/// The twiddle factors of a `Transform`, made for each group from two short tables.
class LaneTwiddle {
 public:
  /// Each line has `results` elements. `fft` is null unless it makes just those.
  LaneTwiddle(const Transform& transform, Index results, const LaneFft* fft,
              const Kernels& kernels);

  Index work_bytes() const { return (coarse_count_ + fine_count_) * 2 * kernels_.cell_bytes(); }

  /// Line i of the group has index `first + i * step` on the twiddle axis.
  void apply(std::byte* group, const Cell* cells, Index first, Index step, std::byte* work) const;
  /// The same, but the products go to the rows that the last level of the FFT would write.
  void store(const std::byte* group, const Address* rows, Index offset, Index first, Index step,
             std::byte* work, Lookahead& ahead) const;

 private:
  /// Returns the fine table, which follows the coarse one.
  std::byte* make_tables(Index first, Index step, std::byte* work) const;
  template <class T>
  void fill(T* numbers, Index count, Index stride, Index first, Index step) const;

  const Kernels& kernels_;
  RootTable roots_;
  bool inverse_;
  Index results_;
  Index fine_count_;
  Index coarse_count_;
  std::vector<TwiddledResult> by_row_;
};

}  // namespace weft::detail::cpu
