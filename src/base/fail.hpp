#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "weft/choices.hpp"
#include "weft/error.hpp"
#include "weft/layout.hpp"

namespace weft::detail {

template <class Part>
void append_text(std::string& text, const Part& part) {
  if constexpr (std::is_convertible_v<Part, std::string_view>) {
    text += part;
  } else if constexpr (std::is_enum_v<Part>) {
    text += name_of(part);
  } else if constexpr (std::is_arithmetic_v<Part>) {
    text += std::to_string(part);
  } else {
    text += to_string(part);
  }
}

/// Joins strings, numbers, choices, shapes and boxes.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append_text(text, parts), ...);
  return text;
}

template <class... Parts>
[[noreturn, gnu::cold]] void fail(ErrorCode code, const Parts&... parts) {
  throw Error(code, concat(parts...));
}

/// For a caller's mistake.
template <class... Parts>
[[noreturn, gnu::cold]] void refuse(const Parts&... parts) {
  fail(ErrorCode::invalid_argument, parts...);
}

}  // namespace weft::detail
