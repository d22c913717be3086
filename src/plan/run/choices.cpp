#include "plan/run/choices.hpp"

#include <algorithm>
#include <map>

#include "base/fail.hpp"
#include "weft/memory.hpp"

namespace weft::detail {
namespace {

constexpr int default_pipeline_depth = 8;

template <class Entry, class Name>
std::vector<const Entry*> entries_named(std::span<const Entry> table, Name name, Device device,
                                        const char* topic) {
  std::vector<const Entry*> found;
  bool elsewhere = false;
  for (const Entry& entry : table) {
    if (name != Name::automatic && entry.name != name) continue;
    if (entry.device == device) found.push_back(&entry);
    elsewhere = true;
  }
  if (found.empty() && name == Name::automatic) {
    fail(ErrorCode::unavailable, "Weft was built without GPU support");
  }
  if (found.empty()) {
    fail(ErrorCode::unavailable, "the ", topic, " '", name, "' ",
         elsewhere ? concat("does not run on the ", device) : "is not part of this build");
  }
  return found;
}

}  // namespace

std::vector<const EngineEntry*> allowed_engines(const Settings& settings, Device device) {
  return entries_named(engines(), settings.engine, device, "engine");
}

std::vector<const TransportEntry*> allowed_transports(const Settings& settings, Device device,
                                                      const Arena* arena, int ranks) {
  auto found = entries_named(transports(), settings.transport, device, "transport");
  const std::vector<Transport>& listed = settings.tuning.transports;
  if (settings.transport == Transport::automatic && !listed.empty()) {
    std::erase_if(found, [&](const TransportEntry* entry) {
      return std::find(listed.begin(), listed.end(), entry->name) == listed.end();
    });
    if (found.empty()) {
      fail(ErrorCode::unavailable, "none of the allowed transports runs on the ", device);
    }
  }
  if (arena != nullptr && ranks > 1) {
    const Transport first = found.front()->name;
    std::erase_if(found, [&](const TransportEntry* entry) {
      return entry->sharing != Transport::automatic && entry->sharing != arena->sharing();
    });
    if (found.empty()) {
      refuse("the transport '", first, "' needs a Workspace that was made collectively for it");
    }
  }
  return found;
}

void require(Channel& channel, const EngineEntry& engine) {
  channel.collectively([&] {
    if (const auto obstacle = engine.obstacle()) {
      fail(ErrorCode::unavailable, "the engine '", engine.name, "' cannot be used: ", *obstacle);
    }
  });
}

void require(Channel& channel, const TransportEntry& transport) {
  if (const auto obstacle = transport.obstacle(channel)) {
    const bool mixed = transport.network != transport.name;
    fail(ErrorCode::unavailable, "the transport '", transport.name, "'",
         mixed ? concat(" with '", transport.network, "'") : "", " cannot be used: ", *obstacle);
  }
}

Choices with_transport(Choices choices, const TransportEntry& transport, const Settings& settings) {
  const int depth = settings.pipeline_depth > 0 ? settings.pipeline_depth : default_pipeline_depth;
  choices.transport = &transport;
  choices.exchange_precision = settings.exchange_precision;
  choices.workspace_limit = settings.workspace_limit;
  choices.pipeline_depth = transport.pipelined ? depth : 1;
  choices.network_depth.reset();
  if (transport.direct) choices.network_depth = settings.pipeline_depth;
  return choices;
}

Platform make_platform(int rank, int ranks, std::span<const int> node_ranks, const Choices& choices,
                       int threads) {
  Platform platform{.rank = rank,
                    .ranks = ranks,
                    .device = choices.engine->device,
                    .datatypes = choices.transport->describes_pieces,
                    .chunks = ranks > 1 ? choices.pipeline_depth : 1,
                    .rounds = choices.rounds};
  if (choices.exchange_precision != ExchangePrecision::full) {
    platform.narrow_bytes = choices.exchange_precision == ExchangePrecision::single ? 4 : 2;
  }
  if (choices.transport->direct) {
    platform.direct.assign(node_ranks.begin(), node_ranks.end());
    std::erase(platform.direct, rank);
  }
  const RunnerSettings settings{threads, choices.kernel_variant};
  platform.accepts = [engine = choices.engine, settings](auto transforms, const Box& box,
                                                         Element element, bool plain) {
    return engine->accepts(transforms, box, element, plain, settings);
  };
  return platform;
}

StageMemory estimated_memory(const std::vector<Program>& programs, const Choices& choices,
                             int threads) {
  if (choices.engine->stage_memory == nullptr) return {};
  const RunnerSettings settings{threads, choices.kernel_variant};
  StageMemory all;
  for (const Program& program : programs) {
    // The parts of one stage share their tables too.
    std::map<int, std::size_t> tables;
    for (const Action& action : program.actions) {
      if (action.type != Action::Type::run) continue;
      const StageMemory memory =
          choices.engine->stage_memory(program.stages[action.index], settings);
      all.scratch = std::max(all.scratch, memory.scratch);
      tables[action.group] = std::max(tables[action.group], memory.tables);
    }
    std::size_t sum = 0;
    for (const auto& [group, bytes] : tables) sum += bytes;
    all.tables = std::max(all.tables, sum);
  }
  return all;
}

std::shared_ptr<Arena> make_arena(const std::shared_ptr<Channel>& channel,
                                  const TransportEntry& transport, std::size_t bytes) {
  if (channel->size() > 1) return transport.make_arena(channel, bytes);
  const std::shared_ptr<void> memory = allocate(bytes, transport.device);
  return wrap_arena(memory.get(), bytes, transport.device, memory);
}

}  // namespace weft::detail
