#pragma once

#include <functional>

#include "program/stage.hpp"

namespace weft::detail::cpu {

/// The operation as a function over runs.
std::function<void(const Run&)> twiddle_function(const MultiplyTwiddle& operation);

}  // namespace weft::detail::cpu
