#include "weft/sparse.hpp"

#include <array>

#include "base/fail.hpp"
#include "comm/sparse/exchange.hpp"

namespace weft::inline WEFT_ABI {

SparseAlltoall::SparseAlltoall(MPI_Comm comm, SparseAlgorithm algorithm) {
  detail::Channel::open(comm, [&](const std::shared_ptr<detail::Channel>& channel) {
    const auto number = static_cast<Index>(algorithm);
    std::array<Index, 2> range{number, -number};
    channel->maximum(range);
    if (range[0] != -range[1]) detail::refuse("the ranks name different sparse algorithms");
    if (algorithm < SparseAlgorithm::nbx || algorithm > SparseAlgorithm::rsx) {
      detail::refuse("there is no sparse algorithm ", number);
    }
    exchanger_ = std::make_unique<detail::SparseExchange>(*channel, algorithm, channel);
  });
}

SparseAlltoall::SparseAlltoall(SparseAlltoall&& other) noexcept = default;
SparseAlltoall& SparseAlltoall::operator=(SparseAlltoall&& other) noexcept = default;
SparseAlltoall::~SparseAlltoall() = default;

std::size_t SparseAlltoall::exchange_each(
    const Outbox& outbox, const std::function<void*(int source, std::size_t count)>& place) {
  return exchanger().exchange_each(outbox, place);
}

std::size_t SparseAlltoall::exchange_all(const Outbox& outbox,
                                         const std::function<void*(std::size_t count)>& reserve) {
  return exchanger().exchange_all(outbox, reserve);
}

std::size_t SparseAlltoall::exchange_into(const Outbox& outbox, void* data, std::size_t capacity) {
  const std::size_t bytes = outbox.element_bytes();
  const Outbox safe = outbox.apart_from({static_cast<const std::byte*>(data), capacity * bytes});
  const auto check = [&](std::size_t count) {
    safe.check_room(bytes, capacity, count);
    return data;
  };
  // A function that holds a reference allocates nothing.
  return exchange_all(safe, std::cref(check));
}

std::span<const Arrival> SparseAlltoall::arrivals() const { return exchanger().arrivals(); }

detail::SparseExchange& SparseAlltoall::exchanger() const {
  if (!exchanger_) detail::refuse("this sparse all-to-all has been moved from");
  return *exchanger_;
}

}  // namespace weft::inline WEFT_ABI
