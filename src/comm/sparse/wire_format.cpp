#include "comm/sparse/wire_format.hpp"

#include <cstring>

#include "comm/calls.hpp"

namespace weft::detail {

WireFormat::WireFormat(const Outbox& outbox, MPI_Comm comm)
    : comm_(comm), memory_bytes_(outbox.element_bytes()), wire_bytes_(memory_bytes_) {
  if (outbox.datatype() == MPI_DATATYPE_NULL || !outbox.fault().empty()) return;
  datatype_ = outbox.datatype();
  int size = 0;
  WEFT_MPI(MPI_Type_size, datatype_, &size);
  wire_bytes_ = static_cast<std::size_t>(size);
}

template <class Convert>
void WireFormat::for_each_run(std::size_t count, Convert convert) const {
  const std::size_t longest = std::max<std::size_t>(largest_transfer / wire_bytes_, 1);
  for (std::size_t first = 0; first < count; first += longest) {
    const std::size_t run = std::min(longest, count - first);
    convert(first, static_cast<int>(run), static_cast<int>(run * wire_bytes_));
  }
}

void WireFormat::encode(const void* elements, std::size_t count, char* wire) const {
  if (!packed()) {
    std::memcpy(wire, elements, count * wire_bytes_);
    return;
  }
  for_each_run(count, [&](std::size_t first, int run, int bytes) {
    int position = 0;
    WEFT_MPI(MPI_Pack, static_cast<const char*>(elements) + first * memory_bytes_, run, datatype_,
             wire + first * wire_bytes_, bytes, &position, comm_);
  });
}

void WireFormat::decode(const char* wire, std::size_t count, void* elements) const {
  if (!packed()) {
    std::memcpy(elements, wire, count * wire_bytes_);
    return;
  }
  for_each_run(count, [&](std::size_t first, int run, int bytes) {
    int position = 0;
    WEFT_MPI(MPI_Unpack, wire + first * wire_bytes_, bytes, &position,
             static_cast<char*>(elements) + first * memory_bytes_, run, datatype_, comm_);
  });
}

}  // namespace weft::detail
