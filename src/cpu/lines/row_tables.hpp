#pragma once

#include <vector>

#include "cpu/lines/lane_program.hpp"
#include "cpu/lines/line_method.hpp"

namespace weft::detail::cpu {

/// The rows of the first line of a bundle.
struct RowTable {
  const Address* rows = nullptr;
  /// Added to each.
  Address base = 0;
};

/// Makes the tables of `Rows` through which the first and last level of an FFT work on memory.
class RowTables {
 public:
  RowTables(const LineUse& use, const Reduction& reduction, const LaneProgram& program,
            const Kernels& kernels);

  /// Of one table.
  Index bytes() const { return (core_ + 2) * Index{sizeof(Address)}; }

  /// They have no rows if that end must be a pass of its own, and may use `room` for them.
  RowTable for_input(const Bundle& bundle, std::byte* room) const;
  RowTable for_output(const Bundle& bundle, std::byte* room) const;

  /// The tables that serve every bundle, from offset 0 on, or null.
  const Address* fixed_input() const {
    return fixed_input_.empty() ? nullptr : fixed_input_.data();
  }
  const Address* fixed_output() const {
    return fixed_output_.empty() ? nullptr : fixed_output_.data();
  }

  /// For an output with this stride, from offset 0 on. Empty if there can be no table.
  std::vector<Address> for_stride(Index stride) const;

  bool drops_rows() const { return !dropped_rows_.empty() || stores_zero_; }
  /// Points the rows that the output lacks to `spare`, in the table that is in `room`.
  void drop_rows(std::byte* room, Address spare) const {
    for (const std::int32_t row : dropped_rows_) reinterpret_cast<Address*>(room)[row] = spare;
  }

  /// Does what the last level leaves out: the element that is stored as zero, if there is one.
  void finish_output(const Rows& rows, Index lines) const;

 private:
  RowTable enter_rows(const BundleSide& side, const std::vector<std::int32_t>& row_of, bool entered,
                      std::byte* room) const;
  bool suits(const Bundle& bundle, const BundleSide& side) const {
    return bundle.lines >= lanes_ && side.side_by_side(element_bytes_);
  }

  Index core_;
  Index lanes_;
  Index element_bytes_;
  /// For each element of a line, its place in a table. Empty if that end cannot use one.
  std::vector<std::int32_t> input_row_of_;
  std::vector<std::int32_t> output_row_of_;
  /// For a side whose stride is known, from offset 0 on.
  std::vector<Address> fixed_input_;
  std::vector<Address> fixed_output_;
  std::vector<std::int32_t> dropped_rows_;
  bool stores_zero_ = false;
};

}  // namespace weft::detail::cpu
