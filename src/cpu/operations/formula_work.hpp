#pragma once

#include "cpu/operations/element_work.hpp"

namespace weft::detail::cpu {

/// For an operation with a formula in it. `corner` is that of `Elementwise`.
ElementWork make_formula_work(const StageOperation& operation, const Indices& corner,
                              Element element);

}  // namespace weft::detail::cpu
