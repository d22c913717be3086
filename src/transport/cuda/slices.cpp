#include "transport/cuda/slices.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "base/arithmetic.hpp"
#include "device/cuda/streams.hpp"

namespace weft::detail {
namespace {

std::vector<Message> slice_messages(const std::vector<Message>& messages, Index slices,
                                    Index slice) {
  constexpr Index unit = 64;
  std::vector<Message> parts;
  for (const Message& message : messages) {
    const Index start = unit * share_start(message.bytes / unit, slices, slice);
    const Index end = unit * share_start(message.bytes / unit, slices, slice + 1);
    if (end > start) parts.push_back({message.peer, message.offset + start, end - start, {}});
  }
  return parts;
}

}  // namespace

std::vector<Index> slice_counts(Channel& channel, std::span<const Exchange> exchanges) {
  // Smaller messages cost more in latency than their overlap gains.
  constexpr Index smallest_slice = Index{1} << 20;
  constexpr Index most_slices = 8;
  std::vector<Index> counts;
  for (const Exchange& exchange : exchanges) {
    Index largest = 0;
    for (const Message& message : exchange.sends) largest = std::max(largest, message.bytes);
    counts.push_back(std::clamp<Index>(largest / smallest_slice, 1, most_slices));
  }
  channel.maximum(counts);
  return counts;
}

Exchange slice_of(const Exchange& exchange, Index slices, Index slice) {
  return {exchange.element, slice_messages(exchange.sends, slices, slice),
          slice_messages(exchange.receives, slices, slice)};
}

std::shared_ptr<Arena> pinned_mirror(const std::shared_ptr<Arena>& arena,
                                     std::span<const Exchange> exchanges) {
  std::size_t bytes = 0;
  for (const Exchange& exchange : exchanges) {
    for (const auto* messages : {&exchange.sends, &exchange.receives}) {
      for (const Message& message : *messages) {
        bytes = std::max(bytes, static_cast<std::size_t>(message.offset + message.bytes));
      }
    }
  }
  static std::mutex mutex;
  static std::map<const Arena*, std::weak_ptr<Arena>> mirrors;
  const std::lock_guard lock(mutex);
  std::erase_if(mirrors, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Arena> mirror = mirrors[arena.get()].lock();
  if (mirror && mirror->bytes() >= bytes) return mirror;
  const auto memory = allocate_pinned(bytes);
  mirror = wrap_arena(memory.get(), bytes, Device::cpu, memory);
  mirrors[arena.get()] = mirror;
  return mirror;
}

}  // namespace weft::detail
