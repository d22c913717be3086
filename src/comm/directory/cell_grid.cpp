#include "comm/directory/cell_grid.hpp"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.hpp"

namespace weft::detail {
namespace {

/// Collective. For each axis, how many boxes of the mean extent fit along it.
Indices typical_splits(Channel& channel, const Box& whole, const Box& mine) {
  // Extents are summed as shares of their axis, which cannot overflow.
  constexpr double full_share = 1 << 30;
  const int dimensions = whole.dimensions();
  Indices sums = Indices::filled(dimensions + 1, 0);
  if (!mine.empty()) {
    for (int axis = 0; axis < dimensions; ++axis) {
      sums[axis] = std::llround(std::ceil(full_share * static_cast<double>(mine.extent(axis)) /
                                          static_cast<double>(whole.extent(axis))));
    }
    sums[dimensions] = 1;
  }
  channel.sum({sums.begin(), sums.end()});
  Indices splits = Indices::filled(dimensions, 1);
  for (int axis = 0; axis < dimensions && sums.back() > 0; ++axis) {
    const Index fit = std::llround(full_share * static_cast<double>(sums.back()) /
                                   static_cast<double>(sums[axis]));
    splits[axis] = std::clamp<Index>(fit, 1, whole.extent(axis));
  }
  return splits;
}

bool exceeds(const Indices& counts, Index limit) {
  Index product = 1;
  return std::any_of(
             counts.begin(), counts.end(),
             [&](Index count) { return __builtin_mul_overflow(product, count, &product); }) ||
         product > limit;
}

}  // namespace

CellGrid::CellGrid(Channel& channel, const Box& whole, const Box& from, const Box& to)
    : whole_(whole), counts_(typical_splits(channel, whole, from)) {
  Indices common = typical_splits(channel, whole, to);
  for (int axis = 0; axis < counts_.size(); ++axis) {
    if (counts_[axis] < common[axis]) std::swap(counts_[axis], common[axis]);
  }
  // Cuts that only one side has are the first to go.
  const auto surplus = [&](int axis) {
    return counts_[axis] == 1
               ? 0
               : static_cast<double>(counts_[axis]) / static_cast<double>(common[axis]);
  };
  while (exceeds(counts_, channel.size())) {
    int finest = 0;
    for (int axis = 1; axis < counts_.size(); ++axis) {
      if (surplus(axis) > surplus(finest)) finest = axis;
    }
    counts_[finest] = ceil_div(counts_[finest], 2);
  }
}

Box CellGrid::cell(int rank) const {
  Box box = split_box(whole_.extents(), counts_, rank);
  for (int axis = 0; axis < box.dimensions(); ++axis) {
    box.lower[axis] += whole_.lower[axis];
    box.upper[axis] += whole_.lower[axis];
  }
  return box;
}

std::vector<int> CellGrid::cells_meeting(const Box& box) const {
  if (box.empty()) return {};
  std::vector<int> cells{0};
  for (int axis = 0; axis < counts_.size(); ++axis) {
    const auto cell_of = [&](Index point) {
      return share_of(whole_.extent(axis), counts_[axis], point - whole_.lower[axis]);
    };
    std::vector<int> longer;
    for (const int prefix : cells) {
      for (Index at = cell_of(box.lower[axis]); at <= cell_of(box.upper[axis] - 1); ++at) {
        longer.push_back(static_cast<int>(prefix * counts_[axis] + at));
      }
    }
    cells.swap(longer);
  }
  return cells;
}

}  // namespace weft::detail
