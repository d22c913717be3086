#include "arguments.hpp"

#include <CLI/CLI.hpp>
#include <array>
#include <charconv>
#include <limits>

#include "problem.hpp"
#include "refusal.hpp"

namespace weft::command {
namespace {

constexpr int most_threads = 4096;
constexpr std::array job_names{"transform", "convolve", "redistribute", "signal"};

/// Adds options to a command. Each takes its value as text, so that refusals read alike.
struct Command {
  CLI::App* app;

  CLI::Option* option(const std::string& name, const char* value, const std::string& help,
                      const std::function<void(const std::string&)>& store) const {
    return app->add_option_function<std::string>(name, store, help)
        ->type_name(value)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  }

  template <class Choice>
  void choice(const std::string& name, Choice& target, const char* help) const {
    option(name, "NAME", help, [&](const std::string& text) { target = parse<Choice>(text); });
  }

  template <class Integer>
  CLI::Option* integer(const std::string& name, Integer& target, int least, const char* help,
                       Integer most = std::numeric_limits<Integer>::max()) const {
    return option(name, "N", help, [&target, name, least, most](const std::string& text) {
      const char* end = text.data() + text.size();
      const auto [stop, error] = std::from_chars(text.data(), end, target);
      if (error == std::errc() && stop == end && target >= least && target <= most) return;
      refuse(name, " takes an integer from ", least, " to ", most, ", not '", text, "'");
    });
  }

  CLI::Option* extents(const std::string& name, Indices& target, const char* help) const {
    return option(name, "AxB...", help,
                  [&target, name](const std::string& text) { target = parse_extents(name, text); });
  }

  void argument(const char* name, std::string& target, const char* help) const {
    app->add_option(name, target, help)->type_name("")->required();
  }

