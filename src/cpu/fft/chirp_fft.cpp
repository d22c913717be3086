#include <cstring>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/roots.hpp"
#include "cpu/fft/factoring.hpp"
#include "cpu/fft/shared_tables.hpp"
#include "cpu/lines/lane_method.hpp"
#include "cpu/stage/threads.hpp"
#include "weft/memory.hpp"

// A convolution does not care in what order its spectrum lies. So a long one is a matrix that is
// never transposed: its columns are transformed, each row is convolved within a cache, and the
// columns are transformed back.

namespace weft::detail::cpu {
namespace {

/// What both directions need. An inverse FFT is the forward one between two conjugations.
class Chirp {
 public:
  Chirp(const Kernels& kernels, Index length, Index inputs, Index outputs, int variant)
      : kernels_(kernels),
        inputs_(inputs),
        outputs_(outputs),
        shape_(Factoring(kernels).convolution(inputs + outputs - 1)),
        row_{shape_.columns, false, 1, kernels.precision, variant},
        pitch_(round_up(row_.line_bytes(), cache_line) + (shape_.rows > 1 ? 3 * cache_line : 0)),
        roots_(shape_.rows > 1 ? shape_.points() : 1),
        row_fft_(make_own_fft(row_)),
        chirp_(allocate(length * row_.element_bytes())),
        spectrum_(allocate(matrix_bytes())) {
    if (shape_.rows > 1) {
      down_.emplace(column_use(Direction::forward, inputs));
      up_.emplace(column_use(Direction::backward, outputs));
    }
    fill_tables(length);
  }

  const ConvolutionShape& shape() const { return shape_; }
  const CoreFft& row_fft() const { return *row_fft_; }
  Index work_bytes(int threads) const { return matrix_bytes() + threads * thread_bytes(); }

  void run(const std::byte* from, std::byte* to, const CoreSpec& spec, std::byte* work, int threads,
           Lookahead& ahead) const {
    std::byte* scratch = work + matrix_bytes();
    const auto* chirp = static_cast<const std::byte*>(chirp_.get());
    const Index element = row_.element_bytes();
    for_each_row(inputs_, threads, [&](Index row, Index at, Index count, int) {
      std::byte* data = work + row * pitch_;
      kernels_.multiply(data, from + at, chirp + at, count,
                        {.conjugate_before = spec.inverse, .scale = spec.scale});
      std::memset(data + count * element, 0, (shape_.columns - count) * element);
    });
    if (down_) transform_columns(*down_, rows_of(inputs_), shape_.rows, work, scratch, threads);
    for_each_row(shape_.points(), threads, [&](Index row, Index, Index, int thread) {
      Lookahead own;
      convolve_row(row, work + row * pitch_, scratch + thread * thread_bytes(),
                   down_ ? own : ahead);
    });
    if (up_) transform_columns(*up_, shape_.rows, rows_of(outputs_), work, scratch, threads);
    for_each_row(outputs_, threads, [&](Index row, Index at, Index count, int) {
      kernels_.multiply(to + at, work + row * pitch_, chirp + at, count,
                        {.conjugate_before = !up_, .conjugate_after = spec.inverse});
    });
  }

 private:
  /// The twiddles of a row that share a coarse factor, and the columns of one task.
  static constexpr Index stretch = 256;

  Index matrix_bytes() const { return shape_.rows * pitch_; }
  Index rows_of(Index points) const { return ceil_div(points, shape_.columns); }
  Index thread_bytes() const {
    const Index columns = down_ ? std::max(down_->work_bytes(1), up_->work_bytes(1)) : 0;
    return round_up(std::max(columns, row_fft_->work_bytes(1, 1)), cache_line);
  }

  LineUse column_use(Direction direction, Index points) const {
    return {.transform = {0, Kind::fft, direction, shape_.rows, rows_of(points), shape_.rows},
            .precision = row_.precision,
            .lines = stretch,
            .input_stride = pitch_,
            .output_stride = pitch_,
            .far_rows = true,
            .variant = row_.variant};
  }

  /// Calls `visit(row, at, count, thread)` for the rows of the first `points`. `at` counts bytes.
  template <class Visit>
  void for_each_row(Index points, int threads, const Visit& visit) const {
    for_each_task(threads, rows_of(points), [&](Index row, int thread) {
      const Index count = std::min(shape_.columns, points - row * shape_.columns);
      visit(row, row * row_.line_bytes(), count, thread);
    });
  }

  void transform_columns(const LaneMethod& method, Index read, Index written, std::byte* matrix,
                         std::byte* scratch, int threads) const {
    const Index element = row_.element_bytes();
    const Index width = threads > 1 ? stretch / 4 : stretch;
    for_each_task(threads, shape_.columns / width, [&](Index task, int thread) {
      const Segment from{matrix + task * width * element, 0, read, pitch_, element};
      const Segment to{from.data, 0, written, pitch_, element};
      Lookahead ahead;
      method.run({width, {{&from, 1}, true, width * element}, {{&to, 1}, true, width * element}},
                 scratch + thread * thread_bytes(), 1, ahead);
    });
  }

  /// `fine` has room for a stretch of factors.
  void find_twiddles(Index row, std::byte* fine) const {
    with_real(row_.precision, [&]<class T>(T) {
      auto* factors = reinterpret_cast<std::complex<T>*>(fine);
      for (Index i = 0; i < stretch; ++i) factors[i] = std::complex<T>(roots_[row * i]);
    });
  }

