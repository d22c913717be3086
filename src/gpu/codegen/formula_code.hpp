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

}  // namespace weft::detail
