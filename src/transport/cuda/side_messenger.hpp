#pragma once

#include <functional>

#include "base/fail.hpp"
#include "device/cuda/streams.hpp"
#include "transport/transport.hpp"

namespace weft::detail {

/// An exchange that a library queues on a stream. That is a side stream, so the stages between
/// `start` and `finish` overlap it.
class SideMessenger final : public Messenger {
 public:
  /// `queue` owns whatever the exchange needs.
  SideMessenger(std::string_view method, const Exchange& exchange, std::shared_ptr<void> side,
                std::function<void(CUstream)> queue)
      : description_(
            concat(method, ": ", exchange.sends.size(), " out, ", exchange.receives.size(), " in")),
        side_(std::move(side)),
        queue_(std::move(queue)) {}

  void start(const Addresses& addresses) override {
    produced_.record(addresses.stream);
    produced_.delay(side_.get());
    queue_(cuda_stream(side_.get()));
    arrived_.record(side_.get());
  }

  void finish(const Addresses& addresses) override { arrived_.delay(addresses.stream); }
  std::string describe() const override { return description_; }

 private:
  std::string description_;
  std::shared_ptr<void> side_;
  std::function<void(CUstream)> queue_;
  Event produced_;
  Event arrived_;
};

}  // namespace weft::detail
