#include "comm/directory/directory.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "comm/directory/cell_grid.hpp"
#include "comm/sparse/exchange.hpp"

namespace weft::detail {
namespace {

/// A rank's box as a cell keeps it, or as a cell reports it to a neighbour.
struct Listing {
  int rank = 0;
  bool is_target = false;
  Box box;
  /// The points by which it meets others.
  Box part;
};

struct Listings : Outbox {
  Listings() : Outbox(sizeof(Listing)) {}

  void send(int rank, const Listing& listing) { add_copy(rank, &listing, 1); }
  void send_to_cells(const CellGrid& grid, const Listing& listing) {
    for (const int cell : grid.cells_meeting(listing.part)) send(cell, listing);
  }

  /// Collective. Returns what came, by ascending sender.
  std::vector<Listing> exchange(Channel& channel) const {
    std::vector<Listing> received;
    SparseExchange exchanger(channel, SparseAlgorithm::nbx);
    channel.checkpoint();
    exchanger.exchange_all(*this, [&](std::size_t count) {
      received.resize(count);
      return received.data();
    });
    return received;
  }
};

/// A part of `region` that none of the listings holds. They do not overlap, and leave a gap.
Box find_gap(Box region, const std::vector<Listing>& listings) {
  const auto has_gap = [&](const Box& box) {
    Index held = 0;
    for (const Listing& listing : listings) held += intersect(box, listing.box).count();
    return held < box.count();
  };
  for (const Listing& listing : listings) {
    for (int axis = 0; axis < region.dimensions(); ++axis) {
      for (const Index cut : {listing.box.lower[axis], listing.box.upper[axis]}) {
        if (intersect(region, listing.box).empty()) break;
        if (cut <= region.lower[axis] || cut >= region.upper[axis]) continue;
        Box before = region;
        before.upper[axis] = cut;
        (has_gap(before) ? region.upper : region.lower)[axis] = cut;
      }
    }
  }
  return region;
}

void check_cell(const Box& cell, const std::vector<Listing>& listings, std::string_view side) {
  Index held = 0;
  for (auto a = listings.begin(); a != listings.end(); ++a) {
    held += intersect(cell, a->box).count();
    for (auto b = a + 1; b != listings.end(); ++b) {
      const Box both = intersect(a->box, b->box);
      if (both.empty()) continue;
      refuse("the ", side, " boxes overlap in ", both, ": rank ", a->rank, " has ", a->box,
             " and rank ", b->rank, " has ", b->box);
    }
  }
  if (held == cell.count()) return;
  const Box gap = find_gap(cell, listings);
  std::string nearby;
  for (const Listing& listing : listings) {
    if (intersect(gap.grown(Indices::filled(gap.dimensions(), 1)), listing.box).empty()) continue;
    nearby += concat(nearby.empty() ? "; next to it, " : ", ", "rank ", listing.rank, " has ",
                     listing.box);
  }
  refuse("the ", side, " boxes leave a gap: no rank has ", gap, nearby);
}

void sort_neighbours(std::vector<Neighbour>& neighbours) {
  std::sort(neighbours.begin(), neighbours.end(),
            [](const Neighbour& a, const Neighbour& b) { return a.rank < b.rank; });
  const auto same = [](const Neighbour& a, const Neighbour& b) { return a.rank == b.rank; };
  neighbours.erase(std::unique(neighbours.begin(), neighbours.end(), same), neighbours.end());
}

}  // namespace

void check_tiling(Channel& channel, const Box& whole, const Box& mine, std::string_view side) {
  const CellGrid grid(channel, whole, mine, mine);
  Listings listings;
  listings.send_to_cells(grid, {channel.rank(), false, mine, mine});
  const auto listed = listings.exchange(channel);
  channel.agree_on_finding(
      exception_of([&] { check_cell(grid.cell(channel.rank()), listed, side); }));
}

Neighbours find_neighbours(Channel& channel, const Box& whole, const Box& from, const Box& to) {
  return find_neighbours(channel, whole, from, to, {&to, 1});
}

Neighbours find_neighbours(Channel& channel, const Box& whole, const Box& from, const Box& to,
                           std::span<const Box> parts) {
  const CellGrid grid(channel, whole, from, to);
  Listings listings;
  listings.send_to_cells(grid, {channel.rank(), false, from, from});
  for (const Box& part : parts) listings.send_to_cells(grid, {channel.rank(), true, to, part});
  const auto listed = listings.exchange(channel);

  const Box cell = grid.cell(channel.rank());
  Listings replies;
  for (const Listing& source : listed) {
    if (source.is_target) continue;
    for (const Listing& target : listed) {
      if (!target.is_target) continue;
      // Of all cells that see this pair, the one with the first shared point answers.
      const Box both = intersect(source.part, target.part);
      if (both.empty() || !cell.contains(both.lower)) continue;
      replies.send(source.rank, target);
      replies.send(target.rank, source);
    }
  }
  Neighbours neighbours;
  for (const Listing& reply : replies.exchange(channel)) {
    (reply.is_target ? neighbours.targets : neighbours.sources).push_back({reply.rank, reply.box});
  }
  sort_neighbours(neighbours.targets);
  sort_neighbours(neighbours.sources);
  return neighbours;
}

}  // namespace weft::detail
