#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "weft/export.hpp"

namespace weft::inline WEFT_ABI {

using Index = std::int64_t;

inline constexpr int max_dimensions = 8;

/// One integer per axis: a shape, a corner, strides or a grid. It never allocates.
class WEFT_API Indices {
 public:
  using value_type = Index;
  static constexpr int capacity = 12;

  constexpr Indices() = default;
  Indices(std::initializer_list<Index> values) : Indices(values.begin(), values.end()) {}

  template <class Iterator>
  requires(!std::integral<Iterator>) Indices(Iterator first, Iterator last) {
    for (; first != last; ++first) push_back(static_cast<Index>(*first));
  }

  /// From a vector, array or span of integers.
  template <class Range>
  requires std::integral<typename Range::value_type> Indices(const Range& values)
      : Indices(values.begin(), values.end()) {}

  static Indices filled(int count, Index value);

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Index& operator[](Index axis) { return values_[static_cast<std::size_t>(axis)]; }
  Index operator[](Index axis) const { return values_[static_cast<std::size_t>(axis)]; }
  Index back() const { return (*this)[size_ - 1]; }
  const Index* data() const { return values_.data(); }
  Index* begin() { return values_.data(); }
  Index* end() { return values_.data() + size_; }
  const Index* begin() const { return values_.data(); }
  const Index* end() const { return values_.data() + size_; }

  void push_back(Index value);
  bool contains(Index value) const;
  /// Throws if the product does not fit in 63 bits.
  Index product() const;

  friend bool operator==(const Indices&, const Indices&) = default;

 private:
  std::array<Index, capacity> values_{};
  int size_ = 0;
};

/// "4x6x10" with the default separator.
WEFT_API std::string to_string(const Indices& values, const char* separator = "x");

}  // namespace weft::inline WEFT_ABI
