#pragma once

#include "cpu/fft/recipe.hpp"
#include "cpu/kernels.hpp"
#include "cpu/lines/line_method.hpp"

namespace weft::detail::cpu {

/// Lists the memory that the next tile of a bundle will read, and write unless it streams.
class Fetcher {
 public:
  /// What the tiles of one bundle have in common.
  struct Course {
    Fetches input;
    Fetches output;
    int fetch_rate = 0;
    int chore_rate = 0;
  };

  /// For tiles of up to `most_lines` lines.
  Fetcher(const Recipe& recipe, Index most_lines, const Kernels& kernels)
      : input_(recipe.input), output_(recipe.output), most_lines_(most_lines), kernels_(kernels) {}

  Index work_bytes() const;

  /// For tiles of `lines` lines that take `legs` each.
  Course start(const Bundle& bundle, Index lines, Index legs, bool streams, std::byte* work) const;

  /// Fetches the lines from `line` on, or after the last line the next bundle's first.
  static void aim(Lookahead& ahead, const Course& course, const Bundle& bundle, Index line) {
    const auto offset = [&](const BundleSide& side) {
      return line < bundle.lines ? line * side.segments.front().line_stride : side.next;
    };
    ahead.input = course.input;
    ahead.input.offset += offset(bundle.input);
    ahead.fetch_rate = course.fetch_rate;
    ahead.claims = course.output;
    ahead.claims.offset += offset(bundle.output);
    if (course.chore_rate > 0) ahead.chore_rate = course.chore_rate;
  }

 private:
  Index room_for(LineShape shape) const;
  Fetches list(const BundleSide& side, LineShape shape, Index lines, Address* room) const;

  LineShape input_;
  LineShape output_;
  Index most_lines_;
  const Kernels& kernels_;
};

}  // namespace weft::detail::cpu
