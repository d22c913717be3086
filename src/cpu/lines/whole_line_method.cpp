#include "cpu/lines/line_method.hpp"
#include "cpu/lines/line_program.hpp"
#include "cpu/memory/line_writer.hpp"
#include "cpu/memory/scratch_layout.hpp"
#include "cpu/memory/strided_copy.hpp"
#include "cpu/stage/shapes.hpp"

namespace weft::detail::cpu {
namespace {

/// One side of a transform, and the buffer where its lines are put together if they have gaps.
struct Staging {
  Staging(LineShape shape, Index real_bytes)
      : element_bytes(shape.components * real_bytes),
        line_bytes(round_up(shape.count * element_bytes, cache_line) | cache_line),
        copy(plane_copy({ElementType::opaque, static_cast<std::size_t>(element_bytes)}, false)) {}

  bool needed(const BundleSide& side) const {
    return side.segments.size() > 1 || !side.gapless(element_bytes);
  }

  Index element_bytes;
  Index line_bytes;
  PlaneCopy copy;
  Index offset = 0;
};

/// The lines that go through each step together.
Index choose_batch(const LineUse& use, const Reduction& reduction, Index real_bytes,
                   Index at_once) {
  const Shapes shapes = shapes_of(use.variant);
  const Index line_bytes = 2 * reduction.size * real_bytes;
  // Lines with gaps are taken several at a time, to use the whole of each cache line.
  const Index across = std::min(shapes.wide_row_bytes / (reduction.input.components * real_bytes),
                                shapes.cached_bytes / line_bytes);
  const Index batch = std::max(shapes.line_batch_bytes / line_bytes, use.contiguous() ? 1 : across);
  return std::min(round_up(std::max<Index>(batch, 1), at_once), use.lines);
}

class WholeLineMethod final : public LineMethod {
 public:
  WholeLineMethod(const LineUse& use, const Reduction& reduction, CoreMaker make_core)
      : kernels_(kernels_for(use.precision)),
        program_(reduction, use, make_core),
        long_(2 * reduction.size * kernels_.real_bytes > shapes_of(use.variant).cached_bytes),
        batch_(choose_batch(use, reduction, kernels_.real_bytes, program_.core().lines_at_once())),
        input_(reduction.input, kernels_.real_bytes),
        output_(reduction.output, kernels_.real_bytes),
        results_(reduction.output.count),
        inverse_(reduction.inverse) {
    if (use.transform.twiddle_axis >= 0) twiddle_.emplace(use.transform.twiddle_length);
    const bool stages = !long_ || !use.contiguous() || use.input_segments + use.output_segments > 2;
    ScratchLayout layout;
    input_.offset = layout.take(stages ? batch_ * input_.line_bytes : 0);
    output_.offset = layout.take(stages ? batch_ * output_.line_bytes : 0);
    const Shapes shapes = shapes_of(use.variant);
    const Index line_bytes = reduction.core_input_reals() * kernels_.real_bytes;
    legs_ = line_bytes <= shapes.prefetch_bytes ? program_.legs() : 0;
    if (use.streams && use.gapless_output && line_bytes <= shapes.prefetch_bytes) {
      writer_.emplace(results_, output_.element_bytes, batch_, use.output_segments);
      writer_at_ = layout.take(writer_->work_bytes());
    }
    program_at_ = layout.total();
  }

