#include "cpu/memory/row_outlet.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "cpu/memory/row_tables.hpp"

namespace weft::detail::cpu {

RowOutlet::RowOutlet(std::vector<std::int32_t> places, Index element_bytes, Index tile_lines,
                     Index tile_legs, Index row_bytes)
    : places_(std::move(places)),
      element_bytes_(element_bytes),
      tile_lines_(tile_lines),
      slots_(static_cast<int>(
          std::clamp<Index>(ceil_div(row_bytes, piece_bytes()), 1, RowBacklog::max_slots - 1))),
      rate_(rate_for(std::ssize(places_), slots_ * tile_legs)),
      // Splicing reads up to a cache line before a slot, and a piece and a cache line beyond it.
      slot_bytes_(((std::ssize(places_) + 1) * piece_bytes() + 2 * cache_line) | cache_line),
      table_bytes_(round_up(std::ssize(places_) * Index{sizeof(Address)}, cache_line)) {}

RowOutlet::Course RowOutlet::start(const Bundle& bundle, std::byte* work, Lookahead& ahead) const {
  auto* rows = reinterpret_cast<Address*>(work + ahead.free_half * table_bytes_);
  ahead.free_half ^= 1;
  enter_rows(rows, bundle.output, places_);
  return {rows, work + 2 * table_bytes_, bundle.lines};
}

void RowOutlet::accept(Course& course, Index end, Index overlap, Lookahead& ahead) const {
  if (++ahead.free_slot == ring_slots()) ahead.free_slot = 0;
  ++course.filled;
  const Index rest = course.lines - end;
  // A last tile joins the one that it may overlap, which must not be written before it is read.
  if (rest > 0 && (course.filled < slots_ || rest <= tile_lines_)) return;
  drain(ahead);
  RowBacklog& backlog = ahead.rows;
  backlog.next = course.rows;
  backlog.end = course.rows + places_.size();
  backlog.offset = course.first * element_bytes_;
  backlog.row_bytes = (end - course.first) * element_bytes_;
  backlog.piece_bytes = piece_bytes();
  backlog.at = 0;
  for (int i = course.filled, number = ahead.free_slot; i >= 0; --i) {
    number = (number == 0 ? ring_slots() : number) - 1;
    backlog.slots[i] = slot_at(course, number);
  }
  backlog.slots[course.filled] += overlap * element_bytes_;
  backlog.slots[course.filled + 1] = backlog.slots[course.filled];
  backlog.starts_rows = course.first == 0;
  backlog.ends_rows = rest == 0;
  const bool usual = backlog.row_bytes == RowBacklog::usual_lines * cache_line;
  backlog.usual_end = usual ? backlog.end : backlog.next;
  for (Index line = 0, slot = 1, within = 0; usual && line < RowBacklog::usual_lines; ++line) {
    backlog.lines[line] = backlog.slots[slot] + within;
    backlog.before[line] =
        within > 0 ? backlog.lines[line] : backlog.slots[slot - 1] + backlog.piece_bytes;
    within += cache_line;
    if (within < backlog.piece_bytes) continue;
    within = 0;
    ++slot;
  }
  ahead.chore_rate = rate_;
  course.first = end;
  course.filled = 0;
}

}  // namespace weft::detail::cpu
