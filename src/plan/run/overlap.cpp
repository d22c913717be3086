#include "plan/run/overlap.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include "base/arithmetic.hpp"

namespace weft::detail {
namespace {

/// The byte offsets Σ stride·i, with each i from 0 to its `last`.
class Offsets {
 public:
  void add(Index stride, Index last) {
    if (stride > 0 && last > 0) terms_[count_++] = {stride, last};
  }

  void add(const Side& side) {
    const Layout& layout = side.layout;
    const auto bytes = static_cast<Index>(side.element.bytes);
    add(1, bytes - 1);
    if (layout.batch > 1) add(layout.batch_stride * bytes, layout.batch - 1);
    for (int axis = 0; axis < layout.strides.size(); ++axis) {
      const Index extent = layout.box.extent(axis);
      if (extent > 1) add(layout.strides[axis] * bytes, extent - 1);
    }
  }

  Index largest() const {
    Index sum = 0;
    for (int i = 0; i < count_; ++i) sum += terms_[i].stride * terms_[i].last;
    return sum;
  }

  bool may_contain(Index offset) {
    join_terms();
    return search(count_, offset);
  }

 private:
  struct Term {
    Index stride = 0;
    Index last = 0;
    /// Of this term and all shorter ones: their largest sum, and what divides every sum.
    Index reach = 0;
    Index divisor = 0;
  };

  /// Sorts by stride, and joins each term that only continues the one before.
  void join_terms() {
    const std::span<Term> given = std::span(terms_).first(count_);
    std::ranges::partial_sort(given, given.end(), {}, &Term::stride);
    count_ = 0;
    for (const Term term : given) {
      Term* before = count_ > 0 ? &terms_[count_ - 1] : nullptr;
      if (before != nullptr && term.stride % before->stride == 0 &&
          term.stride / before->stride <= before->last + 1) {
        before->last += term.stride / before->stride * term.last;
      } else {
        terms_[count_++] = term;
      }
    }
    Term below;
    for (Term& term : given.first(count_)) {
      term.reach = below.reach + term.stride * term.last;
      term.divisor = std::gcd(below.divisor, term.stride);
      below = term;
    }
  }

  /// Among the sums of the `count` shortest terms.
  bool search(int count, Index offset) {
    if (count == 0) return offset == 0;
    const Term& term = terms_[count - 1];
    if (offset < 0 || offset > term.reach || offset % term.divisor != 0) return false;
    const Index rest = term.reach - term.stride * term.last;
    const Index most = std::min(term.last, offset / term.stride);
    for (Index i = ceil_div(std::max<Index>(offset - rest, 0), term.stride); i <= most; ++i) {
      if (--steps_left_ < 0 || search(count - 1, offset - i * term.stride)) return true;
    }
    return false;
  }

  std::array<Term, 2 * (max_dimensions + std::size_t{2})> terms_{};
  int count_ = 0;
  int steps_left_ = 1 << 20;
};

/// A byte of the first array, counted from its start, meets one of the second, counted back from
/// its end, if the two counts add up to the distance between that start and that end.
bool meets(const std::byte* first, const Side& side, const std::byte* second, Offsets offsets) {
  const auto distance = static_cast<Index>(reinterpret_cast<std::uintptr_t>(second) -
                                           reinterpret_cast<std::uintptr_t>(first));
  const Index to_end = distance + offsets.largest();
  offsets.add(side);
  return offsets.may_contain(to_end);
}

}  // namespace

bool share_memory(const std::byte* first, const Side& first_side, const std::byte* second,
                  const Side& second_side) {
  Offsets offsets;
  offsets.add(second_side);
  return meets(first, first_side, second, offsets);
}

bool share_memory(const std::byte* array, const Side& side, std::span<const std::byte> range) {
  const std::less<> before;
  if (range.empty() || !before(array, range.data() + range.size()) ||
      !before(range.data(), array + side.bytes)) {
    return false;
  }
  Offsets offsets;
  offsets.add(1, std::ssize(range) - 1);
  return meets(array, side, range.data(), offsets);
}

}  // namespace weft::detail
