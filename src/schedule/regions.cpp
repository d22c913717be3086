#include "schedule/regions.hpp"

namespace weft::detail {
namespace {

// Each stage has three times: its two halves, and the fence and exchange after it.
int first_half(int stage) { return 3 * stage; }
int second_half(int stage) { return 3 * stage + 1; }
int pause_after(int stage) { return 3 * stage + 2; }

}  // namespace

int wave_of(const Link& link, int exchange) {
  if (link.chunks == 1 || exchange < early_chunks(link.chunks)) return 0;
  return exchange < link.chunks ? 1 : 2;
}

std::array<Block, region_count> blocks_of(const Link& link, bool shared) {
  const Lifetime& life = link.lifetime;
  const int writer = life.last_write;
  const int start = first_half(life.first_write);
  const int pause = pause_after(writer);
  const int end = second_half(life.last_read);
  std::array<Block, region_count> blocks;
  blocks[kept] = {0, start, end};
  if (shared) {
    // A peer may write as soon as it has passed the fence, while this rank is still sending.
    blocks[kept] = {0, link.push ? pause_after(life.after_fence - 1) : first_half(life.after_fence),
                    second_half(life.before_fence)};
  }
  if (link.chunks == 1) {
    // A copy with several exchanges packs and unpacks while others are under way.
    const bool overlaps = link.exchanges > 1;
    blocks[sent] = {0, start, overlaps ? end : pause};
    blocks[received] = {0, overlaps ? start : pause, end};
    return blocks;
  }
  // The first two waves arrive before the reader starts, and serve its first half. That does not
  // free them if a later stage works in their place.
  const int early_end = life.last_read == writer + 1 ? first_half(life.last_read) : end;
  blocks[sent] = {0, start, pause};
  blocks[sent + 1] = {0, life.first_write == writer ? second_half(writer) : start, pause};
  blocks[sent + 2] = {0, start, second_half(writer + 1)};
  blocks[received] = {0, first_half(writer), early_end};
  blocks[received + 1] = {0, second_half(writer), early_end};
  blocks[received + 2] = {0, pause, end};
  return blocks;
}

}  // namespace weft::detail
