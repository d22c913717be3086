#include "schedule/memory/refill.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "base/arithmetic.hpp"

namespace weft::detail {
namespace {

Box slice_of(Box box, Index axis, Index first, Index last) {
  box.upper[axis] = box.lower[axis] + last;
  box.lower[axis] += first;
  return box;
}

/// Adds the boxes that hold elements `first` up to `last` of one that is dense in `order`.
void add_boxes(std::vector<Box>& boxes, const Box& box, std::span<const Index> order, Index first,
               Index last) {
  const Index axis = order.front();
  const Index slice = box.count() / box.extent(axis);
  while (first < last) {
    const Index index = first / slice;
    const Index whole = first % slice == 0 ? (last - first) / slice : 0;
    const Index end = whole > 0 ? first + whole * slice : std::min(last, (index + 1) * slice);
    if (whole > 0) {
      boxes.push_back(slice_of(box, axis, index, index + whole));
    } else {
      add_boxes(boxes, slice_of(box, axis, index, index + 1), order.subspan(1), first % slice,
                end - index * slice);
    }
    first = end;
  }
}

/// Calls `visit(first, last)` for the ranges of bytes that hold a box, with the padding after rows.
template <class Visit>
void for_each_range(const Refill::Contents& contents, Box box, const Visit& visit) {
  const Piece& piece = contents.piece;
  box = intersect(box, piece.box);
  if (box.empty()) return;
  const Indices order = slowest_first(piece);
  int level = order.size() - 1;
  while (level > 0 && box.extent(order[level]) == piece.box.extent(order[level])) --level;
  while (level + 1 < order.size() && piece.box.extent(order[level]) == 1) ++level;
  const Index axis = order[level];
  const Index step = piece.box.extent(axis) > 1 ? piece.strides[axis] : 1;
  const auto size = static_cast<Index>(contents.element.bytes);
  const auto descend = [&](const auto& self, int depth, Index offset) -> void {
    if (depth == level) return visit(offset, offset + box.extent(axis) * step * size);
    for (Index index = 0; index < box.extent(order[depth]); ++index) {
      self(self, depth + 1, offset + index * piece.strides[order[depth]] * size);
    }
  };
  descend(descend, 0, cut(piece, box, contents.element).offset);
}

}  // namespace

Box part_of(Box box, const Indices& axes, Index parts, Index part) {
  if (box.empty()) return box;
  for (const Index axis : axes) {
    const Index extent = box.extent(axis);
    if (extent >= parts) {
      return slice_of(box, axis, share_start(extent, parts, part),
                      share_start(extent, parts, part + 1));
    }
    const Index index = share_of(parts, extent, part);
    box = slice_of(box, axis, index, index + 1);
    const Index start = share_start(parts, extent, index);
    parts = share_start(parts, extent, index + 1) - start;
    part -= start;
  }
  return part == 0 ? box : slice_of(box, 0, 0, 0);
}

Indices slowest_first(const Piece& piece) {
  Indices order = fastest_first(piece);
  std::reverse(order.begin(), order.end());
  return order;
}

Refill::Refill(const Contents& before, const Contents& after, Index room, int regions,
               const Piece& spare)
    : before_(before),
      after_(after),
      size_(static_cast<Index>(after.element.bytes)),
      room_(room),
      order_(slowest_first(after.piece)),
      spare_(spare),
      spare_start_(round_up(room + 1, size_)) {
  free_.add(0, room);
  free_.add(spare_start_, std::numeric_limits<Index>::max());
  for_each_range(before, before.piece.box, [&](Index first, Index last) {
    unread_.add(first, std::min(last, room));
    free_.remove(first, std::min(last, room));
  });
  for (int part = 0; part < regions; ++part) {
    const Box box = part_of(after.piece.box, order_, regions, part);
    if (box.empty()) continue;
    const Piece piece = cut(after.piece, box, after.element);
    const Index reach = Layout{.box = box, .strides = piece.strides}.size() * size_;
    regions_.push_back({box, piece.offset, piece.offset + reach, box.count()});
  }
}

void Refill::release(const Box& box) {
  for_each_range(before_, box, [&](Index first, Index last) {
    unread_.remove(first, last);
    free_.add(first, std::min(last, room_));
  });
}

std::vector<Stage> Refill::take(const std::vector<Piece>& arrivals, bool last) {
  if (last) {
    for (const auto& [first, end] : std::exchange(unread_, {})) free_.add(first, end);
  }
  for (const Piece& arrival : arrivals) {
    const Box box = intersect(arrival.box, after_.piece.box);
    if (box.empty()) continue;
    const Piece home = cut(after_.piece, box, after_.element);
    const Index end = home.offset + Layout{.box = box, .strides = home.strides}.size() * size_;
    for (auto region = std::ranges::upper_bound(regions_, home.offset, {}, &Region::last);
         region != regions_.end() && region->first < end; ++region) {
      const Piece part = cut(arrival, region->box, after_.element);
      if (part.box.empty()) continue;
      region->arrived.push_back(part);
      region->missing -= part.box.count();
    }
  }
  std::vector<Stage> stages;
  for (Region& region : regions_) {
    if (region.filled || region.missing > 0 || unread_.meets(region.first, region.last)) continue;
    stages.push_back(vacate(region));
    stages.push_back(fill(region));
  }
  Stage& stage = stages.emplace_back(Stage{.element = after_.element});
  for (Region& region : regions_) {
    for (const Piece& arrival : std::exchange(region.arrived, {})) {
      for (const Waiting& part : lodge({arrival.box, 0, arrival.box.count()})) {
        region.waiting.push_back(part);
        for (const Piece& to : pieces_of(part)) {
          stage.moves.push_back({cut(arrival, to.box, after_.element), to});
        }
      }
    }
  }
  return stages;
}

std::vector<Refill::Waiting> Refill::lodge(Waiting whole) {
  std::vector<Waiting> parts;
  for (auto range = free_.begin(); whole.first < whole.last; ++range) {
    const Index address = round_up(range->first, size_);
    const Index count = std::min((range->second - address) / size_, whole.last - whole.first);
    if (count <= 0) continue;
    parts.push_back({whole.box, whole.first, whole.first + count, address});
    whole.first += count;
  }
  for (const Waiting& part : parts) {
    free_.remove(part.address, end_of(part));
    spare_bytes_ = std::max(spare_bytes_, end_of(part) - spare_start_);
  }
  return parts;
}

Index Refill::end_of(const Waiting& waiting) const {
  return waiting.address + (waiting.last - waiting.first) * size_;
}

Piece Refill::piece_at(Index address, const Box& box) const {
  Piece piece = address < spare_start_ ? after_.piece : spare_;
  piece.offset += address < spare_start_ ? address : address - spare_start_;
  piece.box = box;
  piece.strides = Layout::dense(box, order_).strides;
  return piece;
}

std::vector<Piece> Refill::pieces_of(const Waiting& waiting) const {
  Piece whole = piece_at(waiting.address, waiting.box);
  whole.offset -= waiting.first * size_;
  std::vector<Box> boxes;
  add_boxes(boxes, waiting.box, {order_.begin(), order_.end()}, waiting.first, waiting.last);
  std::vector<Piece> pieces;
  pieces.reserve(boxes.size());
  for (const Box& box : boxes) pieces.push_back(cut(whole, box, after_.element));
  return pieces;
}

Stage Refill::vacate(const Region& region) {
  free_.remove(region.first, region.last);
  Stage stage{.element = after_.element};
  for (Region& owner : regions_) {
    for (std::size_t index = owner.waiting.size(); index-- > 0;) {
      const Waiting old = owner.waiting[index];
      const Index first = std::max(old.address, region.first);
      const Index last = std::min(end_of(old), region.last);
      if (first >= last) continue;
      const auto element_at = [&](Index at) { return old.first + (at - old.address) / size_; };
      std::vector<Waiting> parts = lodge({old.box, element_at(first), element_at(last)});
      for (const Waiting& part : parts) {
        Box line = Box::of_shape(Indices::filled(order_.size(), 1));
        line.upper[order_.back()] = part.last - part.first;
        const Index from = old.address + (part.first - old.first) * size_;
        stage.moves.push_back({piece_at(from, line), piece_at(part.address, line)});
      }
      if (old.address < first)
        parts.push_back({old.box, old.first, element_at(first), old.address});
      if (last < end_of(old)) parts.push_back({old.box, element_at(last), old.last, last});
      owner.waiting[index] = parts.back();
      owner.waiting.insert(owner.waiting.end(), parts.begin(), parts.end() - 1);
    }
  }
  return stage;
}

Stage Refill::fill(Region& region) {
  region.filled = true;
  std::vector<Piece> sources = std::exchange(region.arrived, {});
  for (const Waiting& waiting : std::exchange(region.waiting, {})) {
    std::ranges::copy(pieces_of(waiting), std::back_inserter(sources));
    free_.add(waiting.address, end_of(waiting));
  }
  Stage stage{.element = after_.element};
  for (const Piece& from : sources) {
    stage.moves.push_back({from, cut(after_.piece, from.box, after_.element)});
  }
  return stage;
}

}  // namespace weft::detail
