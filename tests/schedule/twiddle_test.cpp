#include <gtest/gtest.h>

#include <numbers>

#include "cpu/operations/twiddle_work.hpp"
#include "schedule/problem/line_twiddles.hpp"

namespace weft::test {
namespace {

__extension__ using Wide = __int128;

/// Expects exp(2πi `rate` m² / `period`) along a row and across the rows, from `position` on.
void expect_chirp(const detail::Twiddle& twiddle, Index position, Wide rate, Wide period) {
  constexpr Index row = 1 << 20;
  const auto multiply = detail::cpu::twiddle_function({twiddle, {row, 2}});
  for (const int axis : {0, 1}) {
    std::vector<std::complex<double>> values(300, 1);
    const Index index[] = {position / row, position % row};
    multiply({values.data(), 1, values.data(), 1, std::ssize(values), index, 2, axis});
    Wide m = position;
    for (const std::complex<double>& value : values) {
      const long double turns = static_cast<long double>(m * m * rate % period) / period;
      const auto exact = std::polar(1.0L, 2 * std::numbers::pi_v<long double> * turns);
      ASSERT_LT(std::abs(std::complex<long double>(value) - exact), 1e-15);
      m += axis == 0 ? row : 1;
    }
  }
}

TEST(Twiddles, ChirpsKeepTheirDigitsAtATrillionPoints) {
  constexpr Index n = (Index{1} << 40) + 15;
  const detail::ReducedSide end{.count = n, .limit = n};
  expect_chirp(detail::end_twiddles({end, end, n}, true).in, n - 1234567890, -1, 2 * Wide{n});
  // With few results, the spectrum has no aliases.
  const detail::KindReduction sum{end, {.count = 1, .limit = 1}, n, 1};
  const Index length = detail::chirp_length(sum);
  expect_chirp(detail::chirp_twiddle(sum, length), n - 1234567890, n, 2 * Wide{length} * length);
}

}  // namespace
}  // namespace weft::test
