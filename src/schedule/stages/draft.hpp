#pragma once

#include <optional>
#include <vector>

#include "program/side.hpp"
#include "schedule/stages/fold.hpp"

namespace weft::detail {

/// A box that one rank holds before a transpose, and one that a rank holds after it. This rank is
/// one of the two, and `peer` the other.
struct BoxPair {
  int peer = 0;
  Box before;
  Box after;
};

/// A call's time in one distribution. All but the box pairs is the same on every rank.
struct PhaseDraft {
  /// It reads the caller's array, and not a transpose.
  bool first = false;
  /// The transpose from the previous phase.
  std::vector<BoxPair> sent;
  std::vector<BoxPair> received;
  /// The memory order in which the data should arrive, if the phase cares.
  Indices order;
  /// The first and last axis that are transformed, or -1.
  int first_axis = -1;
  int last_axis = -1;
  /// Along which a pipeline cuts its stages, or -1 if it cannot.
  int chunk_axis = -1;
  /// It is one stage that transforms an axis there and back, and gives what it takes.
  bool turns_in_place = false;
  /// The transpose into it leaves every rank its range of the last axis.
  bool keeps_columns = false;
};

/// A stage that has its steps, but no memory yet. Without steps it copies.
struct StageDraft {
  Stage stage;
  int phase = 0;
  /// What it reads.
  Box input_box = stage.box;
  Element input_element = stage.element;
  /// For a copy between a line and its rows and columns, in whose axes the stage is.
  std::optional<Fold> fold{};

  /// The pieces of either side, in the axes of the stage.
  std::vector<Piece> view(const std::vector<Piece>& pieces) const {
    const bool own = pieces.empty() || pieces[0].box.dimensions() == stage.box.dimensions();
    return own ? pieces : folded(pieces[0], stage.element, fold.value());
  }
};

/// What one call does on one rank.
struct CallDraft {
  Side source;
  Side target;
  std::vector<PhaseDraft> phases;
  /// Every phase has at least one.
  std::vector<StageDraft> stages;
};

}  // namespace weft::detail
