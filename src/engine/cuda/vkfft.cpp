#include "engine/cuda/vkfft.hpp"

#include "base/fail.hpp"
#include "gpu/stage/assembly.hpp"

#ifdef WEFT_HAS_VKFFT
#include "engine/cuda/vkfft_bridge.hpp"

namespace weft::detail {
namespace {

void check_vkfft(VkFFTResult result, Index length) {
  if (result == VKFFT_SUCCESS) return;
  fail(result == VKFFT_ERROR_FAILED_TO_ALLOCATE ? ErrorCode::out_of_memory : ErrorCode::device,
       "VkFFT failed with error ", static_cast<int>(result), " on a transform of length ", length);
}

/// VkFFT keeps the addresses of the members that its configuration names.
class VkfftLines : public Runner {
 public:
  explicit VkfftLines(const LineBatch& lines)
      : lines_(lines), bytes_(lines.length * lines.count * 2 * size_of(lines.precision)) {
    WEFT_CUDA(cuDeviceGet, &device_, gpu_);
    VkFFTConfiguration configuration{};
    configuration.FFTdim = 1;
    configuration.size[0] = lines.length;
    configuration.numberBatches = lines.count;
    configuration.doublePrecision = lines.precision == ElementType::float64 ? 1 : 0;
    // Its fast sines miss Weft's error bound.
    configuration.useLUT = 1;
    (forward() ? configuration.makeForwardPlanOnly : configuration.makeInversePlanOnly) = 1;
    configuration.device = &device_;
    configuration.stream = &stream_;
    configuration.num_streams = 1;
    configuration.bufferSize = &bytes_;
    vkfft::current_stream = nullptr;
    check_vkfft(initializeVkFFT(&application_, configuration), lines.length);
  }
  VkfftLines(const VkfftLines&) = delete;
  VkfftLines& operator=(const VkfftLines&) = delete;
  ~VkfftLines() override {
    with_gpu(gpu_, [&] { deleteVkFFT(&application_); });
  }

  static std::unique_ptr<Runner> make(const LineBatch& lines, Sequence& /*sequence*/) {
    return std::make_unique<VkfftLines>(lines);
  }

  void run(const Addresses& addresses) override {
    vkfft::current_stream = stream_ = cuda_stream(addresses.stream);
    data_ = addresses.scratch + lines_.offset;
    VkFFTLaunchParams launch{};
    launch.buffer = &data_;
    check_vkfft(VkFFTAppend(&application_, forward() ? -1 : 1, &launch), lines_.length);
  }
  std::size_t scratch_bytes() const override { return 0; }
  std::string describe() const override { return "VkFFT"; }

 private:
  bool forward() const { return lines_.direction == Direction::forward; }

  LineBatch lines_;
  std::uint64_t bytes_;
  int gpu_ = context_device();
  CUdevice device_ = 0;
  CUstream stream_ = nullptr;
  void* data_ = nullptr;
  VkFFTApplication application_{};
};

}  // namespace

std::optional<std::string> vkfft_obstacle() { return std::nullopt; }

void add_vkfft_section(Sequence& sequence, const Section& section) {
  add_gathered_section(sequence, section, VkfftLines::make);
}

}  // namespace weft::detail

#else

namespace weft::detail {

std::optional<std::string> vkfft_obstacle() { return "Weft was built without VkFFT 1.2's header"; }

void add_vkfft_section(Sequence& /*sequence*/, const Section& /*section*/) {
  fail(ErrorCode::unavailable, vkfft_obstacle().value_or(""));
}

}  // namespace weft::detail

#endif
