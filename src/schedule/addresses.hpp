#pragma once

#include <cstddef>
#include <span>

#include "schedule/stage.hpp"

namespace weft::detail {

/// Where the spaces lie during one call. The lists are host arrays that live until it returns.
struct Addresses {
  std::byte* input = nullptr;
  std::byte* output = nullptr;
  std::span<std::byte* const> input_arrays;
  std::span<std::byte* const> output_arrays;
  /// The ranks whose workspace this one can address, itself included, ascending, and their bases.
  std::span<const int> ranks;
  std::span<std::byte* const> workspaces;
  /// At least the runner's `scratch_bytes()`, on its device, aligned to 256 bytes. Stages share it.
  std::byte* scratch = nullptr;
  Stream stream = nullptr;
  /// If not null, takes the place of every callback's own.
  void* user_data = nullptr;

  /// The element at the lower corner of `piece`, but at index `batch` of axis 0.
  std::byte* locate(const Piece& piece, Index batch, std::size_t element_bytes) const;
  std::byte* locate(const Piece& piece) const { return locate(piece, piece.box.lower[0], 0); }
};

}  // namespace weft::detail
