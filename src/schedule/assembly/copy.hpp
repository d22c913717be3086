#pragma once

#include <string>

#include "schedule/memory/transfer.hpp"

namespace weft::detail {

/// Appends the stage and the action that runs it, unless it has nothing to do.
void add_stage(Program& program, Stage stage, int group);

/// Appends the start or the finish of one exchange of a transfer, with its conversion.
void add_exchange(Program& program, Action::Type type, const TransferPieces& pieces, int exchange,
                  int group);

/// Adds a move to a stage, unless both pieces are the same memory.
void add_move(Stage& stage, const Piece& from, const Piece& to);

std::vector<Piece> pieces_within(const std::vector<Piece>& pieces, const Box& box, Element element);

/// The stage with its parts of these pieces, or with the moves between them if it has no steps.
Stage connected(Stage stage, const std::vector<Piece>& sources, const std::vector<Piece>& targets);

/// A whole program that moves peer boxes, which all have homes, from `source` to `target`. With
/// several exchanges, each starts as soon as its peer boxes are packed. With `add`, the target is
/// added to, in an order that depends on the platform alone. Without `transfer.bypass`, all is read
/// before anything is written.
Program copy_program(std::string name, const Side& source, const Side& target,
                     const Transfer& transfer, const Platform& platform, bool add = false);

}  // namespace weft::detail
