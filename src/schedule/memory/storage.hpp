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

/// Whether it has steps, and may work in place in any layout.
bool keeps_shape(const StageDraft& draft);

/// Whether its last step is the user's operations on a store.
bool stores(const Stage& stage);

/// Makes two stages of the last, so that all is read before anything is written. A store has to
/// stay next to the caller's array, and so does a load.
void split_last_stage(std::vector<StageDraft>& stages);

/// Whether a stage from one piece to the other, at the same address, writes every set of whole
/// lines only over itself.
bool overwrites_only_itself(const Stage& stage, const Piece& from, const Piece& to);

}  // namespace weft::detail
