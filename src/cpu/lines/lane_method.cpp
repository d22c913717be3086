#include "cpu/lines/lane_method.hpp"

#include <algorithm>

#include "cpu/memory/carver.hpp"

namespace weft::detail::cpu {

LaneMethod::LaneMethod(const LineUse& use)
    : kernels_(kernels_for(use.precision)),
      recipe_(make_recipe(use.transform)),
      program_(recipe_, kernels_),
      tables_(use, recipe_, program_, kernels_),
      shapes_(shapes_of(use.variant)),
      tile_lines_(choose_tile_lines()),
      fetch_lines_(widen(use.crowded ? shapes_.row_bytes : 0)),
      in_place_lines_(widen(use.crowded ? shapes_.wide_row_bytes : 0)),
      fetcher_(recipe_, std::max(fetch_lines_, in_place_lines_), kernels_) {
  if (use.transform.twiddle_axis >= 0) {
    twiddle_.emplace(use.transform, recipe_.output.count,
                     recipe_.output.count == recipe_.core ? program_.bare_fft() : nullptr,
                     kernels_);
  }
  if (use.streams) add_outlet(use);
  const Index groups = in_place_lines_ / kernels_.lanes;
  Carver carver;
  // The last tile may take on a remainder.
  carver.take((groups + 1) * program_.group_bytes());
  input_rows_at_ = carver.take(tables_.bytes());
  output_rows_at_ = carver.take(tables_.bytes());
  spare_row_at_ = carver.take((groups + 1) * 2 * kernels_.cell_bytes());
  fetcher_at_ = carver.take(fetcher_.work_bytes());
  twiddle_at_ = carver.take(twiddle_ ? twiddle_->work_bytes() : 0);
  outlet_at_ = carver.take(row_outlet_    ? row_outlet_->work_bytes()
                           : line_outlet_ ? line_outlet_->work_bytes()
                                          : 0);
  work_bytes_ = carver.total();
}

// A tile fits the L1 cache, and its rows are whole cache lines.
Index LaneMethod::choose_tile_lines() const {
  const Index groups = std::min<Index>(shapes_.tile_bytes / program_.group_bytes(), 32);
  const Index line_groups = ceil_div(cache_line, narrowest_bytes() * kernels_.lanes);
  return std::max<Index>(groups / line_groups, 1) * line_groups * kernels_.lanes;
}

Index LaneMethod::widen(Index row_bytes) const {
  const Index fitting = shapes_.cached_bytes / program_.group_bytes() * kernels_.lanes;
  return std::max<Index>(std::min(row_bytes / narrowest_bytes(), fitting) / tile_lines_, 1) *
         tile_lines_;
}

void LaneMethod::add_outlet(const LineUse& use) {
  const Index element_bytes = recipe_.output.components * kernels_.real_bytes;
  if (use.gapless_output) {
    line_outlet_.emplace(recipe_.output.count, element_bytes, tile_lines_ + kernels_.lanes,
                         use.output_segments);
  } else {
    row_outlet_.emplace(tables_.output_places(), element_bytes, tile_lines_, legs_of(tile_lines_),
                        shapes_.row_bytes);
    slot_rows_ = tables_.for_places(row_outlet_->piece_bytes());
  }
}

template <class Function>
void LaneMethod::write_directly(const Bundle& bundle, Index tile_lines, std::byte* work,
                                const Function& tile) const {
  const Index element_bytes = 2 * kernels_.real_bytes;
  Address* table = tables_.for_output(bundle, work + spare_row_at_, work + output_rows_at_);
  End output{.rows = table, .segments = bundle.output.segments};
  while (output.line < bundle.lines) {
    const Index lines = lines_of_tile(bundle.lines - output.line, tile_lines);
    output.offset = output.line * element_bytes;
    tile(output.line, lines, output);
    if (table != nullptr) tables_.hold_dropped_rows(table, lines * element_bytes);
    output.line += lines;
  }
}

template <class Function>
void LaneMethod::stream_rows(const Bundle& bundle, std::byte* work, Lookahead& ahead,
                             const Function& tile) const {
  RowOutlet::Course course = row_outlet_->start(bundle, work + outlet_at_, ahead);
  Segment slot{nullptr, 0, recipe_.output.count, row_outlet_->piece_bytes(),
               recipe_.output.components * kernels_.real_bytes};
  End output{.rows = slot_rows_.empty() ? nullptr : slot_rows_.data(), .segments = {&slot, 1}};
  for (Index line = 0; line < bundle.lines; line += tile_lines_) {
    const Index first = std::min(line, bundle.lines - kernels_.lanes);
    const Index end = std::min(line + tile_lines_, bundle.lines);
    slot.data = row_outlet_->slot(course, ahead);
    output.offset = address_of(slot.data);
    tile(first, end - first, output);
    row_outlet_->accept(course, end, line - first, ahead);
  }
}

template <class Function>
void LaneMethod::stream_lines(const Bundle& bundle, std::byte* work, Lookahead& ahead,
                              const Function& tile) const {
  for (Index first = 0; first < bundle.lines;) {
    const Index lines = lines_of_tile(bundle.lines - first, tile_lines_);
    const Segment buffer = line_outlet_->buffer(work + outlet_at_, ahead);
    tile(first, lines, End{.segments = {&buffer, 1}});
    line_outlet_->post(bundle, first, lines, legs_of(lines), work + outlet_at_, ahead);
    first += lines;
  }
}

void LaneMethod::run(const Bundle& bundle, std::byte* work, int /*threads*/,
                     Lookahead& ahead) const {
  const Index real = kernels_.real_bytes;
  End input{.rows = tables_.for_input(bundle, work + input_rows_at_),
            .segments = bundle.input.segments};
  const bool by_rows = bundle.stream && row_outlet_ && bundle.lines >= kernels_.lanes &&
                       bundle.output.side_by_side(recipe_.output.components * real);
  const bool by_lines = bundle.stream && line_outlet_;
  const Index span = bundle.in_place() && !by_rows && !by_lines ? in_place_lines_ : fetch_lines_;
  Index fetched = 0;
  const Index typical = std::min(span, bundle.lines);
  const Fetcher::Course course =
      fetcher_.start(bundle, typical, legs_of(typical), by_rows || by_lines, work + fetcher_at_);
  const auto tile = [&](Index first, Index lines, const End& output) {
    if (first >= fetched) {
      fetched += lines_of_tile(bundle.lines - fetched, span);
      Fetcher::aim(ahead, course, bundle, fetched);
    }
    input.line = first;
    input.offset = first * 2 * real;
    run_tile(bundle, input, output, lines, work, ahead);
  };
  if (by_rows) return stream_rows(bundle, work, ahead, tile);
  if (by_lines) return stream_lines(bundle, work, ahead, tile);
  write_directly(bundle, bundle.in_place() ? in_place_lines_ : tile_lines_, work, tile);
}

Strip LaneMethod::strip_of(const Segment& segment, Index line, bool input) const {
  const int components = (input ? recipe_.input : recipe_.output).components;
  const std::vector<Cell>& cells = input ? program_.load_cells() : program_.store_cells();
  return {.data = segment.data + line * segment.line_stride,
          .count = segment.count,
          .element_stride = segment.element_stride,
          .line_stride = segment.line_stride,
          .components = components,
          .cells = cells.data() + segment.first * components,
          .paired = recipe_.input.components == 2 || recipe_.output.components == 2};
}

void LaneMethod::run_tile(const Bundle& bundle, const End& input, const End& output, Index lines,
                          std::byte* work, Lookahead& ahead) const {
  const Tile tile{work, program_.group_bytes(), ceil_div(lines, kernels_.lanes), lines};
  const Index element_bytes = 2 * kernels_.real_bytes;
  const Index last_line = std::max<Index>(lines - kernels_.lanes, 0);
  const auto rows = [&](const End& end) {
    return Rows{end.rows, end.offset, end.offset + last_line * element_bytes,
                2 * kernels_.cell_bytes()};
  };
  if (input.rows == nullptr) {
    for (const Segment& segment : input.segments) {
      kernels_.gather(tile, strip_of(segment, input.line, true), recipe_.scale);
    }
  }
  const Rows to = rows(output);
  const Rows direct = twiddle_ ? Rows{} : to;
  if (lines >= tile_lines_ + kernels_.lanes) {
    program_.run_wide(tile, rows(input), direct, ahead);
  } else {
    program_.run(tile, rows(input), direct, ahead);
  }
  for (Index group = 0; twiddle_ && group < tile.groups; ++group) {
    const Index line = input.line + std::min(group * kernels_.lanes, last_line);
    const Index index = bundle.twiddle_first + line * bundle.twiddle_step;
    std::byte* data = tile.data + group * tile.group_bytes;
    if (to.rows == nullptr) {
      twiddle_->apply(data, program_.store_cells().data(), index, bundle.twiddle_step,
                      work + twiddle_at_);
    } else {
      twiddle_->store(data, to.rows, to.offset_of(group), index, bundle.twiddle_step,
                      work + twiddle_at_, ahead);
    }
  }
  if (output.rows == nullptr) {
    for (const Segment& segment : output.segments) {
      kernels_.scatter(tile, strip_of(segment, output.line, false));
    }
  } else {
    tables_.finish_output(to, lines);
  }
}

std::string LaneMethod::describe() const {
  return concat(program_.describe(), " on ", kernels_.lanes, " lines of ", kernels_.target);
}

}  // namespace weft::detail::cpu
