#pragma once

#include <vector>

#include "cpu/fft/real_lane_fft.hpp"
#include "cpu/fft/reduction.hpp"

namespace weft::detail::cpu {

/// A reduction, spelled out as tables for lines that lie in SIMD lanes.
class LaneProgram {
 public:
  /// For `largest_radix`, see `Factoring::radices`.
  LaneProgram(const Reduction& reduction, const Kernels& kernels, int largest_radix);

  Index group_bytes() const { return group_bytes_; }
  Index legs() const { return fft_ ? fft_->legs() : real_fft_->legs(); }
  std::string describe() const { return fft_ ? fft_->describe() : real_fft_->describe(); }

  /// The cell of each real of a line.
  const std::vector<Cell>& load_cells() const { return load_cells_; }
  const std::vector<Cell>& store_cells() const { return store_cells_; }

  /// The FFT, if the reduction is nothing else. Its ends can then work on memory.
  const LaneFft* bare_fft() const { return bare_ ? fft_.get() : nullptr; }

  /// All that lies between gather and scatter. Rows that have a table take the place of those.
  void run(const Tile& tile, const Rows& from, const Rows& to, bool across, Lookahead& ahead) const;

 private:
  /// The cell of each real of the work array.
  using Places = std::vector<Cell>;

  void set_number(Places& places, Index k, Cell cell) const;
  PairStep make_step(PairKernel kernel) const { return {kernel, kernels_}; }
  PairStep make_step(const CopyReals& copy, const Places& places, const Reduction& reduction) const;
  PairStep make_step(const Rotate& rotate, const Places& places, const Reduction& reduction) const;
  PairStep make_step(const Untangle& untangle, const Places& places,
                     const Reduction& reduction) const;
  void add_steps(std::vector<PairStep>& steps, const std::vector<Fixup>& fixups,
                 const Places& places, const Reduction& reduction) const;
  void add_loads(const Reduction& reduction, const Places& places, Cell spare);
  void add_stores(const Reduction& reduction, const Places& places, Cell spare);

  const Kernels& kernels_;
  std::vector<Cell> load_cells_;
  std::vector<PairStep> before_;
  /// One of the two is the core.
  std::shared_ptr<const LaneFft> fft_;
  std::shared_ptr<const RealLaneFft> real_fft_;
  std::vector<PairStep> after_;
  std::vector<Cell> store_cells_;
  Index group_bytes_;
  bool bare_;
};

}  // namespace weft::detail::cpu
