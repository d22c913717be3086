#pragma once

#include "cpu/narrow_runner.hpp"
#ifdef WEFT_HAS_CUDA
#include "gpu/stage/narrow_runner.hpp"
#endif

namespace weft::detail {

/// For a stage that converts messages, which is the same with every engine.
inline std::unique_ptr<Runner> make_narrow_runner([[maybe_unused]] Device device,
                                                  const Stage& stage, Conversion conversion,
                                                  const RunnerSettings& settings) {
#ifdef WEFT_HAS_CUDA
  if (device == Device::gpu) return gpu::make_narrow_runner(stage, conversion);
#endif
  return cpu::make_narrow_runner(stage, conversion, settings);
}

}  // namespace weft::detail
