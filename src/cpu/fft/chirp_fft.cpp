#include <cstring>

#include "base/arithmetic.hpp"
#include "base/roots.hpp"
#include "cpu/fft/core_fft.hpp"
#include "cpu/fft/shared_tables.hpp"
#include "cpu/memory/reals.hpp"
#include "cpu/stage/threads.hpp"
#include "weft/memory.hpp"

namespace weft::detail::cpu {
namespace {

/// What both directions need. An inverse FFT is the forward one between two conjugations.
struct ChirpTables {
  ChirpTables(const Kernels& kernels, Index length, Index padded_length, int variant)
      : padded{padded_length, false, 1, kernels.precision, variant},
        fft(make_own_fft(padded)),
        chirp(allocate(length * padded.element_bytes())),
        spectrum(allocate(padded.line_bytes())) {
    auto* wrapped = static_cast<std::byte*>(spectrum.get());
    std::memset(wrapped, 0, padded.line_bytes());
    const RootTable roots(2 * length);
    with_real(kernels.precision, [&]<class T>(T) {
      auto* kernel = reinterpret_cast<std::complex<T>*>(wrapped);
      // Scaling here keeps the convolution no larger than the results.
      const double scale = 1 / static_cast<double>(padded_length);
      for (Index j = 0, angle = 0; j < length; angle = roots.sum(angle, 2 * j++ + 1)) {
        static_cast<std::complex<T>*>(chirp.get())[j] = std::complex<T>(roots[angle]);
        kernel[j] = kernel[j > 0 ? padded_length - j : 0] =
            std::complex<T>(std::conj(roots[angle]) * scale);
      }
    });
    Lookahead none;
    const auto work = allocate(fft->work_bytes(1, 1));
    fft->run({wrapped, wrapped}, static_cast<std::byte*>(work.get()), 1, none);
  }

  CoreSpec padded;
  std::unique_ptr<CoreFft> fft;
  /// Term j is exp(-πi j² / length).
  std::shared_ptr<void> chirp;
  /// Of its conjugate, wrapped round, over the padded length.
  std::shared_ptr<void> spectrum;
};

class ChirpFft final : public CoreFft {
 public:
  ChirpFft(const CoreSpec& spec, Index padded)
      : kernels_(kernels_for(spec.precision)),
        spec_(spec),
        tables_(shared_tables<ChirpTables>(kernels_, spec.length, padded, spec.variant)),
        padded_(tables_->padded),
        fft_(*tables_->fft) {}

  void run(const CoreLines& lines, std::byte* work, int threads, Lookahead& ahead) const override {
    std::byte* inner_work = work + round_up(padded_.line_bytes(), cache_line);
    const void* chirp = tables_->chirp.get();
    for (Index line = 0; line < lines.count; ++line) {
      multiply(work, lines.from + line * lines.from_stride, chirp, spec_.length,
               {.conjugate_before = spec_.inverse, .scale = spec_.scale}, threads);
      for_each_range(
          threads, padded_.line_bytes() - spec_.line_bytes(),
          [&](Index at, Index bytes) { std::memset(work + spec_.line_bytes() + at, 0, bytes); });
      fft_.run({work, work}, inner_work, threads, ahead);
      multiply(work, work, tables_->spectrum.get(), padded_.length, {.conjugate_after = true},
               threads);
      fft_.run({work, work}, inner_work, threads, ahead);
      multiply(lines.to + line * lines.to_stride, work, chirp, spec_.length,
               {.conjugate_before = true, .conjugate_after = spec_.inverse}, threads);
    }
  }

  Index work_bytes(Index, int threads) const override {
    return round_up(padded_.line_bytes(), cache_line) + fft_.work_bytes(1, threads);
  }
  bool threaded() const override { return fft_.threaded(); }
  Index legs() const override { return 2 * fft_.legs(); }
  int sweeps() const override { return 3 + 2 * fft_.sweeps(); }

  std::string describe() const override {
    return concat("Bluestein on ", padded_.length, ", ", fft_.describe());
  }

 private:
  void multiply(std::byte* to, const std::byte* from, const void* factors, Index total,
                Product product, int threads) const {
    for_each_range(threads, total, [&](Index first, Index count) {
      const Index at = first * spec_.element_bytes();
      kernels_.multiply(to + at, from + at, static_cast<const std::byte*>(factors) + at, count,
                        product);
    });
  }

  const Kernels& kernels_;
  CoreSpec spec_;
  std::shared_ptr<const ChirpTables> tables_;
  const CoreSpec& padded_;
  const CoreFft& fft_;
};

}  // namespace

std::unique_ptr<CoreFft> make_chirp_fft(const CoreSpec& spec, Index padded) {
  return std::make_unique<ChirpFft>(spec, padded);
}

}  // namespace weft::detail::cpu
