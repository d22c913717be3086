#pragma once

#include <optional>
#include <span>
#include <vector>

#include "schedule/piece_layout.hpp"
#include "schedule/program.hpp"
#include "schedule/route.hpp"

namespace weft::detail {

/// A box of elements that goes to, or comes from, one rank, which may be this one. It is not empty.
struct Parcel {
  int peer = 0;
  Box box;
  /// Which of the link's exchanges carries it, if it needs a message.
  int exchange = 0;
  /// Where it lies in the caller's array, if this end of the link only copies.
  std::optional<Piece> home;
};

/// When a link's memory is in use, counted in stages.
struct Lifetime {
  int first_write = 0;
  int last_write = 0;
  int last_read = 1;
  /// The stages after the previous fence and before the next. Peers may be anywhere between them,
  /// so the memory that they address is held for all of that time.
  int after_fence = 0;
  int before_fence = 1;
};

/// The chunks in the first half of a pipelined stage.
constexpr int early_chunks(int chunks) { return (chunks + 1) / 2; }

/// The data between two stages. Two ranks list the parcels between them in the same order, with
/// equal extents.
struct Link {
  Element element;
  Traversal traversal;
  std::vector<Parcel> outgoing;
  std::vector<Parcel> incoming;
  /// 0 for data that stays on its rank by design.
  int exchanges = 1;
  /// The parts into which a pipeline cuts the stages on both sides; see parcels.hpp.
  int chunks = 1;
  /// Parcels that need no message lie in the workspace of their reader, not of their writer.
  bool push = false;
  /// Homes may be used in place of the workspace, because the input is never overwritten before
  /// it is read.
  bool bypass = false;
  Lifetime lifetime;
  /// The caller finds its parcels a place in the memory of another link.
  bool borrows = false;
};

/// A link with its memory.
struct Transfer {
  /// Where each outgoing parcel is written, and each incoming one read.
  std::vector<Piece> written;
  std::vector<Piece> read;
  /// The number of its first exchange in the program.
  int first_exchange = 0;
};

/// Gives the links their memory, and adds their exchanges, offers and traffic to `program`.
std::vector<Transfer> lay_out(std::span<const Link> links, const Route& route, Program& program);

}  // namespace weft::detail
