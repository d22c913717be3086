#pragma once

#include "schedule/decomposition/distribution.hpp"
#include "schedule/platform.hpp"
#include "schedule/problem/operations.hpp"
#include "schedule/stages/draft.hpp"

namespace weft::detail {

/// Collects the steps and transposes of a call, and follows the data's extents and type through
/// them. The steps between two transposes make one stage. `whole` names the axes that the steps of
/// a new phase will need whole.
class DraftBuilder {
 public:
  DraftBuilder(const Problem& problem, const Platform& platform, const Distribution& distribution,
               const Indices& extents, Element element, AxisSet whole);

  const Indices& extents() const { return extents_; }
  /// This rank's part of the data.
  Box box() const { return distribution_.box(platform_.rank, extents_); }
  Box box_after(const CheckedOperations& operations) const;

  void add(const Transform& transform);
  /// `layout` is where this rank's data lies as far as the operations are concerned.
  void add(const CheckedOperations& operations, const Layout& layout);
  void add(const MultiplyTwiddle& twiddle);

  /// `known` is needed unless both distributions know all boxes.
  void transpose(const Distribution& to, AxisSet whole,
                 const std::optional<Neighbours>& known = {});
  /// Transposes from a line to rows and columns of these extents, or back to a line.
  void fold(const Fold& fold, const Distribution& to, const Indices& extents, ElementType type,
            AxisSet whole);
  void unfold(const Fold& fold, const Distribution& to, const Indices& extents, ElementType type);

  CallDraft finish(const Side& source, const Side& target) &&;

 private:
  /// The folded boxes that this rank holds of a line, and who holds the parts of `rows`.
  struct LineHolders {
    std::vector<Box> mine;
    std::vector<Neighbour> meeting;
  };
  LineHolders holders(const Fold& fold, const Distribution& line, const Indices& extents,
                      const Box& rows) const;
  void begin_phase(const std::vector<Box>& before, const std::vector<Box>& after,
                   const Neighbours& neighbours, AxisSet whole);
  void begin_stage();
  void add_step(Step step);

  const Problem& problem_;
  const Platform& platform_;
  Distribution distribution_;
  Indices extents_;
  Element element_;
  /// The global batch at the start of this phase.
  Index arrived_batch_ = 0;
  CallDraft call_;
};

}  // namespace weft::detail
