#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "weft/choices.hpp"
#include "weft/indices.hpp"

namespace weft::command {

std::string lower_case(std::string text);

/// Positive integers joined by 'x' or ',', whose product fits in 63 bits. `option` names them in
/// a refusal.
Indices parse_extents(std::string_view option, std::string_view text);

/// Finite numbers joined by ','.
std::vector<double> parse_numbers(std::string_view option, std::string_view text);

/// The value of --axes. Negative ones count from the end.
Indices parse_axes(std::string_view text);

/// The kind of each axis for a value of --kind. `r2c` and `rfft` halve the last axis.
std::vector<Kind> parse_kinds(const std::string& text, int dimensions);

/// The position of `rfft`, or -1.
int halved_axis(const std::vector<Kind>& kinds);

/// The element type of the physical side. An `rfft` axis makes it real, and otherwise an `fft`
/// axis complex. Cosine and sine kinds keep the data's own.
ElementType physical_type(const std::vector<Kind>& kinds, bool single, bool complex_data);

/// The extents of the spectral side.
Indices spectral_shape(Indices shape, const std::vector<Kind>& kinds);

}  // namespace weft::command
