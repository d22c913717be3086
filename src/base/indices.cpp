#include "weft/indices.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace weft::inline WEFT_ABI {

Indices Indices::filled(int count, Index value) {
  Indices result;
  for (int axis = 0; axis < count; ++axis) result.push_back(value);
  return result;
}

void Indices::push_back(Index value) {
  if (size_ == capacity) detail::refuse("too many axes; Weft takes at most ", max_dimensions);
  values_[size_++] = value;
}

bool Indices::contains(Index value) const { return std::find(begin(), end(), value) != end(); }

Index Indices::product() const {
  if (contains(0)) return 0;
  Index result = 1;
  for (const Index value : *this) {
    if (__builtin_mul_overflow(result, value, &result)) {
      detail::refuse("the number of points in ", *this, " overflows 63 bits");
    }
  }
  return result;
}

std::string to_string(const Indices& values, const char* separator) {
  std::string text;
  for (const Index value : values) {
    if (!text.empty()) text += separator;
    text += std::to_string(value);
  }
  return text;
}

}  // namespace weft::inline WEFT_ABI
