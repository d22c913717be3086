#pragma once

#include <cstddef>

namespace weft::test {

/// What this process has asked of `operator new` so far, at least one byte for each call. Only a
/// program that lists requests.cpp among its sources has it, since that replaces the operator.
std::size_t requested_bytes();

}  // namespace weft::test
