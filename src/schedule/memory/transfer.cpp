#include "schedule/memory/transfer.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/arithmetic.hpp"
#include "program/narrow_form.hpp"
#include "schedule/memory/pipeline.hpp"
#include "schedule/memory/tile_order.hpp"

namespace weft::detail {
namespace {

/// Where a peer box lies: in a allocation of this rank, in a peer's workspace, or at its home.
struct Slot {
  Piece piece;
  Index bytes = 0;
  std::optional<int> purpose;
  /// Where its narrow form starts in the same allocation. `bytes` is then the size of that.
  Index narrow_offset = 0;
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

/// The bytes of each real in a message, or 0 if the elements travel as they are.
int narrow_bytes_of(Element element, const Platform& platform) {
  const ElementType real = real_type(element.type);
  const bool floating = real == ElementType::float32 || real == ElementType::float64;
  return floating && platform.narrow_bytes < static_cast<int>(size_of(real)) ? platform.narrow_bytes
                                                                             : 0;
}

class TransferMemory {
 public:
  TransferMemory(const Transfer& transfer, int number, const Platform& platform,
                 std::span<Allocation> allocations)
      : transfer_(transfer),
        number_(number),
        platform_(platform),
        allocations_(allocations),
        narrow_bytes_(narrow_bytes_of(transfer.element, platform)) {
    std::ranges::copy(allocations_of(transfer, !platform.direct.empty()), allocations.begin());
    if (transfer.borrows) return;
    written_ = slots(transfer.outgoing, sent);
    read_ = slots(transfer.incoming, received);
    keep_own_boxes();
  }

  /// After the allocations have their offsets.
  TransferPieces finish(Program& program) {
    TransferPieces pieces{.first_exchange = static_cast<int>(program.exchanges.size())};
    program.exchanges.resize(
        program.exchanges.size() + transfer_.exchanges,
        {.element = narrow_bytes_ > 0 ? Element(ElementType::float64) : transfer_.element,
         .pipelined = transfer_.exchanges > 1});
    const std::span exchanges = std::span(program.exchanges).last(transfer_.exchanges);
    count_traffic(program);
    pieces.narrowing.assign(transfer_.exchanges, {.element = transfer_.element});
    pieces.widening = pieces.narrowing;
    pieces.narrow_bytes = narrow_bytes_;
    if (transfer_.borrows) return pieces;
    pieces.written = settle(transfer_.outgoing, written_, &Exchange::sends, exchanges,
                            pieces.narrowing, program);
    pieces.read =
        settle(transfer_.incoming, read_, &Exchange::receives, exchanges, pieces.widening, program);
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

  bool narrows(const PeerBox& peer_box) const {
    return narrow_bytes_ > 0 && !platform_.reaches(peer_box.peer);
  }

  Index bytes_in_transit(const PeerBox& peer_box) const {
    if (narrows(peer_box))
      return NarrowForm(peer_box.box, transfer_.element, narrow_bytes_).bytes();
    return peer_box.box.count() * static_cast<Index>(transfer_.element.bytes);
  }

  Slot dense_slot(const PeerBox& peer_box) const {
    const Indices extents = peer_box.box.extents();
    // What lies in padding must not decide the scale of a block.
    const Traversal traversal =
        narrows(peer_box) ? Traversal{.order = transfer_.traversal.order} : transfer_.traversal;
    const Layout layout{
        .box = peer_box.box,
        .strides = piece_strides(extents, transfer_.element, traversal, platform_.device)};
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
        if (platform_.datatypes && transfer_.bypass && peer_box.home && !narrows(peer_box)) {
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
    for (const std::size_t index : packing_order(peer_boxes, platform_)) {
      if (!narrows(peer_boxes[index])) continue;
      Slot& slot = result[index];
      slot.bytes = round_up(bytes_in_transit(peer_boxes[index]), 64);
      Index& claimed = allocations_[slot.purpose.value()].bytes;
      slot.narrow_offset = std::exchange(claimed, checked_sum(claimed, slot.bytes));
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
                            std::span<Stage> conversions, Program& program) const {
    std::vector<Piece> pieces(peer_boxes.size());
    for (const std::size_t index : packing_order(peer_boxes, platform_)) {
      const int peer = peer_boxes[index].peer;
      const Slot& slot = slots[index];
      Piece& piece = pieces[index] = slot.piece;
      if (slot.purpose) piece.offset += allocations_[*slot.purpose].offset;
      if (!platform_.reaches(peer)) {
        std::vector<Message>& messages = exchanges[peer_boxes[index].exchange].*list;
        const Piece sent_as =
            narrow_bytes_ > 0 ? narrow_form(piece, slot, conversions[peer_boxes[index].exchange],
                                            list == &Exchange::receives)
                              : piece;
        if (messages.empty() || messages.back().peer != peer) {
          messages.push_back({.peer = peer, .offset = platform_.datatypes ? 0 : sent_as.offset});
        }
        if (platform_.datatypes) messages.back().pieces.push_back(sent_as);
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

  /// Adds the move between a piece and its narrow form, and returns that as a row of doubles.
  Piece narrow_form(const Piece& piece, const Slot& slot, Stage& conversion, bool widens) const {
    Piece narrow{.box = piece.box,
                 .rank = piece.rank,
                 .offset = allocations_[slot.purpose.value()].offset + slot.narrow_offset};
    conversion.moves.push_back(widens ? Move{narrow, piece} : Move{piece, narrow});
    narrow.box = Box::of_shape({1, slot.bytes / 8});
    narrow.strides = {0, 1};
    return narrow;
  }

  void count_traffic(Program& program) const {
    std::vector<int> peers;
    for (const PeerBox& peer_box : transfer_.outgoing) {
      if (peer_box.peer == platform_.rank) continue;
      peers.push_back(peer_box.peer);
      program.bytes_to_peers += bytes_in_transit(peer_box);
    }
    std::sort(peers.begin(), peers.end());
    program.peers += static_cast<int>(std::unique(peers.begin(), peers.end()) - peers.begin());
    if (transfer_.exchanges > 0 && platform_.ranks > 1) ++program.redistributions;
  }

  const Transfer& transfer_;
  int number_;
  const Platform& platform_;
  std::span<Allocation> allocations_;
  int narrow_bytes_;
  std::vector<Slot> written_;
  std::vector<Slot> read_;
};

}  // namespace

std::vector<TransferPieces> lay_out(std::span<const Transfer> transfers, const Platform& platform,
                                    Program& program, int first_number) {
  std::vector<Allocation> allocations(transfers.size() * purpose_count);
  std::vector<TransferMemory> memories;
  memories.reserve(transfers.size());
  for (std::size_t number = 0; number < transfers.size(); ++number) {
    memories.emplace_back(transfers[number], first_number + static_cast<int>(number), platform,
                          std::span(allocations).subspan(number * purpose_count, purpose_count));
  }
  program.workspace_bytes = std::max(program.workspace_bytes, place_allocations(allocations));
  std::vector<TransferPieces> placed;
  placed.reserve(transfers.size());
  for (TransferMemory& memory : memories) placed.push_back(memory.finish(program));
  return placed;
}

}  // namespace weft::detail
