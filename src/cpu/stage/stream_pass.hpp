#pragma once

#include "cpu/stage/pass.hpp"

namespace weft::detail::cpu {

/// Posts a finished block as a backlog, which the passes of the next block write out. Unlike the
/// tiles of a transform, it can write rows that follow each other as one run.
class StreamPass final : public Pass {
 public:
  /// The fastest axis of both sides is the same, and has no gaps.
  StreamPass(Side input, Side output, const Indices& block_extents, ElementType precision);

  void run(const Block& block, const Box& part, const Worker& worker) const override;
  Index work_bytes(int) const override { return most_stretches_ * Index{sizeof(Stretch)}; }
  std::string describe() const override { return "streamed by blocks"; }

 private:
  Stretch* list(const Block& block, const Piece& to, const Box& box, Stretch* end) const;

  Side input_;
  Side output_;
  /// Fastest first.
  Indices axes_;
  Index legs_;
  Index most_stretches_ = 0;
};

}  // namespace weft::detail::cpu
