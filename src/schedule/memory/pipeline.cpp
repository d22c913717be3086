#include "schedule/memory/pipeline.hpp"

#include "base/arithmetic.hpp"
#include "schedule/memory/tile_order.hpp"

namespace weft::detail {
namespace {

// Each stage has three times: its two halves, and the fence and exchange after it.
int first_half(int stage) { return 3 * stage; }
int second_half(int stage) { return 3 * stage + 1; }
int pause_after(int stage) { return 3 * stage + 2; }

}  // namespace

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

Transfer transfer_between(const PhaseDraft& from, const PhaseDraft& to, Element element,
                          const Platform& platform) {
  const int chunks = platform.chunks;
  const int early = early_chunks(chunks);
  Transfer transfer{.traversal = {from.last_axis, to.first_axis, to.order},
                    .exchanges = 2 * chunks - early,
                    .chunks = chunks};
  // A GPU may rework what it receives in place, which it should do in its own memory.
  transfer.push = platform.device == Device::gpu && to.first_axis != to.last_axis;
  const auto add = [&](std::vector<PeerBox>& peer_boxes, int peer, const Box& writer,
                       const Box& reader) {
    const Box common = intersect(writer, reader);
    if (common.empty()) return;
    const Index width = tile_width(from, writer, to, reader, element, platform);
    if (platform.reaches(peer)) return peer_boxes.push_back({peer, common, 0, {}, width});
    // A narrow form is made from a dense piece.
    const bool packed = platform.narrow_bytes > 0;
    for (int exchange = 0; exchange < transfer.exchanges; ++exchange) {
      const int late = early + exchange - chunks;
      const Box box =
          exchange < chunks
              ? intersect(chunks_of(writer, from.chunk_axis, chunks, exchange, exchange + 1),
                          chunks_of(reader, to.chunk_axis, chunks, 0, early))
              : intersect(writer, chunks_of(reader, to.chunk_axis, chunks, late, late + 1));
      if (!box.empty()) peer_boxes.push_back({peer, box, exchange, {}, packed ? 0 : width});
    }
  };
  for (const auto& [peer, writer, reader] : to.sent) add(transfer.outgoing, peer, writer, reader);
  for (const auto& [peer, writer, reader] : to.received)
    add(transfer.incoming, peer, writer, reader);
  return transfer;
}

int wave_of(const Transfer& transfer, int exchange) {
  if (transfer.chunks == 1 || exchange < early_chunks(transfer.chunks)) return 0;
  return exchange < transfer.chunks ? 1 : 2;
}

std::array<Allocation, purpose_count> allocations_of(const Transfer& transfer, bool shared) {
  const Lifetime& life = transfer.lifetime;
  const int writer = life.last_write;
  const int start = first_half(life.first_write);
  const int pause = pause_after(writer);
  const int end = second_half(life.last_read);
  std::array<Allocation, purpose_count> allocations;
  allocations[kept] = {0, start, end};
  if (shared) {
    // A peer may write as soon as it has passed the fence, while this rank is still sending.
    allocations[kept] = {
        0, transfer.push ? pause_after(life.after_fence - 1) : first_half(life.after_fence),
        second_half(life.before_fence)};
  }
  if (transfer.chunks == 1) {
    // A copy with several exchanges packs and unpacks while others are under way.
    const bool overlaps = transfer.exchanges > 1;
    allocations[sent] = {0, start, overlaps ? end : pause};
    allocations[received] = {0, overlaps ? start : pause, end};
    return allocations;
  }
  // The first two waves arrive before the reader starts, and serve its first half. That does not
  // free them if a later stage works in their place.
  const int early_end = life.last_read == writer + 1 ? first_half(life.last_read) : end;
  allocations[sent] = {0, start, pause};
  allocations[sent + 1] = {0, life.first_write == writer ? second_half(writer) : start, pause};
  allocations[sent + 2] = {0, start, second_half(writer + 1)};
  allocations[received] = {0, first_half(writer), early_end};
  allocations[received + 1] = {0, second_half(writer), early_end};
  allocations[received + 2] = {0, pause, end};
  return allocations;
}

}  // namespace weft::detail
