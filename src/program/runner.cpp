#include "program/runner.hpp"

#include <algorithm>

namespace weft::detail {

std::byte* Addresses::locate(const Piece& piece, Index batch, std::size_t element_bytes) const {
  const Index entry = batch - piece.box.lower[0];
  const bool reads = piece.space == Space::input;
  if (piece.first_array >= 0) {
    return (reads ? input_arrays : output_arrays)[piece.first_array + entry] + piece.offset;
  }
  std::byte* base = reads ? input : output;
  if (piece.space == Space::workspace) {
    base = workspaces[std::lower_bound(ranks.begin(), ranks.end(), piece.rank) - ranks.begin()];
  }
  return base + piece.offset + entry * piece.strides[0] * static_cast<Index>(element_bytes);
}

}  // namespace weft::detail
