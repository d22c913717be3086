#pragma once

#include <vector>

#include "gpu/kernels/caching.cuh"
#include "program/runner.hpp"

namespace weft::detail {

/// The `rank` of a workspace piece that lies in the runner's scratch.
inline constexpr int scratch_rank = -1;

/// `Addresses::locate`, for pieces in the scratch too.
std::byte* locate_piece(const Addresses& addresses, const Piece& piece, Index batch,
                        std::size_t element_bytes);

/// The pieces that tile one side of a kernel.
struct End {
  Box box;
  Element element;
  std::vector<Piece> pieces;
  device::Caching caching = device::Caching::normal;

  /// The axes from the smallest stride to the largest, in the largest piece.
  std::vector<int> fastest_first() const;
};

/// One `Elementwise` step in its surroundings.
struct Chain {
  Elementwise work;
  /// What reaches it.
  Box box;
  /// Those of the caller's array, and zero in a middle.
  Indices strides;
  /// The batch entries that are summed into one of that array.
  Index group = 1;
};

/// A stage with steps, or a part of one, sorted into what a kernel does with each step.
struct Section {
  ElementType precision = ElementType::float64;
  End source;
  End destination;
  std::vector<Chain> before;
  std::vector<Transform> transforms;
  std::vector<Chain> middle;
  std::vector<Chain> after;
  /// From `SumBatch`.
  Index group = 1;
  bool accumulate = false;

  /// Of the first transform.
  int axis() const { return transforms.front().axis; }
  /// Two transforms along one axis, with the middle between them.
  bool convolves() const;
  /// Whether a callback of the middle sees all batch entries at once.
  bool has_fields() const;
  /// The batch entries that one thread handles at a point: as fields, or one after the other.
  Index input_fields() const { return has_fields() ? source.box.extent(0) : 1; }
  Index output_fields() const { return has_fields() ? destination.box.extent(0) * group : 1; }
  Index members() const { return has_fields() ? 1 : group; }
  /// The extents of the source, with each set of fields or members counted once.
  Indices walked_extents() const;
};

Section section_of(const Stage& stage);

/// Copies between two ends, times `scale`.
Section copy_section(ElementType precision, const End& from, const End& to, double scale = 1);

}  // namespace weft::detail
