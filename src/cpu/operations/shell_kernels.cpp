#include "cpu/operations/shell_kernels.hpp"

#include <algorithm>

#include "program/shell_tally.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/operations/shell_kernels.cpp"
#include <hwy/foreach_target.h>
// Only after the line above.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Finds the shells of many elements with vectors, and then adds them one by one.
template <class Stored>
class ShellAdder {
 public:
  ShellAdder(const ShellTables& shells, const Sheet& sheet, ShellSink& sink)
      : shells_(shells), sheet_(sheet), sink_(sink) {}

  void run() {
    double squared = 0;
    double weight = 1;
    for (int axis = 1; axis < sheet_.point.size(); ++axis) {
      if (axis == sheet_.column_axis || axis == sheet_.row_axis) continue;
      squared += shells_.squares[axis][sheet_.point[axis]];
      weight *= shells_.weights[axis][sheet_.point[axis]];
    }
    const double* squares = shells_.squares[sheet_.row_axis].data() + sheet_.point[sheet_.row_axis];
    const double* weights = shells_.weights[sheet_.row_axis].data() + sheet_.point[sheet_.row_axis];
    const Index rows = sheet_.rows;
    for (Index row = 0; row < rows; ++row) {
      // The rows of k and -k share their shells.
      const Index mirror = rows - row;
      const bool paired = row > 0 && mirror != row && squares[row] == squares[mirror] &&
                          weights[row] == weights[mirror];
      if (paired && mirror < row) continue;
      add_row(start_of(row), paired ? start_of(mirror) : nullptr, squared + squares[row],
              weight * weights[row]);
    }
    flush();
  }

 private:
  using Wide = hn::CappedTag<double, ShellTally::lanes>;
  static constexpr Index lanes = hn::MaxLanes(Wide());
  static constexpr Index capacity = 256;

  const Stored* start_of(Index row) const {
    return reinterpret_cast<const Stored*>(sheet_.input.data) + 2 * row * sheet_.input.row_stride;
  }

  template <class Tag>
  static HWY_INLINE hn::Vec<Tag> power_at(Tag tag, const Stored* elements) {
    const hn::Rebind<Stored, Tag> narrow;
    hn::Vec<decltype(narrow)> re;
    hn::Vec<decltype(narrow)> im;
    hn::LoadInterleaved2(narrow, elements, re, im);
    if constexpr (sizeof(Stored) < sizeof(double)) {
      const auto wide_re = hn::PromoteTo(tag, re);
      const auto wide_im = hn::PromoteTo(tag, im);
      return hn::MulAdd(wide_re, wide_re, hn::Mul(wide_im, wide_im));
    } else {
      return hn::MulAdd(re, re, hn::Mul(im, im));
    }
  }

  HWY_INLINE void add_row(const Stored* row, const Stored* mirror, double base, double weight) {
    const Wide tag;
    const Index first = sheet_.point[sheet_.column_axis];
    const double* squares = shells_.squares[sheet_.column_axis].data() + first;
    const double* weights = shells_.weights[sheet_.column_axis].data() + first;
    const Index columns = sheet_.columns;
    for (Index done = 0; done < columns; done += lanes) {
      // The last vector overlaps the one before it.
      const Index at = std::min(done, columns - lanes);
      auto power = power_at(tag, row + 2 * at);
      if (mirror != nullptr) power = hn::Add(power, power_at(tag, mirror + 2 * at));
      power = hn::Mul(power, hn::Mul(hn::LoadU(tag, weights + at), hn::Set(tag, weight)));
      if (at < done) power = hn::IfThenZeroElse(hn::FirstN(tag, done - at), power);
      const auto squared = hn::Add(hn::LoadU(tag, squares + at), hn::Set(tag, base));
      const auto inside = hn::And(hn::Ge(squared, hn::Set(tag, shells_.thresholds.front())),
                                  hn::Lt(squared, hn::Set(tag, shells_.thresholds.back())));
      hn::StoreU(hn::IfThenElseZero(inside, power), tag, terms_ + count_);
      hn::StoreU(squared, tag, squares_ + count_);
      if ((count_ += lanes) == capacity) flush();
    }
  }

  HWY_NOINLINE void flush() {
    constexpr int copies = ShellTally::lanes;
    const Wide tag;
    const hn::Rebind<std::int32_t, Wide> integers;
    const auto last = hn::Set(tag, static_cast<double>(sink_.shells - 1));
    auto least = last;
    auto most = hn::Zero(tag);
    alignas(64) std::int32_t places[capacity];
    const Index count = count_;
    for (Index i = 0; i < count; i += lanes) {
      const auto k = hn::Add(hn::Sqrt(hn::LoadU(tag, squares_ + i)), hn::Set(tag, *shells_.offset));
      const auto shell = hn::Max(hn::Min(hn::Floor(k), last), hn::Zero(tag));
      least = hn::Min(least, shell);
      most = hn::Max(most, shell);
      const auto place = hn::MulAdd(shell, hn::Set(tag, copies), hn::Iota(tag, i % copies));
      hn::StoreU(hn::DemoteTo(integers, place), integers, places + i);
    }
    sink_.lowest = std::min<Index>(sink_.lowest, hn::GetLane(hn::MinOfLanes(tag, least)));
    sink_.highest = std::max<Index>(sink_.highest, hn::GetLane(hn::MaxOfLanes(tag, most)));
    double* sums = sink_.partial;
#pragma GCC unroll 8
    for (Index i = 0; i < count; ++i) sums[places[i]] += terms_[i];
    count_ = 0;
  }

  const ShellTables& shells_;
  const Sheet& sheet_;
  ShellSink& sink_;
  alignas(64) double squares_[capacity];
  alignas(64) double terms_[capacity];
  Index count_ = 0;
};

void add_sheet(const ShellTables& shells, ElementType type, const Sheet& sheet, ShellSink& sink) {
  type == ElementType::complex64 ? ShellAdder<float>(shells, sheet, sink).run()
                                 : ShellAdder<double>(shells, sheet, sink).run();
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::detail::cpu {

HWY_EXPORT(add_sheet);

void add_to_even_shells(const ShellTables& shells, ElementType type, const Sheet& sheet,
                        ShellSink& sink) {
  HWY_DYNAMIC_DISPATCH(add_sheet)(shells, type, sheet, sink);
}

}  // namespace weft::detail::cpu
#endif
