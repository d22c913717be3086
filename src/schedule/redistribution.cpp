#include "schedule/redistribution.hpp"

#include "geometry/arithmetic.hpp"
#include "schedule/program_builder.hpp"

namespace weft::detail {
namespace {

/// Part `chunk` of a box, cut along its slowest axis that is long enough, or else its longest.
Box chunk_of(Box box, const Indices& order, int chunk, int chunks) {
  Index axis = order[0];
  for (const Index faster : order) {
    if (box.extent(axis) < chunks && box.extent(faster) > box.extent(axis)) axis = faster;
  }
  const Index length = box.extent(axis);
  box.upper[axis] = box.lower[axis] + share_start(length, chunks, chunk + 1);
  box.lower[axis] += share_start(length, chunks, chunk);
  return box;
}

std::vector<Parcel> parcels_for(const std::vector<Neighbour>& neighbours, const Side& side,
                                Space space, const Indices& order, const Route& route) {
  const Piece array = piece_of(side, space);
  std::vector<Parcel> parcels;
  for (const auto& [peer, box] : neighbours) {
    const Box shared = intersect(array.box, internal_box(box, side.origin, 0, side.layout.batch));
    const int chunks = route.reaches(peer) ? 1 : route.chunks;
    for (int chunk = 0; chunk < chunks; ++chunk) {
      const Box part = chunk_of(shared, order, chunk, chunks);
      if (!part.empty()) parcels.push_back({peer, part, chunk, cut(array, part, side.element)});
    }
  }
  return parcels;
}

}  // namespace

Program redistribution_program(const Relocation& relocation, const Route& route) {
  const auto& [name, source, target, neighbours, order, in_place] = relocation;
  const Link link{.element = source.element,
                  .traversal = {.order = order},
                  .outgoing = parcels_for(neighbours.targets, source, Space::input, order, route),
                  .incoming = parcels_for(neighbours.sources, target, Space::output, order, route),
                  .exchanges = route.chunks,
                  .bypass = !in_place};
  Program program = copy_program(name, source, target, link, route);
  if (overlaps_itself(target)) {
    program.refusal = concat("the destination, ", target.layout, ", overlaps itself");
  }
  return program;
}

}  // namespace weft::detail
