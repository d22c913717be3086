#pragma once

#include <string>
#include <vector>

#include "schedule/stage.hpp"

namespace weft::detail {

/// All that one exchange sends to, or receives from, one other rank. It is never empty.
struct Message {
  int peer = 0;
  /// A range of this rank's workspace, of any length. Both are multiples of 64.
  Index offset = 0;
  Index bytes = 0;
  /// Only for the `datatype` transport, and then in place of the range: pieces of the caller's
  /// arrays or the workspace. Both sides list equal extents and walk them in row-major order.
  std::vector<Piece> pieces;
};

/// Every rank's program has the same exchanges, perhaps without messages, and starts them in the
/// same order. Several may be under way at once. Messages are sorted by peer.
struct Exchange {
  Element element;
  std::vector<Message> sends;
  std::vector<Message> receives;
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
};

/// What one rank does in one call.
struct Program {
  std::string name;
  std::vector<Stage> stages;
  std::vector<Exchange> exchanges;
  std::vector<Action> actions;
  Index workspace_bytes = 0;
  /// Whether the call is right when its two arrays start at the same address.
  bool in_place_safe = false;
  /// The changes of distribution, and this rank's traffic in them by any route.
  int redistributions = 0;
  int peers = 0;
  Index bytes_to_peers = 0;
};

}  // namespace weft::detail
