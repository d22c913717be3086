#pragma once

#include <vector>

#include "schedule/problem/problem.hpp"

namespace weft::detail {

/// Checks the shells, and gives them to the problem with their defaults filled in.
void add_shells(Problem& problem, Shells shells);

/// The rows of sums: one for each batch entry or, for cross power, for each pair a <= b.
Index rows_of_sums(const Problem& problem);

/// The store of a problem with shells, for elements of `type`.
SumShells sum_shells(const Problem& problem, ElementType type);

/// For each shell: the modes of the full spectrum, and the sum of their |k|.
struct ShellCensus {
  std::vector<Index> counts;
  std::vector<double> wavenumbers;
};

/// One of `parts` shares of all modes.
ShellCensus count_modes(const Problem& problem, int part, int parts);

}  // namespace weft::detail
