#pragma once

#include <span>

#include "program/side.hpp"

namespace weft::detail {

/// Whether two arrays have a byte of an element in common. Each may lie in the other's gaps. Of a
/// separate side it takes one entry. For strides so irregular that the search would be long, it
/// says yes. It allocates nothing.
bool share_memory(const std::byte* first, const Side& first_side, const std::byte* second,
                  const Side& second_side);

/// The same for an array and a range without gaps.
bool share_memory(const std::byte* array, const Side& side, std::span<const std::byte> range);

}  // namespace weft::detail
