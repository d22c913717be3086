#pragma once

#include <string>

#include "gpu/codegen/kernel_spec.hpp"

namespace weft::detail {

/// Adds a callback's source to the builder, and gives the expression that calls it on `value` at
/// `site`. A raw one accesses the side named `side`.
std::string callback_expression(KernelBuilder& builder, const Chain& chain,
                                const Callback& callback, const std::string& side);

}  // namespace weft::detail
