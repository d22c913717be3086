#include "transport/transport.hpp"

#include "transport/host.hpp"

namespace weft::detail {
namespace {

std::optional<std::string> no_obstacle(Channel& /*channel*/) { return std::nullopt; }

}  // namespace

std::span<const TransportEntry> transports() {
  using enum Transport;
  // name, device, sharing, direct, network, pipelined
  static constexpr TransportEntry table[] = {
      {shared, Device::cpu, shared, true, alltoall, false, no_obstacle, make_shared_arena,
       make_alltoall_messengers},
      {alltoall, Device::cpu, automatic, false, alltoall, false, no_obstacle, make_private_arena,
       make_alltoall_messengers},
      {p2p, Device::cpu, automatic, false, p2p, false, no_obstacle, make_private_arena,
       make_p2p_messengers},
      {pipelined, Device::cpu, automatic, false, pipelined, true, no_obstacle, make_private_arena,
       make_p2p_messengers},
      {datatype, Device::cpu, automatic, false, datatype, false, no_obstacle, make_private_arena,
       make_datatype_messengers},
  };
  return table;
}

}  // namespace weft::detail
