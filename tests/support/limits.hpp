#pragma once

#include <string>

#include "support/world.hpp"

namespace weft::test {

/// Collective. The least workspace limit that `make(limit)` accepts, as its refusal names it.
template <class Make>
std::size_t least_limit(const Make& make) {
  const std::string error = error_of([&] { make(1); });
  const std::string words = "the least that can is ";
  const std::size_t place = error.find(words);
  return place == std::string::npos ? 1 : std::stoul(error.substr(place + words.size()));
}

}  // namespace weft::test
