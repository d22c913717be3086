#pragma once

#include <algorithm>
#include <map>

#include "weft/indices.hpp"

namespace weft::detail {

/// Addresses, as ranges from a first up to a last that neither meet nor touch.
class RangeSet {
 public:
  void add(Index first, Index last) {
    if (first >= last) return;
    for (auto range = from(first - 1); range != ends_.end() && range->first <= last;) {
      first = std::min(first, range->first);
      last = std::max(last, range->second);
      range = ends_.erase(range);
    }
    ends_[first] = last;
  }

  void remove(Index first, Index last) {
    for (auto range = from(first); first < last && range != ends_.end() && range->first < last;) {
      const auto [lower, upper] = *range;
      range = ends_.erase(range);
      if (lower < first) ends_[lower] = first;
      if (upper > last) ends_[last] = upper;
    }
  }

  bool meets(Index first, Index last) const {
    const auto range = from(first);
    return range != ends_.end() && range->first < last;
  }

  /// Ascending pairs of a first and a last.
  auto begin() const { return ends_.begin(); }
  auto end() const { return ends_.end(); }

 private:
  /// The first range that ends after `address`.
  std::map<Index, Index>::const_iterator from(Index address) const {
    const auto after = ends_.upper_bound(address);
    return after != ends_.begin() && std::prev(after)->second > address ? std::prev(after) : after;
  }

  std::map<Index, Index> ends_;
};

}  // namespace weft::detail
