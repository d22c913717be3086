#pragma once

#include "engine/engine.hpp"

namespace weft::detail {

/// Weft's own kernels, with cuFFT for the lengths that they lack.
extern const EngineEntry weft_gpu_engine;
extern const EngineEntry cufft_engine;
extern const EngineEntry vkfft_engine;

}  // namespace weft::detail
