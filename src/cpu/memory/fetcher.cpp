#include "cpu/memory/fetcher.hpp"

#include "base/arithmetic.hpp"

namespace weft::detail::cpu {
namespace {

Index count_of(const Fetches& fetches) {
  return (fetches.end - fetches.first) * (fetches.rounds + 1);
}

/// Short runs share a round, so that few entries are wasted at its end.
constexpr Index least_round = 32;

/// Lists `runs` evenly spaced runs of memory in rounds of a few. Each is these parts of `bytes`.
template <class Bytes>
Fetches list_runs(std::span<const Segment> parts, Bytes bytes, Index runs, Index stride, Index unit,
                  Address* room) {
  Address* end = room;
  Index listed = 0;
  for (; listed < runs && end - room < least_round; ++listed) {
    for (const Segment& part : parts) {
      const Address first = address_of(part.data) + listed * stride;
      for (Index at = 0, last = bytes(part); at < last; at += unit) *end++ = first + at;
    }
  }
  for (int i = 0; i < Fetches::overrun; ++i) end[i] = room[i] + listed * stride;
  return {room, room, end, 0, listed * stride, ceil_div(runs, listed) - 1};
}

}  // namespace

Index Fetcher::room_for(LineShape shape) const {
  const Index row = ceil_div(most_lines_ * 2 * kernels_.real_bytes, kernels_.fetch_bytes());
  return std::max(shape.count, row) + least_round + Fetches::overrun;
}

Index Fetcher::work_bytes() const {
  return (room_for(input_) + room_for(output_)) * Index{sizeof(Address)};
}

Fetches Fetcher::list(const BundleSide& side, LineShape shape, Index lines, Address* room) const {
  const Index element_bytes = shape.components * kernels_.real_bytes;
  const Index unit = kernels_.fetch_bytes();
  const Segment& front = side.segments.front();
  if (!side.side_by_side(element_bytes)) {
    if (!side.gapless(element_bytes)) return {};
    const auto bytes = [&](const Segment& segment) { return segment.count * element_bytes; };
    return list_runs(side.segments, bytes, lines, front.line_stride, unit, room);
  }
  const Index row_bytes = lines * element_bytes;
  Fetches fetches;
  if (side.segments.size() == 1) {
    const auto bytes = [&](const Segment&) { return row_bytes; };
    fetches = list_runs(side.segments, bytes, front.count, front.element_stride, unit, room);
  } else {
    Address* end = room;
    for (const Segment segment : side.segments) {
      for (Index j = 0; j < segment.count; ++j) {
        *end++ = address_of(segment.data) + j * segment.element_stride;
      }
    }
    std::fill_n(end, Fetches::overrun, end[-1]);
    fetches = {room, room, end, 0, unit, ceil_div(row_bytes, unit) - 1};
  }
  // A row that starts within a cache line shares that with the tile before.
  fetches.offset = cache_line - 1;
  return fetches;
}

Fetcher::Course Fetcher::start(const Bundle& bundle, Index lines, Index legs, bool streams,
                               std::byte* work) const {
  Course course;
  if (legs == 0) return course;
  auto* room = reinterpret_cast<Address*>(work);
  if (bundle.input.far) course.input = list(bundle.input, input_, lines, room);
  course.fetch_rate = std::min(rate_for(count_of(course.input), legs), Lookahead::whole / 2);
  // Rows that share one set of the L1 cache would be gone again before they are written.
  const bool crowded = bundle.output.segments.front().element_stride % 4096 == 0;
  if (bundle.output.far && !streams && !bundle.in_place() && !crowded) {
    course.output = list(bundle.output, output_, lines, room + room_for(input_));
    course.chore_rate =
        rate_for(ceil_div(count_of(course.output), Lookahead::claims_per_chore), legs);
  }
  return course;
}

}  // namespace weft::detail::cpu
