#pragma once

#include <optional>
#include <span>
#include <vector>

#include "program/program.hpp"
#include "schedule/memory/piece_layout.hpp"
#include "schedule/platform.hpp"

namespace weft::detail {

/// A box of elements that goes to, or comes from, one rank, which may be this one. It is not empty.
struct PeerBox {
  int peer = 0;
  Box box;
  /// Which of the transfer's exchanges carries it, if it needs a message.
  int exchange = 0;
  /// Where it lies in the caller's array, if this end of the transfer only copies.
  std::optional<Piece> home;
  /// If not 0, it lies in tile order; see tile_order.hpp.
  Index tile_width = 0;
};

/// When a transfer's memory is in use, counted in stages.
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

/// The data between two stages. Two ranks list the peer boxes between them in the same order, with
/// equal extents.
struct Transfer {
  Element element;
  Traversal traversal;
  std::vector<PeerBox> outgoing;
  std::vector<PeerBox> incoming;
  /// 0 for data that stays on its rank by design.
  int exchanges = 1;
  /// The parts into which a pipeline cuts the stages on both sides; see pipeline.hpp.
  int chunks = 1;
  /// Peer boxes that need no message lie in the workspace of their reader, not of their writer.
  bool push = false;
  /// Homes may be used in place of the workspace, because the input is never overwritten before
  /// it is read.
  bool bypass = false;
  Lifetime lifetime;
  /// The caller finds its peer boxes a place in the memory of another transfer.
  bool borrows = false;
};

/// A transfer with its memory.
struct TransferPieces {
  /// Where each outgoing peer box is written, and each incoming one read. One in tile order has a
  /// piece for each tile.
  std::vector<Piece> written;
  std::vector<Piece> read;
  /// The number of its first exchange in the program.
  int first_exchange = 0;
  /// For each exchange, the stages that run before its start and after its finish. They have no
  /// moves unless its messages are narrower than the data.
  std::vector<Stage> narrowing;
  std::vector<Stage> widening;
  int narrow_bytes = 0;
};

/// Gives the transfers their memory, and adds their exchanges, peer_offsets and traffic to
/// `program`. They are numbered from `first_number` on, and reuse the memory of earlier ones.
std::vector<TransferPieces> lay_out(std::span<const Transfer> transfers, const Platform& platform,
                                    Program& program, int first_number = 0);

}  // namespace weft::detail
