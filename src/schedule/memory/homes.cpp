#include "schedule/memory/homes.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace weft::detail {
namespace {

/// Until the zones have their places, an offset holds the zone's number plus 1 from this bit on.
constexpr int zone_bit = 60;

/// Whether it is one array in which each axis steps over the whole of the faster ones.
bool is_nested(const Side& side) {
  if (side.raw || side.separate || side.accumulates) return false;
  const Piece piece = piece_of(side, Space::input);
  Index reach = 1;
  for (const Index axis : fastest_first(piece)) {
    if (piece.box.empty() || piece.box.extent(axis) == 1) continue;
    if (piece.strides[axis] < reach) return false;
    reach = piece.strides[axis] * piece.box.extent(axis);
  }
  return true;
}

/// The bytes of a side without gaps, or 0.
Index dense_bytes(const Side& side) {
  const Index bytes =
      piece_of(side, Space::input).box.count() * static_cast<Index>(side.element.bytes);
  return is_nested(side) && bytes == side.bytes ? bytes : 0;
}

Index alignment_of(const Side& side) {
  return static_cast<Index>(size_of(real_type(side.element.type)));
}

}  // namespace

Homes::Homes(const Side& source, const Side& target, bool in_place, Index alignment, int rank)
    : in_place_(in_place),
      rank_(rank),
      space_(in_place && target.bytes == 0 ? Space::input : Space::output) {
  if (std::max(in_place ? alignment_of(source) : 0, alignment_of(target)) >= alignment) {
    room_ = std::max(in_place ? dense_bytes(source) : 0, dense_bytes(target));
  }
  usable_ = !in_place || (is_nested(source) && is_nested(target) &&
                          room_ == std::max(source.bytes, target.bytes));
}

Piece Homes::zone_start(int zone) const {
  return {.rank = rank_, .offset = Index{zone + 1} << zone_bit};
}

Home Homes::after(const Home& previous, const Box& box, Element element, bool in_array) {
  Home home{{}, element};
  if (box.empty()) return home;
  int axis = 0;
  while (axis + 1 < box.dimensions() && box.extent(axis) == 1) ++axis;
  const Index slice_bytes = box.count() / box.extent(axis) * static_cast<Index>(element.bytes);
  const Index slices = in_array ? std::min(room_ / slice_bytes, box.extent(axis)) : 0;
  const Piece whole{.box = box, .strides = Layout::dense(box).strides, .space = space_};
  if (slices > 0) {
    home.pieces.push_back(whole);
    home.pieces[0].box.upper[axis] = box.lower[axis] + slices;
  }
  if (slices == box.extent(axis)) return home;
  const bool taken =
      !previous.pieces.empty() && previous.pieces.back().offset == zone_start(0).offset;
  const int zone = taken ? 1 : 0;
  Piece& rest = home.pieces.emplace_back(zone_start(zone));
  rest.box = box;
  rest.box.lower[axis] += slices;
  rest.strides = whole.strides;
  zone_bytes_[zone] = std::max(zone_bytes_[zone], rest.box.extent(axis) * slice_bytes);
  return home;
}

bool Homes::in_array(const Home& home) const {
  if (home.pieces.empty() || home.pieces[0].box.empty()) return false;
  return home.pieces[0].space == Space::output ||
         (in_place_ && home.pieces[0].space == Space::input);
}

void Homes::note_spare(Index bytes) {
  zone_bytes_[spare_zone] = std::max(zone_bytes_[spare_zone], bytes);
}

void Homes::place(Program& program) const {
  std::array<Index, 3> starts{};
  for (std::size_t zone = 0; zone < starts.size(); ++zone) {
    if (zone_bytes_[zone] == 0) continue;
    starts[zone] = round_up(program.workspace_bytes, 256);
    program.workspace_bytes = starts[zone] + zone_bytes_[zone];
  }
  for (Stage& stage : program.stages) {
    for_each_piece(stage, [&](Piece& piece) {
      const auto zone = static_cast<int>(piece.offset >> zone_bit) - 1;
      if (zone >= 0) piece.offset += starts[zone] - zone_start(zone).offset;
    });
  }
}

bool is_row_major(const Piece& piece) {
  const Indices dense = Layout::dense(piece.box).strides;
  for (int axis = 0; axis < dense.size(); ++axis) {
    if (piece.box.extent(axis) > 1 && piece.strides[axis] != dense[axis]) return false;
  }
  return true;
}

}  // namespace weft::detail
