#include <cstring>
#include <mutex>

#include "base/arithmetic.hpp"
#include "cpu/lines/line_fixup.hpp"
#include "device/library.hpp"
#include "engine/cpu_libraries.hpp"
#include "weft/memory.hpp"

namespace weft::detail {
namespace {

/// The few functions of one precision of FFTW 3, declared here so that building needs no FFTW.
struct FftwApi {
  struct Dimension {
    std::ptrdiff_t length, input_stride, output_stride;
  };
  static constexpr unsigned measure = 0;
  static constexpr unsigned estimate = 1U << 6;

  FftwApi(const Library& library, const std::string& prefix) {
    if (library.find("weft_implements_fftw") != nullptr) {
      fail(ErrorCode::unavailable, "the engine fftw needs FFTW itself, but ", library.path(),
           " is Weft's own libweft_fftw");
    }
    library.bind(plan, (prefix + "plan_guru64_dft").c_str());
    library.bind(execute, (prefix + "execute_dft").c_str());
    library.bind(destroy, (prefix + "destroy_plan").c_str());
  }

  void* (*plan)(int rank, const Dimension*, int loops, const Dimension*, void* input, void* output,
                int sign, unsigned flags) = nullptr;
  void (*execute)(void* plan, const void* input, void* output) = nullptr;
  void (*destroy)(void* plan) = nullptr;
};

const Library& fftw_library(ElementType precision) {
  static const Library doubles({"libfftw3.so.3"}, "WEFT_FFTW_LIBRARY");
  static const Library floats({"libfftw3f.so.3"}, "WEFT_FFTWF_LIBRARY");
  return precision == ElementType::float32 ? floats : doubles;
}

/// FFTW's planner is not thread-safe.
std::mutex fftw_planner;

class FftwFft final : public cpu::CoreFft {
 public:
  explicit FftwFft(const cpu::CoreSpec& spec)
      : spec_(spec),
        api_(fftw_library(spec.precision),
             spec.precision == ElementType::float32 ? "fftwf_" : "fftw_"),
        line_bytes_(round_up(spec.line_bytes(), cpu::cache_line)) {
    // Measuring takes a while, so it is left to the variants that a tuner tries.
    constexpr Index longest_measured = 1 << 14;
    const bool measure = spec.variant % 2 == 1 && spec.length <= longest_measured;
    const auto arrays = allocate(2 * line_bytes_);
    const FftwApi::Dimension line{spec.length, 1, 1};
    const std::lock_guard lock(fftw_planner);
    plan_ = api_.plan(1, &line, 0, nullptr, arrays.get(),
                      static_cast<std::byte*>(arrays.get()) + line_bytes_, spec.inverse ? 1 : -1,
                      measure ? FftwApi::measure : FftwApi::estimate);
    if (plan_ == nullptr) fail(ErrorCode::unavailable, "FFTW has no plan for length ", spec.length);
  }

  FftwFft(const FftwFft&) = delete;
  FftwFft& operator=(const FftwFft&) = delete;
  ~FftwFft() override {
    const std::lock_guard lock(fftw_planner);
    api_.destroy(plan_);
  }

  // The plan is out of place, and holds only for arrays with the alignment that it was made for.
  void run(const cpu::CoreLines& lines, std::byte* work, int, cpu::Lookahead&) const override {
    const auto aligned = [](const std::byte* data) { return cpu::address_of(data) % 16 == 0; };
    for (Index line = 0; line < lines.count; ++line) {
      const std::byte* from = lines.from + line * lines.from_stride;
      std::byte* to = lines.to + line * lines.to_stride;
      if (!aligned(from))
        from = static_cast<std::byte*>(std::memcpy(work, from, spec_.line_bytes()));
      std::byte* results = aligned(to) && to != from ? to : work + line_bytes_;
      api_.execute(plan_, from, results);
      if (results != to || spec_.scale != 1) {
        cpu::copy_reals(to, results, {2 * spec_.length, {}, {}, spec_.scale}, spec_.precision, 1);
      }
    }
  }

  Index work_bytes(Index, int) const override { return 2 * line_bytes_; }
  std::string describe() const override { return concat("FFTW on ", spec_.length, " points"); }

 private:
  cpu::CoreSpec spec_;
  FftwApi api_;
  Index line_bytes_;
  void* plan_ = nullptr;
};

}  // namespace

std::optional<std::string> fftw_obstacle() {
  // A plan in the precision that is missing fails when it asks for its first function.
  const Library& doubles = fftw_library(ElementType::float64);
  if (doubles || fftw_library(ElementType::float32)) return std::nullopt;
  return doubles.problem();
}

std::unique_ptr<cpu::CoreFft> make_fftw_fft(const cpu::CoreSpec& spec) {
  return std::make_unique<FftwFft>(spec);
}

}  // namespace weft::detail
