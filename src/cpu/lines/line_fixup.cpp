#include "cpu/lines/line_fixup.hpp"

#include <cstring>

namespace weft::detail::cpu {

void copy_reals(std::byte* to, const std::byte* from, const CopyReals& copy, ElementType precision,
                int threads) {
  with_real(precision, [&]<class T>(T) {
    for_each_range(threads, copy.count, [&](Index first, Index count) {
      T* target = reinterpret_cast<T*>(to) + copy.to[first];
      const T* source = reinterpret_cast<const T*>(from) + copy.from[first];
      const auto factor = static_cast<T>(copy.factor);
      if (copy.from.step == 1 && copy.to.step == 1 && factor == 1) {
        std::memcpy(target, source, count * sizeof(T));
      } else {
        for (Index i = 0; i < count; ++i)
          target[i * copy.to.step] = factor * source[i * copy.from.step];
      }
    });
  });
}

LineFixup::LineFixup(const Fixup& fixup, const Recipe& recipe, const Kernels& kernels)
    : kernels_(kernels), fixup_(fixup), core_(recipe.core), inverse_(recipe.inverse) {
  using Factor = std::complex<double>;
  if (const auto* rotate = std::get_if<Rotate>(&fixup)) {
    factors_.emplace(rotate->count, rotate->period, kernels.precision,
                     FactorSeries::evenly(rotate->angle.first, rotate->angle.step,
                                          [](Factor root) { return root; }));
  } else if (copies()) {
    const auto shape = [inverse = inverse_](Factor root) { return untangle_factor(root, inverse); };
    factors_.emplace(core_ / 2, 2 * core_, kernels.precision, FactorSeries::evenly(1, 1, shape));
  }
}

void LineFixup::untangle(std::byte* to, const std::byte* from, int threads) const {
  with_real(kernels_.precision, [&]<class T>(T) {
    const auto* x = reinterpret_cast<const T*>(from);
    auto* y = reinterpret_cast<T*>(to);
    const T a = inverse_ ? x[0] / 2 : x[0];
    const T b = inverse_ ? x[2 * core_] / 2 : x[1];
    y[0] = a + b;
    y[inverse_ ? 1 : 2 * core_] = a - b;
    if (!inverse_) y[1] = y[2 * core_ + 1] = 0;
  });
  factors_->for_each_stretch(threads, [&](Index first, Index count, const void* factors) {
    kernels_.untangle_line(to, from, factors, core_, first + 1, count);
  });
}

void LineFixup::apply(std::byte* to, const std::byte* from, int threads) const {
  if (const auto* copy = std::get_if<CopyReals>(&fixup_)) {
    copy_reals(to, from, *copy, kernels_.precision, threads);
  } else if (const auto* rotate = std::get_if<Rotate>(&fixup_)) {
    factors_->for_each_stretch(threads, [&](Index first, Index count, const void* factors) {
      const Index at = (rotate->first + first) * 2 * kernels_.real_bytes;
      kernels_.multiply(to + at, from + at, factors, count, rotate->conjugate);
    });
  } else {
    untangle(to, from, threads);
  }
}

}  // namespace weft::detail::cpu
