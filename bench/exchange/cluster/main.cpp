// Checks Weft's results and its cost model on many ranks, real or simulated.
// Usage: sim_cluster [SHAPE [GRID...]], such as 256x256x256 64 8x8. A shape is timed on these
// grids, or on the planner's candidates. Without one, every kind of job is checked.

#include <algorithm>
#include <cstdio>
#include <span>
#include <sstream>
#include <stdexcept>

#include "jobs.hpp"

namespace weft::bench {
namespace {

Indices extents_of(std::string text) {
  std::replace(text.begin(), text.end(), 'x', ' ');
  std::istringstream words(text);
  Indices extents;
  for (Index extent = 0; extents.size() < 3 && words >> extent;) extents.push_back(extent);
  if (extents.empty() || !words.eof()) throw std::runtime_error("a shape or grid is like 8x8x8");
  return extents;
}

void run(std::span<char*> words) {
  if (words.empty()) return check_jobs();
  const Indices shape = extents_of(words[0]);
  if (shape.size() != 3) throw std::runtime_error("the shape needs three axes");
  std::vector<Indices> grids;
  for (const char* word : words.subspan(1)) grids.push_back(extents_of(word));
  compare_grids(shape, grids);
}

}  // namespace

int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

void require(bool right, const std::string& job) {
  int wrong = right ? 0 : 1;
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (wrong > 0) throw std::runtime_error(job + " is wrong on " + std::to_string(wrong) + " ranks");
}

}  // namespace weft::bench

int main(int argc, char** argv) {
  using namespace weft::bench;
  MPI_Init(&argc, &argv);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::string failure;
  try {
    run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    failure = error.what();
  }
  if (!failure.empty() && world_rank() == 0) std::fprintf(stderr, "%s\n", failure.c_str());
  MPI_Finalize();
  return failure.empty() ? 0 : 1;
}
