#include "cpu/codelets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/single_codelets.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/codelets.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

CodeletTable make_single_codelets() { return make_codelets<float>(); }

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::detail::cpu {

HWY_EXPORT(make_single_codelets);

CodeletTable single_codelets() { return HWY_DYNAMIC_DISPATCH(make_single_codelets)(); }

}  // namespace weft::detail::cpu
#endif
