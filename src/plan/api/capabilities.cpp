#include <algorithm>
#include <numeric>

#include "base/fail.hpp"
#include "device/host.hpp"
#include "device/selection.hpp"
#include "engine/engine.hpp"
#include "transport/transport.hpp"
#include "weft/device.hpp"

namespace weft::inline WEFT_ABI {
namespace {

/// A name with several rows is usable if one of them is.
template <class Choice>
void add_capability(std::vector<Capability<Choice>>& list, Capability<Choice> row) {
  const auto same = std::ranges::find_if(list, [&](const Capability<Choice>& listed) {
    return listed.name == row.name && listed.device == row.device;
  });
  if (same == list.end()) {
    list.push_back(std::move(row));
  } else if (!same->obstacle.empty()) {
    *same = std::move(row);
  }
}

RankCapabilities own_capabilities(detail::Channel& channel, const DeviceOptions& options) {
  const detail::DeviceChoice choice = detail::probe_device(channel, options);
  const detail::DeviceScope scope(choice);
  RankCapabilities own{.rank = channel.rank(),
                       .host = detail::host_name(),
                       .cores = detail::allowed_cores(),
                       .processor = detail::processor_name(),
                       .device = choice.device,
                       .device_number = choice.number};
  if (choice.device == Device::cpu) {
    own.gpu_obstacle = choice.fallback.value_or("the host was asked for");
  }
  const auto obstacle = [&](const auto& entry, auto&... arguments) -> std::string {
    if (entry.device == Device::gpu && choice.device == Device::cpu) return "no GPU is in use";
    return entry.obstacle(arguments...).value_or("");
  };
  channel.collectively([&] {
    own.device_name = detail::hardware_name(choice);
    own.memory = detail::memory_of(choice);
    for (const auto& entry : detail::engines()) {
      add_capability(own.engines, {entry.name, entry.device, obstacle(entry)});
    }
  });
  for (const auto& entry : detail::transports()) {
    add_capability(own.transports, {entry.name, entry.device, obstacle(entry, channel)});
  }
  return own;
}

/// Visits what differs between ranks. All ranks list the same engines and transports.
template <class Visitor>
void visit_fields(RankCapabilities& rank, const Visitor& visit) {
  visit(rank.rank);
  visit(rank.host);
  visit(rank.cores);
  visit(rank.processor);
  visit(rank.device_number);
  visit(rank.device_name);
  visit(rank.memory.free);
  visit(rank.memory.total);
  for (auto& engine : rank.engines) visit(engine.obstacle);
}

std::vector<RankCapabilities> gather_capabilities(detail::Channel& channel,
                                                  const DeviceOptions& options) {
  RankCapabilities own = own_capabilities(channel, options);
  std::string fields;
  visit_fields(own, [&](const auto& field) { fields += detail::concat(field) + '\0'; });

  std::vector<int> everyone(static_cast<std::size_t>(channel.size()));
  std::iota(everyone.begin(), everyone.end(), 0);
  std::vector<RankCapabilities> all;
  for (const std::string& theirs : channel.gather_all(fields, everyone)) {
    const char* next = theirs.c_str();
    visit_fields(all.emplace_back(own), [&]<class Field>(Field& field) {
      const std::string text = next;
      next += text.size() + 1;
      if constexpr (std::is_integral_v<Field>) {
        field = static_cast<Field>(std::stoll(text));
      } else {
        field = text;
      }
    });
  }
  return all;
}

}  // namespace

std::vector<RankCapabilities> capabilities(MPI_Comm comm, const DeviceOptions& options) {
  detail::Channel channel(comm);
  std::vector<RankCapabilities> all;
  channel.guard([&] { all = gather_capabilities(channel, options); });
  return all;
}

}  // namespace weft::inline WEFT_ABI
