#pragma once

#include <functional>

#include "base/roots.hpp"
#include "cpu/memory/reals.hpp"
#include "cpu/stage/threads.hpp"

namespace weft::detail::cpu {

/// Complex factors along a line. A short series is kept, and a long one is made as it is needed.
class FactorSeries {
 public:
  /// Gives `count` terms from `first` on.
  using Generator = std::function<void(const RootTable& roots, Index first, Index count,
                                       std::complex<double>* terms)>;

  FactorSeries(Index count, Index period, ElementType precision, Generator generator);

  /// Term i is `unit_root(first + i * step, period)`, passed through `shape`.
  template <class Shape>
  static Generator evenly(Index first, Index step, Shape shape) {
    return [=](const RootTable& roots, Index from, Index count, std::complex<double>* terms) {
      const Index advance = step % roots.period();
      Index angle = (first + roots.product(from, step)) % roots.period();
      for (Index i = 0; i < count; ++i, angle = roots.sum(angle, advance)) {
        terms[i] = shape(roots[angle]);
      }
    };
  }

  /// Calls `visit(first, count, factors)` for stretches that cover the series.
  template <class Visit>
  void for_each_stretch(int threads, const Visit& visit) const {
    if (count_ <= most_kept) return visit(Index{0}, count_, kept_.data());
    for_each_task(threads, (count_ + stretch - 1) / stretch, [&](Index task, int) {
      alignas(std::complex<double>) std::byte terms[stretch * sizeof(std::complex<double>)];
      const Index count = std::min(stretch, count_ - task * stretch);
      generate(task * stretch, count, terms);
      visit(task * stretch, count, terms);
    });
  }

 private:
  static constexpr Index most_kept = 1 << 16;
  static constexpr Index stretch = 512;

  void generate(Index first, Index count, void* terms) const;

  Index count_;
  ElementType precision_;
  RootTable roots_;
  Generator generator_;
  Reals kept_;
};

}  // namespace weft::detail::cpu
