#include "schedule/link.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "geometry/arithmetic.hpp"
#include "schedule/regions.hpp"

namespace weft::detail {
namespace {

/// Where a parcel lies: in a block of this rank, in a peer's workspace, or at its home.
struct Spot {
  Piece piece;
  Index bytes = 0;
  std::optional<int> region;
};

/// By exchange and peer, so that each message, and all that one peer addresses, is one range.
std::vector<std::size_t> packing_order(const std::vector<Parcel>& parcels, const Route& route) {
  std::vector<std::size_t> order(parcels.size());
  std::iota(order.begin(), order.end(), 0);
  const auto key = [&](std::size_t index) {
    const Parcel& parcel = parcels[index];
    return std::tuple(route.reaches(parcel.peer) ? 0 : parcel.exchange, parcel.peer, index);
  };
  std::sort(order.begin(), order.end(), [&](auto a, auto b) { return key(a) < key(b); });
  return order;
}

class LinkMemory {
 public:
  LinkMemory(const Link& link, int number, const Route& route, std::span<Block> blocks)
      : link_(link), number_(number), route_(route), blocks_(blocks) {
    std::ranges::copy(blocks_of(link, !route.direct.empty()), blocks.begin());
    if (link.borrows) return;
    written_ = spots(link.outgoing, sent);
    read_ = spots(link.incoming, received);
    keep_own_parcels();
  }

  /// After the blocks have their offsets.
  Transfer finish(Program& program) {
    Transfer transfer{.first_exchange = static_cast<int>(program.exchanges.size())};
    program.exchanges.resize(program.exchanges.size() + link_.exchanges,
                             {.element = link_.element});
    const std::span exchanges = std::span(program.exchanges).last(link_.exchanges);
    count_traffic(program);
    if (link_.borrows) return transfer;
    transfer.written = settle(link_.outgoing, written_, &Exchange::sends, exchanges, program);
    transfer.read = settle(link_.incoming, read_, &Exchange::receives, exchanges, program);
    return transfer;
  }

 private:
  Spot dense_spot(const Parcel& parcel) const {
    const Indices extents = parcel.box.extents();
    const Layout layout{
        .box = parcel.box,
        .strides = piece_strides(extents, link_.element, link_.traversal, route_.device)};
    const Index bytes = checked_product(layout.size(), static_cast<Index>(link_.element.bytes));
    return {{.box = parcel.box, .strides = layout.strides, .rank = route_.rank},
            round_up(bytes, 64)};
  }

  void claim(Spot& spot, int region) {
    spot.region = region;
    spot.piece.offset = blocks_[region].bytes;
    blocks_[region].bytes = checked_sum(blocks_[region].bytes, spot.bytes);
  }

  std::vector<Spot> spots(const std::vector<Parcel>& parcels, Region messages) {
    std::vector<Spot> result(parcels.size());
    const bool holds = link_.push == (messages == received);
    int previous_peer = -1;
    Index peer_offset = 0;
    for (const std::size_t index : packing_order(parcels, route_)) {
      const Parcel& parcel = parcels[index];
      Spot& spot = result[index] = dense_spot(parcel);
      if (parcel.peer == route_.rank) continue;
      if (!route_.reaches(parcel.peer)) {
        if (route_.datatypes && link_.bypass && parcel.home) {
          spot.piece = *parcel.home;
        } else {
          claim(spot, messages + wave_of(link_, parcel.exchange));
        }
      } else if (holds) {
        claim(spot, kept);
      } else {
        if (parcel.peer != previous_peer) peer_offset = 0;
        previous_peer = spot.piece.rank = parcel.peer;
        spot.piece.link = number_;
        spot.piece.offset = peer_offset;
        peer_offset += spot.bytes;
      }
    }
    return result;
  }

  /// A parcel from this rank to itself has one place, which is a home where that is allowed.
  void keep_own_parcels() {
    std::size_t in = 0;
    for (std::size_t out = 0; out < written_.size(); ++out) {
      const Parcel& outgoing = link_.outgoing[out];
      if (outgoing.peer != route_.rank) continue;
      while (link_.incoming.at(in).peer != route_.rank) ++in;
      const Parcel& incoming = link_.incoming[in];
      const std::optional<Piece>& home = outgoing.home ? outgoing.home : incoming.home;
      if (link_.bypass && home) {
        written_[out].piece = *home;
      } else {
        claim(written_[out], kept);
      }
      read_[in] = written_[out];
      written_[out].piece.box = outgoing.box;
      read_[in++].piece.box = incoming.box;
    }
  }

  std::vector<Piece> settle(const std::vector<Parcel>& parcels, const std::vector<Spot>& spots,
                            std::vector<Message> Exchange::*list, std::span<Exchange> exchanges,
                            Program& program) const {
    std::vector<Piece> pieces(parcels.size());
    for (const std::size_t index : packing_order(parcels, route_)) {
      const int peer = parcels[index].peer;
      const Spot& spot = spots[index];
      Piece& piece = pieces[index] = spot.piece;
      if (spot.region) piece.offset += blocks_[*spot.region].offset;
      if (!route_.reaches(peer)) {
        std::vector<Message>& messages = exchanges[parcels[index].exchange].*list;
        if (messages.empty() || messages.back().peer != peer) {
          messages.push_back({.peer = peer, .offset = route_.datatypes ? 0 : piece.offset});
        }
        if (route_.datatypes) messages.back().pieces.push_back(piece);
        if (!route_.datatypes) messages.back().bytes += spot.bytes;
      } else if (peer != route_.rank && spot.region) {
        std::vector<Offer>& offers = program.offers;
        if (offers.empty() || offers.back().peer != peer || offers.back().link != number_) {
          offers.push_back({peer, number_, piece.offset});
        }
      }
    }
    return pieces;
  }

  void count_traffic(Program& program) const {
    std::vector<int> peers;
    for (const Parcel& parcel : link_.outgoing) {
      if (parcel.peer == route_.rank) continue;
      peers.push_back(parcel.peer);
      program.bytes_to_peers += parcel.box.count() * static_cast<Index>(link_.element.bytes);
    }
    std::sort(peers.begin(), peers.end());
    program.peers += static_cast<int>(std::unique(peers.begin(), peers.end()) - peers.begin());
    if (link_.exchanges > 0 && route_.ranks > 1) ++program.redistributions;
  }

  const Link& link_;
  int number_;
  const Route& route_;
  std::span<Block> blocks_;
  std::vector<Spot> written_;
  std::vector<Spot> read_;
};

}  // namespace

std::vector<Transfer> lay_out(std::span<const Link> links, const Route& route, Program& program) {
  std::vector<Block> blocks(links.size() * region_count);
  std::vector<LinkMemory> memories;
  memories.reserve(links.size());
  for (std::size_t number = 0; number < links.size(); ++number) {
    memories.emplace_back(links[number], static_cast<int>(number), route,
                          std::span(blocks).subspan(number * region_count, region_count));
  }
  program.workspace_bytes = place_blocks(blocks);
  std::vector<Transfer> transfers;
  transfers.reserve(links.size());
  for (LinkMemory& memory : memories) transfers.push_back(memory.finish(program));
  return transfers;
}

}  // namespace weft::detail
