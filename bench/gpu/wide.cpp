#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <random>

#include "../record.hpp"
#include "case.hpp"

namespace bench {
namespace {

constexpr Index largest_array = Index{1} << 29;
constexpr Index batch_points = Index{1} << 26;

Index largest_factor(Index length) {
  Index factor = 2;
  while (factor * factor <= length) {
    if (length % factor == 0) {
      length /= factor;
    } else {
      ++factor;
    }
  }
  return length;
}

/// Draws lengths evenly on a logarithmic scale, the same on every platform.
class Lengths {
 public:
  explicit Lengths(Index seed) : random_(seed) {}

  Index between(Index least, Index most) {
    const double share = static_cast<double>(random_() >> 11) * 0x1p-53;
    const double ratio = static_cast<double>(most) / static_cast<double>(least);
    return std::lround(static_cast<double>(least) * std::pow(ratio, share));
  }

  /// An even length without a factor above 7. Every second one is a power of two, if there is one.
  Index friendly(Index least, Index most) {
    const Index near = between(least, most);
    const Index power = Index{1} << std::lround(std::log2(near));
    if (random_() % 2 == 0 && power >= least && power <= most) return power;
    Index length = near + near % 2;
    while (largest_factor(length) > 7) length += 2;
    return length;
  }

  /// A prime above 13 or, every second time, any length with such a factor.
  Index awkward(Index least, Index most) {
    const bool prime = random_() % 2 == 0;
    Index length = between(least, most);
    while (largest_factor(length) < (prime ? length : 17)) ++length;
    return length;
  }

 private:
  std::mt19937_64 random_;
};

struct Family {
  const char* name;
  int count;
  /// Of the family's shapes, the `number`-th.
  std::function<Problem(Lengths& draw, int number)> problem;
};

Problem batch_of(Index length) { return {{length}, std::max<Index>(batch_points / length, 1)}; }

Problem box_of(Lengths& draw, int dimensions, Index least, Index most, bool equal) {
  for (;;) {
    weft::Indices shape{draw.friendly(least, most)};
    while (shape.size() < dimensions)
      shape.push_back(equal ? shape[0] : draw.friendly(least, most));
    if (shape.product() <= largest_array) return {shape};
  }
}

Problem with_large_prime(Lengths& draw, int number) {
  if (number == 0) return batch_of(draw.awkward(17, 300));
  if (number == 1) return batch_of(draw.awkward(300, 30000));
  if (number == 2) return {{draw.awkward(100000, 4000000)}};
  if (number == 3) return {{draw.awkward(500, 4000), draw.awkward(500, 4000)}};
  return {{draw.awkward(60, 400), draw.awkward(60, 400), draw.awkward(60, 400)}};
}

std::vector<Family> families() {
  return {{"3-D, 32 to 160 a side", 5,
           [](Lengths& draw, int n) { return box_of(draw, 3, 32, 160, n % 2 == 0); }},
          {"3-D, 200 and up", 5,
           [](Lengths& draw, int n) { return box_of(draw, 3, 200, 1024, n % 2 == 0); }},
          {"2-D", 6,
           [](Lengths& draw, int n) { return box_of(draw, 2, 256 << n, 1024 << n, n % 2 == 0); }},
          {"batches of lines", 5,
           [](Lengths& draw, int n) { return batch_of(draw.friendly(8 << 3 * n, 64 << 3 * n)); }},
          {"one line", 4,
           [](Lengths& draw, int) { return Problem{{draw.friendly(1 << 20, 1 << 26)}}; }},
          {"a prime factor above 13", 5, with_large_prime}};
}

void summarise(const char* name, const std::vector<double>& speeds) {
  double logarithms = 0;
  for (const double speed : speeds) logarithms += std::log(speed);
  std::printf("%s: geometric mean %.3f, worst %.2f, %td of %zu lost\n", name,
              std::exp(logarithms / static_cast<double>(speeds.size())), std::ranges::min(speeds),
              std::ranges::count_if(speeds, [](double speed) { return speed < 1; }), speeds.size());
}

/// Prints one row, and gives cuFFT's time over Weft's.
double compare(const std::string& suite, const Problem& problem, const std::string& family = "") {
  const Case data(problem);
  weft::Plan plan = problem.make_plan();
  const double difference = data.check(plan);
  const std::vector<double> times =
      time_graphs({[&] { data.copy(); }, [&] { data.run_cufft(); }, [&] { data.run(plan); }});
  std::printf("%-48s %9.4f %9.4f %9.4f %7.2f %6.2f %10.1e\n", problem.name().c_str(), times[0],
              times[1], times[2], times[2] / times[0], times[1] / times[2], difference);
  record(suite, problem.name() + (family.empty() ? "" : " (" + family + ")"),
         {{"Weft", times[2]}, {"cuFFT", times[1]}, {"copy", times[0]}}, difference);
  return times[1] / times[2];
}

void print_head(const char* title) {
  std::printf("%s: times in ms, and speed relative to cuFFT\n%58s %9s %9s %7s %6s %10s\n", title,
              "copy", "cuFFT", "Weft", "copies", "speed", "difference");
}

}  // namespace

void run_wide(Index seed) {
  print_head(("Shapes from seed " + std::to_string(seed)).c_str());
  Lengths draw(seed);
  std::vector<double> all;
  for (const Family& family : families()) {
    std::vector<double> speeds;
    for (int number = 0; number < family.count; ++number) {
      const Problem drawn = family.problem(draw, number);
      const Kind in_double = number % 2 == 0 ? Kind::complex : Kind::complex_inverse;
      for (const auto& [kind, single] : {std::pair(Kind::complex, true),
                                         {in_double, false},
                                         {Kind::real, true},
                                         {Kind::real_inverse, true}}) {
        speeds.push_back(
            compare("gpu-wide", {drawn.shape, drawn.batch, kind, single}, family.name));
      }
    }
    summarise(family.name, speeds);
    all.insert(all.end(), speeds.begin(), speeds.end());
  }
  summarise("all", all);
}

void run_transforms(const std::vector<Index>& sizes) {
  print_head("Cubes");
  std::vector<double> forward;
  std::vector<double> inverse;
  for (const Index n : sizes) {
    for (const bool single : {true, false}) {
      for (const Kind kind : {Kind::complex, Kind::real}) {
        forward.push_back(compare("gpu", {{n, n, n}, 1, kind, single}));
      }
      inverse.push_back(compare("gpu-inverse", {{n, n, n}, 1, Kind::real_inverse, single}));
    }
  }
  summarise("forward", forward);
  summarise("real inverse", inverse);
}

}  // namespace bench
