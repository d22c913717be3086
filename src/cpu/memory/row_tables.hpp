#pragma once

#include <vector>

#include "cpu/lines/lane_program.hpp"
#include "cpu/lines/line_method.hpp"

namespace weft::detail::cpu {

/// Enters the address of element j of the first line as `table[row_of[j]]`.
void enter_rows(Address* table, const BundleSide& side, const std::vector<std::int32_t>& row_of);

/// Makes the tables of `Rows` through which the first and last level of an FFT work on memory.
class RowTables {
 public:
  RowTables(const LineUse& use, const Recipe& recipe, const LaneProgram& program,
            const Kernels& kernels);

  /// Of one table.
  Index bytes() const { return (core_ + 1) * Index{sizeof(Address)}; }

  /// These fill `room` and return it, or return null if that end must be a pass of its own.
  Address* for_input(const Bundle& bundle, std::byte* room) const;
  /// Rows that the output lacks go to `spare`.
  Address* for_output(const Bundle& bundle, std::byte* spare, std::byte* room) const;
  /// Keeps them there when the offset of all rows grows by `bytes`.
  void hold_dropped_rows(Address* table, Index bytes) const {
    for (const std::int32_t row : dropped_rows_) table[row] -= bytes;
  }

  /// For each element of the output, its place in the order in which the last level makes them.
  std::vector<std::int32_t> output_places() const;
  /// For an output that lies in that order, from offset 0 on. It drops rows after its last. Empty
  /// if there can be no table.
  std::vector<Address> for_places(Index pitch) const;

  /// Does what the last level leaves out: the element that is stored as zero, if there is one.
  void finish_output(const Rows& rows, Index lines) const;

 private:
  bool suits(const Bundle& bundle, const BundleSide& side) const {
    return bundle.lines >= lanes_ && side.side_by_side(element_bytes_);
  }

  Index core_;
  Index results_;
  Index lanes_;
  Index element_bytes_;
  /// For each element of a line, its place in a table. Empty if that end cannot use one.
  std::vector<std::int32_t> input_row_of_;
  std::vector<std::int32_t> output_row_of_;
  std::vector<std::int32_t> dropped_rows_;
  bool stores_zero_ = false;
};

}  // namespace weft::detail::cpu
