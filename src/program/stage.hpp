#pragma once

#include <compare>
#include <memory>
#include <variant>
#include <vector>

#include "formula/expression.hpp"
#include "program/twiddle.hpp"
#include "weft/choices.hpp"
#include "weft/layout.hpp"
#include "weft/operation.hpp"

namespace weft::detail {

// Boxes, strides and axes here are internal: axis 0 is the batch, the caller's axis d is axis
// d + 1, and global indices start at 0. Only the fields of an `Operation` keep the caller's axes.

/// `input` is the array that a call reads and `output` the one it writes, in either direction.
enum class Space { input, output, workspace };

/// A box of elements somewhere in memory.
struct Piece {
  Box box;
  /// In elements. Only the pieces of a `Move` may have negative ones.
  Indices strides;
  Space space = Space::workspace;
  /// Whose workspace.
  int rank = 0;
  /// Bytes from the start of the space to the element at `box.lower`. A workspace starts on 256
  /// bytes; a caller's array only has the alignment of its real type.
  Index offset = 0;
  /// If not negative, the space is a list of arrays: batch index b lies in array
  /// `first_array + b - box.lower[0]`, `offset` counts from its start, and `strides[0]` is 0.
  Index first_array = -1;
  /// For planning: the transfer whose `PeerOffset` completes the offset into another rank's
  /// workspace.
  int transfer = -1;
};

/// The part of `piece` inside `box`, which may be empty.
Piece cut(const Piece& piece, const Box& box, Element element);

inline bool is_fourier(Kind kind) { return kind == Kind::fft || kind == Kind::rfft; }

/// The kinds that keep a whole Fourier spectrum in as many reals as there are points.
inline bool is_packed_fourier(Kind kind) {
  return kind == Kind::r2hc || kind == Kind::hc2r || kind == Kind::dht;
}

/// The elements that hold `modes` modes.
inline Index spectral_extent(Kind kind, Index modes) {
  return kind == Kind::rfft ? modes / 2 + 1 : modes;
}

/// A 1-D transform of every line along `axis`.
struct Transform {
  int axis = 0;
  /// As planned. Backward runs its unnormalised inverse: a backward `dct2` is a DCT-III.
  Kind kind = Kind::fft;
  Direction direction = Direction::forward;
  Index length = 0;
  /// The physical side holds the first `samples` points. The rest are zero, or dropped.
  Index samples = 0;
  /// The spectral side holds the lowest modes: `modes` of them in NumPy's order for `fft`,
  /// `modes / 2 + 1` for `rfft`, and the first `modes` for other kinds. If `modes` is even and
  /// below `length`, a Fourier kind stores index `modes / 2` as zero and loads it as zero.
  Index modes = 0;
  /// Multiplies every result.
  double scale = 1;
  /// Apply SciPy's end-point weights of the orthonormal cosine and sine kinds.
  bool orthogonal = false;
  /// If not negative, result k of the line at index j of that axis is also multiplied by
  /// exp(∓2πi jk / twiddle_length), with the sign of `direction`. Only for `fft`.
  int twiddle_axis = -1;
  Index twiddle_length = 0;

  /// The elements of a line that it reads, and that it writes.
  Index inputs() const {
    return direction == Direction::forward ? samples : spectral_extent(kind, modes);
  }
  Index outputs() const {
    return direction == Direction::forward ? spectral_extent(kind, modes) : samples;
  }

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implied 0 for a pointer.
  auto operator<=>(const Transform&) const = default;
};

/// A line as two axes: position p has p % `length` on `fast_axis`, which is 1 or 2, and
/// p / `length` on the other. With a `length` of 0, the position is the index on `fast_axis`.
struct Rows {
  Index length = 0;
  int fast_axis = 1;

