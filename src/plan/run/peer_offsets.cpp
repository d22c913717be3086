#include "plan/run/peer_offsets.hpp"

#include <algorithm>
#include <cstring>
#include <string>

namespace weft::detail {

void exchange_peer_offsets(Channel& channel, std::vector<Program>& programs) {
  std::vector<int> peers(channel.node_ranks().begin(), channel.node_ranks().end());
  std::erase(peers, channel.rank());
  const auto slot = [&](int peer) {
    return std::lower_bound(peers.begin(), peers.end(), peer) - peers.begin();
  };
  for (Program& program : programs) {
    // Each peer gets a table of offsets, indexed by transfer.
    std::vector<std::string> tables(peers.size());
    for (const PeerOffset& offset : program.peer_offsets) {
      std::string& table = tables[slot(offset.peer)];
      table.resize(std::max(table.size(), (offset.transfer + 1) * sizeof(Index)));
      std::memcpy(&table[offset.transfer * sizeof(Index)], &offset.offset, sizeof(Index));
    }
    tables = channel.swap(peers, tables, peers);
    for (Stage& stage : program.stages) {
      for_each_piece(stage, [&](Piece& piece) {
        if (piece.transfer < 0) return;
        Index start = 0;
        std::memcpy(&start, &tables[slot(piece.rank)].at(piece.transfer * sizeof start),
                    sizeof start);
        piece.offset += start;
      });
    }
  }
}

}  // namespace weft::detail
