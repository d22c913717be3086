#pragma once

#include <vector>

namespace weft::detail {

/// Which shell each mode belongs to.
struct ShellTables {
  /// For each internal axis and index: k², and the modes that it stands for.
  std::vector<std::vector<double>> squares;
  std::vector<std::vector<double>> weights;
  /// The least |k|² of each shell, and the first that lies beyond the last one.
  std::vector<double> thresholds;
};

}  // namespace weft::detail
