#pragma once

#include <optional>
#include <vector>

#include "base/roots.hpp"
#include "cpu/fft/lane_fft.hpp"
#include "cpu/fft/recipe.hpp"

namespace weft::detail::cpu {

/// One call of a `PairKernel`.
struct PairStep {
  PairKernel kernel;
  std::vector<CellPair> pairs;
  Reals constants;

  void run(const Tile& tile) const {
    kernel(tile, pairs.data(), std::ssize(pairs), constants.data());
  }
};

/// A recipe, spelled out as tables for lines that lie in SIMD lanes.
class LaneProgram {
 public:
  LaneProgram(const Recipe& recipe, const Kernels& kernels);

  Index group_bytes() const { return group_bytes_; }
  Index legs() const { return fft_.legs() * (second_ ? 2 : 1); }
  std::string describe() const;

  /// The cell of each real of a line.
  const std::vector<Cell>& load_cells() const { return load_cells_; }
  const std::vector<Cell>& store_cells() const { return store_cells_; }

  /// The FFT, if the recipe is nothing else. Its ends can then work on memory.
  const LaneFft* bare_fft() const { return bare_ ? &fft_ : nullptr; }

  /// All that lies between gather and scatter. Rows that have a table take the place of those.
  void run(const Tile& tile, const Rows& from, const Rows& to, Lookahead& ahead) const;
  /// The same for a tile that does not fit the L1 cache, though its groups may.
  void run_wide(const Tile& tile, const Rows& from, const Rows& to, Lookahead& ahead) const;

 private:
  /// The first cell of each complex number of the work array.
  using Places = std::vector<Cell>;

  Cell cell_of(const Places& places, Index real) const;
  PairStep make_step(PairKernel kernel) const { return {kernel, {}, Reals(kernels_.precision)}; }
  PairStep make_step(const CopyReals& copy, const Places& places, const Recipe& recipe) const;
  PairStep make_step(const Rotate& rotate, const Places& places, const Recipe& recipe) const;
  PairStep make_step(const Untangle& untangle, const Places& places, const Recipe& recipe) const;
  void add_steps(std::vector<PairStep>& steps, const std::vector<Fixup>& fixups,
                 const Places& places, const Recipe& recipe) const;
  void add_loads(const Recipe& recipe, const Places& places, Cell spare);
  void add_stores(const Recipe& recipe, const Places& places, Cell spare);
  void add_bluestein(const Recipe& recipe, Places& results);

  const Kernels& kernels_;
  std::vector<Cell> load_cells_;
  std::vector<PairStep> before_;
  LaneFft fft_;
  /// Only for Bluestein's algorithm.
  std::optional<PairStep> between_;
  std::optional<LaneFft> second_;
  std::vector<PairStep> after_;
  std::vector<Cell> store_cells_;
  Index group_bytes_;
  bool bare_;
};

/// Term j of the chirp in Bluestein's algorithm, exp(∓πi j² / length).
Root chirp(Index j, Index length, bool inverse);

}  // namespace weft::detail::cpu
