#include "engine/cuda/engines.hpp"

#include "device/cuda/driver.hpp"
#include "device/cuda/nvrtc.hpp"
#include "device/gpus.hpp"
#include "engine/cuda/cufft.hpp"
#include "engine/cuda/cufft_layout.hpp"
#include "engine/cuda/vkfft.hpp"
#include "gpu/shapes/plane_shape.hpp"
#include "gpu/stage/assembly.hpp"

namespace weft::detail {
namespace {

std::optional<std::string> kernel_obstacle() {
  return driver_obstacle() ? driver_obstacle() : nvrtc_obstacle();
}

/// A library's engine needs Weft's kernels too, for all that is not a complex FFT.
template <auto library_obstacle>
std::optional<std::string> engine_obstacle() {
  const auto obstacle = kernel_obstacle();
  return obstacle ? obstacle : library_obstacle();
}

bool accepts_none(std::span<const Transform> /*transforms*/, const Box& /*box*/,
                  Element /*element*/, bool /*plain*/, const RunnerSettings& /*settings*/) {
  return false;
}

bool cufft_accepts(std::span<const Transform> transforms, const Box& /*box*/, Element /*element*/,
                   bool plain, const RunnerSettings& /*settings*/) {
  return plain && fits_one_cufft_call(transforms);
}

/// A dry run has no GPU, and plans for an H100.
std::size_t l2_bytes() {
  const bool current = started_gpus() != nullptr && context_device() >= 0;
  return current ? gpu_properties().l2_bytes : std::size_t{50} << 20;
}

bool kernels_accept(std::span<const Transform> transforms, const Box& box, Element element,
                    bool /*plain*/, const RunnerSettings& /*settings*/) {
  return goes_by_planes(transforms, box, element, l2_bytes());
}

template <AddLibrarySection add_library_section>
std::unique_ptr<Runner> make_gpu_runner(const Stage& stage, const RunnerSettings& settings) {
  return assemble_runner(stage, settings, add_library_section);
}

}  // namespace

constexpr EngineEntry weft_gpu_engine{Engine::weft, Device::gpu, kernel_obstacle, kernels_accept,
                                      make_gpu_runner<nullptr>};
constexpr EngineEntry cufft_engine{Engine::cufft, Device::gpu, engine_obstacle<cufft_obstacle>,
                                   cufft_accepts, make_gpu_runner<add_cufft_section>};
constexpr EngineEntry vkfft_engine{Engine::vkfft, Device::gpu, engine_obstacle<vkfft_obstacle>,
                                   accepts_none, make_gpu_runner<add_vkfft_section>};

}  // namespace weft::detail
