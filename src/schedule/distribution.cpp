#include "schedule/distribution.hpp"

#include "geometry/arithmetic.hpp"

namespace weft::detail {

AxisSet Distribution::whole() const {
  if (given) return given->whole;
  AxisSet axes = AxisSet().set();
  for (const Split& split : splits) axes.reset(split.axis);
  return axes;
}

Box Distribution::box(int rank, const Indices& extents) const {
  Box result = Box::of_shape(extents);
  if (given) {
    if (given->mine.empty()) return given->mine;
    for (int axis = 0; axis < extents.size(); ++axis) {
      if (given->whole[axis]) continue;
      result.lower[axis] = given->mine.lower[axis];
      result.upper[axis] = given->mine.upper[axis];
    }
    return result;
  }
  Index rest = rank / rank_stride;
  for (std::size_t place = splits.size(); place-- > 0;) {
    const auto [axis, parts, unit] = splits[place];
    result.lower[axis] = share_start(extents[axis] / unit, parts, rest % parts) * unit;
    result.upper[axis] = share_start(extents[axis] / unit, parts, rest % parts + 1) * unit;
    rest /= parts;
  }
  if (rest != 0 || rank % rank_stride != 0) result.lower[1] = result.upper[1] = extents[1];
  return result;
}

std::vector<Neighbour> Distribution::meeting(const Box& box, const Indices& extents) const {
  if (box.empty()) return {};
  std::vector<Index> members{0};
  for (const Split& split : splits) {
    const Index units = extents[split.axis] / split.unit;
    const Index first = share_of(units, split.parts, box.lower[split.axis] / split.unit);
    const Index last = share_of(units, split.parts, (box.upper[split.axis] - 1) / split.unit);
    std::vector<Index> refined;
    for (const Index member : members) {
      for (Index part = first; part <= last; ++part) refined.push_back(member * split.parts + part);
    }
    members = std::move(refined);
  }
  std::vector<Neighbour> neighbours;
  neighbours.reserve(members.size());
  for (const Index member : members) {
    const int rank = static_cast<int>(member) * rank_stride;
    neighbours.push_back({rank, this->box(rank, extents)});
  }
  return neighbours;
}

double Distribution::largest(const Indices& extents) const {
  return static_cast<double>(box(0, extents).count());
}

}  // namespace weft::detail
