#pragma once

#include <algorithm>
#include <memory>

#include "weft/memory.hpp"
#include "weft/view.hpp"

namespace weft::inline WEFT_ABI {

/// A view that owns its memory, which starts as zeros. It moves, and copies only on request.
template <class T>
class Array : public View<T> {
 public:
  Array() = default;

  /// `capacity` asks for more elements than the layout spans, as an in-place transform may need.
  explicit Array(const Layout& layout, Device device = Device::cpu, Index capacity = 0)
      : capacity_(static_cast<std::size_t>(std::max(capacity, layout.size()))) {
    if (capacity_ > static_cast<std::size_t>(-1) / sizeof(T)) {
      throw Error(ErrorCode::out_of_memory, "the array's size in bytes overflows");
    }
    memory_ = allocate_zeroed(capacity_ * sizeof(T), device);
    View<T>::operator=({static_cast<T*>(memory_.get()), layout, device});
  }

  Array(Array&& other) noexcept { *this = std::move(other); }
  Array& operator=(Array&& other) noexcept {
    View<T>::operator=(std::exchange<View<T>>(other, {}));
    capacity_ = std::exchange(other.capacity_, 0);
    memory_ = std::exchange(other.memory_, nullptr);
    return *this;
  }

  std::size_t capacity() const { return capacity_; }
  View<T> view() & { return *this; }
  View<const T> view() const& { return *this; }
  View<T> entry(Index number) const& { return View<T>::entry(number); }
  View<T> window(const Box& part) const& { return View<T>::window(part); }

  WEFT_DANGLES View<T> view() && { return *this; }
  WEFT_DANGLES View<T> entry(Index number) && { return View<T>::entry(number); }
  WEFT_DANGLES View<T> window(const Box& part) && { return View<T>::window(part); }

  /// A copy with the same layout, on either device.
  Array to(Device device, Stream stream = nullptr) const {
    Array result(this->layout(), device, static_cast<Index>(capacity_));
    copy_bytes(result.data(), this->data(), capacity_ * sizeof(T), stream);
    return result;
  }

 private:
  std::size_t capacity_ = 0;
  std::shared_ptr<void> memory_;
};

}  // namespace weft::inline WEFT_ABI
