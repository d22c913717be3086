#pragma once

#include "base/roots.hpp"
#include "cpu/kernels.hpp"
#include "program/stage.hpp"

namespace weft::detail::cpu {

/// The twiddle factors of a `Transform`, made for each group from two short tables.
class LaneTwiddle {
 public:
  /// Each line has `results` elements.
  LaneTwiddle(const Transform& transform, Index results, const Kernels& kernels);

  Index work_bytes() const { return (coarse_count_ + fine_count_) * 2 * kernels_.cell_bytes(); }

  /// Line i of the group has index `first + i * step` on the twiddle axis.
  void apply(std::byte* group, const Cell* cells, Index first, Index step, std::byte* work) const;

 private:
  template <class T>
  void fill(T* numbers, Index count, Index stride, Index first, Index step) const;

  const Kernels& kernels_;
  RootTable roots_;
  bool inverse_;
  Index results_;
  Index fine_count_;
  Index coarse_count_;
};

}  // namespace weft::detail::cpu
