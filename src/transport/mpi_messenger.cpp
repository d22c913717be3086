#include "transport/mpi_messenger.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "comm/calls.hpp"

namespace weft::detail {
namespace {

class IdleMessenger final : public Messenger {
 public:
  void start(const Addresses& /*addresses*/) override {}
  void finish(const Addresses& /*addresses*/) override {}
  std::string describe() const override { return "no messages"; }
};

}  // namespace

MpiMessenger::MpiMessenger(std::shared_ptr<Channel> channel, std::shared_ptr<Arena> arena,
                           const Exchange& exchange, std::string_view method)
    : channel_(std::move(channel)),
      arena_(std::move(arena)),
      handles_(make_handles()),
      description_(
          concat(method, ": ", exchange.sends.size(), " out, ", exchange.receives.size(), " in")) {}

void MpiMessenger::abandon() noexcept {
  if (!std::exchange(under_way_, false) || handles_are_gone()) return;
  MPI_Waitall(static_cast<int>(handles_->requests.size()), handles_->requests.data(),
              MPI_STATUSES_IGNORE);
}

void MpiMessenger::start(const Addresses& addresses) {
  under_way_ = true;
  post(addresses);
}

bool MpiMessenger::progress() {
  if (under_way_) under_way_ = !test_all(handles_->requests);
  return !under_way_;
}

void MpiMessenger::finish(const Addresses& /*addresses*/) {
  if (under_way_ && !handles_are_gone()) wait_all(handles_->requests);
  under_way_ = false;
}

std::unique_ptr<Messenger> make_idle_messenger() { return std::make_unique<IdleMessenger>(); }

std::vector<Message> rotated(std::vector<Message> messages, int rank) {
  const auto later = std::find_if(messages.begin(), messages.end(),
                                  [&](const Message& message) { return message.peer > rank; });
  std::rotate(messages.begin(), later, messages.end());
  return messages;
}

}  // namespace weft::detail
