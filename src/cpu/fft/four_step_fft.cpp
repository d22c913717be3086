#include "base/arithmetic.hpp"
#include "cpu/fft/core_fft.hpp"
#include "cpu/fft/matrix_twiddles.hpp"
#include "cpu/fft/shared_tables.hpp"
#include "cpu/stage/shapes.hpp"
#include "cpu/stage/threads.hpp"

namespace weft::detail::cpu {
namespace {

/// On AMD's cores, a wide tile of so many rows loses more by its size than crowded rows cost.
bool needs_wide_tiles(Index stride, Index rows) {
  return !caches().amd && crowds_caches(stride, rows);
}

/// One step of a four-step FFT: it transforms lines that lie side by side in the caller's line.
struct Sweep {
  Sweep(const LaneFft& fft, Index lines, const CoreSpec& spec, bool far)
      : fft(fft),
        lines(lines),
        group_bytes(round_up(fft.bytes(), cache_line) | cache_line),
        shape(shapes_of(spec.variant)
                  .tile_shape(group_bytes, kernels_for(spec.precision).number_bytes(), far,
                              needs_wide_tiles(lines * spec.element_bytes(), fft.length()))),
        rows(fft.length()) {}

  const LaneFft& fft;
  Index lines;
  Index group_bytes;
  TileShape shape;
  /// In the caller's line.
  std::vector<Address> rows;
};

/// Transforms the columns of a line as a matrix, and then its rows. Between the two the matrix lies
/// in the order of its reader: each group of the second step is one block. If the caches hold the
/// matrix, the blocks are those groups themselves, split into real and imaginary vectors.
class FourStepFft final : public CoreFft {
 public:
  FourStepFft(const CoreSpec& spec, Index rows)
      : kernels_(kernels_for(spec.precision)),
        shapes_(shapes_of(spec.variant)),
        far_(shapes_.shares_line(spec.line_bytes(), spec.threads)),
        huge_(spec.line_bytes() >= shapes_.stream_bytes && kernels_.streams_groups(0)),
        twiddles_(shared_tables<MatrixTwiddles>(kernels_, rows, spec.length / rows, spec.inverse,
                                                spec.scale)),
        row_fft_(shared_lane_fft(kernels_, spec.length / rows)),
        down_(twiddles_->column_fft(), spec.length / rows, spec, far_),
        across_(*row_fft_, rows, spec, far_),
        block_rows_(huge_ ? down_.lines : 0),
        tile_bytes_(std::max(down_.group_bytes * down_.shape.groups,
                             huge_ ? across_.group_bytes * across_.shape.groups : 0)) {
    for (Index j = 0; j < rows; ++j) {
      down_.rows[down_.fft.input_row(j)] = j * down_.lines * spec.element_bytes();
    }
    for (Index j = 0; j < down_.lines; ++j) {
      across_.rows[row_fft_->output_row(j, spec.inverse)] = j * rows * spec.element_bytes();
      cells_.push_back(huge_ ? static_cast<Cell>(j * kernels_.number_bytes())
                             : row_fft_->input_cell(j));
      if (huge_) block_rows_[row_fft_->input_row(j)] = cells_.back();
    }
  }

  void run(const CoreLines& lines, std::byte* work, int threads, Lookahead& ahead) const override {
    const Tile matrix{work, across_.group_bytes, groups_of(across_), across_.lines};
    std::byte* tiles = work + matrix.groups * matrix.group_bytes;
    for (Index line = 0; line < lines.count; ++line) {
      const std::byte* from = lines.from + line * lines.from_stride;
      std::byte* to = lines.to + line * lines.to_stride;
      for_each_tile(down_, threads, tiles, ahead, [&](const Step& step) {
        prefetch_rows(down_, from, step, step.ahead.reads);
        transform_columns(rows_of(down_, from, step, lines.far), step, matrix);
      });
      for_each_tile(across_, threads, tiles, ahead, [&](const Step& step) {
        Rows rows = rows_of(across_, to, step, lines.far);
        rows.stream = lines.stream || (huge_ && streams() && address_of(to) % cache_line == 0);
        if (!rows.stream) prefetch_rows(across_, to, step, step.ahead.writes);
        transform_rows(matrix, step, rows);
      });
    }
  }

  Index work_bytes(Index, int threads) const override {
    return groups_of(across_) * across_.group_bytes + threads * tile_bytes_;
  }
  bool threaded() const override { return far_; }
  bool streams() const override { return kernels_.streams_groups(across_.lines); }
  Index legs() const override {
    return groups_of(down_) * down_.fft.legs() + groups_of(across_) * across_.fft.legs();
  }
  int sweeps() const override { return 2; }

  std::string describe() const override {
    return concat("four-step ", across_.lines, "x", down_.lines, ": ", down_.fft.describe(),
                  ", then ", across_.fft.describe(), ", ", kernels_.target);
  }

 private:
  /// One tile of a sweep.
  struct Step {
    Tile tile;
    Index first_group;
    /// The groups of the next tile, unless another thread may be at work on it.
    Index next_groups;
    Lookahead& ahead;
  };

