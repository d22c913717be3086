#include "cpu_contest.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <numbers>

namespace bench {

using weft::Index;

double milliseconds_of(const Job& job) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  job();
  double seconds = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return 1e3 * seconds;
}

void race(const Job& weft, const Job& peer, std::size_t bytes, int runs, Outcome& outcome) {
  const auto from = weft::allocate(bytes + 1);
  const auto to = weft::allocate(bytes + 1);
  std::memset(from.get(), 1, bytes);
  const Job jobs[] = {weft, peer, [&] { std::memcpy(to.get(), from.get(), bytes); }};
  double* const medians[] = {&outcome.weft, &outcome.peer, &outcome.copy};
  std::vector<double> times[3];
  for (int run = -1; run < runs; ++run) {
    for (int which = 0; which < 3; ++which) {
      // A short job is repeated, so that each of the three is also seen with warm caches.
      double spent = 0;
      while (jobs[which] && spent < 10) {
        const double time = milliseconds_of(jobs[which]);
        if (run >= 0) times[which].push_back(time);
        spent += time + 0.01;
      }
    }
  }
  for (int which = 0; which < 3; ++which) {
    std::sort(times[which].begin(), times[which].end());
    if (jobs[which]) *medians[which] = times[which][times[which].size() / 2];
  }
}

void show_report(const Setup& setup, const weft::PlanBase& plan,
                 const std::function<void(const weft::Call&)>& call) {
  if (!setup.report) return;
  call({});
  call({.time_stages = true});
  const weft::Report report = plan.report();
  if (report.rank == 0) std::puts(report.text().c_str());
}

double ramp(const weft::Indices& shape, const weft::Indices& point) {
  double above = 1;
  double below = 1;
  for (int axis = 0; axis < shape.size(); ++axis) {
    above *= static_cast<double>(point[axis] + 1);
    below *= static_cast<double>(shape[axis]);
  }
  return above / below;
}

RampSpectrum::RampSpectrum(const weft::Indices& shape, bool cosine) {
  for (const Index length : shape) {
    const auto n = static_cast<double>(length);
    std::vector<Value>& factors = factors_.emplace_back(length);
    factors[0] = cosine ? n + 1 : (n + 1) / 2;
    for (Index k = 1; k < length; ++k) {
      if (cosine) {
        const double angle = std::numbers::pi * static_cast<double>(k) / (2 * n);
        factors[k] = k % 2 == 0 ? 0 : -std::cos(angle) / (n * std::pow(std::sin(angle), 2));
      } else {
        const auto frequency = static_cast<double>(2 * k > length ? k - length : k);
        factors[k] = {-0.5, 0.5 / std::tan(std::numbers::pi * frequency / n)};
      }
    }
  }
}

Value RampSpectrum::operator()(const weft::Indices& point) const {
  Value product = 1;
  for (int axis = 0; axis < point.size(); ++axis) product *= factors_[axis][point[axis]];
  return product;
}

}  // namespace bench
