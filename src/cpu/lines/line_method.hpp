#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "cpu/fft/core_fft.hpp"
#include "program/stage.hpp"

namespace weft::detail::cpu {

/// Elements `first` to `first + count` of evenly spaced lines. Strides count bytes.
struct Segment {
  std::byte* data = nullptr;
  Index first = 0;
  Index count = 0;
  Index element_stride = 0;
  Index line_stride = 0;
};

/// Where the lines of a bundle are read or written.
struct BundleSide {
  /// They tile a line.
  std::span<const Segment> segments;
  /// In main memory, as opposed to a cache.
  bool far = false;
  /// Bytes from here to where the next bundle is likely to lie.
  Index next = 0;
  /// The bundle before had the same work area, and all its segments lay the same distance away.
  bool repeats = false;

  /// Whether the same element of neighbouring lines lies side by side.
  bool side_by_side(Index element_bytes) const {
    return std::ranges::all_of(segments,
                               [&](auto& part) { return part.line_stride == element_bytes; });
  }
  bool gapless(Index element_bytes) const {
    return std::ranges::all_of(segments,
                               [&](auto& part) { return part.element_stride == element_bytes; });
  }
};

/// Evenly spaced lines to transform. A line of the output overlaps no other line of the input.
struct Bundle {
  Index lines = 0;
  BundleSide input;
  BundleSide output;
  /// Write past the caches. Whoever asks for it drains the backlog and issues the fence.
  bool stream = false;
  /// The index of each line along the transform's `twiddle_axis`.
  Index twiddle_first = 0;
  Index twiddle_step = 0;
  /// The lines of the bundles just before and after this one that continue its rows of the output.
  Index lines_before = 0;
  Index lines_after = 0;

  Index row_lines() const { return lines_before + lines + lines_after; }
  /// Whether it writes only what it has read.
  bool in_place() const {
    const Segment& read = input.segments.front();
    const Segment& written = output.segments.front();
    return written.data == read.data &&
           written.count * written.element_stride <= (read.count + 2) * read.element_stride;
  }
};

/// Evenly spaced bundles, with the bytes from each to the next.
struct Stack {
  Index count;
  Index input_stride;
  Index output_stride;
};

/// Within the next `legs`, prefetches `lines` lines from `first` on, or after the last line the
/// next bundle's first. It takes the sides that are named, if they are far. Their lines must have
/// no gaps, or lie side by side.
void prefetch_lines(const Bundle& bundle, bool input, bool output, Index first, Index lines,
                    Index legs, Lookahead& ahead);

/// One way of doing one `Transform`. Threads share it.
class LineMethod {
 public:
  virtual ~LineMethod() = default;

  /// `work` is aligned to a cache line. `threads` is 1 unless the method is `threaded`.
  /// Streamed results may be left in `work`, as the backlog of `ahead`.
  virtual void run(const Bundle& bundle, std::byte* work, int threads, Lookahead& ahead) const = 0;
  /// Does a whole stack that starts with `bundle`, if it has a better way than one by one, and
  /// tells whether it did.
  virtual bool run_stack(const Bundle& /*bundle*/, const Stack& /*stack*/, std::byte* /*work*/,
                         Lookahead& /*ahead*/) const {
    return false;
  }
  /// Must follow the last of some bundles that stream. Until then a tile may be held back.
  virtual void finish(Lookahead& /*ahead*/) const {}
  virtual Index work_bytes(int threads) const = 0;
  /// Whether it can share a single line among threads.
  virtual bool threaded() const { return false; }
  /// For how long it serves the `Lookahead` during one line.
  virtual double legs() const = 0;
  /// Its passes over main memory.
  virtual int sweeps() const { return 1; }
  virtual std::string describe() const = 0;
};

/// What a method can expect of its bundles.
struct LineUse {
  Transform transform;
  ElementType precision = ElementType::float64;
  /// The lines in a typical bundle.
  Index lines = 0;
  /// Whether all lines have no gaps, and the most pieces that one lies in.
  bool gapless_input = false;
  bool gapless_output = false;
  Index input_segments = 1;
  Index output_segments = 1;
  /// The bytes between the elements of a line, if all lines are one piece with the same. Else 0.
  Index input_stride = 0;
  Index output_stride = 0;
  /// Whether a side has gaps and lies in main memory, and whether the elements of its lines then
  /// compete for the same cache sets.
  bool far_rows = false;
  bool crowded_input = false;
  bool crowded_output = false;
  /// Whether the input is such a side, and too large for the L2 cache.
  bool large_input = false;
  /// Whether a bundle is one tile of a workspace in tile order.
  bool tiled = false;
  /// Whether bundles may ask for streaming.
  bool streams = false;
  int variant = 0;
  /// Those that could share each line.
  int threads = 1;

  bool contiguous() const { return gapless_input && gapless_output; }
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implied 0 for a pointer.
  auto operator<=>(const LineUse&) const = default;
};

using MethodMaker = std::unique_ptr<LineMethod> (*)(const LineUse& use);

/// Takes one line after another, each without gaps, through an FFT from `make_core`.
std::unique_ptr<LineMethod> make_whole_line_method(const LineUse& use, CoreMaker make_core);

/// The best of Weft's own methods.
std::unique_ptr<LineMethod> make_own_method(const LineUse& use);

}  // namespace weft::detail::cpu
