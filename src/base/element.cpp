#include "weft/element.hpp"

namespace weft::inline WEFT_ABI {
namespace {

struct Family {
  ElementType real;
  ElementType complex;
  std::size_t real_bytes;
};

Family family_of(ElementType type) {
  using enum ElementType;
  static constexpr Family families[] = {{float32, complex64, 4},   {float64, complex128, 8},
                                        {int8, complex_int8, 1},   {uint8, complex_uint8, 1},
                                        {int16, complex_int16, 2}, {float16, complex_float16, 2},
                                        {int32, opaque, 4},        {int64, opaque, 8}};
  for (const Family& family : families) {
    if (type != opaque && (type == family.real || type == family.complex)) return family;
  }
  return {opaque, opaque, 0};
}

}  // namespace

std::size_t size_of(ElementType type) {
  return family_of(type).real_bytes * (is_complex(type) ? 2 : 1);
}

bool is_complex(ElementType type) { return type != family_of(type).real; }

ElementType real_type(ElementType type) { return family_of(type).real; }

ElementType complex_type(ElementType type) { return family_of(type).complex; }

}  // namespace weft::inline WEFT_ABI
