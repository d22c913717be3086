#include <array>
#include <cstdio>

#include "commands/commands.hpp"
#include "files/file_job.hpp"
#include "files/plot.hpp"
#include "problem.hpp"
#include "refusal.hpp"
#include "weft/power_spectrum.hpp"

namespace weft::command {
namespace {

std::string table_of(const PowerSpectrum& spectrum, const std::vector<double>& power, bool csv) {
  std::array<char, 200> line{};
  std::snprintf(line.data(), line.size(),
                csv ? "%s,%s,%s,%s,%s,%s\n" : "%11s %11s %11s %12s %14s %14s\n", "k_from", "k_to",
                "k_mean", "modes", "power", "power_per_mode");
  std::string text = line.data();
  for (std::size_t shell = 0; shell < power.size(); ++shell) {
    const auto modes = static_cast<long long>(spectrum.counts()[shell]);
    std::snprintf(line.data(), line.size(),
                  csv ? "%.17g,%.17g,%.17g,%lld,%.17g,%.17g\n"
                      : "%11.5g %11.5g %11.5g %12lld %14.6e %14.6e\n",
                  spectrum.edges()[shell], spectrum.edges()[shell + 1],
                  spectrum.mean_wavenumbers()[shell], modes, power[shell],
                  modes > 0 ? power[shell] / static_cast<double>(modes) : 0);
    text += line.data();
  }
  return text;
}

}  // namespace

void run_spectrum(const World& world, const Arguments& arguments) {
  const bool plots = !arguments.plot.empty();
  if (plots && !lower_case(arguments.plot).ends_with(".svg")) {
    refuse("--plot draws an SVG picture, so '", arguments.plot, "' must end in .svg");
  }
  if (plots) check_writable(world.comm(), arguments.plot, 0, {.raw = true});
  FileJob job(world, arguments);
  PowerSpectrum spectrum(world.comm(), job.shape(), job.type(), arguments.shells, job.options());
  std::vector<double> power;
  job.run(spectrum, [&](void* data) { power = spectrum.execute(data); });
  if (plots) {
    const std::string picture = plot_spectrum(spectrum.mean_wavenumbers(), power);
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(picture.data());
    const Box box = Box::of_shape({world.rank() == 0 ? std::ssize(picture) : 0});
    write_array(world.comm(), arguments.plot, View(bytes, Layout::dense(box)), {.raw = true});
  }
  world.print(table_of(spectrum, power, arguments.csv));
}

}  // namespace weft::command