  void run(const Bundle& bundle, std::byte* work, int threads, Lookahead& ahead) const override {
    const bool streams = bundle.stream && streams_directly(bundle.output);
    const bool posts = bundle.stream && !streams && writer_;
    const bool gather = input_.needed(bundle.input);
    const bool scatter = !posts && output_.needed(bundle.output);
    const bool reads_ahead = legs_ > 0 && bundle.input.gapless(input_.element_bytes);
    const bool writes_ahead =
        legs_ > 0 && !streams && !posts && bundle.output.gapless(output_.element_bytes);
    for (Index first = 0; first < bundle.lines; first += batch_) {
      const Index lines = std::min(batch_, bundle.lines - first);
      const auto lines_of = [&](const Staging& staging, const BundleSide& side, bool staged) {
        const Segment& segment = side.segments.front();
        return staged ? LineArray{work + staging.offset, staging.line_bytes}
                      : LineArray{segment.data + first * segment.line_stride, segment.line_stride};
      };
      const LineArray from = lines_of(input_, bundle.input, gather);
      LineArray to = lines_of(output_, bundle.output, scatter);
      if (posts) {
        const Segment buffer = writer_->buffer(work + writer_at_, ahead);
        to = {buffer.data, buffer.line_stride};
      }
      prefetch_lines(bundle, reads_ahead, writes_ahead, first + lines, lines, lines * legs_, ahead);
      if (gather) transfer(bundle, true, from, first, lines, threads);
      program_.run({from.data, to.data, lines, from.stride, to.stride,
                    legs_ == 0 && bundle.input.far, streams, first + lines < bundle.lines},
                   work + program_at_, threads, ahead);
      for (Index line = 0; twiddle_ && line < lines; ++line) {
        twiddle(to[line], bundle.twiddle_first + (first + line) * bundle.twiddle_step, threads);
      }
      if (posts) writer_->post(bundle, first, lines, lines * legs_, work + writer_at_, ahead);
      if (scatter) transfer(bundle, false, to, first, lines, threads);
    }
  }

  Index work_bytes(int threads) const override {
    return program_at_ + program_.work_bytes(batch_, threads);
  }
  bool threaded() const override { return program_.core().threaded(); }
  double legs() const override { return static_cast<double>(legs_); }
  int sweeps() const override { return long_ ? program_.sweeps() : 1; }
  std::string describe() const override { return program_.core().describe(); }

 private:
  bool streams_directly(const BundleSide& output) const {
    const Segment& segment = output.segments.front();
    return program_.streams() && !twiddle_ && !output_.needed(output) &&
           (address_of(segment.data) | segment.line_stride) % cache_line == 0;
  }

  void transfer(const Bundle& bundle, bool gather, LineArray staged, Index first_line, Index lines,
                int threads) const {
    const Staging& staging = gather ? input_ : output_;
    const Index bytes = staging.element_bytes;
    for (const Segment& segment : (gather ? bundle.input : bundle.output).segments) {
      for_each_range(threads, segment.count, [&](Index first, Index count) {
        std::byte* near = staged.data + (segment.first + first) * bytes;
        const LineArray far{
            segment.data + first_line * segment.line_stride + first * segment.element_stride,
            segment.line_stride};
        if (!gather && bundle.stream && segment.element_stride == bytes) {
          for (Index line = 0; line < lines; ++line) {
            kernels_.stream_bytes(far[line], near + line * staged.stride, count * bytes);
          }
          return;
        }
        Plane plane{near,
                    far.data,
                    bytes,
                    {count, bytes, segment.element_stride},
                    {lines, staged.stride, far.stride}};
        if (gather) {
          plane = {far.data,
                   near,
                   bytes,
                   {count, segment.element_stride, bytes},
                   {lines, far.stride, staged.stride}};
        }
        if (lines > 1 && segment.line_stride < segment.element_stride)
          std::swap(plane.inner, plane.outer);
        staging.copy(plane);
      });
    }
  }

  void twiddle(std::byte* line, Index index, int threads) const {
    const RootTable& roots = *twiddle_;
    with_real(kernels_.precision, [&]<class T>(T) {
      for_each_range(threads, results_, [&](Index first, Index count) {
        auto* values = reinterpret_cast<std::complex<T>*>(line) + first;
        const Index advance = index % roots.period();
        Index angle = roots.product(first, index);
        for (Index k = 0; k < count; ++k, angle = roots.sum(angle, advance)) {
          values[k] =
              times(values[k], std::complex<T>(inverse_ ? std::conj(roots[angle]) : roots[angle]));
        }
      });
    });
  }

  const Kernels& kernels_;
  LineProgram program_;
  /// A line fits no cache.
  bool long_;
  Index batch_;
  Staging input_;
  Staging output_;
  Index results_;
  bool inverse_;
  std::optional<RootTable> twiddle_;
  /// Those of a line that can hide the fetching of the next.
  Index legs_;
  std::optional<LineWriter> writer_;
  Index writer_at_ = 0;
  Index program_at_;
};

}  // namespace

std::unique_ptr<LineMethod> make_whole_line_method(const LineUse& use, CoreMaker make_core) {
  return std::make_unique<WholeLineMethod>(use, make_reduction(use.transform), make_core);
}

}  // namespace weft::detail::cpu
