#include "schedule/memory/transfer.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/arithmetic.hpp"
#include "schedule/memory/pipeline.hpp"
#include "schedule/memory/tile_order.hpp"

namespace weft::detail {
namespace {

/// Where a peer box lies: in a allocation of this rank, in a peer's workspace, or at its home.
struct Slot {
  Piece piece;
  Index bytes = 0;
  std::optional<int> purpose;
};

/// By exchange and peer, so that each message, and all that one peer addresses, is one range.
std::vector<std::size_t> packing_order(const std::vector<PeerBox>& peer_boxes,
                                       const Platform& platform) {
  std::vector<std::size_t> order(peer_boxes.size());
  std::iota(order.begin(), order.end(), 0);
  const auto key = [&](std::size_t index) {
    const PeerBox& peer_box = peer_boxes[index];
    return std::tuple(platform.reaches(peer_box.peer) ? 0 : peer_box.exchange, peer_box.peer,
                      index);
  };
  std::sort(order.begin(), order.end(), [&](auto a, auto b) { return key(a) < key(b); });
  return order;
}

class TransferMemory {
 public:
  TransferMemory(const Transfer& transfer, int number, const Platform& platform,
                 std::span<Allocation> allocations)
      : transfer_(transfer), number_(number), platform_(platform), allocations_(allocations) {
    std::ranges::copy(allocations_of(transfer, !platform.direct.empty()), allocations.begin());
    if (transfer.borrows) return;
    written_ = slots(transfer.outgoing, sent);
    read_ = slots(transfer.incoming, received);
    keep_own_boxes();
  }

  /// After the allocations have their offsets.
  TransferPieces finish(Program& program) {
    TransferPieces pieces{.first_exchange = static_cast<int>(program.exchanges.size())};
    program.exchanges.resize(program.exchanges.size() + transfer_.exchanges,
                             {.element = transfer_.element});
    const std::span exchanges = std::span(program.exchanges).last(transfer_.exchanges);
    count_traffic(program);
    if (transfer_.borrows) return pieces;
    pieces.written = settle(transfer_.outgoing, written_, &Exchange::sends, exchanges, program);
    pieces.read = settle(transfer_.incoming, read_, &Exchange::receives, exchanges, program);
    pieces.written = cut_into_tiles(transfer_.outgoing, pieces.written);
    pieces.read = cut_into_tiles(transfer_.incoming, pieces.read);
    return pieces;
  }

 private:
  TileOrder tile_order(const PeerBox& peer_box) const {
    return {peer_box.box.extents(), transfer_.element, transfer_.traversal.reader_axis,
            peer_box.tile_width};
  }

  std::vector<Piece> cut_into_tiles(const std::vector<PeerBox>& peer_boxes,
                                    const std::vector<Piece>& wholes) const {
    std::vector<Piece> pieces;
    for (std::size_t index = 0; index < wholes.size(); ++index) {
      if (peer_boxes[index].tile_width > 0) {
        tile_order(peer_boxes[index]).add_pieces(wholes[index], pieces);
      } else {
        pieces.push_back(wholes[index]);
      }
    }
    return pieces;
  }

  Slot dense_slot(const PeerBox& peer_box) const {
    const Indices extents = peer_box.box.extents();
    const Layout layout{.box = peer_box.box,
                        .strides = piece_strides(extents, transfer_.element, transfer_.traversal,
                                                 platform_.device)};
    const Index size = peer_box.tile_width > 0 ? tile_order(peer_box).size() : layout.size();
    const Index bytes = checked_product(size, static_cast<Index>(transfer_.element.bytes));
    return {{.box = peer_box.box, .strides = layout.strides, .rank = platform_.rank},
            round_up(bytes, 64)};
  }

  void claim(Slot& slot, int purpose) {
    slot.purpose = purpose;
    slot.piece.offset = allocations_[purpose].bytes;
    allocations_[purpose].bytes = checked_sum(allocations_[purpose].bytes, slot.bytes);
  }

