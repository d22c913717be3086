#include "cpu/stage/block_fetcher.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "cpu/memory/caches.hpp"

namespace weft::detail::cpu {
namespace {

constexpr Index all = std::numeric_limits<Index>::max();
/// Prefetches stay at least this far ahead of a pass that goes in order.
constexpr Index margin = 32 << 10;

/// Evenly spaced runs with few gaps, in elements.
struct Runs {
  Index length = 1;
  Index count = 1;
  Index stride = 0;
};

template <class ExtentOf>
std::optional<Runs> runs_of(const Piece& piece, const Indices& axes, const ExtentOf& extent_of) {
  Runs runs;
  for (const Index axis : axes) {
    const Index extent = extent_of(axis);
    const Index stride = piece.strides[axis];
    if (extent == 1) continue;
    if (runs.count == 1 && 4 * stride <= 5 * runs.length) {
      runs.length += (extent - 1) * stride;
    } else if (runs.count == 1 || stride == runs.count * runs.stride) {
      runs = {runs.length, runs.count * extent, runs.count == 1 ? stride : runs.stride};
    } else {
      return std::nullopt;
    }
  }
  return runs;
}

}  // namespace

bool BlockFetcher::add(const Side& side, const Indices& block_extents, bool in_order,
                       Prefetches Lookahead::*list) {
  if (!side.fetched() || 2 * side.pieces.size() > Prefetches::capacity) return false;
  const bool reads_across = !in_order && list == &Lookahead::reads;
  Stream stream{side, list, fastest_first(side.pieces.front())};
  in_order = in_order && side.pieces.size() == 1;
  for (const Piece& piece : side.pieces) {
    const auto runs = runs_of(piece, stream.axes, [&](Index axis) {
      return std::min(block_extents[axis], piece.box.extent(axis));
    });
    if (!runs || piece.first_array >= 0) return false;
    const Index length = runs->length * side.element_bytes();
    const bool crowded = crowds_caches(runs->stride * side.element_bytes(), runs->count);
    if (runs->count > 1 && (length < 4 * cache_line || crowded)) return false;
    in_order = in_order && runs->count == 1;
    stream.bytes += runs->count * length;
  }
  if (stream.bytes > (reads_across ? across_bytes_ : (in_order ? 2 : 1) * most_bytes_))
    return false;
  stream.in_order = in_order && stream.bytes > 2 * margin;
  streams_.push_back(std::move(stream));
  return true;
}

void BlockFetcher::set_legs(Index first, Index rest) {
  first_legs_ = first;
  other_legs_ = rest;
  for (Stream& stream : streams_) {
    stream.lead =
        std::min(margin + stream.bytes / std::max<Index>(first + rest, 1) * rest, most_bytes_);
  }
}

void BlockFetcher::list(const Stream& stream, const Block& block, const Box& box, Index from,
                        Index to, Lookahead& ahead) {
  if (box.dimensions() == 0) return;
  const Index element = stream.side.element_bytes();
  for (const Piece& piece : stream.side.pieces) {
    Box part = piece.box;
    if (!narrow(part, box)) continue;
    const auto runs = runs_of(piece, stream.axes, [&](Index axis) { return part.extent(axis); });
    const Index end = runs ? std::min(to, runs->length * element) : 0;
    if (end <= from) continue;
    const Address first = address_of(stream.side.locate(block, piece, part.lower)) + from;
    // A run that starts within a cache line may reach into one more.
    const Index spill = (first | runs->stride * element) % cache_line != 0 ? cache_line - 1 : 0;
    (ahead.*stream.list).add({first, end - from + spill, runs->stride * element, runs->count});
  }
}

bool BlockFetcher::repeats_source(const Stream& stream, const Block& block) const {
  const Stream& source = streams_.front();
  return &stream != &source && block.addresses.locate(stream.side.pieces.front()) ==
                                   block.addresses.locate(source.side.pieces.front());
}

void BlockFetcher::begin(const Block& block, const Box& next, Lookahead& ahead) const {
  ahead.slow_down();
  for (const Stream& stream : streams_) {
    if (repeats_source(stream, block)) continue;
    (ahead.*stream.list).clear();
    const bool late = block.first && stream.list == &Lookahead::writes && !stream.in_order;
    if (stream.in_order || late) list(stream, block, block.box, late ? 0 : stream.lead, all, ahead);
    list(stream, block, next, 0, stream.in_order ? margin : all, ahead);
    ahead.hurry(ahead.*stream.list, first_legs_ + (stream.in_order ? 0 : other_legs_));
  }
}

void BlockFetcher::go_on(const Block& block, const Box& next, Lookahead& ahead) const {
  if (std::ranges::all_of(streams_, &Stream::in_order)) ahead.slow_down();
  for (const Stream& stream : streams_) {
    if (!stream.in_order || repeats_source(stream, block)) continue;
    (ahead.*stream.list).clear();
    list(stream, block, next, margin, stream.lead, ahead);
    ahead.hurry(ahead.*stream.list, other_legs_);
  }
}

}  // namespace weft::detail::cpu
