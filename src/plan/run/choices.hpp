#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/fail.hpp"
#include "device/selection.hpp"
#include "engine/engine.hpp"
#include "plan/run/settings.hpp"
#include "schedule/platform.hpp"
#include "transport/transport.hpp"

namespace weft::detail {

/// Where a plan runs.
struct Resources {
  std::shared_ptr<Channel> channel;
  DeviceChoice device;
  int threads = 1;
  /// Whether calls have one array or two.
  bool in_place = false;
};

/// What the tuner may change. It is the same on all ranks.
struct Choices {
  Indices grid;
  const EngineEntry* engine = nullptr;
  int kernel_variant = 0;
  const TransportEntry* transport = nullptr;
  int pipeline_depth = 1;
  /// Set where the transport needs messages only between nodes, and then pipelines them with this
  /// depth. With 0 the cost model decides.
  std::optional<int> network_depth{};
  /// The setting, and the `Platform::rounds` that an executor finds for it or for the machine.
  std::size_t workspace_limit = 0;
  int rounds = 0;
  ExchangePrecision exchange_precision = ExchangePrecision::full;
};

/// The engines and transports that the settings allow on a device, in order of preference, whether
/// or not they can be used. They refuse to return none. `arena` is the caller's workspace, or null.
std::vector<const EngineEntry*> allowed_engines(const Settings& settings, Device device);
std::vector<const TransportEntry*> allowed_transports(const Settings& settings, Device device,
                                                      const Arena* arena, int ranks);

/// Collective. They throw `ErrorCode::unavailable` on all ranks if any cannot use the entry.
void require(Channel& channel, const EngineEntry& engine);
void require(Channel& channel, const TransportEntry& transport);

/// `choices` with this transport, and the pipeline depth that goes with it.
Choices with_transport(Choices choices, const TransportEntry& transport, const Settings& settings);

Platform make_platform(int rank, int ranks, std::span<const int> node_ranks, const Choices& choices,
                       int threads);

/// What the runners of these programs would hold, by the engine's estimate.
StageMemory estimated_memory(const std::vector<Program>& programs, const Choices& choices,
                             int threads);

/// Collective. Memory that suits `transport`.
std::shared_ptr<Arena> make_arena(const std::shared_ptr<Channel>& channel,
                                  const TransportEntry& transport, std::size_t bytes);

/// Calls `attempt` with each entry until one does not throw `ErrorCode::unavailable`, noting why
/// the others did. The last entry's error is passed on.
template <class Entry, class Attempt>
auto first_available(const std::vector<const Entry*>& entries, std::vector<std::string>& notes,
                     Attempt&& attempt) {
  for (std::size_t index = 0;; ++index) {
    try {
      return attempt(*entries[index]);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unavailable || index + 1 == entries.size()) throw;
      notes.emplace_back(error.what());
    }
  }
}

/// Lets plans reach inside a `Workspace`.
struct Access {
  static const std::shared_ptr<Arena>& arena(const Workspace& workspace) {
    return workspace.arena_;
  }
  static Workspace workspace(std::shared_ptr<Arena> arena) {
    Workspace result;
    result.arena_ = std::move(arena);
    return result;
  }
};

}  // namespace weft::detail
