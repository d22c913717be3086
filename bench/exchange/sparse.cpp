// Every rank sends to a few others, which do not know that. The three sparse algorithms run beside
// MPI_Alltoall of the counts plus MPI_Alltoallv. Usage: bench_sparse [peers]

#include "weft/sparse.hpp"

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <numeric>

#include "../race.hpp"

namespace {

using namespace weft;

void dense_exchange(const std::vector<double>& sent, const std::vector<int>& counts,
                    std::vector<double>& received) {
  std::vector<int> incoming(counts.size());
  MPI_Alltoall(counts.data(), 1, MPI_INT, incoming.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::vector<int> starts(counts.size());
  std::vector<int> places(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::exclusive_scan(incoming.begin(), incoming.end(), places.begin(), 0);
  received.resize(places.back() + incoming.back());
  MPI_Alltoallv(sent.data(), counts.data(), starts.data(), MPI_DOUBLE, received.data(),
                incoming.data(), places.data(), MPI_DOUBLE, MPI_COMM_WORLD);
}

void compare(int length, int peers, int rank, int ranks) {
  std::vector<int> counts(ranks);
  for (int step = 1; step <= peers; ++step) counts[(rank + step) % ranks] = length;
  const std::vector<double> sent(static_cast<std::size_t>(peers) * length, rank);
  std::vector<double> received;
  std::vector<bench::Contender> contenders{
      {"Alltoall + Alltoallv", [&] { dense_exchange(sent, counts, received); }}};
  std::deque<SparseAlltoall> sparse;
  for (const auto& [name, algorithm] : {std::pair{"NBX", SparseAlgorithm::nbx},
                                        {"PCX", SparseAlgorithm::pcx},
                                        {"RSX", SparseAlgorithm::rsx}}) {
    auto& alltoall = sparse.emplace_back(MPI_COMM_WORLD, algorithm);
    contenders.push_back(
        {name, [&] { alltoall.exchange(Outbox::of_counts(sent, counts), received); }});
  }
  dense_exchange(sent, counts, received);
  const std::vector<double> expected = received;
  for (const bench::Contender& contender : contenders) {
    received.clear();
    contender.run();
    if (received != expected) MPI_Abort(MPI_COMM_WORLD, 1);
  }
  bench::race(contenders, 7, length > 10000 ? 20 : 200);
  if (rank != 0) return;
  std::printf("%8zu bytes:", length * sizeof(double));
  for (const bench::Contender& contender : contenders) {
    std::printf("  %s %.1f us", contender.name.c_str(), 1e3 * contender.milliseconds);
  }
  std::puts("");
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const auto peers = static_cast<int>(
      std::clamp(argc > 1 ? std::strtol(argv[1], nullptr, 10) : 4, 0L, ranks - 1L));
  if (rank == 0) std::printf("%d ranks, each sending to %d\n", ranks, peers);
  for (const int length : {8, 1024, 131072}) compare(length, peers, rank, ranks);
  MPI_Finalize();
}
