#pragma once

#include "engine/engine.hpp"

namespace weft::detail {

extern const EngineEntry weft_gpu_engine;
extern const EngineEntry cufft_engine;
extern const EngineEntry vkfft_engine;

}  // namespace weft::detail
