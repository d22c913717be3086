#include "weft/outbox.hpp"

#include <cstdint>
#include <cstring>

#include "base/fail.hpp"
#include "comm/sparse/exchange.hpp"

namespace weft::inline WEFT_ABI {

using detail::concat;

Outbox::Outbox(std::size_t element_bytes) : element_bytes_(element_bytes) {
  if (element_bytes == 0) note_fault("an element must have at least one byte");
}

Outbox Outbox::of_datatype(MPI_Datatype datatype) {
  MPI_Aint lower = 0;
  MPI_Aint extent = 1;
  if (datatype != MPI_DATATYPE_NULL) MPI_Type_get_extent(datatype, &lower, &extent);
  Outbox outbox(extent > 0 ? static_cast<std::size_t>(extent) : 0);
  outbox.use_datatype(datatype);
  return outbox;
}

Outbox& Outbox::use_datatype(MPI_Datatype datatype) {
  if (datatype == MPI_DATATYPE_NULL) {
    note_fault("the datatype is MPI_DATATYPE_NULL");
    return *this;
  }
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  MPI_Aint first = 0;
  MPI_Aint reach = 0;
  int size = 0;
  MPI_Type_get_extent(datatype, &lower, &extent);
  MPI_Type_get_true_extent(datatype, &first, &reach);
  MPI_Type_size(datatype, &size);
  if (extent != static_cast<MPI_Aint>(element_bytes_)) {
    note_fault(
        concat("the datatype's extent is ", extent, " bytes, and an element has ", element_bytes_));
  } else if (size <= 0 || first < 0 || first + reach > extent) {
    note_fault("the datatype must hold 1 byte to 2 GiB of data, all within its extent");
  }
  datatype_ = datatype;
  return *this;
}

void Outbox::add(int destination, const void* data, std::size_t count) try {
  if (count == 0 || !fault_.empty()) return;
  if (data == nullptr) {
    note_fault(concat("the message for rank ", destination, " is a null pointer"));
  } else if (count > PTRDIFF_MAX / element_bytes_) {
    note_fault(concat("the message for rank ", destination, " has ", count, " elements"));
  } else {
    messages_.push_back({destination, data, count});
  }
} catch (const std::bad_alloc&) {
  note_fault(detail::outbox_without_memory);
}

void Outbox::add_copy(int destination, const void* data, std::size_t count) try {
  add(destination, data, count);
  if (count == 0 || !fault_.empty()) return;
  const std::size_t bytes = count * element_bytes_;
  const std::shared_ptr<std::byte[]> copy(new std::byte[bytes]);
  std::memcpy(copy.get(), data, bytes);
  copies_.push_back(copy);
  messages_.back().data = copy.get();
} catch (const std::bad_alloc&) {
  note_fault(detail::outbox_without_memory);
}

Outbox Outbox::apart_from(std::span<const std::byte> memory) const {
  Outbox result(element_bytes_);
  result.datatype_ = datatype_;
  result.note_fault(fault_);
  const auto first = reinterpret_cast<std::uintptr_t>(memory.data());
  for (const auto& [destination, data, count] : messages_) {
    const auto start = reinterpret_cast<std::uintptr_t>(data);
    if (start < first + memory.size() && first < start + count * element_bytes_) {
      result.add_copy(destination, data, count);
    } else {
      result.add(destination, data, count);
    }
  }
  return result;
}

void Outbox::check_room(std::size_t element_bytes, std::size_t capacity, std::size_t count) const {
  if (element_bytes != element_bytes_) {
    detail::refuse("the receive buffer has elements of ", element_bytes,
                   " bytes, and the messages of ", element_bytes_);
  }
  if (capacity < count) {
    detail::refuse("the receive buffer has room for ", capacity, " elements, but ", count,
                   " arrived");
  }
}

void Outbox::note_fault(const std::string& fault) try {
  if (fault_.empty()) fault_ = fault;
} catch (const std::bad_alloc&) {
  fault_ = detail::outbox_without_memory;
}

}  // namespace weft::inline WEFT_ABI
