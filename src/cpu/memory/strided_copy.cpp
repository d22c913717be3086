#include "cpu/memory/strided_copy.hpp"

#include <complex>
#include <cstring>

#include "base/fail.hpp"

namespace weft::detail::cpu {
namespace {

/// A size of 0 is taken from the plane.
template <Index Bytes>
void copy_plane(const Plane& given) {
  const Plane plane = given;
  const Index bytes = Bytes > 0 ? Bytes : plane.element_bytes;
  const CopyLoop inner = plane.inner;
  const bool long_rows =
      inner.from_stride == bytes && inner.to_stride == bytes && inner.count * bytes > 32;
  for (Index row = 0; row < plane.outer.count; ++row) {
    const std::byte* from = plane.from + row * plane.outer.from_stride;
    std::byte* to = plane.to + row * plane.outer.to_stride;
    if (long_rows) {
      std::memcpy(to, from, inner.count * bytes);
      continue;
    }
#pragma GCC unroll 4
    for (Index i = 0; i < inner.count; ++i) {
      std::memcpy(to + i * inner.to_stride, from + i * inner.from_stride, bytes);
    }
  }
}

template <class T>
void add_plane(const Plane& given) {
  const Plane plane = given;
  const Index from_stride = plane.inner.from_stride / Index{sizeof(T)};
  const Index to_stride = plane.inner.to_stride / Index{sizeof(T)};
  for (Index row = 0; row < plane.outer.count; ++row) {
    const auto* from = reinterpret_cast<const T*>(plane.from + row * plane.outer.from_stride);
    auto* to = reinterpret_cast<T*>(plane.to + row * plane.outer.to_stride);
    if (from_stride == 1 && to_stride == 1) {
      for (Index i = 0; i < plane.inner.count; ++i) to[i] += from[i];
    } else {
      for (Index i = 0; i < plane.inner.count; ++i) to[i * to_stride] += from[i * from_stride];
    }
  }
}

PlaneCopy plane_sum(ElementType type) {
  switch (type) {
    case ElementType::float32:
      return add_plane<float>;
    case ElementType::float64:
      return add_plane<double>;
    case ElementType::complex64:
      return add_plane<std::complex<float>>;
    case ElementType::complex128:
      return add_plane<std::complex<double>>;
    // Unsigned, so that a sum wraps round.
    case ElementType::int32:
      return add_plane<std::uint32_t>;
    case ElementType::int64:
      return add_plane<std::uint64_t>;
    default:
      refuse("elements of type ", type, " cannot be added");
  }
}

}  // namespace

PlaneCopy plane_copy(Element element, bool add) {
  if (add) return plane_sum(element.type);
  switch (element.bytes) {
    case 1:
      return copy_plane<1>;
    case 2:
      return copy_plane<2>;
    case 4:
      return copy_plane<4>;
    case 8:
      return copy_plane<8>;
    case 16:
      return copy_plane<16>;
    default:
      return copy_plane<0>;
  }
}

}  // namespace weft::detail::cpu
