#include "cpu/fft/factoring.hpp"

#include <bit>

#include "base/arithmetic.hpp"

namespace weft::detail::cpu {
namespace {

/// The arithmetic instructions of a butterfly without twiddles, by radix.
constexpr std::array<int, max_radix + 1> arithmetic{
    0, 0,   4, 12,  16, 32, 36, 60,  52,  80, 84, 140, 96, 192, 148, 156, 144,
    0, 196, 0, 208, 0,  0,  0,  252, 352, 0,  0,  0,   0,  0,   0,   372};
/// The loads, stores and addresses of any pass, and what a complex factor adds to them.
constexpr double pass_cost = 6;
constexpr double factor_cost = 6;
/// A line is transformed within itself up to this size, beyond which it would leave the L2 cache.
constexpr Index in_line_bytes = 384 << 10;

/// What it adds that a group does not stay in the L1 cache, or in the L2 cache.
double cache_cost(Index bytes) {
  if (bytes > (2 << 20)) return impossible;
  return bytes > (512 << 10)   ? 50
         : bytes > (256 << 10) ? 30
         : bytes > (16 << 10)  ? 14
         : bytes > (8 << 10)   ? 4
                               : 0;
}

/// What `compute` gives for these kernels and this key. Each caller has a table on each thread,
/// since the searches of one plan, and of the next, meet the same lengths again and again.
template <class Compute>
auto remembered(const Kernels& kernels, Index key, const Compute& compute) {
  struct Entry {
    const Kernels* kernels = nullptr;
    Index key = 0;
    decltype(compute()) value{};
  };
  thread_local std::array<Entry, 251> table;
  Entry& entry = table[static_cast<std::size_t>(key) % table.size()];
  if (entry.kernels != &kernels || entry.key != key) entry = {&kernels, key, compute()};
  return entry.value;
}

/// The length with few odd factors, from `least` on, for which `cost_of` times the length is
/// lowest.
template <class Cost>
Index cheapest_length(Index least, const Cost& cost_of) {
  Index best = static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(least)));
  double best_cost = static_cast<double>(best) * cost_of(best);
  for (Index candidate : {3, 5, 7, 9, 15, 25, 27, 35, 45}) {
    while (candidate < least) candidate *= 2;
    const double cost =
        candidate < best ? static_cast<double>(candidate) * cost_of(candidate) : impossible;
    if (cost < best_cost) {
      best = candidate;
      best_cost = cost;
    }
  }
  return best;
}

/// Blocks have at least `least` numbers, and `cost_of` gives the cost of their FFT.
template <class Cost>
RealFactoring cheapest_real_level(Index length, Index least, double without, const Cost& cost_of) {
  RealFactoring best{1, without + pass_cost / 2};
  for (int radix = 3; radix <= max_odd_radix && length / radix >= least; radix += 2) {
    if (length % radix != 0) continue;
    constexpr double loop = 30;
    const double level = 0.7 * radix + pass_cost + factor_cost / 2 + loop / radix;
    const double cost = level + cost_of(length / radix) * (radix + 1) / (2 * radix);
    if (cost < best.cost) best = {radix, cost};
  }
  return best;
}

}  // namespace

Index rough_part(Index length) {
  for (const Index prime : {2, 3, 5, 7, 11, 13}) {
    while (length % prime == 0) length /= prime;
  }
  return length;
}

int small_prime_factor(Index length) {
  if (suits_rader(length)) return 1;
  for (const int prime : {17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61}) {
    if (length % prime == 0 && length / prime % prime != 0) return prime;
  }
  return 1;
}

bool suits_rader(Index length) {
  return length > 1 && rough_part(length - 1) == 1 && balanced_factor(length) == 1;
}

double Factoring::level_cost(int radix, Index rest) const {
  constexpr int loop = 14;
  // The many constants of radix 25 want registers too.
  const int others = radix == 25 ? 20 : 4;
  const int spills = 3 * std::max(2 * radix + others - kernels_.registers, 0);
  const double twiddles = needs_twiddles(radix, rest) ? factor_cost * (radix - 1) : 0;
  return pass_cost + (arithmetic[radix] + loop + spills + twiddles) / radix;
}

