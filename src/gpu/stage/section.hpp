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

  Index bytes() const { return box.count() * static_cast<Index>(element.bytes); }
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

/// The share that one section has in the complex FFT of a long line. See kernels/long_lines.cuh.
struct Level {
  /// The points of all levels together, of this one, and of those before it.
  Index total = 1;
  Index radix = 1;
  Index span = 1;
  int sign = -1;
  /// Whether it reads the transform's input, and whether it writes its results.
  bool enters = true;
  bool leaves = true;
  /// Whether that input is complex.
  bool complex = true;

  Index sublines() const { return total / radix; }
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
  /// One for each transform, or none if the section does all of them.
  std::vector<Level> levels{};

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

/// Whether the middle of a convolution can stay in registers.
bool can_fuse(const Section& section);

Section section_of(const Stage& stage);

/// Copies between two ends, times `scale`.
Section copy_section(ElementType precision, const End& from, const End& to, double scale = 1);

}  // namespace weft::detail
