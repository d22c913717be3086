#include "files/plot.hpp"

#include <algorithm>
#include <cmath>

#include "refusal.hpp"

namespace weft::command {
namespace {

/// Whole decades, from the pixel `start` to `end`.
struct Axis {
  Axis(const std::vector<double>& logarithms, double first_pixel, double last_pixel)
      : start(first_pixel), end(last_pixel) {
    if (logarithms.empty()) return;
    lowest = static_cast<int>(std::floor(std::ranges::min(logarithms)));
    highest = std::max(lowest + 1, static_cast<int>(std::ceil(std::ranges::max(logarithms))));
  }

  double at(double logarithm) const {
    return start + (end - start) * (logarithm - lowest) / (highest - lowest);
  }
  int step() const { return (highest - lowest) / 10 + 1; }

  double start;
  double end;
  int lowest = 0;
  int highest = 1;
};

std::string label(double x, double y, const char* anchor, const std::string& text) {
  return concat("<text x='", x, "' y='", y, "' text-anchor='", anchor, "'>", text, "</text>\n");
}

std::string grid_line(double x1, double y1, double x2, double y2) {
  return concat("<path d='M", x1, " ", y1, "L", x2, " ", y2, "' stroke='#ccc'/>\n");
}

}  // namespace

std::string plot_spectrum(const std::vector<double>& wavenumbers,
                          const std::vector<double>& power) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (std::size_t shell = 0; shell < power.size(); ++shell) {
    if (wavenumbers[shell] <= 0 || power[shell] <= 0 || !std::isfinite(power[shell])) continue;
    xs.push_back(std::log10(wavenumbers[shell]));
    ys.push_back(std::log10(power[shell]));
  }
  const Axis x(xs, 70, 610);
  const Axis y(ys, 370, 40);
  std::string picture =
      "<svg xmlns='http://www.w3.org/2000/svg' width='640' height='420' font-family='sans-serif' "
      "font-size='13'>\n<rect width='100%' height='100%' fill='white'/>\n";
  for (int decade = x.lowest; decade <= x.highest; decade += x.step()) {
    picture += grid_line(x.at(decade), y.start, x.at(decade), y.end) +
               label(x.at(decade), y.start + 18, "middle", concat(std::pow(10, decade)));
  }
  for (int decade = y.lowest; decade <= y.highest; decade += y.step()) {
    picture += grid_line(x.start, y.at(decade), x.end, y.at(decade)) +
               label(x.start - 6, y.at(decade) + 4, "end", concat(std::pow(10, decade)));
  }
  picture += label(340, 410, "middle", "|k|") + label(340, 24, "middle", "Power in each shell") +
             "<polyline fill='none' stroke='#1f5fa8' stroke-width='2' points='";
  for (std::size_t point = 0; point < xs.size(); ++point) {
    picture += concat(x.at(xs[point]), ",", y.at(ys[point]), " ");
  }
  return picture + "'/>\n</svg>\n";
}

}  // namespace weft::command
