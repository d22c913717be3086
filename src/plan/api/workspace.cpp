#include "weft/workspace.hpp"

#include "base/fail.hpp"
#include "plan/run/choices.hpp"
#include "plan/run/host_share.hpp"

namespace weft::inline WEFT_ABI {

Workspace::Workspace(MPI_Comm comm, std::size_t bytes, Device device, Transport transport) {
  detail::Channel::open(comm, [&](const std::shared_ptr<detail::Channel>& channel) {
    const detail::Settings settings = detail::settings_of(ExchangeOptions{.transport = transport});
    detail::check_agreement(*channel, detail::describe(settings));
    const detail::DeviceChoice choice = detail::choose_device(*channel, device, false);
    const detail::DeviceScope scope(choice);
    if (choice.device == Device::cpu) detail::require_host_memory(*channel, bytes);
    // A plan that takes this workspace reports which transport it allows.
    std::vector<std::string> notes;
    arena_ = detail::first_available(
        detail::allowed_transports(settings, choice.device, nullptr, channel->size()), notes,
        [&](const detail::TransportEntry& entry) {
          if (channel->size() > 1) detail::require(*channel, entry);
          return detail::make_arena(channel, entry, bytes);
        });
  });
}

Workspace Workspace::wrap(void* data, std::size_t bytes, Device device) {
  return detail::Access::workspace(detail::wrap_arena(data, data != nullptr ? bytes : 0, device));
}

void* Workspace::data() const {
  if (!arena_) return nullptr;
  arena_->hand_out();
  return arena_->data();
}

std::size_t Workspace::bytes() const { return arena_ ? arena_->bytes() : 0; }

}  // namespace weft::inline WEFT_ABI
