#include "cpu/fft/factor_series.hpp"

#include <cstring>

namespace weft::detail::cpu {

FactorSeries::FactorSeries(Index count, Index period, ElementType precision, Generator generator)
    : count_(count),
      precision_(precision),
      roots_(period),
      generator_(std::move(generator)),
      kept_(precision) {
  if (count > most_kept) return;
  std::vector<std::complex<double>> terms(count);
  generator_(roots_, 0, count, terms.data());
  for (const std::complex<double> term : terms) kept_.push_back(term);
}

void FactorSeries::generate(Index first, Index count, void* terms) const {
  auto* wide = static_cast<std::complex<double>*>(terms);
  generator_(roots_, first, count, wide);
  if (precision_ == ElementType::float64) return;
  for (Index i = 0; i < count; ++i) {
    const std::complex<float> narrow(wide[i]);
    std::memcpy(static_cast<std::byte*>(terms) + i * sizeof(narrow), &narrow, sizeof(narrow));
  }
}

}  // namespace weft::detail::cpu
