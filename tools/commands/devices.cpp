#include <map>

#include "commands/commands.hpp"
#include "refusal.hpp"
#include "weft/device.hpp"

namespace weft::command {
namespace {

template <class Choice>
std::string list_usable(const char* topic, const std::vector<Capability<Choice>>& choices) {
  std::string text;
  for (const Device device : {Device::cpu, Device::gpu}) {
    std::string usable;
    std::map<std::string, std::string> names_by_obstacle;
    for (const Capability<Choice>& choice : choices) {
      if (choice.device != device) continue;
      std::string& names = choice.obstacle.empty() ? usable : names_by_obstacle[choice.obstacle];
      names += concat(" ", name_of(choice.name));
    }
    text += concat("  ", name_of(device), " ", topic, ":", usable.empty() ? " none" : usable, "\n");
    for (const auto& [obstacle, names] : names_by_obstacle) {
      text += concat("    not", names, ": ", obstacle, "\n");
    }
  }
  return text;
}

std::string describe_rank(const RankCapabilities& rank) {
  const std::string device = rank.device == Device::cpu
                                 ? "cpu"
                                 : concat("gpu ", rank.device_number, " (", rank.device_name, ")");
  return concat("rank ", rank.rank, " on ", rank.host, ": ", device, ", ", rank.cores,
                rank.cores == 1 ? " core" : " cores", " of ", rank.processor, ", ",
                readable_bytes(rank.memory.free), " of ", readable_bytes(rank.memory.total),
                " free\n");
}

}  // namespace

void run_devices(const World& world, const Arguments& arguments) {
  const DeviceOptions wanted{.device = arguments.options.device,
                             .require_device = arguments.options.require_device};
  const std::vector<RankCapabilities> ranks = capabilities(world.comm(), wanted);
  const auto details = [](const RankCapabilities& rank) {
    return (rank.gpu_obstacle.empty() ? "" : concat("  no GPU: ", rank.gpu_obstacle, "\n")) +
           list_usable("engines", rank.engines) + list_usable("transports", rank.transports);
  };
  std::string text;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    text += describe_rank(ranks[rank]);
    // Neighbouring ranks that can use the same share one list.
    const std::string own = details(ranks[rank]);
    if (rank + 1 == ranks.size() || details(ranks[rank + 1]) != own) text += own;
  }
  world.print(text);
}

}  // namespace weft::command
