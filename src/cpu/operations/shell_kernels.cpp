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

/// Takes a sheet in patches of a few vectors. A patch meets only a few shells, and each of those in
/// turn takes its elements out of the registers.
template <class Stored>
class ShellAdder {
 public:
  ShellAdder(const ShellTables& shells, const Sheet& sheet, ShellSink& sink)
      : shells_(shells), sheet_(sheet), sink_(sink) {}

  void run() {
    for (int axis = 1; axis < sheet_.point.size(); ++axis) {
      if (axis == sheet_.column_axis || axis == sheet_.row_axis) continue;
      base_ += shells_.squares[axis][sheet_.point[axis]];
      weight_ *= shells_.weights[axis][sheet_.point[axis]];
    }
    const Index rows = sheet_.rows;
    const std::vector<double>& squares = shells_.squares[sheet_.row_axis];
    // The rows of k and -k share their shells.
    const bool mirrored = rows > 2 && rows == std::ssize(squares) && squares[1] == squares.back();
    const Index distinct = mirrored ? rows / 2 + 1 : rows;
    for (Index first = 0; first < distinct; first += height) {
      Band band;
      for (Index i = 0; i < height; ++i) {
        const Index row = std::min(first + i, distinct - 1);
        const bool paired = mirrored && row > 0 && 2 * row != rows;
        band.rows[i] = start_of(row);
        band.mirrors[i] = start_of(paired ? rows - row : row);
        band.squares[i] = base_ + along(shells_.squares, sheet_.row_axis)[row];
        band.weights[i] =
            weight_ * along(shells_.weights, sheet_.row_axis)[row] * (paired ? 1 : 0.5);
      }
      band.count = std::min(height, distinct - first);
      add_band(band);
    }
  }

 private:
  using Wide = hn::CappedTag<double, ShellTally::lanes>;
  using Vector = hn::Vec<Wide>;
  static constexpr Index lanes = hn::MaxLanes(Wide());
  static constexpr Index height = std::max<Index>(lanes, 4);

  /// Some rows, each with its mirror image. One that has none is its own, at half the weight.
  struct Band {
    const Stored* rows[height];
    const Stored* mirrors[height];
    double squares[height];
    double weights[height];
    Index count;
  };

  const double* along(const std::vector<std::vector<double>>& table, int axis) const {
    return table[axis].data() + sheet_.point[axis];
  }

  const Stored* start_of(Index row) const {
    return reinterpret_cast<const Stored*>(sheet_.input.data) + 2 * row * sheet_.input.row_stride;
  }

  static HWY_INLINE Vector power_at(const Stored* elements) {
    const hn::Rebind<Stored, Wide> narrow;
    hn::Vec<decltype(narrow)> re;
    hn::Vec<decltype(narrow)> im;
    hn::LoadInterleaved2(narrow, elements, re, im);
    if constexpr (sizeof(Stored) < sizeof(double)) {
      const auto wide_re = hn::PromoteTo(Wide(), re);
      const auto wide_im = hn::PromoteTo(Wide(), im);
      return hn::MulAdd(wide_re, wide_re, hn::Mul(wide_im, wide_im));
    } else {
      return hn::MulAdd(re, re, hn::Mul(im, im));
    }
  }

  HWY_INLINE void add_band(const Band& band) {
    const Wide tag;
    const double* squares = along(shells_.squares, sheet_.column_axis);
    const double* weights = along(shells_.weights, sheet_.column_axis);
    const double* thresholds = shells_.thresholds.data();
    const auto [top, bottom] = std::ranges::minmax(band.squares);
    const Index columns = sheet_.columns;
    const Index shells = sink_.shells;
    double* const partial = sink_.partial;
    Index shell = first_shell_;
    for (Index done = 0; done < columns; done += lanes) {
      // The last vector overlaps the one before it.
      const Index at = std::min(done, columns - lanes);
      const Vector own_squares = hn::LoadU(tag, squares + at);
      const Vector own_weights = hn::LoadU(tag, weights + at);
      const double least = top + hn::GetLane(hn::MinOfLanes(tag, own_squares));
      const double most = bottom + hn::GetLane(hn::MaxOfLanes(tag, own_squares));
      Vector squared[height];
      Vector powers[height];
#pragma GCC unroll 8
      for (Index i = 0; i < height; ++i) {
        squared[i] = hn::Add(own_squares, hn::Set(tag, band.squares[i]));
        powers[i] =
            hn::Mul(hn::Add(power_at(band.rows[i] + 2 * at), power_at(band.mirrors[i] + 2 * at)),
                    hn::Set(tag, band.weights[i]));
      }
      if (at < done || band.count < height || least < thresholds[0]) {
#pragma GCC unroll 8
        for (Index i = 0; i < height; ++i) {
          const auto left_out = hn::Or(hn::FirstN(tag, i < band.count ? done - at : lanes),
                                       hn::Lt(squared[i], hn::Set(tag, thresholds[0])));
          powers[i] = hn::IfThenZeroElse(left_out, powers[i]);
        }
      }
      while (shell > 0 && thresholds[shell] > least) --shell;
      while (shell < shells && thresholds[shell + 1] <= least) ++shell;
      if (done == 0) first_shell_ = shell;
      sink_.lowest = std::min(sink_.lowest, shell);
      const auto add_to = [&](Index number, const Vector* sums) HWY_ATTR {
        double* to = partial + number * ShellTally::lanes;
        hn::StoreU(hn::MulAdd(hn::Add(sums[0], sums[1]), own_weights, hn::LoadU(tag, to)), tag, to);
      };
      Index next = shell;
      for (; next < shells && thresholds[next + 1] <= most; ++next) {
        const Vector beyond = hn::Set(tag, thresholds[next + 1]);
        Vector sums[2];
#pragma GCC unroll 8
        for (Index i = 0; i < height; ++i) {
          const auto within = hn::Lt(squared[i], beyond);
          Vector& sum = sums[i % 2];
          sum = i < 2 ? hn::IfThenElseZero(within, powers[i])
                      : hn::IfThenElse(within, hn::Add(sum, powers[i]), sum);
          powers[i] = hn::IfThenZeroElse(within, powers[i]);
        }
        add_to(next, sums);
      }
      if (next < shells) {
#pragma GCC unroll 8
        for (Index i = 2; i < height; ++i) powers[i % 2] = hn::Add(powers[i % 2], powers[i]);
        add_to(next++, powers);
      }
      sink_.highest = std::max(sink_.highest, next - 1);
    }
  }

  const ShellTables& shells_;
  const Sheet& sheet_;
  ShellSink& sink_;
  /// From the axes that the sheet does not lie along.
  double base_ = 0;
  double weight_ = 1;
  /// Of the latest band.
  Index first_shell_ = 0;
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

void add_to_shells(const ShellTables& shells, ElementType type, const Sheet& sheet,
                   ShellSink& sink) {
  HWY_DYNAMIC_DISPATCH(add_sheet)(shells, type, sheet, sink);
}

}  // namespace weft::detail::cpu
#endif
