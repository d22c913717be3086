#pragma once

#include <list>

#include "convert.hpp"

namespace weft::c {

/// Owns what the `Buffer`s of one call point to. A plain pointer needs none of it.
class BufferReader {
 public:
  Buffer read(const weft_buffer& given) {
    if (given.fault != nullptr) refuse(given.fault);
    Buffer buffer(given.data);
    if (given.bytes != WEFT_UNKNOWN_BYTES) buffer.bytes = given.bytes;
    // An in-place array is larger than the Fortran pointer to either side of it.
    if (const auto bytes = allocated_bytes(given.data)) buffer.bytes = bytes;
    buffer.element = optional_element(given.element);
    if (given.layout != nullptr) buffer.layout = &layouts_.emplace_back(from_c(*given.layout));
    if (given.entry_count == 0) return buffer;
    required(given.entries, "entries");
    std::vector<Buffer>& entries = lists_.emplace_back();
    for (std::size_t i = 0; i < given.entry_count; ++i) entries.push_back(read(given.entries[i]));
    buffer.entries = entries;
    return buffer;
  }

 private:
  std::list<Layout> layouts_;
  std::list<std::vector<Buffer>> lists_;
};

}  // namespace weft::c
