#pragma once

#include <concepts>
#include <span>
#include <type_traits>
#include <utility>

#include "weft/choices.hpp"
#include "weft/error.hpp"
#include "weft/layout.hpp"
#include "weft/memory.hpp"

namespace weft::detail {

/// Calls `function(leading..., i, j, ...)` with the indices of `point` from `axis` on.
template <class Result, class Function, class... Leading>
Result call_at(Function& function, const Indices& point, int axis, Leading&&... leading) {
  if constexpr (std::is_invocable_v<Function&, Leading...>) {
    if (axis == point.size()) return static_cast<Result>(function(leading...));
  }
  if constexpr (sizeof...(Leading) <= max_dimensions) {
    if (axis < point.size()) {
      return call_at<Result>(function, point, axis + 1, leading..., point[axis]);
    }
  }
  throw Error(ErrorCode::invalid_argument,
              "the function must take " + std::to_string(point.size()) + " indices");
}

}  // namespace weft::detail

namespace weft::inline WEFT_ABI {

template <class T>
class Array;

/// Marks the ways to a view of a temporary `Array`.
#define WEFT_DANGLES [[deprecated("the view outlives its temporary Array; give the Array a name")]]

/// The caller's memory together with its layout. Indices are global.
template <class T>
class View {
 public:
  using value_type = std::remove_const_t<T>;

  View() = default;
  View(T* data, const Layout& layout, Device device = Device::cpu)
      : data_(data), layout_(layout), device_(device) {}

  template <std::same_as<value_type> Value>
  WEFT_DANGLES View(Array<Value>&& array) : View(array.data(), array.layout(), array.device()) {}
  template <std::same_as<value_type> Value>
  WEFT_DANGLES View& operator=(Array<Value>&& array) {
    *this = View(array.data(), array.layout(), array.device());
    return *this;
  }

  operator View<const T>() const { return {data_, layout_, device_}; }

  T* data() const { return data_; }
  /// The elements that the layout spans, gaps included.
  std::size_t size() const { return static_cast<std::size_t>(layout_.size()); }
  std::span<T> span() const { return {data_, size()}; }
  const Layout& layout() const { return layout_; }
  const Box& box() const { return layout_.box; }
  Device device() const { return device_; }

  /// An element of the first batch entry, on the host. Indices are not checked.
  template <std::integral... Integers>
  T& operator()(Integers... indices) const {
    Index offset = 0;
    int axis = 0;
    ((offset += (static_cast<Index>(indices) - box().lower[axis]) * layout_.strides[axis], ++axis),
     ...);
    return data_[offset];
  }
  T& operator[](const Indices& point) const { return data_[layout_.offset(point)]; }

  /// One batch entry, counted from this rank's first.
  View entry(Index number) const {
    if (number < 0 || number >= layout_.batch) {
      throw Error(ErrorCode::invalid_argument, "no batch entry " + std::to_string(number));
    }
    Layout one = layout_;
    one.batch = 1;
    one.first_batch += number;
    return {box().empty() ? data_ : data_ + number * layout_.batch_stride, one, device_};
  }

  /// A part of the box, such as the interior of an array with ghost cells.
  View window(const Box& part) const {
    const Layout inner = layout_.window(part);
    return {part.empty() ? data_ : data_ + layout_.offset(part.lower), inner, device_};
  }

  /// Calls `function(element, point, entry)` for every element, in memory order. GPU memory goes
  /// through a copy on the host, after the work on the default stream.
  template <class Function>
  void for_each_point(Function&& function) const {
    if (layout_.size() == 0) return;
    if (device_ == Device::cpu) return walk(data_, function);
    const std::size_t bytes = size() * sizeof(T);
    const auto host = allocate(bytes);
    copy_bytes(host.get(), data_, bytes);
    walk(static_cast<T*>(host.get()), function);
    if constexpr (!std::is_const_v<T>) copy_bytes(data_, host.get(), bytes);
  }

  /// Calls `function(element, i, j, ...)` for every element of every batch entry.
  template <class Function>
  void for_each(Function&& function) const {
    for_each_point([&](T& element, const Indices& point, Index) {
      detail::call_at<void>(function, point, 0, element);
    });
  }

  /// Sets every element of every batch entry to `function(i, j, ...)`.
  template <class Function>
  void fill(Function&& function) const {
    for_each_point([&](T& element, const Indices& point, Index) {
      element = detail::call_at<value_type>(function, point, 0);
    });
  }

 private:
  template <class Function>
  void walk(T* data, Function& function) const {
    const Indices order = layout_.order();
    const Index inner = order.back();
    for (Index entry = 0; entry < layout_.batch; ++entry) {
      Indices point = box().lower;
      for (int level = 0; level >= 0;) {
        Index offset = layout_.offset(point, entry);
        for (; point[inner] < box().upper[inner]; ++point[inner]) {
          function(data[offset], std::as_const(point), entry);
          offset += layout_.strides[inner];
        }
        point[inner] = box().lower[inner];
        for (level = order.size() - 2; level >= 0; --level) {
          const Index axis = order[level];
          if (++point[axis] < box().upper[axis]) break;
          point[axis] = box().lower[axis];
        }
      }
    }
  }

  T* data_ = nullptr;
  Layout layout_{};
  Device device_ = Device::cpu;
};

}  // namespace weft::inline WEFT_ABI
