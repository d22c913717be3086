#include "support/heap/requests.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

namespace {
std::atomic<std::size_t> total = 0;
}

std::size_t weft::test::requested_bytes() { return total; }

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  bytes = std::max<std::size_t>(bytes, 1);
  total += bytes;
  return std::malloc(bytes);
}
void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
