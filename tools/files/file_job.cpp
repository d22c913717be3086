#include "files/file_job.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <list>
#include <numeric>

#include "problem.hpp"
#include "process/memory_limit.hpp"
#include "refusal.hpp"
#include "weft/plan.hpp"

namespace weft::command {
namespace {

std::atomic<const char*> unfinished_path = nullptr;

void remove_unfinished(int signal) {
  if (const char* path = unfinished_path) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// With these, a signal that ends the process also removes the hidden file of a write.
FileOptions guarded_writing() {
  return {.unfinished = [](const std::string& path) {
    static std::list<std::string> paths;
    unfinished_path = paths.emplace_back(path).c_str();
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU}) {
      // A signal that is ignored, as under nohup, stays so.
      if (std::signal(signal, remove_unfinished) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
  }};
}

Indices ascending(int count) {
  Indices axes = Indices::filled(count, 0);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Indices transformed_axes(const Indices& given, int dimensions) {
  Indices axes;
  for (const Index axis : given) {
    if (axis < -dimensions || axis >= dimensions) {
      refuse("--axes names axis ", axis, ", but the array has ", dimensions);
    }
    if (axes.contains((axis + dimensions) % dimensions)) refuse("--axes names an axis twice");
    axes.push_back((axis + dimensions) % dimensions);
  }
  return given.empty() ? ascending(dimensions) : axes;
}

/// The default layouts and their workspace. It asks about the host, which every build can plan for.
Report outline_on_host(const World& world, const Indices& shape, ElementType type,
                       Options options) {
  if (options.device == Device::gpu) {
    options.device = Device::cpu;
    options.engine = Engine::automatic;
    options.transport = Transport::automatic;
  }
  return dry_run({.ranks = world.size(), .rank = world.rank()}, shape, type, options);
}

/// What this rank needs on the host, by the report of the default layouts.
double host_bytes(const Report& report, ElementType type, const Options& options) {
  const bool halved = halved_axis(options.kinds) >= 0;
  const auto elements = std::max(static_cast<double>(report.input.size()),
                                 static_cast<double>(report.output.size()) * (halved ? 2 : 1));
  const double array = elements * static_cast<double>(size_of(type));
  if (options.device == Device::gpu) return array;
  return array + static_cast<double>(report.workspace_bytes + report.scratch_bytes);
}

/// Asks for a layout whose boxes lie in long runs of a file, and in the file's memory order.
void suit(const World& world, Placement& side, const Box& usual, const FileInfo& file) {
  // A shorter run costs more in system calls than another exchange would.
  constexpr Index long_run_bytes = Index{16} * 1024;
  const Indices& order = side.order = file.order;
  Index run = usual.empty() ? 0 : 1;
  for (int level = order.size() - 1; run > 0 && level >= 0; --level) {
    run *= usual.extent(order[level]);
    if (usual.extent(order[level]) < file.shape[order[level]]) break;
  }
  const bool scattered =
      run > 0 && run < usual.count() && run * static_cast<Index>(file.value_bytes) < long_run_bytes;
  if (world.maximum(scattered ? 1 : 0) == 0) return;
  // Slabs of the file's slowest axis that has a point for each rank, or else of its longest.
  const auto* ample =
      std::ranges::find_if(order, [&](Index axis) { return file.shape[axis] >= world.size(); });
  Indices grid = Indices::filled(order.size(), 1);
  grid[ample != order.end() ? *ample : std::ranges::max_element(file.shape) - file.shape.begin()] =
      world.size();
  side.box = split_box(file.shape, grid, world.rank());
}

}  // namespace

FileJob::FileJob(const World& world, const Arguments& arguments)
    : world_(world),
      arguments_(arguments),
      direction_(arguments.inverse ? Direction::backward : Direction::forward),
      source_(inspect_file(world.comm(), arguments.input, arguments.reading)),
      options_(arguments.options),
      progress_(world) {
  Report built_in;
  world.together([&] {
    describe();
    built_in = outline_on_host(world, shape_, type_, options_);
  });
  require_memory(world, shape_, host_bytes(built_in, type_, options_));
  FileInfo result{
      .shape = shape_, .value_bytes = size_of(type_), .order = ascending(shape_.size())};
  const bool gives_spectrum = arguments.verb == Verb::transform && !arguments.inverse;
  if (gives_spectrum && halved_axis(options_.kinds) >= 0) {
    result.shape = spectral_shape(shape_, options_.kinds);
    result.value_bytes *= 2;
  }
  if (arguments.verb != Verb::spectrum) {
    check_writable(world.comm(), arguments.output,
                   result.shape.product() * static_cast<Index>(result.value_bytes),
                   guarded_writing());
  }
  if (world.rank() == 0 && guessed_) {
    std::fputs(
        "weft: warning: this shape fits a complex spectrum and the half spectrum of a real "
        "array; it is taken as complex, so give --kind c2c or --kind r2c\n",
        stderr);
  }
  suit(world, options_.input, built_in.input.box, arguments.inverse ? result : source_);
  if (arguments.verb == Verb::transform) {
    suit(world, options_.output, built_in.output.box, arguments.inverse ? source_ : result);
  }
  progress_.begin("planning");
}

void FileJob::describe() {
  const bool inverse = arguments_.inverse;
  const bool complex = is_complex(source_.type);
  const Indices& given = arguments_.shape;
  const int dimensions = source_.shape.size();
  if (dimensions > max_dimensions) {
    refuse("'", arguments_.input, "' has more than ", max_dimensions, " axes");
  }
  const Indices axes = transformed_axes(arguments_.axes, dimensions);
  // A half spectrum is complex too, and shows itself by a longer physical shape. An axis of one or
  // two points is as long as its half spectrum.
  const Index last = axes.back();
  const bool half = inverse && given.size() == dimensions && given[last] > source_.shape[last];
  guessed_ = inverse && !arguments_.kind && complex && given == source_.shape && given[last] <= 2;
  const std::string kind = arguments_.kind.value_or(half || !complex ? "r2c" : "c2c");
  const std::vector<Kind> listed = parse_kinds(kind, axes.size());
  std::vector<Kind>& kinds = options_.kinds = std::vector(dimensions, Kind::none);
  for (int place = 0; place < axes.size(); ++place) kinds[axes[place]] = listed[place];

  const bool halved = halved_axis(kinds) >= 0;
  if (halved && !inverse && complex) {
    refuse("--kind ", kind, " needs real values, but '", arguments_.input, "' is complex");
  }
  if (halved && inverse && given.empty()) {
    refuse("an inverse real transform needs --shape, as the spectrum does not tell whether the ",
           "length is even or odd", arguments_.kind ? "" : "; for a complex one, give --kind c2c");
  }
  shape_ = given.empty() ? source_.shape : given;
  if (shape_.size() != dimensions ||
      (inverse ? spectral_shape(shape_, kinds) : shape_) != source_.shape) {
    refuse("--shape ", to_string(shape_), " does not fit '", arguments_.input, "', whose shape is ",
           to_string(source_.shape), ", under ", inverse ? "an inverse " : "", kind);
  }
  const bool single = arguments_.single.value_or(real_type(source_.type) == ElementType::float32);
  type_ = physical_type(kinds, single, complex);
  options_.in_place = arguments_.verb != Verb::spectrum;
}

Buffer FileJob::buffer_of(const SideInfo& side) const {
  Buffer buffer(data_.get());
  buffer.layout = &side.layout;
  buffer.element = side.element;
  return buffer;
}

void FileJob::run(const PlanBase& plan, const std::function<void(void* data)>& work) {
  const SideInfo side = plan.source(direction_);
  progress_.begin("reading");
  world_.together([&] {
    data_ = allocate(plan.in_place() ? plan.in_place_bytes() : side.bytes, plan.device());
  });
  FileOptions reading = arguments_.reading;
  reading.progress = [&](double part) { progress_.advance(part); };
  read_array(world_.comm(), arguments_.input, buffer_of(side), reading);
  progress_.begin("transforming");
  world_.together([&] {
    work(data_.get());
    synchronize(plan.stream());
  });
  if (arguments_.verb == Verb::spectrum) progress_.finish();
}

void FileJob::write(const PlanBase& plan) {
  progress_.begin("writing");
  FileOptions writing = guarded_writing();
  writing.progress = [&](double part) { progress_.advance(part); };
  // When the result replaces the only copy of the input, it must survive a power cut.
  std::error_code no_such_file;
  writing.durable = std::filesystem::equivalent(arguments_.input, arguments_.output, no_such_file);
  const SideInfo side = plan.destination(direction_);
  write_array(world_.comm(), arguments_.output, buffer_of(side), writing);
}

}  // namespace weft::command
