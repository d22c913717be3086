#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/roots.hpp"
#include "cpu/fft/core_fft.hpp"
#include "cpu/fft/factoring.hpp"
#include "cpu/fft/rough_fft.hpp"
#include "cpu/stage/threads.hpp"

namespace weft::detail::cpu {
namespace {

/// A real `OddLevel` along a line, and a complex FFT of each of its blocks. With a radix of 1, that
/// FFT is told which half of its work is not needed.
class RealLineFft final : public CoreFft {
 public:
  RealLineFft(const CoreSpec& spec, CoreMaker make_core)
      : kernels_(kernels_for(spec.precision)),
        inverse_(spec.inverse),
        radix_(Factoring(kernels_).real_line(spec.length).radix),
        count_(spec.length / radix_),
        block_bytes_(round_up(count_ * spec.element_bytes(), cache_line) | cache_line),
        stretch_(std::min<Index>(count_ / kernels_.lanes, 8) * kernels_.lanes),
        roots_(radix_ > 1 ? spec.length : 1),
        matrix_(odd_level_matrix(kernels_, radix_)),
        fine_(spec.precision) {
    CoreSpec inner = spec;
    inner.length = count_;
    if (radix_ == 1) (inverse_ ? inner.inputs : inner.outputs) = count_ / 2 + 1;
    fft_ = make_core(inner);
    for (Index first = 0; first < stretch_; first += kernels_.lanes) {
      for (Index q = 1; 2 * q < radix_; ++q) {
        fine_.push_number(kernels_, [&](int line) { return root(q * (first + line)); });
      }
    }
  }

  void run(const CoreLines& lines, std::byte* work, int threads, Lookahead& ahead) const override {
    for (Index line = 0; line < lines.count; ++line) {
      auto* from = const_cast<std::byte*>(lines.from) + line * lines.from_stride;
      std::byte* to = lines.to + line * lines.to_stride;
      inverse_ ? move_modes(from, work, threads) : run_level(from, work, threads);
      fft_->run({work, work, blocks(), block_bytes_, block_bytes_}, work + blocks() * block_bytes_,
                threads, ahead);
      inverse_ ? run_level(to, work, threads) : move_modes(to, work, threads);
    }
  }

  Index work_bytes(Index, int threads) const override {
    return blocks() * block_bytes_ + fft_->work_bytes(blocks(), threads);
  }
  bool threaded() const override { return fft_->threaded(); }
  Index legs() const override { return blocks() * fft_->legs(); }
  int sweeps() const override { return 2 + fft_->sweeps(); }

  std::string describe() const override {
    return radix_ > 1 ? concat("real radix ", radix_, ", then ", fft_->describe())
                      : fft_->describe();
  }

 private:
  Index blocks() const { return radix_ / 2 + 1; }
  std::complex<double> root(Index k) const { return inverse_ ? std::conj(roots_[k]) : roots_[k]; }

  void run_level(std::byte* reals, std::byte* work, int threads) const {
    if (radix_ == 1) return move_samples(reals, work, threads);
    const OddLevel level{radix_ / 2, stretch_, block_bytes_, matrix_.data(), fine_.data()};
    const auto run_stretch = [&](Index first) {
      std::array<std::complex<double>, max_odd_radix / 2> coarse;
      for (int q = 0; q < level.pairs; ++q) coarse[q] = root((q + 1) * first);
      const Index at = first * kernels_.real_bytes;
      kernels_.real_level[inverse_ ? 1 : 0].in_line(reals + at, count_ * kernels_.real_bytes,
                                                    work + 2 * at, level, coarse.data());
    };
    const Index whole = count_ / stretch_;
    const Index tasks = std::min<Index>(threads, whole);
    for_each_task(threads, tasks, [&](Index task, int) {
      const Index end = share_start(whole, tasks, task + 1);
      for (Index i = share_start(whole, tasks, task); i < end; ++i) run_stretch(i * stretch_);
    });
    // The last stretch overlaps the one before.
    if (count_ % stretch_ > 0) run_stretch(count_ - stretch_);
  }

  void move_samples(std::byte* line, std::byte* work, int threads) const {
    with_real(kernels_.precision, [&]<class T>(T) {
      auto* reals = reinterpret_cast<T*>(line);
      auto* numbers = reinterpret_cast<std::complex<T>*>(work);
      for_each_range(threads, count_, [&](Index first, Index count) {
        const auto real_part = [](std::complex<T> number) { return number.real(); };
        if (inverse_)
          std::transform(numbers + first, numbers + first + count, reals + first, real_part);
        if (!inverse_) std::copy_n(reals + first, count, numbers + first);
      });
    });
  }

  /// Number k of block q is mode `radix * k + q`, or the conjugate of its mirror image.
  template <bool Inverse, class Number>
  void move_range(Number* modes, Number* numbers, Index first, Index end) const {
    const Index pitch = block_bytes_ / Index{sizeof(Number)};
    const Index radix = radix_;
    for (Index q = 0; q < blocks(); ++q) {
      Number* block = numbers + q * pitch;
      for (Index k = first; k < end; ++k) {
        (Inverse ? block[k] : modes[radix * k + q]) = Inverse ? modes[radix * k + q] : block[k];
      }
      Number* back = block + count_;
      for (Index k = std::max<Index>(first, 1); k < end && (Inverse || q > 0); ++k) {
        if (Inverse) back[-k] = q > 0 ? std::conj(modes[radix * k - q]) : 0;
        if (!Inverse) modes[radix * k - q] = std::conj(back[-k]);
      }
    }
  }

  void move_modes(std::byte* line, std::byte* work, int threads) const {
    with_real(kernels_.precision, [&]<class T>(T) {
      auto* modes = reinterpret_cast<std::complex<T>*>(line);
      auto* numbers = reinterpret_cast<std::complex<T>*>(work);
      // The modes of one step stay in the L1 cache.
      const Index step = 1024 / radix_;
      for_each_range(threads, count_ / 2 + 1, [&](Index first, Index count) {
        for (const Index end = first + count; first < end; first += step) {
          inverse_ ? move_range<true>(modes, numbers, first, std::min(first + step, end))
                   : move_range<false>(modes, numbers, first, std::min(first + step, end));
        }
      });
      if (inverse_) numbers[0] = numbers[0].real() / 2;
      if (!inverse_) modes[0].imag(0);
    });
  }

  const Kernels& kernels_;
  bool inverse_;
  int radix_;
  /// The numbers of a block.
  Index count_;
  Index block_bytes_;
  /// The butterflies that share a coarse twiddle.
  Index stretch_;
  RootTable roots_;
  Reals matrix_;
  Reals fine_;
  std::unique_ptr<CoreFft> fft_;
};

}  // namespace

std::unique_ptr<CoreFft> make_real_line_fft(const CoreSpec& spec, CoreMaker make_core) {
  return std::make_unique<RealLineFft>(spec, make_core);
}

}  // namespace weft::detail::cpu
