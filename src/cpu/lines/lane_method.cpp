#include "cpu/lines/lane_method.hpp"

#include <algorithm>

#include "cpu/memory/scratch_layout.hpp"

namespace weft::detail::cpu {
namespace {

/// Narrower rows would be little more than their ends, which cannot be streamed unless they are
/// whole cache lines.
constexpr Index least_row_bytes = 1024;

/// A few columns of an array, as in a plan in rounds, must be fetched ahead even if they are
/// crowded.
bool has_wide_rows(const LineUse& use, Index element) {
  return use.tiled || 2 * use.lines * element > shapes_of(use.variant).wide_row_bytes;
}

bool smooths_streams(const LineUse& use) {
  return use.streams && !use.gapless_output && shapes_of(use.variant).smooth_streams;
}

int largest_radix(const LineUse& use) {
  constexpr int smooth_radix = 20;
  const Shapes shapes = shapes_of(use.variant);
  return std::min(use.crowded_input ? shapes.crowded_radix : max_radix,
                  smooths_streams(use) ? smooth_radix : max_radix);
}

}  // namespace

ShortLineKernel short_line_kernel(const LineUse& use) {
  const Transform& transform = use.transform;
  const bool real = transform.kind == Kind::rfft && transform.length % 2 == 0;
  const Index radix = transform.length / (real ? 2 : 1);
  const bool whole = transform.samples == transform.length && transform.modes == transform.length &&
                     use.input_segments == 1 && use.output_segments == 1;
  if ((!real && transform.kind != Kind::fft) || radix > max_radix || !whole || !use.contiguous() ||
      transform.twiddle_axis >= 0) {
    return nullptr;
  }
  const Codelets& codelets = kernels_for(use.precision).radix[radix];
  return real ? codelets.between_real_lines : codelets.between_lines;
}

LaneMethod::LaneMethod(const LineUse& use)
    : kernels_(kernels_for(use.precision)),
      reduction_(make_reduction(use.transform)),
      program_(reduction_, kernels_, largest_radix(use)),
      tables_(use, reduction_, program_, kernels_),
      gapless_input_(use.gapless_input),
      gapless_output_(use.gapless_output),
      between_lines_(short_line_kernel(use)),
      wide_input_((use.crowded_input && has_wide_rows(use, element_bytes(reduction_.input))) ||
                  (use.large_input && !use.tiled &&
                   shapes_of(use.variant).reads_wide(program_.group_bytes(), kernels_))),
      crowded_output_(use.crowded_output),
      fetches_twice_(shapes_of(use.variant).fetches_twice),
      legs_(program_.legs() + (gapless_input_ ? reduction_.input.reals() / 2 : 0) +
            (gapless_output_ ? reduction_.output.reals() / 2 : 0)) {
  const Index piece_bytes =
      kernels_.lanes * std::min(element_bytes(reduction_.input), element_bytes(reduction_.output));
  const auto shape = [&](bool crowded) {
    return shapes_of(use.variant)
        .tile_shape(program_.group_bytes(), piece_bytes, use.far_rows, crowded);
  };
  shape_ = shape(wide_input_ || use.crowded_output);
  streaming_shape_ = shape(wide_input_);
  if (use.tiled &&
      use.lines * program_.group_bytes() <= kernels_.lanes * shapes_of(use.variant).cached_bytes) {
    shape_ = streaming_shape_ = {ceil_div(use.lines, kernels_.lanes), false};
  }
  // The last tile may take on a remainder.
  const Index groups = std::max(shape_.groups, streaming_shape_.groups) + 1;
  if (use.transform.twiddle_axis >= 0)
    twiddle_.emplace(use.transform, reduction_.output.count, kernels_);
  const Index element = element_bytes(reduction_.output);
  if (use.streams && use.gapless_output) {
    line_writer_.emplace(reduction_.output.count, element, groups * kernels_.lanes,
                         use.output_segments);
  } else if (use.streams &&
             (use.tiled || use.output_stride == 0 || use.output_stride % cache_line != 0)) {
    row_writer_.emplace(reduction_.output.count, element,
                        (streaming_shape_.groups + 1) * kernels_.lanes);
    buffer_rows_ = tables_.for_stride(row_writer_->pitch());
  }
  const LaneFft* fft = program_.bare_fft();
  if (smooths_streams(use) && fft != nullptr && Relay::suits(*fft)) relay_.emplace(*fft, kernels_);
  ScratchLayout layout;
  layout.take(groups * std::max(program_.group_bytes(), relay_ ? relay_->group_bytes() : 0));
  input_rows_at_ = layout.take(tables_.bytes());
  output_rows_at_ = layout.take(tables_.bytes());
  spare_row_at_ = layout.take(groups * kernels_.number_bytes());
  twiddle_at_ = layout.take(twiddle_ ? twiddle_->work_bytes() : 0);
  writer_at_ = layout.take(line_writer_  ? line_writer_->work_bytes()
                           : row_writer_ ? row_writer_->work_bytes()
                                         : 0);
  work_bytes_ = layout.total();
}

// Those that fill whole cache lines of every row.
LaneMethod::Range LaneMethod::streamed_lines(const Bundle& bundle) const {
  const Index element = element_bytes(reduction_.output);
  const Address start = address_of(bundle.output.segments.front().data);
  const auto alike = [&](const Segment& segment) {
    return segment.line_stride == element &&
           ((address_of(segment.data) - start) | segment.element_stride) % cache_line == 0;
  };
  if (kernels_.lanes * element < cache_line || start % element != 0 ||
      !std::ranges::all_of(bundle.output.segments, alike)) {
    return {};
  }
  const Index head = (-start & (cache_line - 1)) / element;
  if (head > 0 && bundle.row_lines() > bundle.lines) return {};
  if (head == 0 && bundle.lines * element % cache_line == 0 && bundle.lines >= kernels_.lanes) {
    return {0, bundle.lines};
  }
  // The ends go over some lines again.
  if (bundle.in_place()) return {};
  const Index end = head + (bundle.lines - head) / kernels_.lanes * kernels_.lanes;
  return bundle.lines * element >= least_row_bytes ? Range{head, end} : Range{};
}

void LaneMethod::run(const Bundle& bundle, std::byte* work, int /*threads*/,
                     Lookahead& ahead) const {
  // The table of its rows is about to change.
  if (!bundle.output.repeats) finish(ahead);
  Tiling tiling{bundle, work, ahead, tables_.for_input(bundle, work + input_rows_at_)};
  tiling.posts_lines = bundle.stream && line_writer_;
  const Range streamed = bundle.stream && !line_writer_ ? streamed_lines(bundle) : Range{};
  const bool streams = streamed.end > 0;
  const Index element = element_bytes(reduction_.output);
  tiling.posts_rows =
      bundle.stream && row_writer_ && !streams && bundle.row_lines() * element >= least_row_bytes &&
      (bundle.row_lines() == bundle.lines || bundle.lines * element % cache_line == 0) &&
      bundle.output.side_by_side(element);
  tiling.output = tables_.for_output(bundle, work + output_rows_at_);
  if (tiling.posts_rows) tiling.output = {buffer_rows_.empty() ? nullptr : buffer_rows_.data()};
  if (streams && tables_.drops_rows()) tiling.output = {};
  tiling.shape = streams || tiling.posts_rows ? streaming_shape_ : shape_;
  tiling.input_ahead = fetches_ahead(tiling, true);
  if (fetches_twice_ && tiling.input_ahead && tiling.input.rows != nullptr)
    tiling.shape.across = true;
  tiling.output_ahead =
      !streams && !tiling.posts_lines && !tiling.posts_rows && fetches_ahead(tiling, false);
  if (!streams) return run_lines(tiling, {0, bundle.lines}, false);
  if (streamed.first > 0) run_tile(tiling, {0, kernels_.lanes}, false);
  run_lines(tiling, streamed, true);
  if (streamed.end < bundle.lines)
    run_tile(tiling, {bundle.lines - kernels_.lanes, bundle.lines}, false);
}

bool LaneMethod::fetches_ahead(const Tiling& tiling, bool input) const {
  const BundleSide& side = input ? tiling.bundle.input : tiling.bundle.output;
  if (!side.far) return false;
  if (input ? gapless_input_ : gapless_output_) return true;
  return !(input ? wide_input_ && !fetches_twice_ : crowded_output_) &&
         side.segments.size() <= Prefetches::capacity &&
         side.side_by_side(element_bytes(input ? reduction_.input : reduction_.output));
}

void LaneMethod::run_lines(const Tiling& tiling, Range range, bool stream) const {
  const Index usual = tiling.shape.groups * kernels_.lanes;
  while (range.first < range.end) {
    const Index end =
        range.end - range.first < usual + kernels_.lanes ? range.end : range.first + usual;
    if (tiling.input_ahead || tiling.output_ahead) {
      prefetch_lines(tiling.bundle, tiling.input_ahead, tiling.output_ahead,
                     end < range.end ? end : tiling.bundle.lines, usual,
                     ceil_div(end - range.first, kernels_.lanes) * legs_, tiling.ahead);
    }
    run_tile(tiling, {range.first, end}, stream);
    range.first = end;
  }
}

// The bytes from a tile to the next, which may be the first of the next bundle.
Index LaneMethod::lead_of(const Tiling& tiling, const BundleSide& side, Range range) const {
  const Index stride = side.segments.front().line_stride;
  return (range.end < tiling.bundle.lines ? range.end * stride : side.next) - range.first * stride;
}

Rows LaneMethod::rows_of(const Tiling& tiling, bool input, Range range) const {
  const RowTable& table = input ? tiling.input : tiling.output;
  if (table.rows == nullptr) return {};
  const BundleSide& side = input ? tiling.bundle.input : tiling.bundle.output;
  const Index element = 2 * kernels_.real_bytes;
  const bool buffered = !input && tiling.posts_rows;
  const Address first = buffered ? address_of(row_writer_->buffer(tiling.work + writer_at_).data)
                                 : table.base + range.first * element;
  Rows rows{table.rows, first, first + (range.end - range.first - kernels_.lanes) * element,
            kernels_.number_bytes()};
  // In place, a narrow tile writes what it has just read.
  if (!input && !tiling.shape.across && tiling.bundle.in_place()) return rows;
  const bool done = input ? tiling.input_ahead && !fetches_twice_ : tiling.output_ahead;
  if (side.far && !buffered && !done) {
    rows.lead_bytes = lead_of(tiling, side, range);
    rows.prefetch = true;
  }
  // Stores that miss the L1 cache would hold up all that follow, unless they are asked for early.
  if (!input) rows.prefetch = true;
  return rows;
}

Strip LaneMethod::strip_of(const Segment& segment, Index line, bool input) const {
  const int components = (input ? reduction_.input : reduction_.output).components;
  const std::vector<Cell>& cells = input ? program_.load_cells() : program_.store_cells();
  return {.data = segment.data + line * segment.line_stride,
          .count = segment.count,
          .element_stride = segment.element_stride,
          .line_stride = segment.line_stride,
          .components = components,
          .cells = cells.data() + segment.first * components};
}

void LaneMethod::transfer(const Tiling& tiling, bool input, const Tile& tile, Range range,
                          bool stream) const {
  constexpr Index lead_rows = 8;
  const BundleSide& side = input ? tiling.bundle.input : tiling.bundle.output;
  for (const Segment& segment : side.segments) {
    Strip strip = strip_of(segment, range.first, input);
    strip.stream = stream;
    if (input ? gapless_input_ : gapless_output_) {
      // Short lines prefetch the next group, and long ones a later square.
      const bool is_short = segment.line_stride <= 8 * cache_line;
      strip.lead_bytes =
          is_short ? kernels_.lanes * segment.line_stride : (input ? 3 : 1) * cache_line;
    } else if (side.far && !stream && !(input ? tiling.input_ahead : tiling.output_ahead)) {
      strip.lead_bytes = tiling.shape.across ? lead_rows * segment.element_stride
                                             : lead_of(tiling, side, range) + cache_line - 1;
    }
    input ? kernels_.gather(tile, strip, reduction_.scale, tiling.ahead)
          : kernels_.scatter(tile, strip, tiling.ahead);
  }
}

void LaneMethod::twiddle(const Tiling& tiling, const Tile& tile, Index first) const {
  const Bundle& bundle = tiling.bundle;
  const Index last = std::max<Index>(tile.lines - kernels_.lanes, 0);
  for (Index group = 0; group < tile.groups; ++group) {
    const Index line = first + std::min(group * kernels_.lanes, last);
    twiddle_->apply(tile.data + group * tile.group_bytes, program_.store_cells().data(),
                    bundle.twiddle_first + line * bundle.twiddle_step, bundle.twiddle_step,
                    tiling.work + twiddle_at_);
  }
}

// Tells whether it could. In place, a last group that overlaps would read results.
bool LaneMethod::run_short_lines(const Tiling& tiling, Range range) const {
  const Bundle& bundle = tiling.bundle;
  const Index lines = range.end - range.first;
  if (between_lines_ == nullptr || lines < kernels_.lanes ||
      (lines % kernels_.lanes != 0 && !tiling.posts_lines && bundle.in_place())) {
    return false;
  }
  const Segment& from = bundle.input.segments.front();
  Segment to = bundle.output.segments.front();
  to.data += range.first * to.line_stride;
  if (tiling.posts_lines) to = line_writer_->buffer(tiling.work + writer_at_, tiling.ahead);
  between_lines_({from.data + range.first * from.line_stride, to.data, from.line_stride,
                  to.line_stride, lines},
                 reduction_.scale, reduction_.inverse, tiling.ahead);
  return true;
}

void LaneMethod::run_tile(const Tiling& tiling, Range range, bool stream) const {
  const Index lines = range.end - range.first;
  const Tile tile{tiling.work, program_.group_bytes(), ceil_div(lines, kernels_.lanes), lines};
  if (run_short_lines(tiling, range)) {
    if (tiling.posts_lines) post(tiling, tile, range, false);
    return;
  }
  const Rows from = rows_of(tiling, true, range);
  Rows to = rows_of(tiling, false, range);
  to.stream = stream;
  if (relay_ && stream && from.rows != nullptr && to.rows != nullptr) {
    relay_->run({tile.data, relay_->group_bytes(), tile.groups, lines}, from, to,
                tiling.shape.across, tiling.ahead);
    return tables_.finish_output(to, lines);
  }
  finish(tiling.ahead);
  if (from.rows == nullptr) transfer(tiling, true, tile, range, false);
  if (to.rows != nullptr) {
    tables_.drop_rows(tiling.work + output_rows_at_,
                      address_of(tiling.work + spare_row_at_) - to.offset);
  }
  program_.run(tile, from, to, tiling.shape.across, tiling.ahead);
  if (to.rows != nullptr) tables_.finish_output(to, lines);
  if (twiddle_) twiddle(tiling, tile, range.first);
  if (tiling.posts_lines || tiling.posts_rows) return post(tiling, tile, range, to.rows == nullptr);
  if (to.rows == nullptr) transfer(tiling, false, tile, range, stream);
}

void LaneMethod::post(const Tiling& tiling, const Tile& tile, Range range, bool in_tile) const {
  std::byte* work = tiling.work + writer_at_;
  if (in_tile) {
    const Segment buffer =
        tiling.posts_rows ? row_writer_->buffer(work) : line_writer_->buffer(work, tiling.ahead);
    kernels_.scatter(tile, strip_of(buffer, 0, false), tiling.ahead);
  }
  if (tiling.posts_rows) {
    row_writer_->write(tiling.bundle, range.first, range.end, work, kernels_, tiling.ahead);
  } else {
    line_writer_->post(tiling.bundle, range.first, tile.lines, tile.groups * legs_, work,
                       tiling.ahead);
  }
}

std::string LaneMethod::describe() const {
  return concat(program_.describe(), " on ", kernels_.lanes, " lines of ", kernels_.target);
}

}  // namespace weft::detail::cpu
