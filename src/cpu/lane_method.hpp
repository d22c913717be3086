#pragma once

#include <optional>

#include "cpu/fetcher.hpp"
#include "cpu/lane_program.hpp"
#include "cpu/lane_twiddle.hpp"
#include "cpu/line_method.hpp"

namespace weft::detail::cpu {

/// Transforms lines side by side, one in each SIMD lane, a tile at a time.
class LaneMethod final : public LineMethod {
 public:
  explicit LaneMethod(const LineUse& use);

  void run(const Bundle& bundle, std::byte* work, int threads) const override;
  Index work_bytes(int) const override { return work_bytes_; }
  std::string describe() const override;

 private:
  /// How the tiles of one bundle are done.
  struct Route {
    std::byte* work;
    Index tile_lines;
    /// Tables for the ends of the FFT that work on memory, or null.
    Address* input_rows = nullptr;
    Address* output_rows = nullptr;
    /// Where the tiles write. If results are streamed, it is the buffer of the backlog.
    Segment buffer{};
    Backlog backlog{};
    /// For the first tile.
    Lookahead ahead{};
  };

  void list_rows();
  Route make_route(const Bundle& bundle, std::byte* work) const;
  void add_backlog(const Bundle& bundle, Route& route) const;
  void run_tile(const Bundle& bundle, Route& route, Index first, Index lines) const;
  Strip strip_of(const Segment& segment, Index line, bool input) const;

  const Kernels& kernels_;
  Recipe recipe_;
  LaneProgram program_;
  Fetcher fetcher_;
  std::optional<LaneTwiddle> twiddle_;
  /// For each element of a line, its place in a table of rows. Empty if that end cannot use one.
  std::vector<std::int32_t> input_row_of_;
  std::vector<std::int32_t> output_row_of_;
  /// The element of the output that is stored as zero.
  std::optional<Index> zero_element_;
  /// The groups that fit the L1 cache, and those of a tile that walks main memory in strides.
  Index near_groups_;
  Index far_groups_;
  /// The tile starts the work area. These parts follow.
  Index input_rows_at_;
  Index output_rows_at_;
  Index backlog_rows_at_;
  Index backlog_at_;
  Index backlog_pitch_;
  Index ahead_at_;
  Index twiddle_at_;
  Index work_bytes_;
};

}  // namespace weft::detail::cpu
