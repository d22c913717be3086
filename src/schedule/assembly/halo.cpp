#include "schedule/assembly/halo.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "schedule/assembly/copy.hpp"

namespace weft::detail {
namespace {

/// Ghost cells, and the points of equal extents that they stand for.
struct Mirror {
  Box ghosts;
  Box points;
};

/// Where the periodic images of `owned` meet `reach`, in an order that both ranks compute alike.
std::vector<Mirror> mirrors_of(const HaloGeometry& geometry, const Box& owned, const Box& reach) {
  if (owned.empty() || reach.empty()) return {};
  std::vector<Mirror> mirrors{{owned, owned}};
  for (int axis = 0; axis < owned.dimensions(); ++axis) {
    const Index period = geometry.whole.extent(axis);
    const Index turns =
        geometry.periodic_axes.contains(axis) ? geometry.widths[axis] / period + 1 : 0;
    std::vector<Mirror> longer;
    for (Mirror mirror : mirrors) {
      for (Index shift = -turns * period; shift <= turns * period; shift += period) {
        mirror.ghosts.lower[axis] = std::max(owned.lower[axis] + shift, reach.lower[axis]);
        mirror.ghosts.upper[axis] = std::min(owned.upper[axis] + shift, reach.upper[axis]);
        mirror.points.lower[axis] = mirror.ghosts.lower[axis] - shift;
        mirror.points.upper[axis] = mirror.ghosts.upper[axis] - shift;
        if (mirror.ghosts.extent(axis) > 0) longer.push_back(mirror);
      }
    }
    mirrors.swap(longer);
  }
  return mirrors;
}

/// This rank's end of what it shares with the neighbours: its ghost cells, or its points.
std::vector<PeerBox> halo_boxes(const HaloGeometry& geometry, const Side& array, Space space,
                                const Neighbours& neighbours, bool ghosts, int rank) {
  const Piece home = piece_of(array, space);
  std::vector<PeerBox> peer_boxes;
  for (const auto& [peer, interior] : ghosts ? neighbours.sources : neighbours.targets) {
    const Box& owned = ghosts ? interior : geometry.interior;
    const Box reach = (ghosts ? geometry.interior : interior).grown(geometry.widths);
    for (const Mirror& mirror : mirrors_of(geometry, owned, reach)) {
      if (peer == rank && mirror.ghosts == mirror.points) continue;
      const Box box =
          internal_box(ghosts ? mirror.ghosts : mirror.points, array.origin, 0, array.layout.batch);
      peer_boxes.push_back({.peer = peer, .box = box, .home = cut(home, box, array.element)});
    }
  }
  return peer_boxes;
}

bool can_add(ElementType type) {
  using enum ElementType;
  return real_type(type) == float32 || real_type(type) == float64 || type == int32 || type == int64;
}

}  // namespace

std::vector<Box> HaloGeometry::footprint() const {
  std::vector<Box> parts;
  for (const Mirror& mirror : mirrors_of(*this, whole, interior.grown(widths))) {
    parts.push_back(mirror.points);
  }
  // Ghost cells that go round more than once stand for the same points again.
  const auto before = [](const Box& a, const Box& b) { return to_string(a) < to_string(b); };
  std::sort(parts.begin(), parts.end(), before);
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
  return parts;
}

std::vector<Program> halo_programs(const HaloGeometry& geometry, const Side& array,
                                   const Neighbours& neighbours, const Indices& order,
                                   const Platform& platform) {
  std::vector<Program> programs;
  for (const bool sum : {false, true}) {
    const char* name = sum ? "sum" : "fill";
    if (sum && !can_add(array.element.type)) {
      programs.push_back({.name = name, .source = array, .target = array});
      programs.back().refusal = concat("cannot add ", array.element.type, " elements; a halo sum ",
                                       "takes real, complex, int32 and int64");
      continue;
    }
    // Either program writes only cells that it does not read, so both may bypass the workspace.
    const Transfer transfer{
        .element = array.element,
        .traversal = {.order = order},
        .outgoing = halo_boxes(geometry, array, Space::input, neighbours, sum, platform.rank),
        .incoming = halo_boxes(geometry, array, Space::output, neighbours, !sum, platform.rank),
        .bypass = true};
    programs.push_back(copy_program(name, array, array, transfer, platform, sum));
  }
  return programs;
}

}  // namespace weft::detail