  std::vector<Slot> slots(const std::vector<PeerBox>& peer_boxes, Purpose messages) {
    std::vector<Slot> result(peer_boxes.size());
    const bool holds = transfer_.push == (messages == received);
    int previous_peer = -1;
    Index peer_offset = 0;
    for (const std::size_t index : packing_order(peer_boxes, platform_)) {
      const PeerBox& peer_box = peer_boxes[index];
      Slot& slot = result[index] = dense_slot(peer_box);
      if (peer_box.peer == platform_.rank) continue;
      if (!platform_.reaches(peer_box.peer)) {
        if (platform_.datatypes && transfer_.bypass && peer_box.home) {
          slot.piece = *peer_box.home;
        } else {
          claim(slot, messages + wave_of(transfer_, peer_box.exchange));
        }
      } else if (holds) {
        claim(slot, kept);
      } else {
        if (peer_box.peer != previous_peer) peer_offset = 0;
        previous_peer = slot.piece.rank = peer_box.peer;
        slot.piece.transfer = number_;
        slot.piece.offset = peer_offset;
        peer_offset += slot.bytes;
      }
    }
    return result;
  }

  /// A peer box from this rank to itself has one place, which is a home where that is allowed.
  void keep_own_boxes() {
    std::size_t in = 0;
    for (std::size_t out = 0; out < written_.size(); ++out) {
      const PeerBox& outgoing = transfer_.outgoing[out];
      if (outgoing.peer != platform_.rank) continue;
      while (transfer_.incoming.at(in).peer != platform_.rank) ++in;
      const PeerBox& incoming = transfer_.incoming[in];
      const std::optional<Piece>& home = outgoing.home ? outgoing.home : incoming.home;
      if (transfer_.bypass && home) {
        written_[out].piece = *home;
      } else {
        claim(written_[out], kept);
      }
      read_[in] = written_[out];
      written_[out].piece.box = outgoing.box;
      read_[in++].piece.box = incoming.box;
    }
  }

  std::vector<Piece> settle(const std::vector<PeerBox>& peer_boxes, const std::vector<Slot>& slots,
                            std::vector<Message> Exchange::*list, std::span<Exchange> exchanges,
                            Program& program) const {
    std::vector<Piece> pieces(peer_boxes.size());
    for (const std::size_t index : packing_order(peer_boxes, platform_)) {
      const int peer = peer_boxes[index].peer;
      const Slot& slot = slots[index];
      Piece& piece = pieces[index] = slot.piece;
      if (slot.purpose) piece.offset += allocations_[*slot.purpose].offset;
      if (!platform_.reaches(peer)) {
        std::vector<Message>& messages = exchanges[peer_boxes[index].exchange].*list;
        if (messages.empty() || messages.back().peer != peer) {
          messages.push_back({.peer = peer, .offset = platform_.datatypes ? 0 : piece.offset});
        }
        if (platform_.datatypes) messages.back().pieces.push_back(piece);
        if (!platform_.datatypes) messages.back().bytes += slot.bytes;
      } else if (peer != platform_.rank && slot.purpose) {
        std::vector<PeerOffset>& peer_offsets = program.peer_offsets;
        if (peer_offsets.empty() || peer_offsets.back().peer != peer ||
            peer_offsets.back().transfer != number_) {
          peer_offsets.push_back({peer, number_, piece.offset});
        }
      }
    }
    return pieces;
  }

  void count_traffic(Program& program) const {
    std::vector<int> peers;
    for (const PeerBox& peer_box : transfer_.outgoing) {
      if (peer_box.peer == platform_.rank) continue;
      peers.push_back(peer_box.peer);
      program.bytes_to_peers += peer_box.box.count() * static_cast<Index>(transfer_.element.bytes);
    }
    std::sort(peers.begin(), peers.end());
    program.peers += static_cast<int>(std::unique(peers.begin(), peers.end()) - peers.begin());
    if (transfer_.exchanges > 0 && platform_.ranks > 1) ++program.redistributions;
  }

  const Transfer& transfer_;
  int number_;
  const Platform& platform_;
  std::span<Allocation> allocations_;
  std::vector<Slot> written_;
  std::vector<Slot> read_;
};

}  // namespace

std::vector<TransferPieces> lay_out(std::span<const Transfer> transfers, const Platform& platform,
                                    Program& program) {
  std::vector<Allocation> allocations(transfers.size() * purpose_count);
  std::vector<TransferMemory> memories;
  memories.reserve(transfers.size());
  for (std::size_t number = 0; number < transfers.size(); ++number) {
    memories.emplace_back(transfers[number], static_cast<int>(number), platform,
                          std::span(allocations).subspan(number * purpose_count, purpose_count));
  }
  program.workspace_bytes = place_allocations(allocations);
  std::vector<TransferPieces> placed;
  placed.reserve(transfers.size());
  for (TransferMemory& memory : memories) placed.push_back(memory.finish(program));
  return placed;
}

}  // namespace weft::detail
