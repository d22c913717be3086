#include "cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/fixups.hpp"
#include "cpu/simd/line_pairs.hpp"
#include "cpu/simd/lines.hpp"
#include "cpu/simd/odd_levels.hpp"
#include "cpu/simd/transfer.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

HWY_NOINLINE void catch_up(Lookahead& ahead) { serve(ahead); }

template <class T>
Kernels make_kernels() {
  Kernels kernels{.target = hwy::TargetName(HWY_TARGET),
                  .precision = element_type_of<T>,
                  .lanes = lanes<T>,
                  .registers = registers,
                  .real_bytes = sizeof(T),
                  .radix = sizeof(T) == 4 ? single_codelets() : double_codelets(),
                  .complex_level = complex_level_in_group<T>,
                  .real_level = {{{real_level_in_group<T, false>, real_level_in_line<T, false>},
                                  {real_level_in_group<T, true>, real_level_in_line<T, true>}}},
                  .gather = gather<T>,
                  .scatter = scatter<T>,
                  .zero = for_pairs<T, ZeroCell>,
                  .copy = for_pairs<T, CopyCell>,
                  .mix = for_pairs<T, MixCells>,
                  .rotate = rotate_cells<T>,
                  .add_pair = for_pairs<T, AddCells>,
                  .untangle = for_pairs<T, UntangleCells>,
                  .twiddle = twiddle<T>,
                  .transpose = transpose_group<T>,
                  .multiply = multiply_line<T>,
                  .untangle_lines = untangle_lines<T>,
                  .stream_bytes = stream_bytes,
                  .stream_rows = stream_rows};
  if constexpr (lanes<T> >= 4) kernels.finish_lines = finish_lines<T>;
#if HWY_TARGET == HWY_AVX3
  kernels.finish_line_pairs = finish_line_pairs<T>;
#endif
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

HWY_EXPORT(drain_backlog);

void drain(Lookahead& ahead) { HWY_DYNAMIC_DISPATCH(drain_backlog)(ahead); }

}  // namespace weft::detail::cpu
#endif
