#pragma once

#include "cpu/fft/core_fft.hpp"
#include "cpu/lines/line_fixup.hpp"

namespace weft::detail::cpu {

/// Evenly spaced lines without gaps.
struct LineArray {
  std::byte* data;
  Index stride;

  std::byte* operator[](Index line) const { return data + line * stride; }
};

/// A recipe, carried out along whole lines around any `CoreFft`.
class LineProgram {
 public:
  LineProgram(const Recipe& recipe, ElementType precision, int variant, CoreMaker make_core);

  const CoreFft& core() const { return *core_; }
  /// Whether the core itself writes the output, and so can stream it.
  bool core_writes_output() const { return !stores_ && after_.empty(); }
  int sweeps() const;
  Index work_bytes(Index lines, int threads) const;

  /// A line of `to` may overlap only its own line of `from`.
  void run(LineArray from, LineArray to, Index lines, bool stream, std::byte* work, int threads,
           Lookahead& ahead) const;

 private:
  void follow(const std::vector<Link>& links, bool loads, std::byte* to, const std::byte* from,
              int threads) const;

  const Kernels& kernels_;
  Recipe recipe_;
  std::unique_ptr<CoreFft> core_;
  std::vector<LineFixup> before_;
  std::vector<LineFixup> after_;
  /// Whether links have to be followed, since a line cannot serve as the work array.
  bool loads_;
  bool stores_;
  Index array_bytes_;
};

}  // namespace weft::detail::cpu
