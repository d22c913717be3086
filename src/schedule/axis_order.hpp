#pragma once

#include "schedule/stage.hpp"

namespace weft::detail {

/// The axes from the smallest stride to the largest. Those along which the piece does not advance
/// in memory come last.
Indices fastest_first(const Piece& piece);

}  // namespace weft::detail
