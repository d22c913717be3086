#include "plan/offers.hpp"

#include <algorithm>
#include <cstring>
#include <string>

namespace weft::detail {

void settle_offers(Channel& channel, std::vector<Program>& programs) {
  std::vector<int> peers(channel.node_ranks().begin(), channel.node_ranks().end());
  std::erase(peers, channel.rank());
  const auto slot = [&](int peer) {
    return std::lower_bound(peers.begin(), peers.end(), peer) - peers.begin();
  };
  for (Program& program : programs) {
    // Each peer gets a table of offsets, indexed by link.
    std::vector<std::string> tables(peers.size());
    for (const Offer& offer : program.offers) {
      std::string& table = tables[slot(offer.peer)];
      table.resize(std::max(table.size(), (offer.link + 1) * sizeof(Index)));
      std::memcpy(&table[offer.link * sizeof(Index)], &offer.offset, sizeof(Index));
    }
    tables = channel.swap(peers, tables, peers);
    for (Stage& stage : program.stages) {
      for_each_piece(stage, [&](Piece& piece) {
        if (piece.link < 0) return;
        Index start = 0;
        std::memcpy(&start, &tables[slot(piece.rank)].at(piece.link * sizeof start), sizeof start);
        piece.offset += start;
      });
    }
  }
}

}  // namespace weft::detail
