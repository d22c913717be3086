#pragma once

#include <climits>
#include <optional>
#include <string>

#include "base/fail.hpp"

// Readers of `WEFT_*` variables. An unset or empty variable gives nothing, and a value that is not
// understood is refused with the variable's name.

namespace weft::detail {

std::optional<std::string> environment_text(const char* name);
/// 1, true, yes, on, or 0, false, no, off, in any letter case.
std::optional<bool> environment_flag(const char* name);
std::optional<int> environment_integer(const char* name, int least, int most = INT_MAX);

template <class Choice>
std::optional<Choice> environment_choice(const char* name) {
  const auto text = environment_text(name);
  if (!text) return std::nullopt;
  try {
    return parse<Choice>(*text);
  } catch (const Error& error) {
    refuse(name, ": ", error.what());
  }
}

}  // namespace weft::detail
