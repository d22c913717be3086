#include <algorithm>
#include <cctype>
#include <csignal>
#include <cstdio>

#include "commands/commands.hpp"
#include "process/launcher.hpp"
#include "refusal.hpp"

namespace weft::command {
namespace {

constexpr int refusal_status = 2;

void dispatch(const World& world, const Arguments& arguments) {
  switch (arguments.verb) {
    case Verb::print:
      return world.print(arguments.text);
    case Verb::transform:
      return run_transform(world, arguments);
    case Verb::filter:
      return run_filter(world, arguments);
    case Verb::spectrum:
      return run_spectrum(world, arguments);
    case Verb::bench:
      return run_bench(world, arguments);
    case Verb::plan:
      return run_plan(world, arguments);
    case Verb::devices:
      return run_devices(world, arguments);
  }
}

/// Under another MPI's launcher every process believes that it is alone.
void check_launcher(const World& world) {
  const int started = launched_ranks().value_or(1);
  if (world.size() > 1 || started <= 1) return;
#ifdef WEFT_NO_MPI
  refuse("the launcher started ", started, " ranks, but ", WEFT_NO_MPI);
#endif
  refuse("the launcher started ", started, " ranks, but MPI sees one; ",
         "use the mpirun of the MPI library that Weft was built with");
}

/// Messages quote files and arguments, whose control characters must not reach a terminal.
std::string printable(std::string message) {
  std::ranges::replace_if(
      message, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  return message;
}

}  // namespace
}  // namespace weft::command

int main(int argc, char** argv) {
  using namespace weft::command;
  // A file size limit then fails the write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  const World world;
  try {
    check_launcher(world);
    Arguments arguments;
    world.together([&] { arguments = parse_arguments(argc, argv); });
    dispatch(world, arguments);
    return 0;
  } catch (const std::exception& error) {
    if (world.rank() == 0) std::fprintf(stderr, "weft: %s\n", printable(error.what()).c_str());
    return refusal_status;
  }
}
