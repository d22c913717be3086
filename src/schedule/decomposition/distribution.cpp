#include "schedule/decomposition/distribution.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace weft::detail {
namespace {

/// Ascending.
std::vector<Index> divisors_of(Index value) {
  std::vector<Index> divisors;
  for (Index small = 1; small * small <= value; ++small) {
    if (value % small != 0) continue;
    divisors.push_back(small);
    if (small * small != value) divisors.push_back(value / small);
  }
  std::sort(divisors.begin(), divisors.end());
  return divisors;
}

/// Ordered products of `count` factors above 1, the squarer first.
std::vector<Indices> products_of(Index value, int count) {
  if (count == 1) return {{value}};
  std::vector<Indices> products;
  for (const Index divisor : divisors_of(value)) {
    if (divisor == 1 || divisor == value) continue;
    for (Indices& rest : products_of(value / divisor, count - 1)) {
      rest.push_back(divisor);
      products.push_back(rest);
    }
  }
  std::stable_sort(products.begin(), products.end(), [](const Indices& a, const Indices& b) {
    return *std::max_element(a.begin(), a.end()) < *std::max_element(b.begin(), b.end());
  });
  return products;
}

}  // namespace

Index Split::start(const Indices& extents, Index part) const {
  return share_start(extents[axis] / unit, parts, part, rule) * unit;
}

Index Split::part_with(const Indices& extents, Index point) const {
  return share_of(extents[axis] / unit, parts, point / unit, rule);
}

AxisSet Distribution::whole() const {
  if (given) return given->whole;
  AxisSet axes = AxisSet().set();
  for (const Split& split : splits) axes.reset(split.axis);
  return axes;
}

bool Distribution::splits_alike(const Distribution& other, int axis) const {
  if (given || other.given) return false;
  if (whole()[axis] && other.whole()[axis]) return true;
  return rank_stride == other.rank_stride &&
         std::ranges::equal(splits, other.splits, [&](const Split& a, const Split& b) {
           return a.axis == axis || b.axis == axis ? a == b : a.parts == b.parts;
         });
}

Box Distribution::box(int rank, const Indices& extents) const {
  Box result = Box::of_shape(extents);
  if (given) {
    const Box& own = given->all.empty() ? given->mine : given->all[rank];
    if (own.empty()) return own;
    for (int axis = 0; axis < extents.size(); ++axis) {
      if (given->whole[axis]) continue;
      result.lower[axis] = own.lower[axis];
      result.upper[axis] = own.upper[axis];
    }
    return result;
  }
  Index rest = rank / rank_stride;
  for (std::size_t place = splits.size(); place-- > 0;) {
    const Split& split = splits[place];
    result.lower[split.axis] = split.start(extents, rest % split.parts);
    result.upper[split.axis] = split.start(extents, rest % split.parts + 1);
    rest /= split.parts;
  }
  if (rest != 0 || rank % rank_stride != 0) result.lower[1] = result.upper[1] = extents[1];
  return result;
}

std::vector<Neighbour> Distribution::meeting(const Box& box, const Indices& extents,
                                             Index most) const {
  if (box.empty()) return {};
  std::vector<Neighbour> neighbours;
  if (given) {
    for (int rank = 0; rank < std::ssize(given->all); ++rank) {
      const Box theirs = this->box(rank, extents);
      if (!intersect(theirs, box).empty()) neighbours.push_back({rank, theirs});
    }
    return neighbours;
  }
  std::vector<Index> members{0};
  for (const Split& split : splits) {
    const Index first = split.part_with(extents, box.lower[split.axis]);
    const Index last = split.part_with(extents, box.upper[split.axis] - 1);
    if (std::ssize(members) * (last - first + 1) > most) {
      refuse("a rank would exchange with more than ", most, " others, which is the limit of a dry ",
             "run; take fewer ranks, or a grid of more dimensions");
    }
    std::vector<Index> refined;
    for (const Index member : members) {
      for (Index part = first; part <= last; ++part) refined.push_back(member * split.parts + part);
    }
    members = std::move(refined);
  }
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

std::vector<Indices> factorisations(Index ranks, int places, int most) {
  std::vector<Indices> result;
  for (int count = 1; count <= std::min({places, most, 3}); ++count) {
    const std::vector<Indices> products = products_of(ranks, count);
    for (int gap = 1; gap <= (count == 2 ? places - 1 : 1); ++gap) {
      for (int first = 0; first + (count - 1) * gap < places; ++first) {
        for (const Indices& product : products) {
          Indices& grid = result.emplace_back(Indices::filled(first + (count - 1) * gap + 1, 1));
          for (int factor = 0; factor < count; ++factor)
            grid[first + factor * gap] = product[factor];
        }
      }
    }
  }
  return result;
}

}  // namespace weft::detail
