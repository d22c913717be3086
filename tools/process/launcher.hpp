#pragma once

#include <optional>

namespace weft::command {

/// Whether mpirun, srun or the like started this process.
bool launched();

/// The rank count that the launcher announced, if it did.
std::optional<int> launched_ranks();

/// Whether standard error ends on a terminal, directly or forwarded by the launcher.
bool errors_reach_terminal();

}  // namespace weft::command
