#include "cpu/stage/transform_pass.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "cpu/kernels.hpp"
#include "cpu/stage/shapes.hpp"

namespace weft::detail::cpu {

TransformPass::TransformPass(LineUse use, Side input, Side output, const Indices& block_extents,
                             MethodMaker make_method)
    : transform_(use.transform),
      input_(std::move(input)),
      output_(std::move(output)),
      split_(transform_.kind != Kind::fft && transform_.kind != Kind::rfft &&
             is_complex(input_.element.type)),
      lanes_(kernels_for(use.precision).lanes) {
  use.gapless_input = use.gapless_output = !split_;
  for (const Region& region : cut_regions(input_, output_, AxisSet().set(transform_.axis))) {
    const Lines& lines = regions_.emplace_back(make_lines(region));
    const Index bytes = std::ssize(lines.strands) * Index{sizeof(Segment)};
    segment_bytes_ = std::max(segment_bytes_, round_up(bytes, cache_line));
    Box typical = lines.box;
    for (int axis = 0; axis < typical.dimensions(); ++axis) {
      typical.upper[axis] =
          std::min(typical.upper[axis], typical.lower[axis] + block_extents[axis]);
    }
    use.lines = std::max(use.lines, make_loops(lines, typical).extents[0]);
    use.input_segments = std::max(use.input_segments, std::ssize(region.inputs));
    use.output_segments = std::max(use.output_segments, std::ssize(region.outputs));
    note_strides(use, lines);
  }
  method_ = make_method(use);
}

void TransformPass::note_strides(LineUse& use, const Lines& lines) const {
  for (const Strand& strand : lines.strands) {
    const bool input = strand.side == &input_;
    const Index stride = strand.strides[transform_.axis];
    const bool gapless = stride == strand.side->element_bytes();
    (input ? use.gapless_input : use.gapless_output) &= gapless;
    Index& common = input ? use.input_stride : use.output_stride;
    const bool whole = (input ? use.input_segments : use.output_segments) == 1;
    common = whole && (regions_.size() == 1 || common == stride) ? stride : 0;
    if (gapless || !strand.side->far) continue;
    use.far_rows = true;
    (input ? use.crowded_input : use.crowded_output) |= crowds_caches(stride, transform_.length);
  }
}

TransformPass::Lines TransformPass::make_lines(const Region& region) const {
  Lines lines{region.box, {}, region.inputs.size(), {}, false};
  const auto add = [&](const Side& side, const std::vector<int>& numbers) {
    for (const int number : numbers) {
      Strand strand{&side, &side.pieces[number], side.pieces[number].strides};
      for (Index& stride : strand.strides) stride *= side.element_bytes();
      strand.strides.push_back(side.element_bytes() / 2);
      lines.separate |= strand.piece->first_array >= 0;
      lines.strands.push_back(strand);
    }
  };
  add(input_, region.inputs);
  add(output_, region.outputs);
  if (split_) lines.axes.push_back(region.box.dimensions());
  // The order of the side in main memory matters most.
  const bool by_output = input_.buffer >= 0 && output_.buffer < 0;
  for (const Index axis : fastest_first(*lines.strands[by_output ? lines.inputs : 0].piece)) {
    if (axis != transform_.axis && (axis != 0 || !lines.separate)) lines.axes.push_back(axis);
  }
  return lines;
}

// The time per line, roughly, if bundles run along `axis`.
double TransformPass::bundle_cost(const Lines& lines, int axis, Index extent) const {
  double cost = 4;
  for (const Strand* strand : {&lines.strands.front(), &lines.strands.back()}) {
    const Index element_bytes = strand->side->element_bytes() / (split_ ? 2 : 1);
    const bool side_by_side = strand->strides[axis] == element_bytes;
    const bool gapless = strand->strides[transform_.axis] == element_bytes;
    cost += !(side_by_side || gapless) ? 16 : extent < lanes_ ? 2 : side_by_side ? 0 : 1;
  }
  return cost * static_cast<double>(round_up(extent, lanes_)) / static_cast<double>(extent);
}

TransformPass::Loops TransformPass::make_loops(const Lines& lines, const Box& box) const {
  Loops loops;
  for (const Index axis : lines.axes) {
    const Index extent = axis == box.dimensions() ? 2 : box.extent(axis);
    if (extent == 1) continue;
    if (loops.count > 0) {
      const int inner = loops.axes[loops.count - 1];
      Index& inner_extent = loops.extents[loops.count - 1];
      const auto continues = [&](const Strand& strand) {
        return strand.strides[axis] == strand.strides[inner] * inner_extent;
      };
      if (axis != transform_.twiddle_axis && inner != transform_.twiddle_axis &&
          std::all_of(lines.strands.begin(), lines.strands.end(), continues)) {
        inner_extent *= extent;
        continue;
      }
    }
    loops.axes[loops.count] = static_cast<int>(axis);
    loops.extents[loops.count++] = extent;
  }
  if (loops.count == 0) return {{box.dimensions()}, {1}, 1};
  const auto cost = [&](int loop) {
    return bundle_cost(lines, loops.axes[loop], loops.extents[loop]);
  };
  int best = 0;
  for (int loop = 1; loop < loops.count; ++loop) {
    if (cost(loop) < 0.9 * cost(best)) best = loop;
  }
  std::rotate(&loops.axes[0], &loops.axes[best], &loops.axes[best] + 1);
  std::rotate(&loops.extents[0], &loops.extents[best], &loops.extents[best] + 1);
  return loops;
}

void TransformPass::run(const Block& block, const Box& part, const Worker& worker) const {
  for (const Lines& lines : regions_) {
    Box box = lines.box;
    if (!narrow(box, part)) continue;
    const Index end = box.upper[0];
    for (; box.lower[0] < end; box.lower[0] = box.upper[0]) {
      if (lines.separate) box.upper[0] = box.lower[0] + 1;
      run_box(block, lines, box, worker);
    }
  }
}

void TransformPass::run_box(const Block& block, const Lines& lines, const Box& box,
                            const Worker& worker) const {
  const Loops loops = make_loops(lines, box);
  const int axis = transform_.axis;
  const std::span<Segment> segments(reinterpret_cast<Segment*>(worker.work), lines.strands.size());
  Indices point = box.lower;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    const auto& [side, piece, strides] = lines.strands[i];
    point[axis] = piece->box.lower[axis];
    segments[i] = {side->locate(block, *piece, point), point[axis] - side->box.lower[axis],
                   piece->box.extent(axis), strides[axis], strides[loops.axes[0]]};
  }
  const int twiddle_axis = transform_.twiddle_axis;
  Bundle bundle{.lines = loops.extents[0],
                .input = {segments.first(lines.inputs), input_.far},
                .output = {segments.subspan(lines.inputs), output_.far && output_.buffer < 0},
                .stream = block.stream && output_.buffer < 0,
                .twiddle_first = twiddle_axis < 0 ? 0 : box.lower[twiddle_axis],
                .twiddle_step = loops.axes[0] == twiddle_axis ? 1 : 0};
  const auto advance = [&](int loop, Index steps) {
    for (std::size_t i = 0; i < segments.size(); ++i) {
      segments[i].data += steps * lines.strands[i].strides[loops.axes[loop]];
    }
    if (loops.axes[loop] == twiddle_axis) bundle.twiddle_first += steps;
  };
  std::array<Index, Indices::capacity> done{};
  // Bytes from a segment to where it lies in the next bundle, or else in the next block.
  const auto next = [&](std::size_t i) {
    const Strand& strand = lines.strands[i];
    Index bytes = 0;
    for (int loop = 1; loop < loops.count; ++loop) {
      if (done[loop] + 1 < loops.extents[loop]) return bytes + strand.strides[loops.axes[loop]];
      bytes -= done[loop] * strand.strides[loops.axes[loop]];
    }
    if (strand.side->buffer >= 0) return bytes;
    return bytes + strand.strides[block.next_axis] * box.extent(block.next_axis);
  };
  for (int loop = 0; loop < loops.count;) {
    bundle.input.next = next(0);
    bundle.output.next = next(lines.inputs);
    method_->run(bundle, worker.work + segment_bytes_, worker.threads, worker.ahead);
    for (loop = 1; loop < loops.count; ++loop) {
      if (++done[loop] < loops.extents[loop]) {
        advance(loop, 1);
        break;
      }
      advance(loop, 1 - std::exchange(done[loop], 0));
    }
  }
}

std::string TransformPass::describe() const {
  return concat(transform_.kind, " ", transform_.length, " (", method_->describe(), ")");
}

}  // namespace weft::detail::cpu
