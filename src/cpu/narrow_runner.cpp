#include "cpu/narrow_runner.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

#include "cpu/stage/threads.hpp"
#include "program/narrow_form.hpp"

namespace weft::detail::cpu {
namespace {

constexpr Index blocks_per_task = 64;

/// A normal number that no magnitude exceeds, or NaN. The upper halves of the bits are compared as
/// integers, which vectorises and lets no NaN slip through.
template <class Real>
Real bound_of(const Real* values, Index count) {
  using Bits = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;
  constexpr int shift = 8 * sizeof(Real) - 32;
  const auto upper = [](Real value) {
    return static_cast<std::int32_t>(std::bit_cast<Bits>(value) >> shift) & 0x7fffffff;
  };
  std::int32_t most = upper(std::numeric_limits<Real>::min());
#pragma omp simd reduction(max : most)
  for (Index i = 0; i < count; ++i) most = std::max(most, upper(values[i]));
  if (most > upper(std::numeric_limits<Real>::max())) return std::numeric_limits<Real>::quiet_NaN();
  return std::bit_cast<Real>(((static_cast<Bits>(most) + 1) << shift) - 1);
}

template <class Real, class Narrow>
void narrow_block(std::byte* wide, std::byte* block, Index count) {
  const auto* values = reinterpret_cast<const Real*>(wide);
  auto* fractions = reinterpret_cast<Narrow*>(block + sizeof(double));
  const Real bound = bound_of(values, count);
  *reinterpret_cast<double*>(block) = bound;
  if (std::isnan(bound)) return void(std::fill_n(fractions, count, 0));
  const Real factor = 1 / bound;
#pragma omp simd
  for (Index i = 0; i < count; ++i) {
    const auto fraction = static_cast<float>(values[i] * factor);
    if constexpr (std::is_integral_v<Narrow>) {
      // The sum has the rounded integer in its low bits.
      fractions[i] = static_cast<Narrow>(std::bit_cast<std::int32_t>(fraction * 32767 + 0x1.8p23F));
    } else {
      fractions[i] = fraction;
    }
  }
}

template <class Real, class Narrow>
void widen_block(std::byte* wide, std::byte* block, Index count) {
  auto* values = reinterpret_cast<Real*>(wide);
  const auto* fractions = reinterpret_cast<const Narrow*>(block + sizeof(double));
  const auto bound = static_cast<Real>(*reinterpret_cast<const double*>(block));
  constexpr Real unit = std::is_integral_v<Narrow> ? Real{1} / 32767 : 1;
#pragma omp simd
  for (Index i = 0; i < count; ++i) values[i] = static_cast<Real>(fractions[i]) * unit * bound;
}

class NarrowRunner final : public Runner {
 public:
  NarrowRunner(const Stage& stage, Conversion conversion, const RunnerSettings& settings)
      : stage_(stage),
        conversion_(conversion),
        real_bytes_(static_cast<Index>(size_of(real_type(stage.element.type)))),
        threads_(threads_for(bytes_read(stage), settings.threads)) {
    if (conversion.narrow_bytes == sizeof(float)) {
      choose<double, float>();
    } else if (real_bytes_ == sizeof(double)) {
      choose<double, std::int16_t>();
    } else {
      choose<float, std::int16_t>();
    }
    start_threads(threads_, settings.threads);
  }

  void run(const Addresses& addresses) override {
    for (const Move& move : stage_.moves) {
      const NarrowForm form(move.from.box, stage_.element, conversion_.narrow_bytes);
      std::byte* wide = addresses.locate(conversion_.widens ? move.to : move.from);
      std::byte* narrow = addresses.locate(conversion_.widens ? move.from : move.to);
      const Index blocks = form.entries * form.blocks;
      for_each_task(threads_, ceil_div(blocks, blocks_per_task), [&](Index task, int) {
        const Index end = std::min(blocks, (task + 1) * blocks_per_task);
        for (Index number = task * blocks_per_task; number < end; ++number) {
          const Index entry = number / form.blocks;
          const Index block = number % form.blocks;
          const Index first = block * NarrowForm::block_reals;
          convert_(wide + (entry * form.reals + first) * real_bytes_,
                   narrow + entry * form.entry_bytes + block * form.block_bytes,
                   std::min(NarrowForm::block_reals, form.reals - first));
        }
      });
    }
  }

  std::size_t scratch_bytes() const override { return 0; }
  std::string describe() const override {
    return concat("blocks of ", NarrowForm::block_reals, " reals");
  }

 private:
  template <class Real, class Narrow>
  void choose() {
    convert_ = conversion_.widens ? widen_block<Real, Narrow> : narrow_block<Real, Narrow>;
  }

  Stage stage_;
  Conversion conversion_;
  Index real_bytes_;
  int threads_;
  void (*convert_)(std::byte* wide, std::byte* block, Index count) = nullptr;
};

}  // namespace

std::unique_ptr<Runner> make_narrow_runner(const Stage& stage, Conversion conversion,
                                           const RunnerSettings& settings) {
  return std::make_unique<NarrowRunner>(stage, conversion, settings);
}

}  // namespace weft::detail::cpu
