#include "engine/engine.hpp"

#include "cpu/runners.hpp"
#include "engine/cpu_libraries.hpp"
#include "engine/cuda/engines.hpp"

namespace weft::detail {
namespace {

std::optional<std::string> no_obstacle() { return std::nullopt; }

template <cpu::MethodMaker Maker>
std::unique_ptr<Runner> make_host_runner(const Stage& stage, const RunnerSettings& settings) {
  return cpu::make_runner(stage, settings, Maker);
}

template <cpu::CoreMaker Maker>
std::unique_ptr<cpu::LineMethod> make_method_around(const cpu::LineUse& use) {
  return cpu::make_whole_line_method(use, Maker);
}

}  // namespace

std::span<const EngineEntry> engines() {
  static const EngineEntry table[] = {
      {Engine::weft, Device::cpu, no_obstacle, cpu::accepts, make_host_runner<cpu::make_own_method>,
       cpu::stage_memory},
      {Engine::fftw, Device::cpu, fftw_obstacle, cpu::accepts,
       make_host_runner<make_method_around<make_fftw_fft>>},
      {Engine::mkl, Device::cpu, mkl_obstacle, cpu::accepts,
       make_host_runner<make_method_around<make_mkl_fft>>},
#ifdef WEFT_HAS_CUDA
      weft_gpu_engine,
      cufft_engine,
      vkfft_engine,
#endif
  };
  return table;
}

}  // namespace weft::detail
