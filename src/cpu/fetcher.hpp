#pragma once

#include "cpu/kernels.hpp"
#include "cpu/line_method.hpp"
#include "cpu/recipe.hpp"

namespace weft::detail::cpu {

/// Lists the memory that the next tile of a bundle will read, and write unless it streams.
class Fetcher {
 public:
  Fetcher(const Recipe& recipe, Index real_bytes)
      : input_(recipe.input), output_(recipe.output), real_bytes_(real_bytes) {}

  /// For tiles of up to `lines` lines.
  Index work_bytes(Index lines) const;

  /// Fetches the first `lines` lines, evenly over the time of that many butterflies, if any.
  Lookahead start(const Bundle& bundle, Index lines, Index butterflies, std::byte* work) const;

  /// The same from another line on, or from the next bundle's first after the last.
  static Lookahead aim(Lookahead ahead, const Bundle& bundle, Index line) {
    const auto offset = [&](const BundleSide& side) {
      return line < bundle.lines ? line * side.segments.front().line_stride : side.next;
    };
    ahead.input.offset = offset(bundle.input);
    ahead.output.offset = offset(bundle.output);
    return ahead;
  }

 private:
  Index most_rows(LineShape shape, Index lines) const;
  Lookahead::List list(const BundleSide& side, LineShape shape, Index lines, Address* rows) const;

  LineShape input_;
  LineShape output_;
  Index real_bytes_;
};

}  // namespace weft::detail::cpu
