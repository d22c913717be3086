#include "weft/sparse.hpp"

#include "comm/courier.hpp"
#include "geometry/fail.hpp"

namespace weft {

SparseAlltoall::SparseAlltoall(MPI_Comm comm, SparseAlgorithm algorithm)
    : courier_(std::make_unique<detail::Courier>(comm, algorithm)) {}

SparseAlltoall::SparseAlltoall(SparseAlltoall&& other) noexcept = default;
SparseAlltoall& SparseAlltoall::operator=(SparseAlltoall&& other) noexcept = default;
SparseAlltoall::~SparseAlltoall() = default;

std::size_t SparseAlltoall::exchange_each(
    const Outbox& outbox, const std::function<void*(int source, std::size_t count)>& place) {
  return courier().exchange_each(outbox, place);
}

std::size_t SparseAlltoall::exchange_all(const Outbox& outbox,
                                         const std::function<void*(std::size_t count)>& reserve) {
  return courier().exchange_all(outbox, reserve);
}

std::size_t SparseAlltoall::exchange_into(const Outbox& outbox, void* data, std::size_t capacity) {
  const std::size_t bytes = outbox.element_bytes();
  const Outbox safe = outbox.apart_from({static_cast<const std::byte*>(data), capacity * bytes});
  return exchange_all(safe, [&](std::size_t count) {
    safe.check_room(bytes, capacity, count);
    return data;
  });
}

std::span<const Arrival> SparseAlltoall::arrivals() const { return courier().arrivals(); }

detail::Courier& SparseAlltoall::courier() const {
  if (!courier_) detail::refuse("this sparse all-to-all has been moved from");
  return *courier_;
}

}  // namespace weft
