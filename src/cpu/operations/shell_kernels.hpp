#pragma once

#include "cpu/operations/formula_machine.hpp"
#include "program/shell_tables.hpp"

namespace weft::detail::cpu {

/// What the machine of a `SumShells` does, but faster, for a sheet of complex elements. It has
/// several rows, and at least `ShellTally::lanes` columns, which are neighbours in memory.
void add_to_shells(const ShellTables& shells, ElementType type, const Sheet& sheet,
                   ShellSink& sink);

}  // namespace weft::detail::cpu
