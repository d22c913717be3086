#pragma once

#include "cpu/operations/element_work.hpp"
#include "cpu/stage/pass.hpp"

namespace weft::detail::cpu {

/// How the runs of an operation relate to the caller's array.
struct CallerArray {
  Position position = Position::middle;
  Indices origin;
  Indices corner;
  /// The stage's source or destination. Nothing in the middle of a convolution.
  std::optional<Side> side;
  /// The batch entries that make one of the array, and the first of them.
  Index group = 1;
  Index first_batch = 0;
};

/// Applies one operation to the runs of a block, one batch entry after another.
class ElementPass final : public Pass {
 public:
  /// Pieces must not be cut along the `whole` axes, which the operation sees at once.
  ElementPass(ElementWork work, CallerArray array, Side input, Side output, AxisSet whole);

  void run(const Block& block, const Box& part, const Worker& worker) const override;
  Index work_bytes(int /*threads*/) const override { return work_.work_bytes; }
  std::string describe() const override { return work_.name; }

 private:
  void run_entry(const Block& block, const Region& region, const Box& box, Index batch) const;
  void run_sheets(const Block& block, const Region& region, const Box& box, Index batch,
                  std::byte* work) const;
  void find_in_array(const Block& block, Indices point, Run& run) const;

  ElementWork work_;
  CallerArray array_;
  Side input_;
  Side output_;
  std::vector<Region> regions_;
  /// The axes other than the batch. Runs lie along the first, and loops nest in this order.
  Indices axes_;
};

}  // namespace weft::detail::cpu
