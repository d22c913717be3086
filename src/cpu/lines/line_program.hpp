#pragma once

#include "cpu/fft/core_fft.hpp"
#include "cpu/lines/line_fixup.hpp"
#include "cpu/lines/line_method.hpp"

namespace weft::detail::cpu {

/// A reduction, carried out along whole lines around any `CoreFft`.
class LineProgram {
 public:
  LineProgram(const Reduction& reduction, const LineUse& use, CoreMaker make_core);

  const CoreFft& core() const { return *core_; }
  /// As `CoreFft::streams`.
  bool streams() const { return core_writes_output() && !works_in_output_ && core_->streams(); }
  int sweeps() const;
  /// As `CoreFft::legs`.
  Index legs() const;
  Index work_bytes(Index lines, int threads) const;

  /// As `CoreFft::run`, for lines of the reduction's input and output.
  void run(CoreLines lines, std::byte* work, int threads, Lookahead& ahead) const;

 private:
  bool core_writes_output() const { return !stores_ && after_.empty(); }
  void follow(const std::vector<Link>& links, bool loads, std::byte* to, const std::byte* from,
              int threads) const;

  const Kernels& kernels_;
  Reduction reduction_;
  std::unique_ptr<CoreFft> core_;
  std::vector<LineFixup> before_;
  std::vector<LineFixup> after_;
  /// Whether links have to be followed, since a line cannot serve as the work array.
  bool loads_;
  bool stores_;
  /// A long line of the output serves as the work array, which spares the caches.
  bool works_in_output_;
  Index array_bytes_;
};

}  // namespace weft::detail::cpu
