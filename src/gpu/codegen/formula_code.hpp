#pragma once

#include <string>

#include "gpu/codegen/kernel_spec.hpp"

namespace weft::detail {

/// Defines a function of `(arguments, site, value)`, and gives its name. It returns one value or,
/// over fields, `Fields`. Sites count from the lower corner of `box`, and arrays from `corner`.
std::string define_formula(KernelBuilder& builder, const Evaluate& formula, const Box& box,
                           const Indices& corner);

/// Solves the lines of an array in the scratch in place. `ratios` is a real array of the same box.
KernelSpec tridiagonal_kernel(const SolveLines& solve, const Indices& corner, const End& lines,
                              const End& ratios);

/// How the sums of a `SumShells` are shared among blocks. See kernels/shells.cuh.
struct ShellShape {
  ShellShape(const SumShells& sum, const Box& box);

  Index partial_sums() const { return rows * windows * width * blocks; }

  Index shells;
  Index rows;
  Index width;
  Index windows;
  Index blocks;
};

/// The first sums `elements`, which are powers unless they are fields, into `partials`. The second
/// adds those to the call's output. `partials` has one axis of more than one element, the last.
KernelSpec shell_kernel(const SumShells& sum, const End& elements, const End& partials);
KernelSpec shell_total_kernel(const SumShells& sum, const Box& box, const End& partials);

}  // namespace weft::detail