Factoring::Choice Factoring::best_level(Index length, int largest) {
  if (length == 1) return {1, 0};
  const Index key = length * max_radix + largest - 1;
  return remembered(kernels_, key, [&] { return search_level(length, largest, largest); });
}

Factoring::Choice Factoring::search_level(Index length, int largest_here, int largest) {
  Choice best{1, impossible};
  for (int radix = 2; radix <= std::min<Index>(max_radix, length); ++radix) {
    if (kernels_.radix[radix].in_tile == nullptr || length % radix != 0) continue;
    if (radix > largest_here && balanced_factor(radix) > 1) continue;
    if (radix > max_twiddled_radix && radix < length) continue;
    const Index rest = length / radix;
    const double cost = level_cost(radix, rest) + best_level(rest, largest).cost;
    if (cost < best.cost) best = {radix, cost};
  }
  return best;
}

std::vector<int> Factoring::radices(Index length, bool scaled, int largest) {
  std::vector<int> radices;
  for (length /= rough_part(length); length > 1; length /= radices.back()) {
    const Choice level = scaled && radices.empty()
                             ? search_level(length, std::min(largest, max_twiddled_radix), largest)
                             : best_level(length, largest);
    radices.push_back(level.radix);
  }
  return radices;
}

Index Factoring::lane_convolution(Index length) {
  return cheapest_length(2 * length - 1,
                         [&](Index padded) { return best_level(padded).cost + pass_cost; });
}

double Factoring::rough_cost(Index length) {
  constexpr double product = pass_cost + factor_cost;
  if (const int prime = small_prime_factor(length); prime > 1) {
    return 1.2 * prime + 2 * pass_cost + (length > prime ? rough_cost(length / prime) : 0);
  }
  if (suits_rader(length)) return 2 * best_level(length - 1).cost + product;
  const Index padded = lane_convolution(length);
  const double convolution = 2 * best_level(padded).cost + product + pass_cost / 2;
  return convolution * static_cast<double>(padded) / static_cast<double>(length) + 2 * product;
}

double Factoring::lane_cost(Index length) {
  return remembered(kernels_, length, [&] { return count_lane_cost(length); });
}

double Factoring::count_lane_cost(Index length) {
  const Index rough = rough_part(length);
  Index convolved = rough;
  while (small_prime_factor(convolved) > 1) convolved /= small_prime_factor(convolved);
  const Index numbers = convolved == 1 || suits_rader(convolved) ? length : 2 * length;
  const double cache = cache_cost(std::min<Index>(numbers, 1 << 20) *
                                  std::max(kernels_.number_bytes(), cache_line / 2));
  if (cache == impossible) return impossible;
  return cache + best_level(length / rough).cost +
         (rough > 1 ? rough_cost(rough) + 2 * pass_cost : 0);
}

double Factoring::transfer_cost() const {
  return pass_cost + 2 * std::bit_width(static_cast<unsigned>(kernels_.lanes));
}

double Factoring::waste(Index lines) const {
  return static_cast<double>(round_up(lines, kernels_.lanes)) / static_cast<double>(lines);
}

double Factoring::in_line_cost(Index length, int columns) {
  const Index rows = length / columns;
  if (length % columns != 0 || rows < columns || rows * kernels_.number_bytes() > in_line_bytes) {
    return impossible;
  }
  const double transpose = transfer_cost() + factor_cost + (columns < kernels_.lanes ? 1 : 0);
  const double finish = transpose + static_cast<double>(arithmetic[columns]) / columns;
  return lane_cost(rows) +
         finish * static_cast<double>(round_up(rows, columns)) / static_cast<double>(rows);
}

double Factoring::line_pair_cost(Index length) {
  return kernels_.finish_line_pairs != nullptr ? in_line_cost(length, kernels_.lanes / 2)
                                               : impossible;
}

