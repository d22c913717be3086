#include "routes.hpp"

namespace weft::test {
namespace {

template <class T>
void expect_values(const View<T>& view, const Field& exact, double factor) {
  int wrong = 0;
  View<const T>(view).for_each_point([&](const T& value, const Indices& point, Index) {
    const Exact found(std::real(value), std::imag(value));
    if (!(std::abs(found - exact[point] * Exact(factor)) < 1e-12 * factor)) ++wrong;
  });
  EXPECT_EQ(wrong, 0) << "with the factor " << factor;
}

constexpr GpuRoute gpu_routes[] = {
    {"ipc", Transport::ipc},
    {"alltoall", Transport::alltoall, 0, true},
    {"p2p", Transport::p2p, 0, true},
    {"pipelined", Transport::pipelined, 0, true},
    {"datatype", Transport::datatype, 0, true},
    {"alltoall_as_mpi_allows", Transport::alltoall},
    {"pipelined_as_mpi_allows", Transport::pipelined},
    {"datatype_as_mpi_allows", Transport::datatype},
    {"ipc_and_mpi", Transport::ipc, 2, true},
    {"ipc_and_nccl", Transport::ipc, 2},
    {"nccl", Transport::nccl},
    {"nccl_pipelined", Transport::nccl_pipelined},
    {"nvshmem", Transport::nvshmem},
    {"nvshmem_and_puts", Transport::nvshmem, 2},
    {"nvshmem_pipelined", Transport::nvshmem_pipelined},
};

INSTANTIATE_TEST_SUITE_P(, OnEachRoute, testing::ValuesIn(gpu_routes),
                         [](const auto& route) { return route.param.name; });

}  // namespace

void OnGpu::SetUp() {
  if (device_count() == 0) GTEST_SKIP() << "no GPU";
  initialize_device(MPI_COMM_WORLD, {.require_device = true});
  MPI_Barrier(MPI_COMM_WORLD);
  live_bytes_ = allocations(Device::gpu).live_bytes;
  if (device_count() >= world_size()) return;
  set_variable("NCCL_HOSTID", "host" + std::to_string(world_rank()));
  set_variable("NCCL_SOCKET_IFNAME", "lo");
  set_variable("NCCL_IB_DISABLE", "1");
  set_variable("NVSHMEM_REMOTE_TRANSPORT", "none");
  set_variable("NVSHMEM_DISABLE_NCCL", "1");
  set_variable("NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME", "lo");
}

void OnGpu::TearDown() {
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_EQ(allocations(Device::gpu).live_bytes, live_bytes_);
}

void OnEachRoute::SetUp() {
  OnGpu::SetUp();
  if (IsSkipped()) return;
  const GpuRoute& route = GetParam();
  if (route.ranks_per_node >= world_size()) GTEST_SKIP() << "needs more ranks";
  if (route.ranks_per_node > 0)
    set_variable("WEFT_RANKS_PER_NODE", std::to_string(route.ranks_per_node));
  if (route.staged) {
    set_variable("WEFT_CUDA_AWARE_MPI", "no");
    // NCCL refuses ranks that share a GPU, which leaves `ipc` with MPI.
    set_variable("NCCL_HOSTID", "");
  }
  const auto all = capabilities(MPI_COMM_WORLD);
  for (const auto& transport : all[0].transports) {
    if (transport.name == route.transport && !transport.obstacle.empty())
      GTEST_SKIP() << transport.obstacle;
  }
}

RealCase::RealCase(const Indices& shape) : field(random_field(shape, false, 1)) {
  std::vector<AxisTransform> axes;
  for (const Index length : shape) axes.push_back({Kind::fft, length});
  axes.back().kind = Kind::rfft;
  spectrum = transform_field(field, axes, Direction::forward);
}

void RealCase::fill(const View<double>& input, double factor) const {
  input.for_each_point([&](double& value, const Indices& point, Index) {
    value = static_cast<double>(field[point].real()) * factor;
  });
}

void RealCase::expect_spectrum(const View<std::complex<double>>& output, double factor) const {
  expect_values(output, spectrum, factor);
}

void RealCase::expect_field(const View<double>& input, double factor) const {
  expect_values(input, field, factor);
}

}  // namespace weft::test
