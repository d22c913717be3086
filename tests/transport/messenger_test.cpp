#include <gtest/gtest.h>

#include "comm/helpers.hpp"
#include "transport/transport.hpp"

namespace weft::test {
namespace {

using namespace detail;

/// A range of the workspace, in both of the forms that a message can have.
Message range_message(int peer, Index offset, Index bytes) {
  const Piece piece{Box::of_shape({1, bytes}), {0, 1}, Space::workspace, world_rank(), offset};
  return {peer, offset, bytes, {piece}};
}

struct Bench {
  Bench(const TransportEntry& entry, Index bytes, const std::vector<Exchange>& exchanges)
      : arena(entry.make_arena(channel, bytes)),
        messengers(entry.make_messengers(channel, arena, exchanges)) {}

  std::shared_ptr<Channel> channel = std::make_shared<Channel>(MPI_COMM_WORLD);
  std::shared_ptr<Arena> arena;
  std::vector<std::unique_ptr<Messenger>> messengers;
  int rank = world_rank();
  std::byte* data = arena->data();
  Addresses addresses{.ranks = {&rank, 1}, .workspaces = {&data, 1}};
};

TEST(Messengers, KeepExchangesThatAreUnderWayTogetherApart) {
  constexpr Index slot = 64 * 2500;
  const auto offset_of = [](int exchange, int peer, bool incoming) {
    return ((exchange * world_size() + peer) * 2 + (incoming ? 1 : 0)) * slot;
  };
  std::vector<Exchange> exchanges(4, {ElementType::uint8});
  Dice dice(1);
  for (const int number : {0, 1, 3}) {
    for (int from = 0; from < world_size(); ++from) {
      for (int to = 0; to < world_size(); ++to) {
        const Index bytes = 64 * dice.between(1, 2500);
        if (from == to || dice.one_in(3)) continue;
        if (from == world_rank()) {
          exchanges[number].sends.push_back(range_message(to, offset_of(number, to, false), bytes));
        } else if (to == world_rank()) {
          exchanges[number].receives.push_back(
              range_message(from, offset_of(number, from, true), bytes));
        }
      }
    }
  }
  for (const TransportEntry& entry : transports()) {
    if (entry.device != Device::cpu) continue;
    Bench bench(entry, offset_of(4, 0, false), exchanges);
    for (int call = 0; call < 3; ++call) {
      for (int number = 0; number < 4; ++number) {
        for (const Message& message : exchanges[number].sends) {
          std::fill_n(bench.data + message.offset, message.bytes,
                      std::byte(1 + 64 * call + 16 * number + world_rank()));
        }
        bench.messengers[number]->start(bench.addresses);
        bench.messengers[0]->progress();
      }
      for (int number = 3; number >= 0; --number) {
        bench.messengers[number]->finish(bench.addresses);
        for (const Message& message : exchanges[number].receives) {
          const std::byte* first = bench.data + message.offset;
          EXPECT_EQ(std::count(first, first + message.bytes,
                               std::byte(1 + 64 * call + 16 * number + message.peer)),
                    message.bytes)
              << name_of(entry.name);
        }
      }
    }
  }
}

}  // namespace
}  // namespace weft::test
