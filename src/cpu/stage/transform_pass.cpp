#include "cpu/stage/transform_pass.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "cpu/fft/shared_tables.hpp"
#include "cpu/kernels.hpp"
#include "cpu/stage/shapes.hpp"

namespace weft::detail::cpu {
namespace {

/// The many stages of a pipeline, or of a plan in rounds, have the same few methods.
std::shared_ptr<const LineMethod> shared_method(const LineUse& use) {
  struct Made {
    Made(const Kernels& /*kernels*/, const LineUse& use) : method(make_own_method(use)) {}
    std::unique_ptr<LineMethod> method;
  };
  const auto made = shared_tables<Made>(kernels_for(use.precision), use);
  return {made, made->method.get()};
}

}  // namespace

TransformPass::TransformPass(LineUse use, Side input, Side output, const Indices& block_extents,
                             MethodMaker make_method)
    : transform_(use.transform),
      input_(std::move(input)),
      output_(std::move(output)),
      split_(transform_.kind != Kind::fft && transform_.kind != Kind::rfft &&
             is_complex(input_.element.type)),
      lanes_(kernels_for(use.precision).lanes) {
  for (int axis = 0; axis < block_extents.size(); ++axis) {
    if (axis != transform_.axis)
      block_lines_ *= std::min(block_extents[axis], input_.box.extent(axis));
  }
  use.threads = static_cast<int>(std::max<Index>(use.threads / block_lines_, 1));
  use.gapless_input = use.gapless_output = !split_;
  for (const Region& region : cut_regions(input_, output_, AxisSet().set(transform_.axis))) {
    Lines made = make_lines(region);
    if (!regions_.empty() && join_tiles(regions_.back(), made)) {
      use.tiled = true;
      continue;
    }
    Lines& lines = regions_.emplace_back(std::move(made));
    const Index bytes = std::ssize(lines.strands) * Index{sizeof(Segment)};
    segment_bytes_ = std::max(segment_bytes_, round_up(bytes, cache_line));
    Box typical = lines.box;
    for (int axis = 0; axis < typical.dimensions(); ++axis) {
      typical.upper[axis] =
          std::min(typical.upper[axis], typical.lower[axis] + block_extents[axis]);
    }
    lines.usual_extents = typical.extents();
    lines.usual_loops = make_loops(lines, typical, 1);
    use.lines = std::max(use.lines, lines.usual_loops.extents[0]);
    use.input_segments = std::max(use.input_segments, std::ssize(region.inputs));
    use.output_segments = std::max(use.output_segments, std::ssize(region.outputs));
    note_strides(use, lines);
  }
  method_ = make_method == make_own_method ? shared_method(use) : make_method(use);
}

bool TransformPass::join_tiles(Lines& lines, const Lines& next) const {
  const int last = lines.box.dimensions() - 1;
  const Index width = lines.tile_width > 0 ? lines.tile_width : lines.box.extent(last);
  const Index tiles = lines.box.extent(last) / width;
  Box expected = lines.box;
  expected.lower[last] = lines.box.upper[last];
  expected.upper[last] += width;
  if (next.box != expected || lines.separate || next.separate || lines.inputs != next.inputs ||
      lines.strands.size() != next.strands.size() || transform_.twiddle_axis >= 0) {
    return false;
  }
  std::vector<Strand> strands = lines.strands;
  for (std::size_t i = 0; i < strands.size(); ++i) {
    const Piece& first = *strands[i].piece;
    const Piece& piece = *next.strands[i].piece;
    Box moved = first.box;
    moved.lower[last] = piece.box.lower[last];
    moved.upper[last] = piece.box.upper[last];
    if (piece.box != moved || piece.strides != first.strides || piece.space != first.space ||
        piece.rank != first.rank) {
      return false;
    }
    const Index skipped = tiles * width - (piece.box.lower[last] - first.box.lower[last]);
    const Index distance = piece.offset - first.offset + skipped * strands[i].strides[last];
    if (tiles == 1) strands[i].tile_stride = distance;
    if (distance != tiles * strands[i].tile_stride) return false;
  }
  lines.strands = std::move(strands);
  lines.tile_width = width;
  lines.box.upper[last] += width;
  return true;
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
    use.large_input |= input && input_.large;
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

TransformPass::Loops TransformPass::choose_bundles(const Lines& lines, const Box& box) const {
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

TransformPass::Loops TransformPass::make_loops(const Lines& lines, const Box& box,
                                               Index tiles) const {
  Loops loops = choose_bundles(lines, box);
  if (tiles > 1) {
    std::copy_backward(&loops.axes[1], &loops.axes[loops.count], &loops.axes[loops.count] + 1);
    std::copy_backward(&loops.extents[1], &loops.extents[loops.count],
                       &loops.extents[loops.count] + 1);
    loops.axes[1] = box.dimensions() + 1;
    loops.extents[1] = tiles;
    ++loops.count;
  }
  const auto count_alike = [&](std::span<const Strand> strands) {
    int loop = 1;
    const auto alike = [&](const Strand& strand) {
      return strand.stride(loops.axes[loop]) == strands.front().stride(loops.axes[loop]);
    };
    while (loop < loops.count && std::ranges::all_of(strands, alike)) ++loop;
    return loop;
  };
  loops.inputs_alike = count_alike(std::span(lines.strands).first(lines.inputs));
  loops.outputs_alike = count_alike(std::span(lines.strands).subspan(lines.inputs));
  return loops;
}

void TransformPass::run(const Block& block, const Box& part, const Worker& worker) const {
  for (const Lines& lines : regions_) {
    Box box = lines.box;
    if (!narrow(box, part)) continue;
    if (lines.tile_width > 0) {
      run_tiles(block, lines, box, worker);
      continue;
    }
    const Index end = box.upper[0];
    for (; box.lower[0] < end; box.lower[0] = box.upper[0]) {
      if (lines.separate) box.upper[0] = box.lower[0] + 1;
      run_box(block, lines, box, 0, 1, worker);
    }
  }
}

void TransformPass::run_tiles(const Block& block, const Lines& lines, Box box,
                              const Worker& worker) const {
  const int last = box.dimensions() - 1;
  const Index width = lines.tile_width;
  const Index origin = lines.box.lower[last];
  const Index end = box.upper[last] - origin;
  for (Index at = box.lower[last] - origin; at < end;) {
    const Index count = std::min(width - at % width, end - at);
    const Index tiles = count == width ? (end - at) / width : 1;
    box.lower[last] = origin + at % width;
    box.upper[last] = box.lower[last] + count;
    run_box(block, lines, box, at / width, tiles, worker);
    at += tiles * count;
  }
}

void TransformPass::run_box(const Block& block, const Lines& lines, const Box& box, Index first,
                            Index tiles, const Worker& worker) const {
  bool usual = tiles == 1;
  for (int axis = 0; axis < box.dimensions(); ++axis) {
    usual = usual && box.extent(axis) == lines.usual_extents[axis];
  }
  if (usual) return run_loops(block, lines, box, lines.usual_loops, first, worker);
  run_loops(block, lines, box, make_loops(lines, box, tiles), first, worker);
}

void TransformPass::run_loops(const Block& block, const Lines& lines, const Box& box,
                              const Loops& loops, Index first, const Worker& worker) const {
  const Index tiles = loops.count > 1 && loops.axes[1] > box.dimensions() ? loops.extents[1] : 1;
  const Strand& output = lines.strands.back();
  const bool joins_rows =
      tiles > 1 &&
      std::all_of(&lines.strands[lines.inputs], &output + 1, [&](const Strand& strand) {
        return strand.tile_stride == loops.extents[0] * strand.strides[loops.axes[0]];
      });
  const int axis = transform_.axis;
  const std::span<Segment> segments(reinterpret_cast<Segment*>(worker.work), lines.strands.size());
  Indices point = box.lower;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    const auto& [side, piece, strides, tile_stride] = lines.strands[i];
    point[axis] = piece->box.lower[axis];
    segments[i] = {side->locate(block, *piece, point) + first * tile_stride,
                   point[axis] - side->box.lower[axis], piece->box.extent(axis), strides[axis],
                   strides[loops.axes[0]]};
  }
  const int twiddle_axis = transform_.twiddle_axis;
  Bundle bundle{.lines = loops.extents[0],
                .input = {segments.first(lines.inputs), input_.fetched()},
                .output = {segments.subspan(lines.inputs), output_.fetched() && output_.buffer < 0},
                .stream = block.stream && output_.buffer < 0,
                .twiddle_first = twiddle_axis < 0 ? 0 : box.lower[twiddle_axis],
                .twiddle_step = loops.axes[0] == twiddle_axis ? 1 : 0};
  const auto advance = [&](int loop, Index steps) {
    for (std::size_t i = 0; i < segments.size(); ++i) {
      segments[i].data += steps * lines.strands[i].stride(loops.axes[loop]);
    }
    if (loops.axes[loop] == twiddle_axis) bundle.twiddle_first += steps;
  };
  std::array<Index, Indices::capacity + 1> done{};
  // Bytes from a segment to where it lies in the next bundle, or else in the next block.
  const auto next = [&](std::size_t i) {
    const Strand& strand = lines.strands[i];
    Index bytes = 0;
    for (int loop = 1; loop < loops.count; ++loop) {
      if (done[loop] + 1 < loops.extents[loop]) return bytes + strand.stride(loops.axes[loop]);
      bytes -= done[loop] * strand.stride(loops.axes[loop]);
    }
    if (strand.side->buffer >= 0) return bytes;
    if (block.next_axis < 0) return Index{0};
    return bytes + strand.strides[block.next_axis] * box.extent(block.next_axis);
  };
  std::byte* work = worker.work + segment_bytes_;
  bool stacks = loops.count > 1 && segments.size() == 2;
  for (int loop = 0; loop < loops.count;) {
    bundle.input.repeats = loop > 0 && loop < loops.inputs_alike;
    bundle.output.repeats = loop > 0 && loop < loops.outputs_alike;
    if (joins_rows) {
      bundle.lines_before = done[1] * bundle.lines;
      bundle.lines_after = (tiles - 1 - done[1]) * bundle.lines;
    }
    bundle.input.next = next(0);
    bundle.output.next = next(lines.inputs);
    stacks = stacks && method_->run_stack(bundle,
                                          {loops.extents[1], lines.strands[0].stride(loops.axes[1]),
                                           output.stride(loops.axes[1])},
                                          work, worker.ahead);
    if (!stacks) method_->run(bundle, work, worker.threads, worker.ahead);
    for (loop = stacks ? 2 : 1; loop < loops.count; ++loop) {
      if (++done[loop] < loops.extents[loop]) {
        advance(loop, 1);
        break;
      }
      advance(loop, 1 - std::exchange(done[loop], 0));
    }
  }
  method_->finish(worker.ahead);
}

std::string TransformPass::describe() const {
  return concat(transform_.kind, " ", transform_.length, " (", method_->describe(), ")");
}

}  // namespace weft::detail::cpu
