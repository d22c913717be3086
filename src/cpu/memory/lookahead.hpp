#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "weft/indices.hpp"

// A core overlaps memory traffic with arithmetic only if the two are finely mixed. So butterflies
// carry out a little of both at a time: fetching what the next tile reads, and writing what earlier
// tiles left. Time is counted in *legs*: a butterfly of radix r takes r. Sizes count bytes.

namespace weft::detail::cpu {

inline constexpr Index cache_line = 64;

/// An address, or a distance between two. Tables of these serve many tiles, by an added offset.
using Address = std::intptr_t;

inline Address address_of(const std::byte* pointer) { return reinterpret_cast<Address>(pointer); }

/// Memory to prefetch: a table of addresses, gone through several times. Each entry stands for
/// `Kernels::fetch_bytes()`.
struct Fetches {
  /// So many more entries can be read after the end.
  static constexpr int overrun = 8;

  const Address* first = nullptr;
  const Address* next = nullptr;
  const Address* end = nullptr;
  /// Added to each entry. It grows by `step` from round to round.
  Index offset = 0;
  Index step = 0;
  /// Those after this one.
  Index rounds = 0;
};

/// The results of a few neighbouring tiles of lines that lie side by side. Each tile has left a
/// *slot*, with one piece of each row; together they make rows that are wide enough to stream.
struct RowBacklog {
  static constexpr int max_slots = 17;

  const Address* next = nullptr;
  const Address* end = nullptr;
  /// Added to each row.
  Index offset = 0;
  Index row_bytes = 0;
  /// A multiple of the cache line.
  Index piece_bytes = 0;
  /// Where the pieces of the next row lie in their slots.
  Index at = 0;
  /// Only whole cache lines are streamed, so a row that continues another also takes the end of
  /// that one's last slot, which comes first here. Any readable slot comes last.
  std::array<const std::byte*, max_slots + 2> slots{};
  bool starts_rows = false;
  bool ends_rows = false;

  /// The usual row is this many whole cache lines, and then these are where they lie in the slots.
  static constexpr int usual_lines = 4;
  std::array<const std::byte*, usual_lines> lines{};
  /// And where the bytes before each of them end.
  std::array<const std::byte*, usual_lines> before{};
  /// The end of the rows that are usual, as far as their length goes.
  const Address* usual_end = nullptr;
};

/// Results without gaps. Those of one backlog lie in one buffer.
struct Stretch {
  std::byte* to;
  const std::byte* from;
  Index bytes;
};

struct StretchBacklog {
  static constexpr Index step_bytes = 512;

  const Stretch* next = nullptr;
  const Stretch* end = nullptr;
  /// The bytes of the next stretch that are written, in whole cache lines.
  Index streamed = 0;
  /// Whether the stretch before has written the cache line that they share.
  bool continues = false;
};

/// The traffic that one thread has in hand.
struct Lookahead {
  /// The unit of the rates.
  static constexpr int whole = 1024;

  Fetches input;
  /// Entries for each leg, and at most a half.
  int fetch_rate = 0;

  /// At most one of these has work. Results are streamed past the caches, or else the place where
  /// they will go is claimed from the caches of other cores.
  RowBacklog rows;
  StretchBacklog stretches;
  Fetches claims;
  static constexpr int claims_per_chore = Fetches::overrun;
  /// Chores for each leg: a row, a step of a stretch, or some claims.
  int chore_rate = 0;
  /// The next fetch or chore is due when its debt is paid.
  int fetch_debt = 0;
  int chore_debt = 0;

  /// The buffers that are free while the backlog holds the others.
  int free_slot = 0;
  int free_half = 0;
};

/// The rate that gets `count` things done within that many legs, if there are any.
inline int rate_for(Index count, Index legs) {
  constexpr Index most = 64 * Lookahead::whole;
  const Index rate = legs > 0 ? (count * Lookahead::whole + legs - 1) / legs : 0;
  return static_cast<int>(rate < most ? rate : most);
}

}  // namespace weft::detail::cpu
