#include "cpu/lane_method.hpp"

#include <algorithm>
#include <cstring>

#include "cpu/carver.hpp"
#include "cpu/shapes.hpp"

namespace weft::detail::cpu {
namespace {

/// Stands in for the rows that an input lacks. Nothing writes it.
constexpr Index zero_row_bytes = 64 << 10;
alignas(cache_line) std::byte zero_row[zero_row_bytes];

Address* fill_rows(std::byte* memory, const BundleSide& side,
                   const std::vector<std::int32_t>& row_of, Index count, Address missing) {
  auto* rows = reinterpret_cast<Address*>(memory);
  if (std::ssize(row_of) < count) std::fill_n(rows, count, missing);
  for (const Segment segment : side.segments) {
    for (Index j = 0; j < segment.count; ++j) {
      rows[row_of[segment.first + j]] = address_of(segment.data) + j * segment.element_stride;
    }
  }
  return rows;
}

}  // namespace

LaneMethod::LaneMethod(const LineUse& use)
    : kernels_(kernels_for(use.precision)),
      recipe_(make_recipe(use.transform)),
      program_(recipe_, kernels_),
      fetcher_(recipe_, kernels_.real_bytes) {
  if (use.transform.twiddle_axis >= 0) {
    twiddle_.emplace(use.transform, recipe_.output.count, kernels_);
  }
  list_rows();
  const Shapes shapes = shapes_of(use.variant);
  const Index group_bytes = program_.group_bytes();
  const int narrowest = std::min(recipe_.input.components, recipe_.output.components);
  const Index row_bytes = narrowest * kernels_.cell_bytes();
  near_groups_ = std::clamp<Index>(shapes.near_tile_bytes / group_bytes, 1, 32);
  far_groups_ = std::min(shapes.row_bytes / row_bytes, shapes.far_tile_bytes / group_bytes);
  far_groups_ = std::max({far_groups_, near_groups_, cache_line / row_bytes});
  // The last tile may take on a remainder.
  const Index most_groups = far_groups_ + 1;
  backlog_pitch_ =
      round_up(most_groups * recipe_.output.components * kernels_.cell_bytes() + cache_line,
               cache_line) |
      cache_line;
  constexpr Index pointer = sizeof(Address);
  Carver carver;
  carver.take(most_groups * group_bytes);
  input_rows_at_ = carver.take((recipe_.core + 1) * pointer);
  output_rows_at_ = carver.take((recipe_.core + 1) * pointer);
  backlog_rows_at_ = carver.take(recipe_.output.count * pointer);
  backlog_at_ = carver.take(recipe_.output.count * backlog_pitch_);
  ahead_at_ = carver.take(fetcher_.work_bytes(far_groups_ * kernels_.lanes));
  twiddle_at_ = carver.take(twiddle_ ? twiddle_->work_bytes() : 0);
  work_bytes_ = carver.total();
}

// An element that takes no part in the FFT gets the row after the last.
void LaneMethod::list_rows() {
  const LaneFft* fft = program_.bare_fft();
  if (fft == nullptr) return;
  const auto list = [&](const std::vector<Link>& links, Index count, auto row_of) {
    std::vector<std::int32_t> rows(count, static_cast<std::int32_t>(recipe_.core));
    for (const Link& link : links) {
      for (Index i = 0; i < link.count; i += 2) {
        rows[link.line[i] / 2] = static_cast<std::int32_t>(row_of(link.work[i] / 2));
      }
    }
    return rows;
  };
  if (fft->reads_rows() && fft->levels() > 1) {
    input_row_of_ =
        list(recipe_.loads, recipe_.input.count, [&](Index j) { return fft->input_row(j); });
  }
  if (fft->writes_rows() && !twiddle_) {
    output_row_of_ = list(recipe_.stores, recipe_.output.count,
                          [&](Index k) { return fft->output_row(k, recipe_.inverse); });
    const auto zero = std::find(output_row_of_.begin(), output_row_of_.end(), recipe_.core);
    if (zero != output_row_of_.end()) zero_element_ = zero - output_row_of_.begin();
  }
}

LaneMethod::Route LaneMethod::make_route(const Bundle& bundle, std::byte* work) const {
  const Index real = kernels_.real_bytes;
  const bool input_rows = bundle.input.side_by_side(recipe_.input.components * real);
  const bool output_rows = bundle.output.side_by_side(recipe_.output.components * real);
  const bool far = (input_rows && bundle.input.far) || (output_rows && bundle.output.far);
  Route route{work, (far ? far_groups_ : near_groups_) * kernels_.lanes};
  if (bundle.lines < kernels_.lanes) return route;
  const bool zeros_suffice =
      recipe_.input.count == recipe_.core || bundle.lines * 2 * real <= zero_row_bytes;
  if (input_rows && !input_row_of_.empty() && zeros_suffice) {
    route.input_rows = fill_rows(work + input_rows_at_, bundle.input, input_row_of_, recipe_.core,
                                 address_of(zero_row));
  }
  BundleSide output = bundle.output;
  if (output_rows && bundle.stream) {
    add_backlog(bundle, route);
    output.segments = {&route.buffer, 1};
  }
  if (output_rows && !output_row_of_.empty()) {
    route.output_rows = fill_rows(work + output_rows_at_, output, output_row_of_, recipe_.core, 0);
  }
  const Index lines = std::min(route.tile_lines, bundle.lines);
  // Only a backlog streams. Other results are fetched before they are written.
  Bundle fetched = bundle;
  fetched.stream = route.buffer.data != nullptr;
  route.ahead = fetcher_.start(
      fetched, lines, program_.butterflies() * ceil_div(lines, kernels_.lanes), work + ahead_at_);
  if (route.buffer.data != nullptr) {
    // The backlog should be gone before the last level fills the buffer again.
    const LaneFft* fft = program_.bare_fft();
    const Index in_time =
        program_.butterflies() - (route.output_rows != nullptr ? fft->last_butterflies() : 0);
    const Index rate = ceil_div(recipe_.output.count * Lookahead::row_cost,
                                std::max<Index>(in_time * far_groups_, 1));
    route.ahead.rate = std::max(route.ahead.rate, static_cast<int>(rate));
  }
  return route;
}

void LaneMethod::add_backlog(const Bundle& bundle, Route& route) const {
  auto* rows = reinterpret_cast<Address*>(route.work + backlog_rows_at_);
  for (const Segment segment : bundle.output.segments) {
    for (Index j = 0; j < segment.count; ++j) {
      rows[segment.first + j] = address_of(segment.data) + j * segment.element_stride;
    }
  }
  std::byte* buffer = route.work + backlog_at_ + cache_line;
  route.buffer = {buffer, 0, recipe_.output.count, backlog_pitch_,
                  recipe_.output.components * kernels_.real_bytes};
  route.backlog = {
      .next = rows, .end = rows + recipe_.output.count, .buffer = buffer, .pitch = backlog_pitch_};
}

void LaneMethod::run(const Bundle& bundle, std::byte* work, int /*threads*/) const {
  Route route = make_route(bundle, work);
  for (Index first = 0; first < bundle.lines;) {
    const Index rest = bundle.lines - first;
    const Index lines = rest < route.tile_lines + kernels_.lanes ? rest : route.tile_lines;
    run_tile(bundle, route, first, lines);
    first += lines;
  }
  kernels_.drain(route.ahead.backlog);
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

void LaneMethod::run_tile(const Bundle& bundle, Route& route, Index first, Index lines) const {
  const Tile tile{route.work, program_.group_bytes(), ceil_div(lines, kernels_.lanes), lines};
  const Index element_bytes = 2 * kernels_.real_bytes;
  const auto rows = [&](const Address* table, Index line) {
    return Rows{table, line * element_bytes, (line + lines - kernels_.lanes) * element_bytes,
                2 * kernels_.cell_bytes()};
  };
  const bool buffered = route.buffer.data != nullptr;
  Lookahead ahead = Fetcher::aim(route.ahead, bundle, first + lines);

  if (route.input_rows != nullptr) {
    program_.bare_fft()->run_first(tile, rows(route.input_rows, first), ahead);
  } else {
    for (const Segment& segment : bundle.input.segments) {
      kernels_.gather(tile, strip_of(segment, first, true), recipe_.scale);
    }
  }
  for (Index group = 0; group < tile.groups; group += near_groups_) {
    const Tile part{tile.data + group * tile.group_bytes, tile.group_bytes,
                    std::min(near_groups_, tile.groups - group), 0};
    program_.run(part, route.input_rows != nullptr, route.output_rows != nullptr, ahead);
    for (Index i = 0; twiddle_ && i < part.groups; ++i) {
      const Index last = std::max<Index>(lines - kernels_.lanes, 0);
      const Index line = first + std::min((group + i) * kernels_.lanes, last);
      twiddle_->apply(part.data + i * part.group_bytes, program_.store_cells().data(),
                      bundle.twiddle_first + line * bundle.twiddle_step, bundle.twiddle_step,
                      route.work + twiddle_at_);
    }
  }
  kernels_.drain(ahead.backlog);
  if (route.output_rows != nullptr) {
    const Rows to = rows(route.output_rows, buffered ? 0 : first);
    program_.bare_fft()->run_last(tile, to, ahead);
    if (zero_element_) {
      std::memset(reinterpret_cast<void*>(to.rows[recipe_.core] + to.offset), 0,
                  lines * element_bytes);
    }
  } else if (buffered) {
    kernels_.scatter(tile, strip_of(route.buffer, 0, false));
  } else {
    for (const Segment& segment : bundle.output.segments) {
      kernels_.scatter(tile, strip_of(segment, first, false));
    }
  }
  if (!buffered) return;
  Backlog& left = route.ahead.backlog = route.backlog;
  left.offset = first * route.buffer.line_stride;
  left.row_bytes = lines * route.buffer.line_stride;
  left.starts_rows = first == 0;
  left.ends_rows = first + lines == bundle.lines;
}

std::string LaneMethod::describe() const {
  return concat(program_.describe(), " on ", kernels_.lanes, " lines of ", kernels_.target);
}

}  // namespace weft::detail::cpu
