#pragma once

#include <string_view>

#include "comm/handles.hpp"
#include "transport/host.hpp"

namespace weft::detail {

/// An exchange that is a set of MPI requests.
class MpiMessenger : public Messenger {
 public:
  MpiMessenger(const MpiMessenger&) = delete;
  MpiMessenger& operator=(const MpiMessenger&) = delete;
  ~MpiMessenger() override { abandon(); }

  void start(const Addresses& addresses) final;
  bool progress() final;
  void finish(const Addresses& addresses) final;
  std::string describe() const final { return description_; }

 protected:
  MpiMessenger(std::shared_ptr<Channel> channel, std::shared_ptr<Arena> arena,
               const Exchange& exchange, std::string_view method);

  /// Starts all of `handles().requests`.
  virtual void post(const Addresses& addresses) = 0;
  /// Waits for an exchange that was started and never finished, since MPI still uses its memory.
  void abandon() noexcept;

  Channel& channel() const { return *channel_; }
  std::byte* workspace() const { return arena_->data(); }
  Handles& handles() const { return *handles_; }

 private:
  std::shared_ptr<Channel> channel_;
  std::shared_ptr<Arena> arena_;
  std::shared_ptr<Handles> handles_;
  std::string description_;
  bool under_way_ = false;
};

/// For an exchange in which this rank has nothing to do. It makes no MPI call.
std::unique_ptr<Messenger> make_idle_messenger();

/// Collective. A `Kind` for each exchange in which this rank sends or receives.
template <class Kind>
Messengers make_pairwise_messengers(const std::shared_ptr<Channel>& channel,
                                    const std::shared_ptr<Arena>& arena,
                                    std::span<const Exchange> exchanges) {
  Messengers messengers;
  channel->collectively([&] {
    for (const Exchange& exchange : exchanges) {
      const bool idle = exchange.sends.empty() && exchange.receives.empty();
      messengers.push_back(idle ? make_idle_messenger()
                                : std::make_unique<Kind>(channel, arena, exchange));
    }
  });
  return messengers;
}

/// The messages in the order of their peers from `rank` on, so that no peer is everybody's first.
std::vector<Message> rotated(std::vector<Message> messages, int rank);

}  // namespace weft::detail
