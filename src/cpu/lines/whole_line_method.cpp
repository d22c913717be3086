#include "cpu/lines/line_method.hpp"
#include "cpu/lines/line_program.hpp"
#include "cpu/memory/carver.hpp"
#include "cpu/memory/fetcher.hpp"
#include "cpu/memory/line_outlet.hpp"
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
Index choose_batch(const LineUse& use, const Recipe& recipe, Index real_bytes) {
  const Shapes shapes = shapes_of(use.variant);
  const Index line_bytes = 2 * recipe.size * real_bytes;
  // Lines with gaps are taken several at a time, to use the whole of each cache line.
  const Index across = std::min(shapes.wide_row_bytes / (recipe.input.components * real_bytes),
                                shapes.cached_bytes / line_bytes);
  const Index batch = std::max(shapes.line_batch_bytes / line_bytes, use.contiguous() ? 1 : across);
  return std::clamp<Index>(batch, 1, use.lines);
}

class WholeLineMethod final : public LineMethod {
 public:
  WholeLineMethod(const LineUse& use, const Recipe& recipe, CoreMaker make_core)
      : kernels_(kernels_for(use.precision)),
        program_(recipe, use.precision, use.variant, make_core),
        long_(2 * recipe.size * kernels_.real_bytes > shapes_of(use.variant).cached_bytes),
        batch_(choose_batch(use, recipe, kernels_.real_bytes)),
        fetcher_(recipe, batch_, kernels_),
        input_(recipe.input, kernels_.real_bytes),
        output_(recipe.output, kernels_.real_bytes),
        results_(recipe.output.count),
        inverse_(recipe.inverse) {
    if (use.transform.twiddle_axis >= 0) twiddle_.emplace(use.transform.twiddle_length);
    const bool stages = !long_ || !use.contiguous() || use.input_segments + use.output_segments > 2;
    Carver carver;
    input_.offset = carver.take(stages ? batch_ * input_.line_bytes : 0);
    output_.offset = carver.take(stages ? batch_ * output_.line_bytes : 0);
    ahead_at_ = carver.take(long_ ? 0 : fetcher_.work_bytes());
    legs_ = long_ ? 0 : program_.core().legs();
    if (use.streams && use.gapless_output && !long_) {
      outlet_.emplace(results_, output_.element_bytes, batch_, use.output_segments);
      outlet_at_ = carver.take(outlet_->work_bytes());
    }
    program_at_ = carver.total();
  }

  void run(const Bundle& bundle, std::byte* work, int threads, Lookahead& ahead) const override {
    const bool posts = bundle.stream && outlet_;
    const bool gather = input_.needed(bundle.input);
    const bool scatter = !posts && output_.needed(bundle.output);
    const Index batch = std::min(batch_, bundle.lines);
    const Fetcher::Course course =
        fetcher_.start(bundle, batch, batch * legs_, posts, work + ahead_at_);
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
        const Segment buffer = outlet_->buffer(work + outlet_at_, ahead);
        to = {buffer.data, buffer.line_stride};
      }
      Fetcher::aim(ahead, course, bundle, first + lines);
      if (gather) transfer(bundle, true, from, first, lines, threads);
      program_.run(from, to, lines, bundle.stream && !posts && !scatter, work + program_at_,
                   threads, ahead);
      for (Index line = 0; twiddle_ && line < lines; ++line) {
        twiddle(to[line], bundle.twiddle_first + (first + line) * bundle.twiddle_step, threads);
      }
      if (posts) outlet_->post(bundle, first, lines, lines * legs_, work + outlet_at_, ahead);
      if (scatter) transfer(bundle, false, to, first, lines, threads);
    }
  }

  Index work_bytes(int threads) const override {
    return program_at_ + program_.work_bytes(batch_, threads);
  }
  bool threaded() const override { return program_.core().threaded(); }
  int sweeps() const override { return long_ ? program_.sweeps() : 1; }
  std::string describe() const override { return program_.core().describe(); }

 private:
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
  Fetcher fetcher_;
  Staging input_;
  Staging output_;
  Index results_;
  bool inverse_;
  std::optional<RootTable> twiddle_;
  /// Those of a line that can hide the fetching of the next.
  Index legs_;
  std::optional<LineOutlet> outlet_;
  Index outlet_at_ = 0;
  Index ahead_at_;
  Index program_at_;
};

}  // namespace

std::unique_ptr<LineMethod> make_whole_line_method(const LineUse& use, CoreMaker make_core) {
  return std::make_unique<WholeLineMethod>(use, make_recipe(use.transform), make_core);
}

}  // namespace weft::detail::cpu
