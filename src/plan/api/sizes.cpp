#include <strings.h>

#include <charconv>
#include <cmath>

#include "base/fail.hpp"
#include "weft/options.hpp"

namespace weft::inline WEFT_ABI {

std::size_t parse_bytes(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  double number = 0;
  const auto [stop, status] = std::from_chars(text.data(), text.data() + digits, number);
  std::string unit(text.substr(digits));
  if (unit.starts_with(' ')) unit.erase(0, 1);
  const auto is = [&](const std::string& name) {
    return unit.size() == name.size() && strcasecmp(unit.c_str(), name.c_str()) == 0;
  };
  double factor = is("") || is("B") ? 1 : 0;
  int power = 1;
  for (const std::string prefix : {"K", "M", "G", "T"}) {
    if (is(prefix) || is(prefix + "iB")) factor = std::pow(1024, power);
    if (is(prefix + "B")) factor = std::pow(1000, power);
    ++power;
  }
  const double bytes = std::ceil(number * factor);
  if (status != std::errc() || stop != text.data() + digits || factor == 0 || bytes >= 0x1p62) {
    detail::refuse("'", text,
                   "' is no size; expected bytes, or a number with a unit such as 16MiB");
  }
  return static_cast<std::size_t>(bytes);
}

}  // namespace weft::inline WEFT_ABI
