#pragma once

#include <vector>

#include "schedule/stages/draft.hpp"

namespace weft::detail {

/// Where a stage leaves its result.
struct Storage {
  enum class Kind {
    /// The caller's arrays. The source is only written in place, or with permission.
    source,
    target,
    /// What is written to, or read from, the transfer after stage `transfer`.
    written,
    read,
  };
  Kind kind = Kind::target;
  int transfer = -1;
};

/// Gives each stage a place for its result, working in place wherever that saves memory. It may
/// append a copying stage.
std::vector<Storage> plan_storage(CallDraft& call, bool in_place, bool overwrite_source);

/// Whether a stage from one piece to the other, at the same address, writes every set of whole
/// lines only over itself.
bool overwrites_only_itself(const Stage& stage, const Piece& from, const Piece& to);

}  // namespace weft::detail
