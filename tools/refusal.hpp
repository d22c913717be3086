#pragma once

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <sstream>
#include <string>

#include "weft/error.hpp"

namespace weft::command {

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw Error(ErrorCode::invalid_argument, concat(parts...));
}

/// Refuses with the reason that `errno` holds.
[[noreturn]] inline void refuse_io(const char* action, const std::string& path) {
  const char* reason = std::strerror(errno);
  throw Error(ErrorCode::io, concat("cannot ", action, " '", path, "': ", reason));
}

/// "1.5 GiB".
inline std::string readable_bytes(double bytes) {
  constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  std::array<char, 48> text{};
  std::snprintf(text.data(), text.size(), "%.*f %s", unit == 0 ? 0 : 1, bytes, units[unit]);
  return text.data();
}

}  // namespace weft::command
