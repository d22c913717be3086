#pragma once

#include <cstddef>
#include <iterator>
#include <optional>
#include <span>
#include <type_traits>

#include "weft/array.hpp"

namespace weft::inline WEFT_ABI {

/// An argument of a call: an array, a view, a vector or span, a bare pointer, or a list of them.
/// It owns nothing. The plan checks whatever the argument knows about itself.
struct Buffer {
  void* data = nullptr;
  std::optional<std::size_t> bytes{};
  std::optional<Element> element{};
  const Layout* layout = nullptr;
  /// With a layout: `bytes` is all the memory there is, and not only what the layout spans.
  bool whole = false;
  bool read_only = false;
  /// One buffer per batch entry, for a side that was planned as `separate`.
  std::span<const Buffer> entries{};
  /// For bindings: why the caller's argument is unusable. The call refuses it on all ranks.
  const char* fault = nullptr;

  Buffer() = default;
  Buffer(std::nullptr_t) {}

  template <class T>
  Buffer(T* pointer)
      : data(const_cast<std::remove_const_t<T>*>(pointer)), read_only(std::is_const_v<T>) {
    if constexpr (!std::is_void_v<T>) element = Element::of<T>();
  }

  template <class T>
  Buffer(const View<T>& view) : Buffer(view.data(), view.size()) {
    layout = &view.layout();
  }

  template <class T>
  Buffer(const Array<T>& array) : Buffer(array.data(), array.capacity()) {
    layout = &array.layout();
    whole = true;
  }

  /// Anything with `data()` and `size()`. A range of `Buffer` is a list of separate arrays.
  template <class Range>
  requires requires(Range& range) {
    std::data(range) + std::size(range);
  } &&(!requires(Range & range) { range.layout(); }) Buffer(Range&& range)
      : Buffer(std::data(range), std::size(range)) {
  }

  template <class T>
  Buffer(T* pointer, std::size_t count) {
    if constexpr (std::is_same_v<std::remove_const_t<T>, Buffer>) {
      entries = {pointer, count};
    } else {
      *this = Buffer(pointer);
      bytes = count * sizeof(T);
    }
  }
};

}  // namespace weft::inline WEFT_ABI
