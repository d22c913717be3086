#include "cpu/lines/row_tables.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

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

std::vector<Address> fixed_table(const std::vector<std::int32_t>& row_of, Index stride) {
  std::vector<Address> table(row_of.size());
  for (Index j = 0; j < std::ssize(row_of); ++j) table[row_of[j]] = j * stride;
  return table;
}

}  // namespace

RowTables::RowTables(const LineUse& use, const Reduction& reduction, const LaneProgram& program,
                     const Kernels& kernels)
    : core_(reduction.core), lanes_(kernels.lanes), element_bytes_(2 * kernels.real_bytes) {
  const LaneFft* fft = program.bare_fft();
  if (fft == nullptr) return;
  if (!use.gapless_input) {
    input_row_of_ = list_rows(reduction.loads, reduction.input.count, core_,
                              [&](Index j) { return fft->input_row(j); });
    if (use.input_stride != 0 && reduction.input.count == core_) {
      fixed_input_ = fixed_table(input_row_of_, use.input_stride);
    }
  }
  if (use.gapless_output || use.transform.twiddle_axis >= 0) return;
  output_row_of_ = list_rows(reduction.stores, reduction.output.count, core_,
                             [&](Index k) { return fft->output_row(k, reduction.inverse); });
  if (use.output_stride != 0 && reduction.output.count == core_) {
    fixed_output_ = fixed_table(output_row_of_, use.output_stride);
  }
  std::vector<bool> stored(core_ + 1);
  for (const std::int32_t row : output_row_of_) stored[row] = true;
  for (std::int32_t row = 0; row < core_; ++row) {
    if (!stored[row]) dropped_rows_.push_back(row);
  }
  stores_zero_ = stored[core_];
}

RowTable RowTables::for_input(const Bundle& bundle, std::byte* room) const {
  if (input_row_of_.empty() || !suits(bundle, bundle.input)) return {};
  if (!fixed_input_.empty())
    return {fixed_input_.data(), address_of(bundle.input.segments[0].data)};
  const bool lacks_rows = std::ssize(input_row_of_) < core_;
  if (lacks_rows) {
    if (bundle.lines * element_bytes_ > zero_row_bytes) return {};
    std::fill_n(reinterpret_cast<Address*>(room), core_, address_of(zero_row));
  }
  return enter_rows(bundle.input, input_row_of_, bundle.input.repeats && !lacks_rows, room);
}

RowTable RowTables::for_output(const Bundle& bundle, std::byte* room) const {
  if (output_row_of_.empty() || !suits(bundle, bundle.output)) return {};
  if (!fixed_output_.empty())
    return {fixed_output_.data(), address_of(bundle.output.segments[0].data)};
  return enter_rows(bundle.output, output_row_of_, bundle.output.repeats, room);
}

// Enters the address of element j of the first line in row `row_of[j]`. After the rows comes the
// start of the bundle that they were entered for.
RowTable RowTables::enter_rows(const BundleSide& side, const std::vector<std::int32_t>& row_of,
                               bool entered, std::byte* room) const {
  auto* table = reinterpret_cast<Address*>(room);
  const Address start = address_of(side.segments.front().data);
  if (entered) return {table, start - table[core_ + 1]};
  for (const Segment segment : side.segments) {
    const std::int32_t* rows = &row_of[segment.first];
    Address address = address_of(segment.data);
    Index j = 0;
    for (; j + 4 <= segment.count; j += 4) {
      const std::array<Index, 4> batch{rows[j], rows[j + 1], rows[j + 2], rows[j + 3]};
#pragma GCC unroll 4
      for (const Index row : batch)
        table[row] = std::exchange(address, address + segment.element_stride);
    }
    for (; j < segment.count; ++j, address += segment.element_stride) table[rows[j]] = address;
  }
  table[core_ + 1] = start;
  return {table};
}

std::vector<Address> RowTables::for_stride(Index stride) const {
  return drops_rows() ? std::vector<Address>() : fixed_table(output_row_of_, stride);
}

void RowTables::finish_output(const Rows& rows, Index lines) const {
  if (!stores_zero_) return;
  std::memset(reinterpret_cast<void*>(rows.rows[core_] + rows.offset), 0, lines * element_bytes_);
}

}  // namespace weft::detail::cpu