  void flag(const std::string& name, bool& target, const std::string& help) const {
    app->add_flag(name, target, help);
  }
};

void add_plan_options(const Command& command, Options& options) {
  const std::size_t first = command.app->get_options().size();
  command.choice("--device", options.device, "cpu or gpu");
  command.flag("--require-device", options.require_device,
               "Without a GPU, refuse and do not fall back");
  command.extents("--grid", options.grid, "Ranks along each split axis, such as 2x3");
  command.integer("--threads", options.threads, 1, "Threads per rank (default: its cores)",
                  most_threads);
  command.choice("--engine", options.engine, "weft, fftw, mkl, cufft or vkfft");
  command.choice("--transport", options.transport,
                 "shared, alltoall, datatype, p2p or pipelined;\non GPUs also ipc, nccl, "
                 "nccl-pipelined,\nnvshmem or nvshmem-pipelined");
  command.option("--workspace-limit", "SIZE", "The most workspace on a rank, such as 16MiB",
                 [&](const std::string& text) { options.workspace_limit = parse_bytes(text); });
  command.choice("--exchange-precision", options.exchange_precision,
                 "Of messages: full (default), single or half");
  command.choice("--effort", options.tuning.effort, "estimate (default), measure or patient");
  command.option("--wisdom", "FILE", "Keeps tuned choices between runs",
                 [&](const std::string& path) { options.tuning.wisdom = path; });
  const auto all = command.app->get_options();
  for (std::size_t i = first; i < all.size(); ++i) all[i]->group("How to run");
}

void add_kind(const Command& command, Arguments& arguments, const std::string& usual) {
  command.option("--kind", "K",
                 "c2c, r2c, or one of fft rfft dct1..dct4\ndst1..dst4 r2hc hc2r dht none for "
                 "all axes\nor, with commas, for each (default: " +
                     usual + ")",
                 [&](const std::string& text) { arguments.kind = text; });
}

void add_precision(const Command& command, Arguments& arguments, const char* help) {
  command.option("--precision", "NAME", help, [&](const std::string& text) {
    const std::string name = lower_case(text);
    arguments.single = name == "single";
    if (name == "single" || name == "double") return;
    refuse("unknown precision '", text, "'; expected single or double");
  });
}

void add_problem(const Command& command, Arguments& arguments) {
  command.extents("--shape", arguments.shape, "The physical shape, such as 256x256x256");
  add_kind(command, arguments, "c2c");
  add_precision(command, arguments, "single or double (default; single for signal)");
  command.integer("--batch", arguments.options.batch, 1, "Transforms per call")
      ->each([&](const std::string&) { arguments.batch_given = true; });
  command.flag("--json", arguments.json, "Print one JSON object");
}

void add_input(const Command& command, Arguments& arguments) {
  command.argument("IN", arguments.input, "The array: FILE.npy, FILE.h5:/DATASET or a raw file");
  add_kind(command, arguments, "r2c if real, else c2c");
  command.option("--axes", "A,B...", "The axes to transform (default: all)",
                 [&](const std::string& text) { arguments.axes = parse_axes(text); });
  add_precision(command, arguments, "single or double (default: as NumPy would)");
  FileOptions& reading = arguments.reading;
  const auto is_raw = [&](const std::string&) { reading.raw = true; };
  command.extents("--raw-shape", reading.raw_shape, "IN has only values, of this shape")
      ->each(is_raw);
  command
      .option("--raw-type", "DTYPE", "Their type, such as float32 or '>i2'",
              [&](const std::string& text) { reading.raw_type = text; })
      ->each(is_raw);
  command.integer("--raw-offset", reading.raw_offset, 0, "The bytes before them")->each(is_raw);
}

void add_files(const Command& command, Arguments& arguments) {
  add_input(command, arguments);
  command.argument("OUT", arguments.output, "The result; it appears whole or not at all");
}

void add_filter(const Command& command, Arguments& arguments) {
  add_files(command, arguments);
  command.argument("FORMULA", arguments.formula.text, "What becomes of each mode v at k0, k1, ...");
}

void add_spectrum(const Command& command, Arguments& arguments) {
  add_input(command, arguments);
  Shells& shells = arguments.shells;
  command.option(
      "--lengths", "L,M...", "The sides of the box (default: 2 pi)",
      [&](const std::string& text) { shells.lengths = parse_numbers("--lengths", text); });
  command.option("--edges", "K,L...",
                 "Of the shells (default: around each whole\nnumber of periods)",
                 [&](const std::string& text) { shells.edges = parse_numbers("--edges", text); });
  command.choice("--norm", arguments.options.norm, "none, backward, ortho or forward (default)");
  command.flag("--csv", arguments.csv, "Print comma-separated values");
  command.option("--plot", "FILE.svg", "Also draw the spectrum",
                 [&](const std::string& path) { arguments.plot = path; });
}

void add_transform(const Command& command, Arguments& arguments) {
  add_files(command, arguments);
  command.flag("--inverse", arguments.inverse, "IN is a spectrum");
  command.extents("--shape", arguments.shape, "The physical shape; an inverse r2c needs it");
  command.choice("--norm", arguments.options.norm, "none, backward (default), ortho or forward");
}

void add_bench(const Command& command, Arguments& arguments) {
  add_problem(command, arguments);
  command.option("--job", "NAME", "transform (default), convolve, redistribute\nor signal",
                 [&](const std::string& text) {
                   const auto* found = std::ranges::find(job_names, lower_case(text));
                   arguments.job = static_cast<Job>(found - job_names.begin());
                   if (found != job_names.end()) return;
                   refuse("unknown job '", text,
                          "'; expected transform, convolve, redistribute or signal");
                 });
  command.integer("--runs", arguments.runs, 1, "Timings behind the median (default: 9)");
}

void add_plan(const Command& command, Arguments& arguments) {
  add_problem(command, arguments);
  command.integer("--ranks", arguments.ranks, 1, "Ranks to plan for (default: this run's)");
  command.integer("--ranks-per-node", arguments.ranks_per_node, 1, "(default: all on one node)");
  command.integer("--rank", arguments.rank, 0, "The rank to report on (default: 0)");
}

}  // namespace

const char* name_of(Job job) { return job_names.at(static_cast<std::size_t>(job)); }

Arguments parse_arguments(int count, const char* const* words) {
  Arguments arguments;
  CLI::App app("Distributed FFTs on CPUs and GPUs. Run it alone or under mpirun.", "weft");
  app.set_version_flag("--version", "weft " WEFT_VERSION);
  app.require_subcommand(0, 1);
  const auto add = [&](Verb verb, const char* name, const char* help, const char* example,
                       void (*add_options)(const Command&, Arguments&)) {
    const Command command{app.add_subcommand(name, help)};
    command.app->group("Commands")->footer(std::string("Example:\n  ") + example);
    command.app->preparse_callback([&arguments, verb](std::size_t) {
      arguments.verb = verb;
      if (verb == Verb::transform || verb == Verb::filter) arguments.options.norm = Norm::backward;
      if (verb == Verb::spectrum) arguments.options.norm = Norm::forward;
      if (verb == Verb::devices) arguments.options.device = Device::gpu;
    });
    if (add_options != nullptr) add_options(command, arguments);
    add_plan_options(command, arguments.options);
  };
  add(Verb::transform, "transform", "Transform a file, as NumPy would",
      "mpirun -n 2 weft transform field.npy spectrum.npy", add_transform);
  add(Verb::filter, "filter", "Apply a formula to the spectrum of a file, and transform back",
      "weft filter run.h5:/density smooth.npy 'v * exp(-(k0**2 + k1**2) / 50)'", add_filter);
  add(Verb::spectrum, "spectrum", "Print the power of a file in shells of |k|",
      "weft spectrum field.npy --lengths 100 --plot power.svg", add_spectrum);
  add(Verb::bench, "bench", "Time a job and check it against a closed form",
      "mpirun -n 2 weft bench --shape 256x256x256 --kind r2c", add_bench);
  add(Verb::plan, "plan", "Show what a transform would cost, without running it",
      "weft plan --shape 8192x8192x8192 --ranks 4096", add_plan);
  add(Verb::devices, "devices", "List each rank's device, cores, engines and transports",
      "mpirun -n 2 weft devices", nullptr);
  app.footer("See weft COMMAND --help for its options. A refusal exits with status 2.");

  const std::string commands =
      "transform, filter, spectrum, bench, plan or devices (see weft --help)";
  try {
    app.parse(count, words);
  } catch (const CLI::CallForHelp&) {
    return {.text = app.help()};
  } catch (const CLI::CallForVersion& version) {
    return {.text = version.what()};
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    if (chosen.empty()) refuse("unknown command '", words[1], "'; expected ", commands);
    refuse(error.what(), " (see weft ", chosen[0]->get_name(), " --help)");
  }
  if (arguments.verb == Verb::print) refuse("name a command: ", commands);
  return arguments;
}

}  // namespace weft::command
