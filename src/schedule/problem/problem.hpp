#pragma once

#include <optional>
#include <vector>

#include "program/side.hpp"
#include "program/stage.hpp"

namespace weft::detail {

struct Axis {
  Kind kind = Kind::none;
  Index length = 1;
  Index samples = 1;
  Index modes = 1;

  Index spectral_extent() const { return detail::spectral_extent(kind, modes); }
  /// Whether there is anything to compute.
  bool active() const { return kind != Kind::none && !(kind == Kind::fft && length == 1); }
};

/// What makes a transform a convolution.
struct Middle {
  Domain domain = Domain::spectral;
  std::vector<Operation> operations;
};

/// The fields of `Options` that say what to compute, as opposed to how to run it.
struct ProblemOptions {
  std::vector<Kind> kinds{};
  Norm norm = Norm::none;
  Indices modes{};
  Indices samples{};
  Index batch = 1;
  bool split_batch = false;
  bool in_place = false;
  Placement input{};
  Placement output{};
  OutputLayout output_layout = OutputLayout::transposed;
  Indices origin{};
  Indices grid{};
  SplitRule split_rule = SplitRule::balanced;
  Indices whole_axes{};
  bool first_slab = true;
  bool last_slab = true;
  int middle_ranks = 0;
  Operations forward{};
  Operations backward{};
  std::optional<Direction> direction{};
  bool overwrite_source = false;
};

/// A transform, checked and with its defaults filled in. Axes are internal: 0 is the batch.
struct Problem {
  std::vector<Axis> axes;
  /// Of the physical side.
  ElementType type = ElementType::complex128;
  ProblemOptions options;
  std::optional<Middle> middle;
  /// What makes it a power spectrum, which has only the forward direction. All fields are given.
  std::optional<Shells> shells{};

  int dimensions() const { return static_cast<int>(axes.size()); }
  /// Whether it is a convolution that starts backward.
  bool mirrored() const { return middle && middle->domain == Domain::physical; }
  ElementType spectral_type() const;
  /// The `rfft` axis, or -1.
  int halved_axis() const;
  Indices physical_extents() const;
  Indices spectral_extents() const;
  /// The axes of the caller, in their order but with the halved one last. Splits move up this list,
  /// and transforms go down it.
  Indices chain() const;
  /// The batch entries that must stay on one rank, because they are summed or used together.
  Index batch_unit() const;
  /// The axis along which the middle needs whole lines, or -1.
  int line_axis() const;
};

/// Refuses what no rank count could do. `cartesian` is the communicator's grid, if any.
Problem make_problem(const Indices& shape, ElementType type, const ProblemOptions& options,
                     const std::optional<Middle>& middle, const Indices& cartesian);

/// The step along one axis, unscaled.
Transform transform_of(const Problem& problem, int axis, Direction direction);

/// The factor that the norm puts on a whole transform.
double scale_of(const Problem& problem, Direction direction);

/// The caller's array on one side of a transform, for a rank that holds the internal box `box`.
Side side_of(const Problem& problem, bool physical, const Box& box, Element element);

}  // namespace weft::detail
