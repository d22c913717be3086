#pragma once

#include <vector>

#include "cpu/kernels.hpp"
#include "cpu/lines/line_method.hpp"

namespace weft::detail::cpu {

/// Streams the results of lines that lie side by side. A tile that fits the L1 cache has rows too
/// narrow for main memory, so tiles fill a ring of slots, which is posted a few slots at a time.
class RowOutlet {
 public:
  /// What the tiles of one bundle have in common, and how far they are.
  struct Course {
    const Address* rows;
    std::byte* ring;
    Index lines;
    /// The first line that is not yet posted, and the slots that are filled since.
    Index first = 0;
    int filled = 0;
  };

  /// Element k of a line is row `places[k]` of a slot. A tile's rows are whole cache lines.
  RowOutlet(std::vector<std::int32_t> places, Index element_bytes, Index tile_lines,
            Index tile_legs, Index row_bytes);

  Index work_bytes() const { return 2 * table_bytes_ + ring_slots() * slot_bytes_; }
  Index piece_bytes() const { return tile_lines_ * element_bytes_; }

  Course start(const Bundle& bundle, std::byte* work, Lookahead& ahead) const;
  /// Where the next tile puts its results.
  std::byte* slot(const Course& course, const Lookahead& ahead) const {
    return slot_at(course, ahead.free_slot);
  }
  /// Takes the tile that ends before line `end`. The last may start `overlap` lines early.
  void accept(Course& course, Index end, Index overlap, Lookahead& ahead) const;

 private:
  /// For two postings of one slot more than usual, and the slot before them.
  int ring_slots() const { return 2 * slots_ + 3; }
  std::byte* slot_at(const Course& course, int number) const {
    return course.ring + cache_line + number * slot_bytes_;
  }

  std::vector<std::int32_t> places_;
  Index element_bytes_;
  Index tile_lines_;
  /// In one posting.
  int slots_;
  int rate_;
  Index slot_bytes_;
  Index table_bytes_;
};

}  // namespace weft::detail::cpu
