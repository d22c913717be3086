#pragma once

#include <string>

#include "gpu/blueprint.hpp"

namespace weft::detail {

/// Adds a callback's source to the draft, and gives the expression that calls it on `value` at
/// `site`. A raw one accesses the side named `side`.
std::string callback_expression(Draft& draft, const Chain& chain, const Callback& callback,
                                const std::string& side);

}  // namespace weft::detail