LineFactoring Factoring::matrix(Index length) {
  const int lanes = kernels_.lanes;
  const double cost = kernels_.finish_lines != nullptr ? in_line_cost(length, lanes) : impossible;
  if (cost == impossible) return four_step(length);
  return {LineFactoring::Method::in_line, length / lanes, cost};
}

LineFactoring Factoring::four_step(Index length) {
  return remembered(kernels_, length, [&] { return search_four_step(length); });
}

LineFactoring Factoring::search_four_step(Index length) {
  using Method = LineFactoring::Method;
  const int lanes = kernels_.lanes;
  const Index element_bytes = 2 * kernels_.real_bytes;
  const Index bytes = length * element_bytes;
  const double transpose = transfer_cost() + factor_cost;
  LineFactoring best;
  const auto consider = [&](Index rows, Index columns) {
    constexpr double calls = 1500;
    // Rows that start within a cache line are slower to write, and cannot be streamed.
    const double ragged =
        rows * element_bytes % cache_line != 0 ? (bytes > in_line_bytes ? 20 : 4) : 0;
    const double cost = (lane_cost(rows) + transpose * waste(rows)) * waste(columns) +
                        (lane_cost(columns) + ragged) * waste(rows) +
                        cache_cost(std::min(bytes, in_line_bytes)) +
                        calls * lanes / static_cast<double>(length);
    if (cost < best.cost) best = {Method::four_step, rows, cost};
  };
  const Index middle = balanced_factor(length);
  for (Index factor = middle; factor >= std::max<Index>({lanes, 2, middle / 8}); --factor) {
    if (length % factor != 0) continue;
    consider(factor, length / factor);
    consider(length / factor, factor);
  }
  // No cache holds a group of such a long line, but there is no better way.
  if (best.cost == impossible && middle >= 1024 && rough_part(length) == 1) {
    return {Method::four_step, middle, 2 * best_level(middle).cost + 100};
  }
  return best;
}

ConvolutionShape Factoring::convolution(Index least) {
  constexpr double product = 2 * pass_cost + factor_cost;
  const Index element_bytes = 2 * kernels_.real_bytes;
  least = std::max<Index>({least, kernels_.lanes * kernels_.lanes, 4});
  const auto row_cost = [&](Index size) { return 2 * matrix(size).cost + product; };
  if (least * element_bytes <= in_line_bytes * 2 / 3) {
    const Index columns = cheapest_length(least, row_cost);
    return {1, columns, row_cost(columns)};
  }
  constexpr Index most_rows = 256;
  const Index columns = std::max(
      (16 << 10) / element_bytes,
      static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(ceil_div(least, most_rows)))));
  const double along_rows = row_cost(columns) + 2 * product;
  const auto cost = [&](Index rows) {
    return along_rows + 2 * (lane_cost(rows) + cache_cost(in_line_bytes));
  };
  const Index rows = cheapest_length(ceil_div(least, columns), cost);
  return {rows, columns, cost(rows)};
}

LineFactoring Factoring::line(Index length, Index terms) {
  const LineFactoring direct = matrix(length);
  if (rough_part(length) == 1) return direct;
  const ConvolutionShape shape = convolution((terms > 0 ? terms : 2 * length) - 1);
  const double cost = (shape.cost + pass_cost / 2) * static_cast<double>(shape.points()) /
                          static_cast<double>(length) +
                      2 * (2 * pass_cost + factor_cost);
  return cost < direct.cost ? LineFactoring{LineFactoring::Method::bluestein, shape.points(), cost}
                            : direct;
}

RealFactoring Factoring::real_lanes(Index length) {
  return cheapest_real_level(length, 1, lane_cost(length),
                             [&](Index count) { return lane_cost(count); });
}

RealFactoring Factoring::real_line(Index length) {
  return cheapest_real_level(length, kernels_.lanes, line(length, length + length / 2 + 1).cost,
                             [&](Index count) { return line(count).cost; });
}

}  // namespace weft::detail::cpu
