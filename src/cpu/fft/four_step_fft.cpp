#include "base/arithmetic.hpp"
#include "cpu/fft/core_fft.hpp"
#include "cpu/lines/lane_method.hpp"
#include "cpu/stage/shapes.hpp"
#include "cpu/stage/team.hpp"

namespace weft::detail::cpu {
namespace {

LineUse part_of(const CoreSpec& spec, Index length, bool first) {
  const Direction direction = spec.inverse ? Direction::backward : Direction::forward;
  Transform transform{0, Kind::fft, direction, length, length, length, first ? 1 : spec.scale};
  if (first) {
    transform.twiddle_axis = 1;
    transform.twiddle_length = spec.length;
  }
  return {.transform = transform,
          .precision = spec.precision,
          .crowded = first && crowds_caches(spec.line_bytes() / length, length),
          .streams = true,
          .variant = spec.variant};
}

/// Its tables and tiles grow only with the square root of the length.
class FourStepFft final : public CoreFft {
 public:
  FourStepFft(const CoreSpec& spec, Index rows)
      : rows_(rows),
        columns_(spec.length / rows),
        element_bytes_(spec.element_bytes()),
        row_bytes_(round_up(columns_ * element_bytes_, cache_line) | cache_line),
        down_(part_of(spec, rows_, true)),
        across_(part_of(spec, columns_, false)),
        tile_bytes_(std::max(down_.work_bytes(1), across_.work_bytes(1))),
        far_(spec.line_bytes() >= shapes_of(spec.variant).far_bytes),
        huge_(spec.line_bytes() >= shapes_of(spec.variant).stream_bytes) {}

  void run(const CoreLines& lines, std::byte* work, int threads, Lookahead&) const override {
    std::byte* tiles = work + rows_ * row_bytes_;
    const Index element = element_bytes_;
    for (Index line = 0; line < lines.count; ++line) {
      auto* from = const_cast<std::byte*>(lines.from) + line * lines.from_stride;
      share(down_, columns_, {from, 0, rows_, columns_ * element, element},
            {work, 0, rows_, row_bytes_, element}, huge_, tiles, threads);
      share(across_, rows_, {work, 0, columns_, element, row_bytes_},
            {lines.to + line * lines.to_stride, 0, columns_, rows_ * element, element},
            huge_ || lines.stream, tiles, threads);
    }
  }

  Index work_bytes(Index, int threads) const override {
    return rows_ * row_bytes_ + threads * tile_bytes_;
  }
  bool threaded() const override { return far_; }
  int sweeps() const override { return 2; }

  std::string describe() const override {
    return concat("four-step ", rows_, "x", columns_, ": ", down_.describe(), ", then ",
                  across_.describe());
  }

 private:
  void share(const LaneMethod& method, Index lines, Segment input, Segment output, bool stream,
             std::byte* tiles, int threads) const {
    const Index each = round_up(ceil_div(lines, threads), max_lanes);
    for_each_task(threads, ceil_div(lines, each), [&](Index task, int thread) {
      const Index first = task * each;
      Segment from = input;
      Segment to = output;
      from.data += first * from.line_stride;
      to.data += first * to.line_stride;
      const Bundle bundle{.lines = std::min(each, lines - first),
                          .input = {{&from, 1}, far_},
                          .output = {{&to, 1}, far_},
                          .stream = stream,
                          .twiddle_first = first,
                          .twiddle_step = 1};
      Lookahead ahead;
      method.run(bundle, tiles + thread * tile_bytes_, 1, ahead);
      drain(ahead);
    });
  }

  Index rows_;
  Index columns_;
  Index element_bytes_;
  /// Of the matrix between the two steps.
  Index row_bytes_;
  LaneMethod down_;
  LaneMethod across_;
  Index tile_bytes_;
  bool far_;
  bool huge_;
};

}  // namespace

std::unique_ptr<CoreFft> make_four_step_fft(const CoreSpec& spec, Index rows) {
  return std::make_unique<FourStepFft>(spec, rows);
}

}  // namespace weft::detail::cpu
