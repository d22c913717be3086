#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "program/side.hpp"
#include "program/stage.hpp"

namespace weft::detail {

/// All that one exchange sends to, or receives from, one other rank. It is never empty.
struct Message {
  int peer = 0;
  /// A range of this rank's workspace, of any length. Both are multiples of 64.
  Index offset = 0;
  Index bytes = 0;
  /// Only for a transport that describes pieces, and then in place of the range: pieces of the
  /// caller's arrays or the workspace. Both sides list equal extents and walk them in row-major
  /// order.
  std::vector<Piece> pieces;
};

/// Every rank's program has the same exchanges, perhaps without messages, and starts them in the
/// same order. Several may be under way at once. Messages are sorted by peer.
struct Exchange {
  Element element;
  std::vector<Message> sends;
  std::vector<Message> receives;
  /// It is one of several that carry a transfer.
  bool pipelined = false;
};

struct Action {
  enum class Type {
    /// Runs stage `index`.
    run,
    /// Orders all that the ranks sharing a workspace did before against all that they do after.
    fence,
    start,
    finish,
  };
  Type type = Type::run;
  int index = 0;
  /// For the report: the chunks of one stage share a number, and so do the actions of one transfer.
  int group = 0;
};

/// Where this rank's workspace holds the pieces of one transfer that `peer` reads or writes in
/// place.
struct PeerOffset {
  int peer = 0;
  int transfer = 0;
  Index offset = 0;
};

/// Makes the moves of a stage turn dense pieces of the workspace into their `NarrowForm`, or back.
/// The piece of a narrow form has no strides.
struct Conversion {
  /// Of each real.
  int narrow_bytes = 0;
  bool widens = false;
};

/// What one rank does in one call.
struct Program {
  std::string name;
  /// The array that it reads, and the one that it writes.
  Side source;
  Side target;
  /// Why it cannot run, although other programs of its plan can.
  std::optional<std::string> refusal;
  std::vector<Stage> stages;
  /// For the stages that convert, by their index.
  std::map<int, Conversion> conversions;
  std::vector<Exchange> exchanges;
  std::vector<Action> actions;
  Index workspace_bytes = 0;
  std::vector<PeerOffset> peer_offsets;
  /// Whether the call is right when its two arrays start at the same address.
  bool in_place_safe = false;
  /// Whether the caller has allowed it to write to its source.
  bool may_overwrite_source = false;
  /// The changes of distribution, and this rank's traffic in them by any platform.
  int redistributions = 0;
  int peers = 0;
  Index bytes_to_peers = 0;
};

Index bytes_read(const Stage& stage);
Index bytes_written(const Stage& stage);
/// Whether it runs the user's code.
bool calls_back(const Stage& stage);

/// Calls `visit` on every piece of a stage.
template <class AnyStage, class Visit>
void for_each_piece(AnyStage& stage, Visit&& visit) {
  for (auto& piece : stage.sources) visit(piece);
  for (auto& piece : stage.destinations) visit(piece);
  for (auto& move : stage.moves) {
    visit(move.from);
    visit(move.to);
  }
}

}  // namespace weft::detail
