#pragma once

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "weft/outbox.hpp"

namespace weft::detail {
class SparseExchange;
}  // namespace weft::detail

namespace weft::inline WEFT_ABI {

/// How receivers learn that all their messages have come.
enum class SparseAlgorithm {
  /// Synchronous sends and a non-blocking barrier. Its cost grows with a rank's peers alone.
  nbx,
  /// A reduce-scatter of counts, with one entry per rank.
  pcx,
  /// One-sided counts, in a cached window.
  rsx,
};

/// A message that was received, with its length in elements.
struct Arrival {
  int source = 0;
  std::size_t count = 0;
};

/// An all-to-all, on host memory, in which receivers do not know their senders. Making one and
/// every exchange are collective; destruction is not. An exchange returns the elements received.
/// Messages arrive by ascending source, and those of one source in the order of its outbox. A fault
/// on any rank throws the same `Error` on all, after which the object can be used again.
class WEFT_API SparseAlltoall {
 public:
  explicit SparseAlltoall(MPI_Comm comm, SparseAlgorithm algorithm = SparseAlgorithm::nbx);
  SparseAlltoall(SparseAlltoall&& other) noexcept;
  SparseAlltoall& operator=(SparseAlltoall&& other) noexcept;
  ~SparseAlltoall();

  /// `place(source, count)` returns room for one message, which lands before the next call of
  /// `place`. Null discards the message. It must leave the outbox's memory alone.
  std::size_t exchange_each(const Outbox& outbox,
                            const std::function<void*(int source, std::size_t count)>& place);
  /// `reserve(count)` is called once, and returns room for all messages, back to back.
  std::size_t exchange_all(const Outbox& outbox,
                           const std::function<void*(std::size_t count)>& reserve);
  /// Into room for `capacity` elements, which may be the outbox's own memory. If more arrive, that
  /// is an error and every rank's room is left as it was.
  std::size_t exchange_into(const Outbox& outbox, void* data, std::size_t capacity);

  /// The typed forms take an `Outbox` or a range of (destination, message) pairs, and one of:
  /// - a function of (source, count) that returns a pointer to, or a range of, enough elements;
  /// - a container with `resize`, which may also hold what is sent;
  /// - any other contiguous range, as a fixed buffer.
  template <class Sends, class Target>
  std::size_t exchange(Sends&& sends, Target&& target) {
    if constexpr (std::is_same_v<std::remove_cvref_t<Sends>, Outbox>) {
      return receive(sends, target);
    } else if constexpr (std::is_invocable_v<Target&, int, std::size_t>) {
      using Received = std::remove_cvref_t<decltype(target(0, std::size_t{0})[0])>;
      return receive(Outbox::of_pairs<Received>(sends), target);
    } else {
      return receive(Outbox::of_pairs<std::ranges::range_value_t<Target>>(sends), target);
    }
  }

  /// The messages of the latest exchange, in order. They are known after a buffer was too small.
  std::span<const Arrival> arrivals() const;

 private:
  template <class Target>
  std::size_t receive(const Outbox& outbox, Target& target) {
    if constexpr (std::is_invocable_v<Target&, int, std::size_t>) {
      return exchange_each(outbox, [&](int source, std::size_t count) {
        return outbox.room_in(target(source, count), count);
      });
    } else {
      static_assert(ElementRange<Target&>,
                    "receive into a contiguous range of trivially copyable elements, or through a "
                    "function of (source, count)");
      const Outbox safe = outbox.apart_from(std::as_bytes(std::span(target)));
      return exchange_all(safe, [&](std::size_t count) {
        if constexpr (requires { target.resize(count); }) target.resize(count);
        return safe.room_in(target, count);
      });
    }
  }

  detail::SparseExchange& exchanger() const;

  std::unique_ptr<detail::SparseExchange> exchanger_;
};

}  // namespace weft::inline WEFT_ABI
