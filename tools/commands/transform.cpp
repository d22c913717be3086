#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <optional>

#include "commands/commands.hpp"
#include "files/npy_values.hpp"
#include "files/output_file.hpp"
#include "problem.hpp"
#include "process/memory_limit.hpp"
#include "refusal.hpp"
#include "weft/plan.hpp"

namespace weft::command {
namespace {

/// A file's transform. The source is the physical side, or the spectral side of an inverse.
struct FileProblem {
  Indices shape;
  ElementType type;
  Options options;
  NpyHeader result;
};

std::string default_kind(const Arguments& arguments, const NpyHeader& source) {
  // A half spectrum is complex too, and shows itself by a longer physical shape.
  const bool half =
      arguments.inverse && !arguments.shape.empty() && arguments.shape.back() > source.shape.back();
  return half || !source.type.is_complex() ? "r2c" : "c2c";
}

/// A last axis of one or two points is as long as its half spectrum.
bool kind_is_a_guess(const Arguments& arguments, const NpyHeader& source) {
  return arguments.inverse && !arguments.kind && source.type.is_complex() &&
         arguments.shape == source.shape && source.shape.back() <= 2;
}

void check_output_format(const std::string& path) {
  constexpr std::array other_formats{".h5",  ".hdf5", ".hdf",  ".he5", ".nc",  ".nc4",  ".npz",
                                     ".mat", ".zarr", ".fits", ".vtk", ".vti", ".tif",  ".tiff",
                                     ".png", ".wav",  ".csv",  ".tsv", ".txt", ".json", ".pkl",
                                     ".pt",  ".raw",  ".gz",   ".bz2", ".xz",  ".zst",  ".zip"};
  const std::string ending = lower_case(std::filesystem::path(path).extension());
  if (std::ranges::find(other_formats, ending) == other_formats.end()) return;
  refuse("the name '", path, "' asks for a ", ending, " file, but the command writes only NumPy's ",
         ".npy format");
}

FileProblem describe(const Arguments& arguments, const NpyHeader& source) {
  const std::string kind = arguments.kind.value_or(default_kind(arguments, source));
  const std::vector<Kind> kinds = parse_kinds(kind, source.shape.size());
  const bool halved = halved_axis(kinds) >= 0;
  if (halved && !arguments.inverse && source.type.is_complex()) {
    refuse("--kind ", kind, " needs real values, but '", arguments.input, "' is complex");
  }
  if (halved && arguments.inverse && arguments.shape.empty()) {
    refuse("an inverse real transform needs --shape, as the spectrum does not tell whether the ",
           "length is even or odd", arguments.kind ? "" : "; for a complex one, give --kind c2c");
  }
  const Indices shape = arguments.shape.empty() ? source.shape : arguments.shape;
  if (shape.size() != source.shape.size() ||
      (arguments.inverse ? spectral_shape(shape, kinds) : shape) != source.shape) {
    refuse("--shape ", to_string(shape), " does not fit '", arguments.input, "', whose shape is ",
           to_string(source.shape), ", under ", arguments.inverse ? "an inverse " : "", kind);
  }
  const ElementType type = physical_type(kinds, source.type.is_single(), source.type.is_complex());
  FileProblem problem{shape, type, arguments.options, NpyHeader::of(shape, type)};
  if (halved && !arguments.inverse) {
    problem.result = NpyHeader::of(spectral_shape(shape, kinds), complex_type(type));
  }
  problem.options.kinds = kinds;
  problem.options.in_place = true;
  return problem;
}

/// Asks for layouts whose boxes lie in long runs of their files, and in the files' memory order.
/// `built_in` reports the default layouts.
void suit_files(const World& world, bool inverse, const NpyHeader& source, const Report& built_in,
                FileProblem& problem) {
  // A shorter run costs more in system calls than another exchange would.
  constexpr Index long_run_bytes = Index{16} * 1024;
  const auto suit = [&](Placement& side, const Box& usual, const NpyHeader& header) {
    const Indices order = header.order();
    side.order = order;
    const Index run = run_length(header, usual);
    const bool scattered =
        run > 0 && run < usual.count() && run * header.type.bytes < long_run_bytes;
    if (world.maximum(scattered ? 1 : 0) == 0) return;
    // Slabs of the file's slowest axis that has a point for each rank, or else of its longest.
    const auto* ample =
        std::ranges::find_if(order, [&](Index axis) { return header.shape[axis] >= world.size(); });
    Indices grid = Indices::filled(order.size(), 1);
    grid[ample != order.end() ? *ample
                              : std::ranges::max_element(header.shape) - header.shape.begin()] =
        world.size();
    side.box = split_box(header.shape, grid, world.rank());
  };
  suit(problem.options.input, built_in.input.box, inverse ? problem.result : source);
  suit(problem.options.output, built_in.output.box, inverse ? source : problem.result);
}

/// The default layouts and their workspace. It asks about the host, which every build can plan for.
Report outline_on_host(const World& world, const FileProblem& problem) {
  Options options = problem.options;
  if (options.device == Device::gpu) {
    options.device = Device::cpu;
    options.engine = Engine::automatic;
    options.transport = Transport::automatic;
  }
  return dry_run({.ranks = world.size(), .rank = world.rank()}, problem.shape, problem.type,
                 options);
}

/// What this rank needs on the host, by the report of the default layouts.
double host_bytes(const Report& report, const FileProblem& problem) {
  const bool halved = halved_axis(problem.options.kinds) >= 0;
  const auto elements = std::max(static_cast<double>(report.input.size()),
                                 static_cast<double>(report.output.size()) * (halved ? 2 : 1));
  const double array = elements * static_cast<double>(size_of(problem.type));
  if (problem.options.device == Device::gpu) return array;
  return array + static_cast<double>(report.workspace_bytes + report.scratch_bytes);
}

}  // namespace

void run_transform(const World& world, const Arguments& arguments) {
  const bool inverse = arguments.inverse;
  std::optional<File> input;
  NpyHeader source;
  FileProblem problem;
  Report built_in;
  world.together([&] {
    check_output_format(arguments.output);
    source = read_header(input.emplace(arguments.input, O_RDONLY));
    problem = describe(arguments, source);
    built_in = outline_on_host(world, problem);
  });
  require_memory(world, problem.shape, host_bytes(built_in, problem));
  check_output(world, arguments.output, problem.result.file_bytes());
  if (world.rank() == 0 && kind_is_a_guess(arguments, source)) {
    std::fputs(
        "weft: warning: this shape fits a complex spectrum and the half spectrum of a real "
        "array; it is taken as complex, so give --kind c2c or --kind r2c\n",
        stderr);
  }
  suit_files(world, inverse, source, built_in, problem);

  Progress progress(world);
  progress.begin("planning");
  Plan plan(world.comm(), problem.shape, problem.type, problem.options);
  const std::size_t bytes = plan.in_place_bytes();
  std::shared_ptr<void> host;
  std::shared_ptr<void> data;
  progress.begin("reading");
  world.together([&] {
    host = allocate(bytes);
    data = plan.device() == Device::cpu ? host : allocate(bytes, plan.device());
    read_box(*input, source, inverse ? plan.output_layout() : plan.input_layout(),
             (inverse ? plan.output_element() : plan.input_element()).type, host.get(), progress);
    if (data != host) copy_bytes(data.get(), host.get(), bytes);
  });

  progress.begin("transforming");
  world.together([&] {
    inverse ? plan.backward_in_place(data.get()) : plan.forward_in_place(data.get());
    if (data != host) copy_bytes(host.get(), data.get(), bytes, plan.stream());
  });

  progress.begin("writing");
  // When the result replaces the only copy of the input, it must survive a power cut.
  std::error_code no_such_file;
  const bool durable = std::filesystem::equivalent(arguments.input, arguments.output, no_such_file);
  write_whole(world, arguments.output, durable, [&](const File& file) {
    const std::string header = problem.result.text();
    if (world.rank() == 0) file.write(header.data(), std::ssize(header), 0);
    write_box(file, problem.result, inverse ? plan.input_layout() : plan.output_layout(),
              host.get(), progress);
  });
}

}  // namespace weft::command
