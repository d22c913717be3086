#pragma once

#include <string>

#include "comm/channel.hpp"
#include "program/side.hpp"

namespace weft::detail {

/// One side of a redistribution or a halo exchange, whose boxes tile an index space.
class TiledArray {
 public:
  /// Local. It refuses what one rank can see to be wrong. The array holds the box grown by
  /// `widths`, if there are any.
  TiledArray(const Channel& channel, std::string name, const Box& whole, Element element,
             const Placement& placement, Index batch, const Indices& widths = {});

  /// Refuses an index space that no array can have.
  static void check_whole(const Box& whole);

  const Box& whole() const { return whole_; }
  /// The points that this rank owns.
  const Box& box() const { return box_; }
  const Side& side() const { return side_; }
  /// What the ranks must agree on: of all arrays of a plan, and of this one.
  std::string describe_contents() const;
  std::string describe_placement() const;

  /// Collective. Refuses gaps and overlaps.
  void check_tiling(Channel& channel) const;
  /// Collective. The internal axes in the memory order that most points have.
  Indices prevailing_order(Channel& channel) const;

 private:
  std::string name_;
  Box whole_;
  Box box_;
  Side side_;
  bool given_;
};

}  // namespace weft::detail
