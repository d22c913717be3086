#include "schedule/parcels.hpp"

#include "geometry/arithmetic.hpp"

namespace weft::detail {

Box chunks_of(const Box& box, int axis, int chunks, int first, int last) {
  Box part = box;
  if (axis < 0) {
    if (first > 0) part.upper = part.lower;
    return part;
  }
  part.lower[axis] = box.lower[axis] + share_start(box.extent(axis), chunks, first);
  part.upper[axis] = box.lower[axis] + share_start(box.extent(axis), chunks, last);
  return part;
}

Link link_between(const Visit& from, const Leg& last, const Visit& to, const Leg& first,
                  const Route& route) {
  const int chunks = route.chunks;
  const int early = early_chunks(chunks);
  Link link{.traversal = {from.last_axis, to.first_axis, to.order},
            .exchanges = 2 * chunks - early,
            .chunks = chunks};
  // A GPU may rework what it receives in place, which it should do in its own memory.
  link.push = route.device == Device::gpu && to.first_axis != to.last_axis;
  const auto add = [&](std::vector<Parcel>& parcels, int peer, const Box& writer,
                       const Box& reader) {
    const Box common = intersect(writer, reader);
    if (common.empty()) return;
    if (route.reaches(peer)) return parcels.push_back({peer, common});
    for (int exchange = 0; exchange < link.exchanges; ++exchange) {
      const int late = early + exchange - chunks;
      const Box box =
          exchange < chunks
              ? intersect(chunks_of(writer, from.chunk_axis, chunks, exchange, exchange + 1),
                          chunks_of(reader, to.chunk_axis, chunks, 0, early))
              : intersect(writer, chunks_of(reader, to.chunk_axis, chunks, late, late + 1));
      if (!box.empty()) parcels.push_back({peer, box, exchange});
    }
  };
  for (const Box& mine : last.fold ? last.parts : std::vector{last.result_box()}) {
    for (const Neighbour& target : to.arrival.targets)
      add(link.outgoing, target.rank, mine, target.box);
  }
  for (const Box& mine : first.fold ? first.parts : std::vector{first.stage.box}) {
    for (const Neighbour& source : to.arrival.sources)
      add(link.incoming, source.rank, source.box, mine);
  }
  return link;
}

}  // namespace weft::detail
