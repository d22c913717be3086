#include "cpu/stage/pass.hpp"

#include <algorithm>
#include <numeric>

namespace weft::detail::cpu {
namespace {

struct Cutter {
  const Side& input;
  const Side& output;
  AxisSet whole;
  std::vector<Region> regions;

  void keep_meeting(std::vector<int>& numbers, const Side& side, const Box& box) const {
    std::erase_if(numbers, [&](int number) {
      const Box& piece = side.pieces[number].box;
      for (int axis = 0; axis < box.dimensions(); ++axis) {
        const bool apart =
            piece.upper[axis] <= box.lower[axis] || piece.lower[axis] >= box.upper[axis];
        if (piece.extent(axis) <= 0 || (apart && !whole[axis])) return true;
      }
      return false;
    });
  }

  /// The pieces tile their side, so each end of one is the start of another.
  static void add_starts(std::vector<Index>& starts, const std::vector<int>& numbers,
                         const Side& side, const Box& box, int axis) {
    for (const int number : numbers) {
      const Index start = side.pieces[number].box.lower[axis];
      if (start > box.lower[axis]) starts.push_back(start);
    }
  }

  void cut(Region region) {
    keep_meeting(region.inputs, input, region.box);
    keep_meeting(region.outputs, output, region.box);
    for (int axis = 0; axis < region.box.dimensions(); ++axis) {
      if (whole[axis]) continue;
      std::vector<Index> starts;
      add_starts(starts, region.inputs, input, region.box, axis);
      add_starts(starts, region.outputs, output, region.box, axis);
      if (starts.empty()) continue;
      std::sort(starts.begin(), starts.end());
      Region upper = region;
      region.box.upper[axis] = upper.box.lower[axis] = starts[starts.size() / 2];
      cut(std::move(region));
      return cut(std::move(upper));
    }
    regions.push_back(std::move(region));
  }
};

std::vector<int> all_pieces(const Side& side) {
  std::vector<int> numbers(side.pieces.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace

std::vector<Region> cut_regions(const Side& input, const Side& output, AxisSet whole) {
  Cutter cutter{input, output, whole, {}};
  cutter.cut({input.box, all_pieces(input), all_pieces(output)});
  return std::move(cutter.regions);
}

}  // namespace weft::detail::cpu
