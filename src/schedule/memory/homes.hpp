#pragma once

#include <array>
#include <vector>

#include "program/program.hpp"

namespace weft::detail {

/// Where a rank's data lies between two passes of a call in rounds. It has at most one piece in a
/// caller's array, which comes first, and one in the workspace.
struct Home {
  std::vector<Piece> pieces;
  Element element;
};

/// Hands out the memory of the array that a call writes, and of the workspace where that is too
/// small or not wholly the call's.
class Homes {
 public:
  /// `alignment` is what the data in between needs.
  Homes(const Side& source, const Side& target, bool in_place, Index alignment, int rank);

  /// Not so in place, if the array has gaps that may hold other data.
  bool usable() const { return usable_; }
  /// The bytes of the array that may be used.
  Index room() const { return room_; }

  /// A row-major home for the data that leaves `previous`, in the array as far as that is allowed.
  Home after(const Home& previous, const Box& box, Element element, bool in_array = true);
  /// Whether a part of it lies in the array that is written.
  bool in_array(const Home& home) const;

  /// The start of the workspace that a `Refill` may use, and how much it did.
  Piece spare() const { return zone_start(spare_zone); }
  void note_spare(Index bytes);

  /// Moves all that was handed out of the workspace behind the program's `workspace_bytes`.
  void place(Program& program) const;

 private:
  /// Two homes take turns in the first two.
  static constexpr int spare_zone = 2;

  Piece zone_start(int zone) const;

  bool in_place_;
  int rank_;
  Space space_;
  Index room_ = 0;
  bool usable_ = true;
  std::array<Index, 3> zone_bytes_{};
};

bool is_row_major(const Piece& piece);

}  // namespace weft::detail
