#include "cpu/codelets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/double_codelets.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/codelets.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

CodeletTable make_double_codelets() { return make_codelets<double>(); }

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::detail::cpu {

HWY_EXPORT(make_double_codelets);

CodeletTable double_codelets() { return HWY_DYNAMIC_DISPATCH(make_double_codelets)(); }

}  // namespace weft::detail::cpu
#endif
