// Times Weft's CPU transforms beside FFTW-MPI on the same ranks, and checks both results.

#include <fftw3-mpi.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "cpu_contest.hpp"

namespace {

constexpr const char* usage =
    R"(usage: mpirun -n 2 cpu_transform [OPTION]... [PART OF A CASE'S NAME]...
  --list              print the cases
  --runs N            timed rounds (7)
  --fftw-wisdom FILE  keep FFTW's plans in FILE.double and FILE.single, for quick reruns
  --fftw-patient      plan with FFTW_PATIENT in place of FFTW_MEASURE
  --fftw-estimate     plan with FFTW_ESTIMATE; measuring takes minutes for the case "line"
  --no-fftw           time only Weft
  --transport NAME    Weft's transport
  --report            print each plan's report, with the time of each stage
FFTW gets one thread a rank, and so does Weft unless WEFT_THREADS says otherwise.
)";

struct Arguments {
  bench::Setup setup{.options = {.threads = 1}, .fftw_effort = FFTW_MEASURE};
  std::vector<std::string> patterns;
  std::string wisdom;
  bool list = false;
};

Arguments parse_arguments(const std::vector<std::string>& words) {
  Arguments arguments;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const bool has_value = i + 1 < words.size();
    if (word == "--runs" && has_value) {
      arguments.setup.runs = std::max(std::stoi(words[++i]), 1);
    } else if (word == "--fftw-wisdom" && has_value) {
      arguments.wisdom = words[++i];
    } else if (word == "--transport" && has_value) {
      arguments.setup.options.transport = weft::parse<weft::Transport>(words[++i]);
    } else if (word == "--fftw-patient") {
      arguments.setup.fftw_effort = FFTW_PATIENT;
    } else if (word == "--fftw-estimate") {
      arguments.setup.fftw_effort = FFTW_ESTIMATE;
    } else if (word == "--no-fftw") {
      arguments.setup.peer = false;
    } else if (word == "--report") {
      arguments.setup.report = true;
    } else if (word == "--list") {
      arguments.list = true;
    } else if (word.starts_with("-")) {
      throw std::invalid_argument(usage);
    } else {
      arguments.patterns.push_back(word);
    }
  }
  return arguments;
}

void load_wisdom(const std::string& file) {
  if (file.empty()) return;
  fftw_import_wisdom_from_filename((file + ".double").c_str());
  fftwf_import_wisdom_from_filename((file + ".single").c_str());
}

void save_wisdom(const std::string& file, bool leader) {
  if (file.empty()) return;
  fftw_mpi_gather_wisdom(MPI_COMM_WORLD);
  fftwf_mpi_gather_wisdom(MPI_COMM_WORLD);
  if (!leader) return;
  fftw_export_wisdom_to_filename((file + ".double").c_str());
  fftwf_export_wisdom_to_filename((file + ".single").c_str());
}

/// Returns whether every result was right.
bool run_cases(const Arguments& arguments, bool leader) {
  std::vector<bench::Case> cases = bench::all_cases();
  std::erase_if(cases, [&](const bench::Case& one) {
    const auto in_name = [&](const std::string& part) { return one.name.find(part) != part.npos; };
    return !arguments.patterns.empty() && std::ranges::none_of(arguments.patterns, in_name);
  });
  if (cases.empty()) throw std::invalid_argument("no case has such a name; see --list");
  if (arguments.list) {
    for (const bench::Case& one : cases) {
      if (leader) std::puts(one.name.c_str());
    }
    return true;
  }
  load_wisdom(arguments.wisdom);
  if (leader) {
    std::printf("%-22s %9s %9s %7s %8s %7s %8s %8s\n", "case", "Weft ms", "peer ms", "ratio",
                "copy ms", "copies", "plan ms", "error");
  }
  bool right = true;
  double log_ratios = 0;
  int counted = 0;
  for (const bench::Case& one : cases) {
    const bench::Outcome outcome = one.run(arguments.setup);
    save_wisdom(arguments.wisdom, leader);
    const bool within = outcome.error <= one.tolerance;
    right &= within;
    if (one.main && outcome.peer > 0) {
      log_ratios += std::log(outcome.peer / outcome.weft);
      ++counted;
    }
    if (!leader) continue;
    std::printf("%-22s %9.3f %9.3f %7.2f %8.3f %7.2f %8.1f %8.1e%s\n", one.name.c_str(),
                outcome.weft, outcome.peer, outcome.peer / outcome.weft, outcome.copy,
                outcome.weft / outcome.copy, outcome.plan, outcome.error, within ? "" : "  WRONG");
    std::fflush(stdout);
  }
  if (leader && counted > 1) {
    std::printf("geometric mean of %d plain transforms: %.2f\n", counted,
                std::exp(log_ratios / counted));
  }
  return right;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  int rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  fftw_mpi_init();
  fftwf_mpi_init();
  int status = 2;
  try {
    status = run_cases(parse_arguments({argv + 1, argv + argc}), rank == 0) ? 0 : 1;
  } catch (const std::exception& error) {
    if (rank == 0) std::fprintf(stderr, "%s\n", error.what());
  }
  MPI_Finalize();
  return status;
}
