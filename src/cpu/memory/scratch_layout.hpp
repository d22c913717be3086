#pragma once

#include "base/arithmetic.hpp"
#include "cpu/kernels.hpp"

namespace weft::detail::cpu {

/// Lays out the parts of a work area, each on a cache line.
class ScratchLayout {
 public:
  /// The offset of a new part.
  Index take(Index bytes) {
    const Index offset = total_;
    total_ += round_up(bytes, cache_line);
    return offset;
  }

  Index total() const { return total_; }

 private:
  Index total_ = 0;
};

}  // namespace weft::detail::cpu
