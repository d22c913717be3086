#pragma once

#include <vector>

#include "comm/channel.hpp"
#include "weft/layout.hpp"

namespace weft::detail {

/// A regular grid over an index space, whose cell number r is looked after by rank r.
class CellGrid {
 public:
  /// Collective. Cells are about as large as the typical boxes of both sides, so that a box meets
  /// few cells and a cell few boxes.
  CellGrid(Channel& channel, const Box& whole, const Box& from, const Box& to);

  /// Empty for a rank beyond the grid.
  Box cell(int rank) const;
  /// `box` lies inside the whole, or is empty.
  std::vector<int> cells_meeting(const Box& box) const;

 private:
  Box whole_;
  Indices counts_;
};

}  // namespace weft::detail
