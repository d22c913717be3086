#include "base/environment.hpp"

#include <strings.h>

#include <charconv>
#include <cstdlib>

namespace weft::detail {

std::optional<std::string> environment_text(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::optional<bool> environment_flag(const char* name) {
  const auto text = environment_text(name);
  if (!text) return std::nullopt;
  for (const char* word : {"1", "true", "yes", "on"}) {
    if (strcasecmp(text->c_str(), word) == 0) return true;
  }
  for (const char* word : {"0", "false", "no", "off"}) {
    if (strcasecmp(text->c_str(), word) == 0) return false;
  }
  refuse(name, " is '", *text, "'; expected 1, true, yes, on, 0, false, no or off");
}

std::optional<int> environment_integer(const char* name, int least, int most) {
  const auto text = environment_text(name);
  if (!text) return std::nullopt;
  int value = 0;
  const char* end = text->data() + text->size();
  const auto [stop, status] = std::from_chars(text->data(), end, value);
  if (status != std::errc() || stop != end || value < least || value > most) {
    refuse(name, " is '", *text, "'; expected a whole number from ", least, " to ", most);
  }
  return value;
}

}  // namespace weft::detail
