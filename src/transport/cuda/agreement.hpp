#pragma once

#include <cstring>
#include <numeric>
#include <type_traits>

#include "base/fail.hpp"
#include "transport/cuda/transports.hpp"

namespace weft::detail {

/// The message of the `ErrorCode::unavailable` that `check` throws, if any.
template <class Check>
Obstacle obstacle_of(Check&& check) {
  try {
    check();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unavailable) throw;
    return error.what();
  }
  return std::nullopt;
}

/// Collective. The same for a local check, with one outcome on all ranks.
template <class Check>
Obstacle common_obstacle(Channel& channel, Check&& check) {
  return obstacle_of([&] { channel.collectively(check); });
}

/// Collective. Whether `mine` holds on some rank.
inline bool on_any_rank(Channel& channel, bool mine) {
  Index flag = mine ? 1 : 0;
  channel.maximum({&flag, 1});
  return flag != 0;
}

/// Collective. Whether some rank has a message in some exchange.
inline bool any_messages(Channel& channel, std::span<const Exchange> exchanges) {
  bool mine = false;
  for (const Exchange& exchange : exchanges) mine = mine || !exchange.sends.empty();
  return on_any_rank(channel, mine);
}

template <class Value>
std::string to_bytes(const Value& value) {
  static_assert(std::is_trivially_copyable_v<Value>);
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class Value>
Value from_bytes(const std::string& bytes) {
  Value value{};
  if (bytes.size() != sizeof value) fail(ErrorCode::internal, "a peer sent a malformed handle");
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

/// Collective. Rank 0's value.
template <class Value>
Value from_first_rank(Channel& channel, const Value& value) {
  std::string bytes = to_bytes(value);
  channel.broadcast(bytes, 0);
  return from_bytes<Value>(bytes);
}

/// Collective. Each rank's text.
inline std::vector<std::string> from_all_ranks(Channel& channel, const std::string& mine) {
  std::vector<int> ranks(static_cast<std::size_t>(channel.size()));
  std::iota(ranks.begin(), ranks.end(), 0);
  return channel.gather_all(mine, ranks);
}

}  // namespace weft::detail
