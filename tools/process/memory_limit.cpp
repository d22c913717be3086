#include "process/memory_limit.hpp"

#include <sys/sysinfo.h>

#include "refusal.hpp"
#include "weft/device.hpp"

namespace weft::command {
namespace {

double free_swap() {
  struct sysinfo machine {};
  sysinfo(&machine);
  return static_cast<double>(machine.freeswap) * machine.mem_unit;
}

}  // namespace

void require_memory(const World& world, const Indices& shape, double bytes) {
  const double needed = world.node_sum(bytes);
  world.together([&] {
    // No plan has chosen a GPU yet, so this is the host's.
    const double available = static_cast<double>(memory_info().free) + free_swap();
    if (needed <= available) return;
    refuse("the shape ", to_string(shape), " does not fit in memory: it needs ",
           readable_bytes(needed), " on a node that has ", readable_bytes(available), " free");
  });
}

}  // namespace weft::command
