// One in-place transform of complex doubles that fill most of a GPU, which all ranks share. It sets
// no workspace limit. Usage: bench_full_gpu [share of the GPU's memory]

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numbers>
#include <random>

#include "weft/device.hpp"
#include "weft/memory.hpp"
#include "weft/plan.hpp"

namespace {

using namespace weft;
using Value = std::complex<double>;

/// The largest error in some thousands of rows, among them that of the point `spike`.
template <class Expected>
double sampled_error(const Value* data, const Layout& layout, const Indices& spike,
                     const Expected& expected) {
  const Box& box = layout.box;
  std::minstd_rand engine(box.lower[0] + box.lower[1] + 1);
  std::vector<Value> row(box.extent(2));
  double error = 0;
  for (int sample = 0; sample < 2000; ++sample) {
    Indices point = box.lower;
    for (const int axis : {0, 1}) point[axis] += static_cast<Index>(engine()) % box.extent(axis);
    if (sample == 0 && box.contains(spike)) point = {spike[0], spike[1], box.lower[2]};
    copy_bytes(row.data(), data + layout.offset(point), row.size() * sizeof(Value));
    for (const Value& value : row) {
      const double off = std::abs(value - expected(point));
      error = std::isnan(off) ? HUGE_VAL : std::max(error, off);
      ++point[2];
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return error;
}

/// A spike becomes a wave, and that the spike again. Any element that goes astray on the way back
/// shows in all of the result, so samples are enough.
bool check(double share) {
  initialize_device(MPI_COMM_WORLD, {.require_device = true});
  const auto total = static_cast<double>(memory_info().total);
  const double points = share * total / sizeof(Value);
  const Index edge = 128 * std::max<Index>(std::lround(std::cbrt(points) / 128), 1);
  const Indices shape{32 * (std::lround(points) / edge / edge / 32 + 1), edge, edge};
  ComplexPlan<double> plan(MPI_COMM_WORLD, shape,
                           {.norm = Norm::backward, .in_place = true, .device = Device::gpu});
  const auto data = plan.make_input();
  const Indices spike{shape[0] - 5, 77, edge - 2};
  if (const Value one = 1; plan.input_layout().box.contains(spike)) {
    copy_bytes(data.data() + plan.input_layout().offset(spike), &one, sizeof one);
  }
  plan.forward_in_place(data);
  const double there = sampled_error(data.data(), plan.output_layout(), spike, [&](const auto& k) {
    double turns = 0;
    for (const int axis : {0, 1, 2}) {
      turns += static_cast<double>(k[axis] * spike[axis] % shape[axis]) /
               static_cast<double>(shape[axis]);
    }
    return std::polar(1.0, -2 * std::numbers::pi * turns);
  });
  plan.backward_in_place(data);
  const auto count = static_cast<double>(shape.product());
  const double back = sampled_error(data.data(), plan.input_layout(), spike,
                                    [&](const auto& point) { return point == spike ? 1.0 : 0.0; });
  const auto before = std::chrono::steady_clock::now();
  plan.forward_in_place(data);
  synchronize();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - before;
  if (const Report report = plan.report(); report.rank == 0) {
    std::printf("%s%.1f%% of the GPU in %.0f ms; largest errors: %.1e there, %.1e back\n",
                report.text().c_str(), 100 * count * sizeof(Value) / total, time.count(), there,
                back);
  }
  return there < 1e-13 && back < 1e-14;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const bool right = check(argc > 1 ? std::strtod(argv[1], nullptr) : 0.8);
  MPI_Finalize();
  return right ? 0 : 1;
}