  Index groups_of(const Sweep& sweep) const { return ceil_div(sweep.lines, kernels_.lanes); }

  template <class Function>
  void for_each_tile(const Sweep& sweep, int threads, std::byte* tiles, Lookahead& ahead,
                     const Function& function) const {
    const Index groups = groups_of(sweep);
    const Index width = sweep.shape.groups;
    const auto run_groups = [&](Index first, Index end, std::byte* data, Lookahead& own) {
      for (; first < end; first += width) {
        function(Step{{data, sweep.group_bytes, std::min(width, end - first), 0},
                      first,
                      std::clamp<Index>(end - first - width, 0, width),
                      own});
      }
    };
    if (!far_) return run_groups(0, groups, tiles, ahead);
    const Index rounds = threads == 1 ? 1 : std::clamp<Index>(groups / (2 * width * threads), 1, 4);
    const Index tasks = std::min(groups, rounds * threads);
    for_each_task(threads, tasks, [&](Index task, int thread) {
      Lookahead own;
      own.claims = (threads > 1 && !huge_) || caches().amd;
      run_groups(share_start(groups, tasks, task), share_start(groups, tasks, task + 1),
                 tiles + thread * tile_bytes_, own);
    });
  }

  Rows rows_of(const Sweep& sweep, const std::byte* line, const Step& step, bool far) const {
    const Index stride = kernels_.number_bytes();
    const Address last =
        address_of(line) + (sweep.lines - kernels_.lanes) * 2 * kernels_.real_bytes;
    const bool by_kernel = (far || far_) && !fetches_ahead(sweep);
    return {.rows = sweep.rows.data(),
            .offset = address_of(line) + step.first_group * stride,
            .last_offset = last,
            .group_stride = stride,
            .lead_bytes = by_kernel && step.next_groups > 0 ? step.tile.groups * stride : 0,
            .prefetch = by_kernel || &sweep == &across_};
  }

  bool fetches_ahead(const Sweep& sweep) const { return far_ && !sweep.shape.across; }

  /// Those of the next tile, all through this one.
  void prefetch_rows(const Sweep& sweep, const std::byte* line, const Step& step,
                     Prefetches& list) const {
    if (!fetches_ahead(sweep) || step.next_groups == 0) return;
    const Index next = step.first_group + step.tile.groups;
    const Index stride = kernels_.number_bytes();
    list.clear();
    // A row that starts within a cache line shares that with the tile before.
    list.add({address_of(line) + next * stride + cache_line - 1, step.next_groups * stride,
              sweep.lines * 2 * kernels_.real_bytes, sweep.fft.length()});
    step.ahead.hurry(list, step.tile.groups * sweep.fft.legs());
  }

  void transform_columns(const Rows& from, const Step& step, const Tile& matrix) const {
    const auto& [tile, first_group, next_groups, ahead] = step;
    down_.fft.run(tile, from, {}, down_.shape.across, ahead);
    for (Index i = 0; i < tile.groups; ++i) {
      const Index group = first_group + i;
      const Index column = std::min(group * kernels_.lanes, down_.lines - kernels_.lanes);
      kernels_.transpose(tile.data + i * tile.group_bytes, twiddles_->squares(group), matrix,
                         &cells_[column], huge_, ahead);
    }
  }

  void transform_rows(const Tile& matrix, const Step& step, const Rows& to) const {
    Tile tile = step.tile;
    Lookahead& ahead = step.ahead;
    std::byte* blocks = matrix.data + step.first_group * matrix.group_bytes;
    const Index bytes = tile.groups * matrix.group_bytes;
    const bool ahead_of_time = bytes <= shapes_.wide_tile_bytes;
    if (far_ && ahead_of_time && step.next_groups > 0) {
      ahead.reads.clear();
      ahead.reads.add({address_of(blocks) + bytes, step.next_groups * matrix.group_bytes, 0, 1});
      ahead.hurry(ahead.reads, tile.groups * across_.fft.legs());
    }
    Rows from;
    if (huge_) {
      const Address first = address_of(blocks);
      from = {block_rows_.data(), first, first + bytes, matrix.group_bytes, bytes, 0,
              !ahead_of_time};
    } else {
      tile.data = blocks;
    }
    across_.fft.run(tile, from, to, across_.shape.across, ahead);
  }

  const Kernels& kernels_;
  Shapes shapes_;
  /// Whether a line is beyond the L2 cache of one thread, and beyond all caches.
  bool far_;
  bool huge_;
  std::shared_ptr<const MatrixTwiddles> twiddles_;
  std::shared_ptr<const LaneFft> row_fft_;
  Sweep down_;
  Sweep across_;
  /// Where each column lies in a block.
  std::vector<Cell> cells_;
  std::vector<Address> block_rows_;
  Index tile_bytes_;
};

}  // namespace

std::unique_ptr<CoreFft> make_four_step_fft(const CoreSpec& spec, Index rows) {
  return std::make_unique<FourStepFft>(spec, rows);
}

}  // namespace weft::detail::cpu
