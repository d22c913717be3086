#include <array>
#include <cstdio>
#include <utility>

#include "jobs.hpp"
#include "weft/halo.hpp"
#include "weft/redistribution.hpp"
#include "weft/sparse.hpp"

namespace weft::bench {
namespace {

/// The squarest grid of the world.
Indices grid_of(int dimensions) {
  std::array<int, 3> extents{};
  MPI_Dims_create(world_size(), dimensions, extents.data());
  return {extents.begin(), extents.begin() + dimensions};
}

void passed(const std::string& job, const std::string& method, const std::string& details) {
  if (world_rank() == 0)
    std::printf("%-28s %-10s %s\n", job.c_str(), method.c_str(), details.c_str());
}

std::string peers_text(const Report& report) {
  return "right, " + std::to_string(report.programs[0].peers) + " peers";
}

void check_transform(const Indices& shape, const Indices& grid, Transport transport) {
  const Outcome outcome = transform_ramp(shape, {.grid = grid, .transport = transport}, 1);
  std::array<char, 64> figures{};
  std::snprintf(figures.data(), figures.size(), ", error %.1e", outcome.error);
  passed(to_string(shape) + " on " + to_string(grid), name_of(transport),
         peers_text(outcome.report) + figures.data());
}

/// Each point holds its row-major index, and so do its periodic images.
auto index_in(const Indices& shape) {
  return [shape](Index i, Index j, Index k) {
    const auto wrapped = [&](Index at, int axis) { return (at + shape[axis]) % shape[axis]; };
    return (wrapped(i, 0) * shape[1] + wrapped(j, 1)) * shape[2] + wrapped(k, 2);
  };
}

void require_indices(const View<Index>& array, const Indices& shape, const std::string& job) {
  const auto index = index_in(shape);
  bool right = true;
  array.for_each([&](Index value, Index i, Index j, Index k) { right &= value == index(i, j, k); });
  require(right, job);
}

/// From bricks, dealt out in reverse, to pencils in another memory order.
void check_redistribution(const Indices& shape, Transport transport) {
  const Box brick = split_box(shape, grid_of(3), world_size() - 1 - world_rank());
  TypedRedistribution<Index> plan(MPI_COMM_WORLD, Box::of_shape(shape), {.box = brick},
                                  pencil(shape, grid_of(2), 0, world_rank(), true),
                                  {.transport = transport});
  const auto bricks = plan.make_input();
  const auto pencils = plan.make_output();
  bricks.fill(index_in(shape));
  plan.forward(bricks, pencils);
  require_indices(pencils, shape, "the redistribution");
  passed("bricks to pencils", name_of(transport), peers_text(plan.report()));
}

void check_halo(const Indices& shape, Transport transport) {
  TypedHalo<Index> halo(MPI_COMM_WORLD, Box::of_shape(shape),
                        {.box = split_box(shape, grid_of(3), world_rank())}, {{2}, {0, 1, 2}},
                        {.transport = transport});
  const auto array = halo.make_array();
  halo.interior(array).fill(index_in(shape));
  halo.fill(array);
  require_indices(array, shape, "the halo");
  passed("periodic halo", name_of(transport), peers_text(halo.report()));
}

/// Each rank sends its number to those at some distances ahead.
void check_sparse(SparseAlgorithm algorithm, const char* name) {
  const int ranks = world_size();
  std::vector<std::pair<int, int>> sent;
  std::vector<int> expected;
  for (int distance = 1; distance < ranks; distance *= 3) {
    sent.emplace_back((world_rank() + distance) % ranks, world_rank());
    expected.push_back((world_rank() + ranks - distance) % ranks);
  }
  std::sort(expected.begin(), expected.end());
  std::vector<int> received;
  SparseAlltoall(MPI_COMM_WORLD, algorithm).exchange(sent, received);
  require(received == expected, "the sparse all-to-all");
  passed("sparse all-to-all", name, "right, " + std::to_string(sent.size()) + " peers");
}

}  // namespace

void check_jobs() {
  const Index ranks = world_size();
  const Indices uneven{100, 90, 70};
  for (const Transport transport : {Transport::shared, Transport::p2p, Transport::pipelined,
                                    Transport::datatype, Transport::alltoall}) {
    check_transform(uneven, grid_of(2), transport);
  }
  for (const Transport transport : {Transport::shared, Transport::datatype}) {
    check_transform({ranks, 48, 6}, {ranks}, transport);
    check_redistribution(uneven, transport);
  }
  check_halo(uneven, Transport::shared);
  check_sparse(SparseAlgorithm::nbx, "nbx");
  check_sparse(SparseAlgorithm::pcx, "pcx");
  check_sparse(SparseAlgorithm::rsx, "rsx");
}

}  // namespace weft::bench
