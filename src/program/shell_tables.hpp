#pragma once

#include <optional>
#include <vector>

namespace weft::detail {

/// Which shell each mode belongs to. Shells of one width take that width as the unit of k.
struct ShellTables {
  /// For each internal axis and index: k², and the modes that it stands for.
  std::vector<std::vector<double>> squares;
  std::vector<std::vector<double>> weights;
  /// The least |k|² of each shell, and the first that lies beyond the last one.
  std::vector<double> thresholds;
  /// For shells of one width: a mode that counts lies in the nearest to floor(|k| + `offset`).
  std::optional<double> offset;
};

}  // namespace weft::detail
