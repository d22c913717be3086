#pragma once

#include <string>
#include <vector>

namespace weft::command {

/// An SVG picture with logarithmic axes. It leaves out shells without a positive |k| and power.
std::string plot_spectrum(const std::vector<double>& wavenumbers, const std::vector<double>& power);

}  // namespace weft::command
