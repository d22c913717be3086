#include "problem.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "refusal.hpp"

namespace weft::command {
namespace {

/// The pieces between separators, without the blanks around them.
std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    std::string_view piece = text.substr(start, end - start);
    while (piece.starts_with(' ')) piece.remove_prefix(1);
    while (piece.ends_with(' ')) piece.remove_suffix(1);
    pieces.push_back(piece);
    start = end + 1;
  }
  return pieces;
}

}  // namespace

std::string lower_case(std::string text) {
  for (char& letter : text) letter = std::tolower(static_cast<unsigned char>(letter));
  return text;
}

Indices parse_extents(std::string_view option, std::string_view text) {
  Indices extents;
  Index product = 1;
  for (const std::string_view piece : split(text, "xX,")) {
    const char* end = piece.data() + piece.size();
    Index extent = 0;
    const auto [stop, error] = std::from_chars(piece.data(), end, extent);
    if (error == std::errc::result_out_of_range ||
        __builtin_mul_overflow(product, extent, &product)) {
      refuse(option, " ", text, " overflows: the product must be below 2^63");
    }
    if (stop != end || extent < 1) {
      refuse(option, " takes positive integers joined by x, such as 4x6, not '", text, "'");
    }
    if (extents.size() == max_dimensions) {
      refuse(option, " ", text, " has more than ", max_dimensions, " axes");
    }
    extents.push_back(extent);
  }
  return extents;
}

std::vector<double> parse_numbers(std::string_view option, std::string_view text) {
  std::vector<double> numbers;
  const char* end = text.data() + text.size();
  for (const char* next = text.data();;) {
    const auto [stop, error] = std::from_chars(next, end, numbers.emplace_back());
    if (error != std::errc() || !std::isfinite(numbers.back()) || (stop != end && *stop != ',')) {
      refuse(option, " takes numbers joined by commas, not '", text, "'");
    }
    if (stop == end) return numbers;
    next = stop + 1;
  }
}

Indices parse_axes(std::string_view text) {
  Indices axes;
  for (const double axis : parse_numbers("--axes", text)) {
    if (axis != std::rint(axis) || std::abs(axis) > max_dimensions ||
        axes.size() == max_dimensions) {
      refuse("--axes takes up to ", max_dimensions, " numbers of axes, not '", text, "'");
    }
    axes.push_back(static_cast<Index>(axis));
  }
  return axes;
}

std::vector<Kind> parse_kinds(const std::string& text, int dimensions) {
  std::string name = lower_case(text);
  std::vector<Kind> kinds;
  try {
    if (name == "c2c") name = "fft";
    if (name == "r2c") name = "rfft";
    for (const std::string_view piece : split(name, ",")) kinds.push_back(parse<Kind>(piece));
  } catch (const Error&) {
    refuse("unknown --kind '", text, "'; expected c2c, r2c, or one of fft, rfft, dct1 to dct4, ",
           "dst1 to dst4, r2hc, hc2r, dht and none for all axes or, with commas, for each");
  }
  if (kinds.size() == 1) {
    kinds.insert(kinds.begin(), dimensions - 1, kinds[0] == Kind::rfft ? Kind::fft : kinds[0]);
  }
  if (std::ssize(kinds) != dimensions) {
    refuse("--kind ", text, " names ", kinds.size(), " axes, but the array has ", dimensions);
  }
  if (std::ranges::count(kinds, Kind::rfft) > 1) {
    refuse("--kind ", text, " has more than one rfft axis; give the others as fft");
  }
  return kinds;
}

int halved_axis(const std::vector<Kind>& kinds) {
  const auto found = std::ranges::find(kinds, Kind::rfft);
  return found == kinds.end() ? -1 : static_cast<int>(found - kinds.begin());
}

ElementType physical_type(const std::vector<Kind>& kinds, bool single, bool complex_data) {
  const ElementType real = single ? ElementType::float32 : ElementType::float64;
  if (halved_axis(kinds) >= 0) return real;
  return complex_data || std::ranges::count(kinds, Kind::fft) > 0 ? complex_type(real) : real;
}

Indices spectral_shape(Indices shape, const std::vector<Kind>& kinds) {
  if (const int axis = halved_axis(kinds); axis >= 0) shape[axis] = shape[axis] / 2 + 1;
  return shape;
}

}  // namespace weft::command
