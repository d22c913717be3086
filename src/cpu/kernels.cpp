#include "cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/butterflies.hpp"
#include "cpu/simd/fixups.hpp"
#include "cpu/simd/lines.hpp"
#include "cpu/simd/transfer.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

template <class T, int... Radices>
void add_radices(Kernels& kernels) {
  ((kernels.radix[Radices].in_place = butterflies_in_place<T, Radices>), ...);
}

template <class T, int... Radices>
void add_fused_radices(Kernels& kernels) {
  add_radices<T, Radices...>(kernels);
  ((kernels.radix[Radices].from_rows = butterflies_from_rows<T, Radices>), ...);
  ((kernels.radix[Radices].to_rows = butterflies_to_rows<T, Radices>), ...);
}

template <class T>
Kernels make_kernels() {
  Kernels kernels{.target = hwy::TargetName(HWY_TARGET),
                  .precision = element_type_of<T>,
                  .lanes = lanes<T>,
                  .real_bytes = sizeof(T),
                  .radix = {},
                  .gather = gather<T>,
                  .scatter = scatter<T>,
                  .zero = for_pairs<T, ZeroCell>,
                  .copy = for_pairs<T, CopyCell>,
                  .mix = for_pairs<T, MixCells>,
                  .untangle = for_pairs<T, UntangleCells>,
                  .twiddle = twiddle<T>,
                  .twiddle_to_rows = twiddle_to_rows<T>,
                  .multiply = multiply_line<T>,
                  .untangle_line = untangle_line<T>,
                  .stream_bytes = stream_bytes};
  add_radices<T, 2, 3, 7, 11, 13>(kernels);
  // Narrow vectors get a short list, to bound the size of the library.
  if constexpr (vector_bytes<T> >= 32) {
    add_fused_radices<T, 4, 5, 6, 8, 9, 10, 12>(kernels);
  } else {
    add_fused_radices<T, 4>(kernels);
    add_radices<T, 5, 8>(kernels);
  }
  if constexpr (lanes<T> >= 4) kernels.join_lanes = join_lanes<T>;
  return kernels;
}

const Kernels* target_kernels(bool single) {
  static const Kernels floats = make_kernels<float>();
  static const Kernels doubles = make_kernels<double>();
  return single ? &floats : &doubles;
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::detail::cpu {

HWY_EXPORT(target_kernels);

const Kernels& kernels_for(ElementType precision) {
  return *HWY_DYNAMIC_DISPATCH(target_kernels)(precision == ElementType::float32);
}

HWY_EXPORT(drain_backlogs);

void drain(Lookahead& ahead) { HWY_DYNAMIC_DISPATCH(drain_backlogs)(ahead); }

}  // namespace weft::detail::cpu
#endif
