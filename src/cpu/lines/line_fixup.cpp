#include "cpu/lines/line_fixup.hpp"

#include <cstring>

#include "base/arithmetic.hpp"
#include "cpu/fft/shared_tables.hpp"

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

UntangleFactors::UntangleFactors(const Kernels& kernels, Index half, bool inverse)
    : fine(kernels.precision), last_fine(kernels.precision) {
  const RootTable roots(2 * half);
  const Index pairs = half / 2;
  const auto root = [&](Index k) { return inverse ? std::conj(roots[k]) : roots[k]; };
  for (Index first = 1; first <= pairs && pairs > stretch; first += stretch) {
    coarse.push_back(root(first) * std::complex(0.0, inverse ? 0.5 : -0.5));
  }
  const auto fill = [&](Reals& table, Index count) {
    for (Index start = 0; start < count; start += kernels.lanes) {
      const Index first = std::max<Index>(std::min(start, count - kernels.lanes), 0);
      table.push_number(kernels, [&](int line) {
        const Index i = std::min(first + line, count - 1);
        return coarse.empty() ? untangle_factor(roots[i + 1], inverse) : root(i);
      });
    }
  };
  if (pairs >= stretch) fill(fine, stretch);
  fill(last_fine, pairs % stretch);
}

LineFixup::LineFixup(const Fixup& fixup, const Reduction& reduction, const Kernels& kernels)
    : kernels_(kernels), fixup_(fixup), core_(reduction.core), inverse_(reduction.inverse) {
  using Factor = std::complex<double>;
  if (const auto* rotate = std::get_if<Rotate>(&fixup)) {
    factors_.emplace(rotate->count, rotate->period, kernels.precision,
                     FactorSeries::evenly(rotate->angle.first, rotate->angle.step,
                                          [](Factor root) { return root; }));
  } else if (copies()) {
    untangle_ = shared_tables<UntangleFactors>(kernels, core_, inverse_);
  }
}

void LineFixup::untangle(LineArray to, LineArray from, Index lines, bool followed, int threads,
                         Lookahead& ahead) const {
  with_real(kernels_.precision, [&]<class T>(T) {
    for (Index line = 0; line < lines; ++line) {
      const auto* x = reinterpret_cast<const T*>(from[line]);
      auto* y = reinterpret_cast<T*>(to[line]);
      const T a = inverse_ ? x[0] / 2 : x[0];
      const T b = inverse_ ? x[2 * core_] / 2 : x[1];
      y[0] = a + b;
      y[inverse_ ? 1 : 2 * core_] = a - b;
      if (!inverse_) y[1] = y[2 * core_ + 1] = 0;
    }
  });
  constexpr Index stretch = UntangleFactors::stretch;
  const UntangleFactors& factors = *untangle_;
  // These stores straddle cache lines, and are slow on Intel's cores unless the L1 cache has both.
  constexpr Index short_bytes = 3 << 10;
  const bool leads = !caches().amd && !inverse_ && to.data != from.data &&
                     2 * core_ * kernels_.real_bytes <= short_bytes;
  const Index leading = leads ? lines - (followed ? 0 : 1) : 0;
  for_each_range(threads, core_ / 2, [&](Index start, Index total) {
    Lookahead idle;
    for (Index first = start; first < start + total; first += stretch) {
      const Index count = std::min(stretch, start + total - first);
      kernels_.untangle_lines(
          {from.data, to.data, from.stride, to.stride, lines},
          {core_, first + 1, count, (count == stretch ? factors.fine : factors.last_fine).data(),
           factors.coarse.empty() ? nullptr : &factors.coarse[first / stretch], leading},
          threads == 1 ? ahead : idle);
    }
  });
}

void LineFixup::apply(LineArray to, LineArray from, Index lines, bool followed, int threads,
                      Lookahead& ahead) const {
  if (copies()) return untangle(to, from, lines, followed, threads, ahead);
  for (Index line = 0; line < lines; ++line) {
    if (const auto* copy = std::get_if<CopyReals>(&fixup_)) {
      copy_reals(to[line], from[line], *copy, kernels_.precision, threads);
      continue;
    }
    const auto& rotate = std::get<Rotate>(fixup_);
    factors_->for_each_stretch(threads, [&](Index first, Index count, const void* factors) {
      const Index at = (rotate.first + first) * 2 * kernels_.real_bytes;
      kernels_.multiply(to[line] + at, from[line] + at, factors, count,
                        {.conjugate_after = rotate.conjugate});
    });
  }
}

}  // namespace weft::detail::cpu
