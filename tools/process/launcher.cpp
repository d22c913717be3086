#include "process/launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace weft::command {
namespace {

bool is_launcher(const std::string& program) {
  constexpr std::array names{"mpirun", "mpiexec", "orterun", "prterun", "hydra_pmi"};
  return std::ranges::any_of(names, [&](const char* name) { return program.starts_with(name); });
}

/// The value of a line such as "PPid:\t17" in a process's status, or "".
std::string process_status(const std::string& process, const std::string& key) {
  std::ifstream status("/proc/" + process + "/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key + ":\t")) return line.substr(key.size() + 2);
  }
  return "";
}

/// A shell of salloc or `srun --pty` is a step of Slurm too, in which MPI may fail to start.
bool is_task_of_srun() {
  const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  const bool in_shell = std::getenv("SLURM_PTY_PORT") != nullptr && isatty(STDIN_FILENO) != 0;
  return tasks != nullptr && std::atoi(tasks) > 1 && !in_shell;
}

}  // namespace

bool launched() {
  constexpr std::array variables{
      "OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",           "PMI_PORT",
      "PALS_RANKID",          "ALPS_APP_PE", "MV2_COMM_WORLD_RANK"};
  return is_task_of_srun() || std::ranges::any_of(variables, [](const char* name) {
           return std::getenv(name) != nullptr;
         });
}

std::optional<int> launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* value = std::getenv(name)) return std::atoi(value);
  }
  return std::nullopt;
}

bool errors_reach_terminal() {
  if (isatty(STDERR_FILENO) != 0) return true;
  // A launcher gives its ranks a pipe, so look at where the outermost one writes.
  std::string outermost;
  for (std::string process = std::to_string(getppid());
       is_launcher(process_status(process, "Name")); process = process_status(process, "PPid")) {
    outermost = process;
  }
  if (outermost.empty()) return false;
  std::error_code ignored;
  const std::string target = std::filesystem::read_symlink("/proc/" + outermost + "/fd/2", ignored);
  return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
}

}  // namespace weft::command
