#include "cpu/memory/row_tables.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace weft::detail::cpu {
namespace {

/// Stands in for the rows that an input lacks. Nothing writes it.
constexpr Index zero_row_bytes = 64 << 10;
alignas(cache_line) std::byte zero_row[zero_row_bytes];

/// An element that takes no part in the FFT gets the row after the last.
template <class RowOf>
std::vector<std::int32_t> list_rows(const std::vector<Link>& links, Index count, Index core,
                                    RowOf row_of) {
  std::vector<std::int32_t> rows(count, static_cast<std::int32_t>(core));
  for (const Link& link : links) {
    for (Index i = 0; i < link.count; i += 2) {
      rows[link.line[i] / 2] = static_cast<std::int32_t>(row_of(link.work[i] / 2));
    }
  }
  return rows;
}

}  // namespace

void enter_rows(Address* table, const BundleSide& side, const std::vector<std::int32_t>& row_of) {
  for (const Segment segment : side.segments) {
    for (Index j = 0; j < segment.count; ++j) {
      table[row_of[segment.first + j]] = address_of(segment.data) + j * segment.element_stride;
    }
  }
}

RowTables::RowTables(const LineUse& use, const Recipe& recipe, const LaneProgram& program,
                     const Kernels& kernels)
    : core_(recipe.core),
      results_(recipe.output.count),
      lanes_(kernels.lanes),
      element_bytes_(2 * kernels.real_bytes) {
  const LaneFft* fft = program.bare_fft();
  if (fft == nullptr) return;
  if (fft->reads_rows() && fft->levels() > 1) {
    input_row_of_ = list_rows(recipe.loads, recipe.input.count, core_,
                              [&](Index j) { return fft->input_row(j); });
  }
  if (!fft->writes_rows() || (use.transform.twiddle_axis >= 0 && results_ != core_)) return;
  output_row_of_ = list_rows(recipe.stores, results_, core_,
                             [&](Index k) { return fft->output_row(k, recipe.inverse); });
  std::vector<bool> stored(core_ + 1);
  for (const std::int32_t row : output_row_of_) stored[row] = true;
  for (std::int32_t row = 0; row < core_; ++row) {
    if (!stored[row]) dropped_rows_.push_back(row);
  }
  stores_zero_ = stored[core_];
}

Address* RowTables::for_input(const Bundle& bundle, std::byte* room) const {
  if (input_row_of_.empty() || !suits(bundle, bundle.input)) return nullptr;
  auto* table = reinterpret_cast<Address*>(room);
  if (std::ssize(input_row_of_) < core_) {
    if (bundle.lines * element_bytes_ > zero_row_bytes) return nullptr;
    std::fill_n(table, core_, address_of(zero_row));
  }
  enter_rows(table, bundle.input, input_row_of_);
  return table;
}

Address* RowTables::for_output(const Bundle& bundle, std::byte* spare, std::byte* room) const {
  if (output_row_of_.empty() || !suits(bundle, bundle.output)) return nullptr;
  auto* table = reinterpret_cast<Address*>(room);
  for (const std::int32_t row : dropped_rows_) table[row] = address_of(spare);
  enter_rows(table, bundle.output, output_row_of_);
  return table;
}

std::vector<std::int32_t> RowTables::output_places() const {
  std::vector<std::int32_t> elements(results_);
  std::iota(elements.begin(), elements.end(), 0);
  if (output_row_of_.empty()) return elements;
  std::sort(elements.begin(), elements.end(),
            [&](Index a, Index b) { return output_row_of_[a] < output_row_of_[b]; });
  std::vector<std::int32_t> places(results_);
  for (std::int32_t place = 0; place < results_; ++place) places[elements[place]] = place;
  return places;
}

std::vector<Address> RowTables::for_places(Index pitch) const {
  if (output_row_of_.empty()) return {};
  std::vector<Address> table(core_ + 1, results_ * pitch);
  const std::vector<std::int32_t> places = output_places();
  for (Index k = 0; k < results_; ++k) table[output_row_of_[k]] = places[k] * pitch;
  return table;
}

void RowTables::finish_output(const Rows& rows, Index lines) const {
  if (!stores_zero_) return;
  std::memset(reinterpret_cast<void*>(rows.rows[core_] + rows.offset), 0, lines * element_bytes_);
}

}  // namespace weft::detail::cpu
