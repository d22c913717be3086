#pragma once

// The files of this folder are compiled once for each precision.

#include <fftw3.h>

#include "planner.hpp"

#ifdef WEFT_FFTW_SINGLE
#define FFTW(name) fftwf_##name
#define LEGACY_FFTW(name) sfftw_##name
#define WEFT_FFTW_PRECISION single_precision
#else
#define FFTW(name) fftw_##name
#define LEGACY_FFTW(name) dfftw_##name
#define WEFT_FFTW_PRECISION double_precision
#endif

namespace weft::fftw::inline WEFT_FFTW_PRECISION {

using Handle = FFTW(plan);
using Complex = FFTW(complex);
using Real = std::remove_extent_t<Complex>;
using R2rKind = FFTW(r2r_kind);

inline constexpr ElementType precision = element_type_of<Real>;

inline Plan* plan_of(Handle handle) { return reinterpret_cast<Plan*>(handle); }

template <class Make>
Handle handle_of(const Make& make) {
  return reinterpret_cast<Handle>(try_planning(make));
}

/// Executes a plan on ordinary arrays.
inline void execute_on(Handle handle, const void* in, const void* out) {
  Plan* plan = plan_of(handle);
  const Arrays arrays = plan != nullptr ? interleaved(plan->request(), in, out) : Arrays{};
  execute(plan, &arrays);
}

}  // namespace weft::fftw::inline WEFT_FFTW_PRECISION

using namespace weft::fftw;