  int slow_axis() const { return 3 - fast_axis; }
};

/// Multiplies each element by the twiddle factor at its position in a line. One of the two types is
/// complex, and a real result is the real part.
struct MultiplyTwiddle {
  Twiddle twiddle;
  Rows rows;
  ElementType from = ElementType::complex128;
  ElementType to = ElementType::complex128;
};

/// A formula. Its results are the parts of each field that it gives.
struct Evaluate {
  std::shared_ptr<const Expression> expression;
  ElementType output = ElementType::float64;
  /// As in `Callback`.
  int input_fields = 0;
  int output_fields = 0;
  /// For arrays that have none of their own, in the caller's axes.
  Indices strides{};
};

/// A `Tridiagonal`, with an internal axis.
struct SolveLines {
  int axis = 0;
  std::vector<double> lower;
  std::vector<double> diagonal;
  std::vector<double> upper;
  Evaluate shift;
  ElementType type = ElementType::float64;

  /// A last pivot below this times the last of `lower` is a zero with rounding errors.
  double tolerance(ElementType precision) const {
    return static_cast<double>(4 * diagonal.size()) *
           (precision == ElementType::float32 ? 0x1p-23 : 0x1p-52);
  }
};

struct ShellTables;

/// Last on store, in place of writing the elements: adds to sums with a row of `shells` for each
/// batch entry or, over fields, for each product. The call's output is a `ShellTally` on the host,
/// and those sums as doubles on a GPU.
struct SumShells {
  /// Gives an element's shell, and then what it adds to each row.
  Evaluate terms;
  /// The same from the squared magnitude of the element. Null over fields.
  std::shared_ptr<const Expression> terms_of_power;
  Index shells = 0;
  /// The same as tables. Null over fields, and for very long axes.
  std::shared_ptr<const ShellTables> tables{};
};

/// An `Operation` that has been checked: a `Callback` has its types, a `Multiply` has its strides,
/// and `Centre` has become a multiplication.
using StageOperation =
    std::variant<Callback, Convert, Scale, Multiply, MultiplyAxis, SquaredMagnitude, SumBatch,
                 MultiplyTwiddle, Evaluate, SolveLines, SumShells>;

/// The formula in an operation, or null.
const Evaluate* formula_in(const StageOperation& operation);
/// The fields that a callback or a formula over fields gives. Others give 0.
int fields_from(const StageOperation& operation);

enum class Position { load, middle, store };

/// Operations on each element, in order.
struct Elementwise {
  Position position = Position::load;
  std::vector<StageOperation> operations;
  /// Added to internal indices to give the caller's; one value for each of the caller's axes.
  Indices origin;
  /// The lower corner of the rank's whole box, from which `Multiply` and `Run::offset` count. A
  /// pipelined stage covers only a part of that box.
  Indices corner;
};

struct Step {
  std::variant<Transform, Elementwise> work;
  /// What the step leaves. `SumBatch` and callbacks over fields change axis 0 of the box.
  Box box;
  Element element;
};

/// Copies between two pieces of equal extents, whose boxes may be shifted against each other.
struct Move {
  Piece from;
  Piece to;
};

/// One sweep: gather, steps, scatter. A stage is never empty.
///
/// With steps, `sources` tile `box` and `destinations` tile the last step's box, cut along any
/// axes. A load comes first and has the caller's array as its one source; a store comes last and
/// has it as its one destination. Operations of the middle may stand anywhere, also before or after
/// a stage's only transform. Sources must not be written, unless they are also destinations.
/// Where the two share memory, a set of whole lines (planes, with two transformed axes) is written
/// only over itself, so it is enough to read a tile before writing it.
///
/// Without steps, the stage is its `moves`, which never overlap their sources.
struct Stage {
  /// `float32` or `float64`: what the steps compute in.
  ElementType precision = ElementType::float64;
  Box box;
  Element element;
  std::vector<Piece> sources;
  std::vector<Step> steps;
  std::vector<Piece> destinations;

  std::vector<Move> moves;
  /// The moves add to their destinations, which may overlap, in the order of the list. `element`
  /// is then real, complex, `int32` or `int64`.
  bool add = false;
  /// The moves are one of many rounds through an array that is too large for the caches.
  bool round = false;

  /// What the last step leaves.
  const Box& result_box() const { return steps.empty() ? box : steps.back().box; }
  Element result_element() const { return steps.empty() ? element : steps.back().element; }
};

/// The axes from the smallest stride to the largest. Those along which the piece does not advance
/// in memory come last.
Indices fastest_first(const Piece& piece);

}  // namespace weft::detail
