#pragma once

#include <optional>

#include "base/arithmetic.hpp"
#include "cpu/fft/lane_twiddle.hpp"
#include "cpu/lines/relay.hpp"
#include "cpu/lines/row_tables.hpp"
#include "cpu/memory/line_writer.hpp"
#include "cpu/memory/row_writer.hpp"
#include "cpu/stage/shapes.hpp"

namespace weft::detail::cpu {

/// The codelet that does all of such a transform, or null.
ShortLineKernel short_line_kernel(const LineUse& use);

/// Transforms lines side by side, one in each SIMD lane, a tile at a time.
class LaneMethod final : public LineMethod {
 public:
  explicit LaneMethod(const LineUse& use);

  void run(const Bundle& bundle, std::byte* work, int threads, Lookahead& ahead) const override;
  bool run_stack(const Bundle& bundle, const Stack& stack, std::byte* work,
                 Lookahead& ahead) const override;
  void finish(Lookahead& ahead) const override {
    if (relay_) relay_->finish(ahead);
  }
  Index work_bytes(int) const override { return work_bytes_; }
  double legs() const override { return static_cast<double>(legs_) / kernels_.lanes; }
  std::string describe() const override;

 private:
  /// What the tiles of one bundle have in common.
  struct Tiling {
    const Bundle& bundle;
    std::byte* work;
    Lookahead& ahead;
    RowTable input;
    RowTable output{};
    TileShape shape{};
    /// Whether results go through the `LineWriter`, or the `RowWriter`.
    bool posts_lines = false;
    bool posts_rows = false;
    /// Whether a side of the next tile is prefetched all through this one. Any other side that is
    /// far is prefetched by the kernel that works on it.
    bool input_ahead = false;
    bool output_ahead = false;
  };

  /// Lines of a bundle.
  struct Range {
    Index first = 0;
    Index end = 0;
  };

  Index element_bytes(LineShape side) const { return side.components * kernels_.real_bytes; }
  Range streamed_lines(const Bundle& bundle) const;
  bool fetches_ahead(const Tiling& tiling, bool input) const;
  void run_lines(const Tiling& tiling, Range range, bool stream) const;
  void run_tile(const Tiling& tiling, Range range, bool stream) const;
  bool run_short_lines(const Tiling& tiling, Range range) const;
  void post(const Tiling& tiling, const Tile& tile, Range range, bool in_tile) const;
  Index lead_of(const Tiling& tiling, const BundleSide& side, Range range) const;
  Rows rows_of(const Tiling& tiling, bool input, Range range) const;
  Strip strip_of(const Segment& segment, Index line, bool input) const;
  void transfer(const Tiling& tiling, bool input, const Tile& tile, Range range, bool stream) const;
  void twiddle(const Tiling& tiling, const Tile& tile, Index first) const;

  const Kernels& kernels_;
  Reduction reduction_;
  LaneProgram program_;
  RowTables tables_;
  bool gapless_input_;
  bool gapless_output_;
  ShortLineKernel between_lines_;
  /// Whether a tile takes long pieces of the rows of the input, a few rows at a time.
  bool wide_input_;
  bool crowded_output_;
  /// As in `Shapes`.
  bool fetches_twice_;
  /// For one group.
  Index legs_;
  /// Streamed results do not crowd the caches, and so may allow a narrower tile.
  TileShape shape_;
  TileShape streaming_shape_;
  std::optional<LaneTwiddle> twiddle_;
  std::optional<Relay> relay_;
  std::optional<LineWriter> line_writer_;
  std::optional<RowWriter> row_writer_;
  /// For the buffer of that.
  std::vector<Address> buffer_rows_;
  /// The tile starts the work area. These parts follow.
  Index input_rows_at_;
  Index output_rows_at_;
  Index spare_row_at_;
  Index twiddle_at_;
  Index writer_at_;
  Index work_bytes_;
};

}  // namespace weft::detail::cpu