  void twiddle(Index row, std::byte* data, const std::byte* fine, bool conjugate) const {
    for (Index first = 0; first < shape_.columns; first += stretch) {
      std::byte* part = data + first * row_.element_bytes();
      kernels_.multiply(part, part, fine, stretch,
                        {.conjugate_after = conjugate, .scale = roots_[row * first]});
    }
  }

  /// A single row is left as the conjugate of its convolution.
  void convolve_row(Index row, std::byte* data, std::byte* scratch, Lookahead& ahead) const {
    alignas(cache_line) std::byte fine[stretch * sizeof(std::complex<double>)];
    const std::byte* spectrum = static_cast<const std::byte*>(spectrum_.get()) + row * pitch_;
    if (down_) {
      find_twiddles(row, fine);
      twiddle(row, data, fine, false);
      ahead.reads.add({address_of(spectrum), row_.line_bytes(), 0, 1});
      ahead.reads.add({address_of(data) + pitch_, row_.line_bytes(), 0, 1});
      ahead.hurry(ahead.reads, 2 * row_fft_->legs());
    }
    row_fft_->run({data, data}, scratch, 1, ahead);
    kernels_.multiply(data, data, spectrum, shape_.columns, {.conjugate_after = true});
    row_fft_->run({data, data}, scratch, 1, ahead);
    if (down_) twiddle(row, data, fine, true);
  }

  void fill_tables(Index length) {
    auto* matrix = static_cast<std::byte*>(spectrum_.get());
    std::memset(matrix, 0, matrix_bytes());
    const RootTable roots(2 * length);
    with_real(row_.precision, [&]<class T>(T) {
      const auto term = [&](Index j) -> std::complex<T>& {
        return reinterpret_cast<std::complex<T>*>(matrix +
                                                  j / shape_.columns * pitch_)[j % shape_.columns];
      };
      // Scaling here keeps the convolution no larger than the results.
      const double scale = 1 / static_cast<double>(shape_.points());
      for (Index j = 0, angle = 0; j < length; angle = roots.sum(angle, 2 * j++ + 1)) {
        static_cast<std::complex<T>*>(chirp_.get())[j] = std::complex<T>(roots[angle]);
        const std::complex<T> value(std::conj(roots[angle]) * scale);
        if (j < outputs_) term(j) = value;
        if (j > 0 && j < inputs_) term(shape_.points() - j) = value;
      }
    });
    std::optional<LaneMethod> all_rows;
    if (down_) all_rows.emplace(column_use(Direction::forward, shape_.points()));
    const auto owner = allocate(std::max(thread_bytes(), all_rows ? all_rows->work_bytes(1) : 0));
    auto* scratch = static_cast<std::byte*>(owner.get());
    if (all_rows) transform_columns(*all_rows, shape_.rows, shape_.rows, matrix, scratch, 1);
    for (Index row = 0; row < shape_.rows; ++row, matrix += pitch_) {
      alignas(cache_line) std::byte fine[stretch * sizeof(std::complex<double>)];
      if (down_) find_twiddles(row, fine);
      if (down_) twiddle(row, matrix, fine, false);
      Lookahead none;
      row_fft_->run({matrix, matrix}, scratch, 1, none);
    }
  }

  const Kernels& kernels_;
  Index inputs_;
  Index outputs_;
  ConvolutionShape shape_;
  CoreSpec row_;
  Index pitch_;
  RootTable roots_;
  std::unique_ptr<CoreFft> row_fft_;
  /// For a matrix of several rows.
  std::optional<LaneMethod> down_;
  std::optional<LaneMethod> up_;
  /// Term j is exp(-πi j² / length).
  std::shared_ptr<void> chirp_;
  /// Of its conjugate, wrapped round, as a matrix.
  std::shared_ptr<void> spectrum_;
};

class ChirpFft final : public CoreFft {
 public:
  explicit ChirpFft(const CoreSpec& spec)
      : spec_(spec),
        chirp_(shared_tables<Chirp>(kernels_for(spec.precision), spec.length,
                                    spec.inputs > 0 ? spec.inputs : spec.length,
                                    spec.outputs > 0 ? spec.outputs : spec.length, spec.variant)) {}

  void run(const CoreLines& lines, std::byte* work, int threads, Lookahead& ahead) const override {
    for (Index line = 0; line < lines.count; ++line) {
      chirp_->run(lines.from + line * lines.from_stride, lines.to + line * lines.to_stride, spec_,
                  work, threads, ahead);
    }
  }

  Index work_bytes(Index, int threads) const override { return chirp_->work_bytes(threads); }
  bool threaded() const override { return chirp_->shape().rows > 1; }
  Index legs() const override { return threaded() ? 0 : 2 * chirp_->row_fft().legs(); }
  int sweeps() const override { return 5; }

  std::string describe() const override {
    const ConvolutionShape& shape = chirp_->shape();
    return concat("Bluestein on ", shape.rows > 1 ? concat(shape.rows, " rows of ") : "",
                  shape.columns, ", ", chirp_->row_fft().describe());
  }

 private:
  CoreSpec spec_;
  std::shared_ptr<const Chirp> chirp_;
};

}  // namespace

std::unique_ptr<CoreFft> make_chirp_fft(const CoreSpec& spec) {
  return std::make_unique<ChirpFft>(spec);
}

}  // namespace weft::detail::cpu
