#pragma once

#include <mpi.h>

#include <cstddef>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "weft/error.hpp"

namespace weft::inline WEFT_ABI {

/// A vector, array, span or string of elements that can be sent as bytes.
template <class Range>
concept ElementRange = std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
    std::is_trivially_copyable_v<std::ranges::range_value_t<Range>>;

/// What one rank sends in a sparse all-to-all. It refers to the caller's memory, which must stay as
/// it is until the exchange returns. Bad arguments are kept, so that the exchange can refuse them
/// on all ranks.
class WEFT_API Outbox {
 public:
  struct Message {
    int destination;
    const void* data;
    std::size_t count;
  };

  /// For elements of this size, which travel as they are.
  explicit Outbox(std::size_t element_bytes);
  /// For elements that a committed datatype describes, one extent apart. Gaps do not travel.
  static Outbox of_datatype(MPI_Datatype datatype);

  /// From (destination, message) pairs, where a message is an `ElementRange` or a single element.
  /// Messages that would die during the iteration are copied. A message of type `Single` counts as
  /// one element even if it is a range, as a `std::array` is.
  template <class Single = void, std::ranges::input_range Pairs>
  static Outbox of_pairs(Pairs&& pairs);
  /// Message r of the range goes to rank r.
  template <std::ranges::input_range Messages>
  static Outbox of_ranks(Messages&& messages);
  /// The first `counts[0]` elements go to rank 0, the next `counts[1]` to rank 1, and so on.
  template <ElementRange Elements, std::ranges::input_range Counts>
  static Outbox of_counts(Elements&& elements, const Counts& counts);

  /// Destinations may repeat. An empty message is skipped.
  void add(int destination, const void* data, std::size_t count);
  /// The same, but the outbox keeps a copy.
  void add_copy(int destination, const void* data, std::size_t count);
  /// Sends by `datatype` from now on. Its extent must be the size of an element.
  Outbox& use_datatype(MPI_Datatype datatype);
  /// Makes the exchange fail on all ranks, with the first fault that was noted.
  void note_fault(const std::string& fault);

  std::size_t element_bytes() const { return element_bytes_; }
  /// `MPI_DATATYPE_NULL` for plain bytes.
  MPI_Datatype datatype() const { return datatype_; }
  std::span<const Message> messages() const { return messages_; }
  /// The first bad argument, or an empty string.
  const std::string& fault() const { return fault_; }

 private:
  friend class SparseAlltoall;

  template <class Single = void, class Held>
  static auto elements_of(const Held& message) {
    if constexpr (ElementRange<const Held&> && !std::is_same_v<Held, Single>) {
      return std::span(std::ranges::data(message), std::ranges::size(message));
    } else {
      static_assert(std::is_trivially_copyable_v<Held> && !std::is_pointer_v<Held> &&
                        (!std::ranges::range<Held> || std::is_same_v<Held, Single>),
                    "a message is a trivially copyable element, or a contiguous range of them");
      return std::span(&message, 1);
    }
  }
  template <class Held, class Single = void>
  using ElementOf = typename decltype(elements_of<Single>(std::declval<const Held&>()))::value_type;

  template <class Elements>
  void add_elements(long long destination, Elements elements, bool lasts) {
    const int rank = static_cast<int>(destination);
    if (rank != destination) note_fault("there is no rank " + std::to_string(destination));
    lasts ? add(rank, elements.data(), elements.size())
          : add_copy(rank, elements.data(), elements.size());
  }

  template <class Room>
  void* room_in(Room&& room, std::size_t count) const {
    if constexpr (std::is_pointer_v<std::remove_cvref_t<Room>>) {
      check_room(sizeof(*room), count, count);
      return room;
    } else {
      static_assert(ElementRange<Room> && std::ranges::borrowed_range<Room>,
                    "return a pointer, a span or a reference to a container: a temporary container "
                    "would die before its message lands");
      check_room(sizeof(*std::ranges::data(room)), std::ranges::size(room), count);
      return std::ranges::data(room);
    }
  }

  void check_room(std::size_t element_bytes, std::size_t capacity, std::size_t count) const;
  /// The same messages, with copies of those that lie in `memory`.
  Outbox apart_from(std::span<const std::byte> memory) const;

  std::size_t element_bytes_;
  MPI_Datatype datatype_ = MPI_DATATYPE_NULL;
  std::vector<Message> messages_;
  std::vector<std::shared_ptr<const void>> copies_;
  std::string fault_;
};

template <class Single, std::ranges::input_range Pairs>
Outbox Outbox::of_pairs(Pairs&& pairs) {
  using Entry = std::ranges::range_reference_t<Pairs>;
  using Held = std::tuple_element_t<1, std::remove_cvref_t<Entry>>;
  constexpr bool borrowed = std::ranges::borrowed_range<Held> || std::is_lvalue_reference_v<Held>;
  constexpr bool stored = std::is_lvalue_reference_v<Entry> && std::is_lvalue_reference_v<Pairs>;
  Outbox outbox(sizeof(ElementOf<std::remove_cvref_t<Held>, Single>));
  for (auto&& [destination, message] : pairs) {
    outbox.add_elements(static_cast<long long>(destination), elements_of<Single>(message),
                        std::ranges::forward_range<Pairs> && (borrowed || stored));
  }
  return outbox;
}

template <std::ranges::input_range Messages>
Outbox Outbox::of_ranks(Messages&& messages) {
  using Entry = std::ranges::range_reference_t<Messages>;
  constexpr bool borrowed = std::ranges::borrowed_range<std::remove_cvref_t<Entry>>;
  constexpr bool stored = std::is_lvalue_reference_v<Entry> && std::is_lvalue_reference_v<Messages>;
  Outbox outbox(sizeof(ElementOf<std::remove_cvref_t<Entry>>));
  long long destination = 0;
  for (auto&& message : messages) {
    outbox.add_elements(destination++, elements_of(message),
                        std::ranges::forward_range<Messages> && (borrowed || stored));
  }
  return outbox;
}

template <ElementRange Elements, std::ranges::input_range Counts>
Outbox Outbox::of_counts(Elements&& elements, const Counts& counts) {
  auto rest = elements_of(elements);
  Outbox outbox(sizeof(rest[0]));
  long long destination = 0;
  for (const auto count : counts) {
    const auto length = static_cast<std::size_t>(count);
    if (length > rest.size()) {
      outbox.note_fault("the count for rank " + std::to_string(destination) + " is " +
                        std::to_string(count) + ", with " + std::to_string(rest.size()) +
                        " elements left in the buffer");
      break;
    }
    outbox.add_elements(destination++, rest.first(length), std::ranges::borrowed_range<Elements>);
    rest = rest.subspan(length);
  }
  return outbox;
}

}  // namespace weft::inline WEFT_ABI
