#include "schedule/decomposition/cost_model.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace weft::detail {
namespace {

// In nanoseconds for a point: to transform it along an axis, to read and write it, and to send it
// over a transfer of 100 Gbit/s that the ranks of a node share.
constexpr double axis_time = 3;
constexpr double sweep_time = 2;
constexpr double link_time = 20;
/// For a send and its receive.
constexpr double message_time = 1000;

/// Rank 0 stands for all, since it has the largest boxes.
double stage_time(const Problem& problem, const Phase& phase, AxisSet done) {
  const AxisSet axes = set_of(phase.axes);
  const double points = std::max(phase.distribution.largest(extents_after(problem, done)),
                                 phase.distribution.largest(extents_after(problem, done | axes)));
  // The planes of the last two axes are contiguous, and take one sweep for both.
  const int last = problem.dimensions() - 1;
  const int sweeps = std::max(phase.axes.size() - (axes[last] && axes[last - 1] ? 1 : 0), 1);
  return points * (phase.axes.size() * axis_time + sweeps * sweep_time);
}

/// The time for what a node's first rank holds in `own` and other nodes hold in `other`.
double network_time(const Distribution& own, const Distribution& other, const Indices& extents,
                    int node) {
  const int first = node * model_node_ranks;
  const Box box = own.box(first, extents);
  if (box.empty()) return 0;
  Index peers = 1;
  for (const Split& split : other.splits) {
    peers *= split.part_with(extents, box.upper[split.axis] - 1) -
             split.part_with(extents, box.lower[split.axis]) + 1;
  }
  Index points = box.count();
  for (int rank = first; rank < first + model_node_ranks; ++rank) {
    const Index near = intersect(box, other.box(rank, extents)).count();
    points -= near;
    if (near > 0) --peers;
  }
  return static_cast<double>(points) * link_time +
         static_cast<double>(peers) * static_cast<double>(extents[0]) * message_time;
}

/// The slowest node decides. A few are enough to find one that straddles two rows of a grid.
double exchange_time(const Distribution& from, const Distribution& to, const Indices& extents) {
  constexpr int sampled_nodes = 4;
  double time = 0;
  for (int node = 0; node < sampled_nodes; ++node) {
    time = std::max(
        {time, network_time(from, to, extents, node), network_time(to, from, extents, node)});
  }
  return time;
}

}  // namespace

double estimated_nanoseconds(const Problem& problem, const Decomposition& decomposition) {
  double time = 0;
  AxisSet done;
  const Distribution* previous = nullptr;
  for (const Phase& phase : decomposition.phases) {
    if (previous != nullptr) {
      time += exchange_time(*previous, phase.distribution, extents_after(problem, done));
    }
    time += stage_time(problem, phase, done);
    done |= set_of(phase.axes);
    previous = &phase.distribution;
  }
  return time / static_cast<double>(problem.options.batch);
}

int best_depth(Index computed, Index sent, Index messages, Device device) {
  constexpr double point_bytes = 16;
  // How much faster than a core a GPU computes, and sends through a link that few ranks share.
  const double compute_speed = device == Device::gpu ? 200 : 1;
  const double link_speed = device == Device::gpu ? 16 : 1;
  // To begin a chunk of a stage and its exchange.
  constexpr double chunk_time = 20000;
  const double overlap =
      std::min(static_cast<double>(computed) * (axis_time + sweep_time) / compute_speed,
               static_cast<double>(sent) * link_time / link_speed) /
      point_bytes;
  int best = 1;
  double most_saved = 0;
  for (const int depth : {2, 4, 8, 16}) {
    const double exchanges = 1.5 * depth - 1;
    const double saved = overlap * (1 - 1.0 / depth) -
                         exchanges * (chunk_time + static_cast<double>(messages) * message_time);
    if (saved <= most_saved) continue;
    most_saved = saved;
    best = depth;
  }
  return best;
}

}  // namespace weft::detail
