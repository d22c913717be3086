#include <algorithm>
#include <array>
#include <limits>

#include "base/arithmetic.hpp"
#include "engine/engine.hpp"
#include "transport/cuda/transports.hpp"
#include "weft/memory.hpp"

// MPI walks a datatype over device memory with one copy for each contiguous block, if it can at
// all. So kernels pack the pieces into a buffer, whose ranges travel like any others.

namespace weft::detail {
namespace {

/// The buffer poses as the workspace of this rank, which no real one has.
constexpr int buffer_rank = std::numeric_limits<int>::max();

/// Gives each message a range from `end` on, and returns the moves that fill or empty the ranges.
Stage assign_ranges(std::vector<Message>& messages, Element element, bool sending, Index& end) {
  Stage stage;
  stage.element = element;
  for (Message& message : messages) {
    message.offset = end;
    for (const Piece& piece : message.pieces) {
      const Piece packed{.box = piece.box,
                         .strides = Layout::dense(piece.box).strides,
                         .rank = buffer_rank,
                         .offset = end};
      stage.moves.push_back(sending ? Move{piece, packed} : Move{packed, piece});
      end += piece.box.count() * static_cast<Index>(element.bytes);
    }
    message.bytes = round_up(end - message.offset, 64);
    message.pieces.clear();
    end = round_up(end, 256);
  }
  return stage;
}

std::unique_ptr<Runner> make_mover(const Stage& stage) {
  if (stage.moves.empty()) return nullptr;
  const auto table = engines();
  const auto engine = std::ranges::find_if(table, [](const EngineEntry& entry) {
    return entry.device == Device::gpu && !entry.obstacle();
  });
  if (engine == table.end()) fail(ErrorCode::unavailable, "no GPU engine can pack messages");
  return engine->make_runner(stage, {});
}

class PackingMessenger final : public Messenger {
 public:
  PackingMessenger(const Stage& pack, const Stage& unpack, std::unique_ptr<Messenger> inner,
                   int rank, std::shared_ptr<Arena> arena, std::shared_ptr<Arena> buffer)
      : pack_(make_mover(pack)),
        unpack_(make_mover(unpack)),
        inner_(std::move(inner)),
        arena_(std::move(arena)),
        buffer_(std::move(buffer)),
        ranks_{rank, buffer_rank},
        bases_{arena_->data(), buffer_->data()},
        scratch_(allocate(
            std::max(pack_ ? pack_->scratch_bytes() : 0, unpack_ ? unpack_->scratch_bytes() : 0),
            Device::gpu)) {}

  void start(const Addresses& addresses) override {
    buffer_->acquire(addresses.stream);
    if (pack_) pack_->run(with_buffer(addresses));
    inner_->start(addresses);
  }

  bool progress() override { return inner_->progress(); }

  void finish(const Addresses& addresses) override {
    inner_->finish(addresses);
    if (unpack_) unpack_->run(with_buffer(addresses));
    buffer_->release(addresses.stream);
  }

  std::string describe() const override {
    return concat("packed by kernels; ", inner_->describe());
  }

 private:
  Addresses with_buffer(Addresses addresses) const {
    addresses.ranks = ranks_;
    addresses.workspaces = bases_;
    addresses.scratch = static_cast<std::byte*>(scratch_.get());
    return addresses;
  }

  std::unique_ptr<Runner> pack_;
  std::unique_ptr<Runner> unpack_;
  std::unique_ptr<Messenger> inner_;
  std::shared_ptr<Arena> arena_;
  std::shared_ptr<Arena> buffer_;
  std::array<int, 2> ranks_;
  std::array<std::byte*, 2> bases_;
  std::shared_ptr<void> scratch_;
};

}  // namespace

Messengers make_gpu_datatype_messengers(const std::shared_ptr<Channel>& channel,
                                        const std::shared_ptr<Arena>& arena,
                                        std::span<const Exchange> exchanges) {
  std::vector<Exchange> ranges(exchanges.begin(), exchanges.end());
  std::vector<std::array<Stage, 2>> stages;
  stages.reserve(ranges.size());
  Index end = 0;
  for (Exchange& exchange : ranges) {
    stages.push_back({assign_ranges(exchange.sends, exchange.element, true, end),
                      assign_ranges(exchange.receives, exchange.element, false, end)});
  }
  const auto buffer = make_gpu_arena(channel, static_cast<std::size_t>(end));
  Messengers messengers = make_gpu_p2p_messengers(channel, buffer, ranges);
  channel->collectively([&] {
    for (std::size_t i = 0; i < messengers.size(); ++i) {
      messengers[i] = std::make_unique<PackingMessenger>(
          stages[i][0], stages[i][1], std::move(messengers[i]), channel->rank(), arena, buffer);
    }
  });
  return messengers;
}

}  // namespace weft::detail
