#pragma once

#include <cstddef>
#include <memory>

#include "weft/choices.hpp"

namespace weft::inline WEFT_ABI {

/// Uninitialised memory on the host or the current GPU, aligned to 256 bytes, and null for a size
/// of 0. After a fallback to the host, `Device::gpu` gives host memory.
WEFT_API std::shared_ptr<void> allocate(std::size_t bytes, Device device = Device::cpu);

/// The same, but zero. Large host memory is left untouched, so that each page lands on the NUMA
/// node of the thread that first writes it.
WEFT_API std::shared_ptr<void> allocate_zeroed(std::size_t bytes, Device device = Device::cpu);

/// Copies between any two kinds of memory, after the work on `stream`, and waits for the end.
WEFT_API void copy_bytes(void* to, const void* from, std::size_t bytes, Stream stream = nullptr);

/// Sets any kind of memory to zero, and waits for the end.
WEFT_API void zero_bytes(void* data, std::size_t bytes, Stream stream = nullptr);

/// Waits for the work on a stream. Without a GPU in use it does nothing.
WEFT_API void synchronize(Stream stream = nullptr);

}  // namespace weft::inline WEFT_ABI
