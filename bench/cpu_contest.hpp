#pragma once

#include <complex>
#include <functional>
#include <string>
#include <vector>

#include "weft/weft.hpp"

namespace bench {

struct Setup {
  weft::Options options;
  int runs = 7;
  /// FFTW's planning flag. Without a peer, only Weft is timed.
  unsigned fftw_effort = 0;
  bool peer = true;
  bool report = false;
};

/// Medians in milliseconds, of the slowest rank.
struct Outcome {
  double weft = 0;
  double peer = 0;
  double copy = 0;
  double plan = 0;
  /// The larger relative L2 error of the two.
  double error = 0;
};

struct Case {
  std::string name;
  std::function<Outcome(const Setup&)> run;
  /// Whether it counts towards the geometric mean.
  bool main;
  double tolerance;
};

std::vector<Case> all_cases();

using Job = std::function<void()>;

double milliseconds_of(const Job& job);

/// Times the two in turn with a copy of `bytes`. An empty job is left out.
void race(const Job& weft, const Job& peer, std::size_t bytes, int runs, Outcome& outcome);

/// Prints the plan's report, with the stage times of one call, if that was asked for.
void show_report(const Setup& setup, const weft::PlanBase& plan,
                 const std::function<void(const weft::Call&)>& call);

using Value = std::complex<double>;

/// Of the values that `expected` gives for each point, over all ranks.
template <class T, class Expected>
double relative_error(const weft::View<T>& view, const Expected& expected) {
  double sums[2] = {0, 0};
  view.for_each_point([&](const T& value, const weft::Indices& point, weft::Index) {
    const Value right = expected(point);
    sums[0] += std::norm(Value(value) - right);
    sums[1] += std::norm(right);
  });
  MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return std::sqrt(sums[0] / sums[1]);
}

/// The product of (j + 1) / n over the axes.
double ramp(const weft::Indices& shape, const weft::Indices& point);

/// The transform of that ramp, which is a product too.
class RampSpectrum {
 public:
  RampSpectrum(const weft::Indices& shape, bool cosine);
  Value operator()(const weft::Indices& point) const;

 private:
  std::vector<std::vector<Value>> factors_;
};

}  // namespace bench
