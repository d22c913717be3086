#pragma once

#include <optional>

#include "base/arithmetic.hpp"
#include "cpu/fft/lane_twiddle.hpp"
#include "cpu/lines/lane_program.hpp"
#include "cpu/lines/line_method.hpp"
#include "cpu/memory/fetcher.hpp"
#include "cpu/memory/line_outlet.hpp"
#include "cpu/memory/row_outlet.hpp"
#include "cpu/memory/row_tables.hpp"
#include "cpu/stage/shapes.hpp"

namespace weft::detail::cpu {

/// Transforms lines side by side, one in each SIMD lane, a tile at a time.
class LaneMethod final : public LineMethod {
 public:
  explicit LaneMethod(const LineUse& use);

  void run(const Bundle& bundle, std::byte* work, int threads, Lookahead& ahead) const override;
  Index work_bytes(int) const override { return work_bytes_; }
  std::string describe() const override;

 private:
  /// One end of a tile: a table for the level of the FFT that works on it, or else segments.
  struct End {
    const Address* rows = nullptr;
    /// Added to each row.
    Index offset = 0;
    std::span<const Segment> segments;
    /// Of the segments.
    Index line = 0;
  };

  Index narrowest_bytes() const {
    return std::min(recipe_.input.components, recipe_.output.components) * kernels_.real_bytes;
  }
  Index choose_tile_lines() const;
  /// The lines of as many tiles as make rows this wide, if a cache holds them.
  Index widen(Index row_bytes) const;
  void add_outlet(const LineUse& use);
  Index legs_of(Index lines) const {
    return (program_.legs() + (twiddle_ ? recipe_.core : 0)) * ceil_div(lines, kernels_.lanes);
  }
  /// Each of these calls `tile(first, lines, output)` for all tiles.
  template <class Function>
  void write_directly(const Bundle& bundle, Index tile_lines, std::byte* work,
                      const Function& tile) const;
  template <class Function>
  void stream_rows(const Bundle& bundle, std::byte* work, Lookahead& ahead,
                   const Function& tile) const;
  template <class Function>
  void stream_lines(const Bundle& bundle, std::byte* work, Lookahead& ahead,
                    const Function& tile) const;
  Index lines_of_tile(Index rest, Index usual) const {
    return rest < usual + kernels_.lanes ? rest : usual;
  }
  void run_tile(const Bundle& bundle, const End& input, const End& output, Index lines,
                std::byte* work, Lookahead& ahead) const;
  Strip strip_of(const Segment& segment, Index line, bool input) const;

  const Kernels& kernels_;
  Recipe recipe_;
  LaneProgram program_;
  RowTables tables_;
  Shapes shapes_;
  Index tile_lines_;
  /// Crowded rows are fetched several tiles at a time. In place they take wider tiles too, since
  /// they leave the caches before a narrow tile writes them.
  Index fetch_lines_;
  Index in_place_lines_;
  Fetcher fetcher_;
  std::optional<LaneTwiddle> twiddle_;
  std::optional<RowOutlet> row_outlet_;
  /// The table of rows for any slot of that outlet.
  std::vector<Address> slot_rows_;
  std::optional<LineOutlet> line_outlet_;
  /// The tile starts the work area. These parts follow.
  Index input_rows_at_;
  Index output_rows_at_;
  Index spare_row_at_;
  Index fetcher_at_;
  Index twiddle_at_;
  Index outlet_at_;
  Index work_bytes_;
};

}  // namespace weft::detail::cpu
