#include <cstring>

#include "base/arithmetic.hpp"
#include "cpu/fft/core_fft.hpp"
#include "cpu/fft/factor_series.hpp"
#include "cpu/fft/radices.hpp"
#include "weft/memory.hpp"

namespace weft::detail::cpu {
namespace {

/// Term j is exp(∓πi j² / length).
FactorSeries chirp_series(const CoreSpec& spec) {
  const auto generator = [inverse = spec.inverse](const RootTable& roots, Index first, Index count,
                                                  std::complex<double>* terms) {
    Index angle = roots.product(first, first);
    for (Index i = 0; i < count; ++i) {
      terms[i] = inverse ? std::conj(roots[angle]) : roots[angle];
      angle = roots.sum(angle, 2 * (first + i) + 1);
    }
  };
  return {spec.length, 2 * spec.length, spec.precision, generator};
}

class ChirpFft final : public CoreFft {
 public:
  explicit ChirpFft(const CoreSpec& spec)
      : kernels_(kernels_for(spec.precision)),
        spec_(spec),
        padded_{convolution_length(spec.length, kernels_), false, 1, spec.precision, spec.variant},
        chirp_(chirp_series(spec)),
        forward_(make_own_fft(padded_)),
        backward_(
            make_own_fft({padded_.length, true, spec.scale / static_cast<double>(padded_.length),
                          spec.precision, spec.variant})),
        spectrum_(allocate(padded_.line_bytes())) {
    auto* spectrum = static_cast<std::byte*>(spectrum_.get());
    std::memset(spectrum, 0, padded_.line_bytes());
    with_real(spec.precision, [&]<class T>(T) {
      auto* wrapped = reinterpret_cast<std::complex<T>*>(spectrum);
      chirp_.for_each_stretch(1, [&](Index first, Index count, const void* factors) {
        for (Index j = first; j < first + count; ++j) {
          wrapped[j] = std::conj(static_cast<const std::complex<T>*>(factors)[j - first]);
          if (j > 0) wrapped[padded_.length - j] = wrapped[j];
        }
      });
    });
    Lookahead none;
    const auto work = allocate(forward_->work_bytes(1, 1));
    forward_->run({spectrum, spectrum}, static_cast<std::byte*>(work.get()), 1, none);
  }

  void run(const CoreLines& lines, std::byte* work, int threads, Lookahead& ahead) const override {
    std::byte* inner_work = work + round_up(padded_.line_bytes(), cache_line);
    const auto* spectrum = static_cast<const std::byte*>(spectrum_.get());
    for (Index line = 0; line < lines.count; ++line) {
      apply_chirp(work, lines.from + line * lines.from_stride, threads);
      for_each_range(
          threads, padded_.line_bytes() - spec_.line_bytes(),
          [&](Index at, Index bytes) { std::memset(work + spec_.line_bytes() + at, 0, bytes); });
      forward_->run({work, work}, inner_work, threads, ahead);
      for_each_range(threads, padded_.length, [&](Index first, Index count) {
        const Index at = first * spec_.element_bytes();
        kernels_.multiply(work + at, work + at, spectrum + at, count, false);
      });
      backward_->run({work, work}, inner_work, threads, ahead);
      apply_chirp(lines.to + line * lines.to_stride, work, threads);
    }
  }

  Index work_bytes(Index, int threads) const override {
    return round_up(padded_.line_bytes(), cache_line) + forward_->work_bytes(1, threads);
  }
  bool threaded() const override { return forward_->threaded(); }
  Index legs() const override { return 2 * forward_->legs(); }
  int sweeps() const override { return 3 + 2 * forward_->sweeps(); }

  std::string describe() const override {
    return concat("Bluestein on ", padded_.length, ", ", forward_->describe());
  }

 private:
  void apply_chirp(std::byte* to, const std::byte* from, int threads) const {
    chirp_.for_each_stretch(threads, [&](Index first, Index count, const void* factors) {
      const Index at = first * spec_.element_bytes();
      kernels_.multiply(to + at, from + at, factors, count, false);
    });
  }

  const Kernels& kernels_;
  CoreSpec spec_;
  CoreSpec padded_;
  FactorSeries chirp_;
  std::unique_ptr<CoreFft> forward_;
  std::unique_ptr<CoreFft> backward_;
  std::shared_ptr<void> spectrum_;
};

}  // namespace

std::unique_ptr<CoreFft> make_chirp_fft(const CoreSpec& spec) {
  return std::make_unique<ChirpFft>(spec);
}

}  // namespace weft::detail::cpu
