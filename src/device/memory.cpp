#include "weft/memory.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "base/fail.hpp"
#include "device/gpus.hpp"
#include "device/host.hpp"
#include "device/ledger.hpp"
#include "device/selection.hpp"

namespace weft::inline WEFT_ABI {
namespace {

using detail::DeviceChoice;
using detail::Gpus;
using detail::Residence;

// A strided sweep over small pages misses the TLB on every line.
constexpr std::size_t large_bytes = 2 * detail::huge_page_bytes;

[[noreturn]] void fail_on_host(std::size_t bytes) {
  detail::fail(ErrorCode::out_of_memory, "cannot allocate ", bytes, " bytes on the host");
}

/// Fresh pages, which are zero.
std::shared_ptr<void> map_huge_pages(std::size_t bytes) {
  auto memory = detail::map_on_huge_page(bytes, PROT_READ | PROT_WRITE, 0);
  if (!memory) fail_on_host(bytes);
  madvise(memory.get(), bytes, MADV_HUGEPAGE);
  return detail::counted(memory.get(), bytes, Device::cpu,
                         [memory](void*) mutable { memory.reset(); });
}

std::shared_ptr<void> allocate_on_host(std::size_t bytes) {
  if (bytes >= large_bytes) return map_huge_pages(bytes);
  void* data = nullptr;
  if (posix_memalign(&data, 256, bytes) != 0) fail_on_host(bytes);
  return detail::counted(data, bytes, Device::cpu, [](void* owned) { std::free(owned); });
}

bool needs_driver(const void* data) {
  const Gpus* gpus = detail::started_gpus();
  if (gpus == nullptr) return false;
  const Residence::Type type = gpus->residence(data).type;
  return type == Residence::Type::gpu || type == Residence::Type::managed;
}

/// The GPU whose stream a call means: the thread's, else Weft's, else that of the memory.
DeviceChoice gpu_of_call(const void* data) {
  const Gpus* gpus = detail::started_gpus();
  if (gpus == nullptr) return {};
  int number = gpus->current();
  if (number == host_device) number = current_device();
  if (number == host_device && data != nullptr) number = gpus->residence(data).number;
  return {number < 0 ? Device::cpu : Device::gpu, number, {}};
}

}  // namespace

std::shared_ptr<void> allocate(std::size_t bytes, Device device) {
  if (bytes == 0) return nullptr;
  const DeviceChoice choice = device == Device::gpu ? detail::default_gpu() : DeviceChoice{};
  if (choice.device == Device::cpu) return allocate_on_host(bytes);
  detail::collect_retired();
  const detail::DeviceScope scope(choice);
  const Gpus* gpus = detail::started_gpus();
  return detail::counted(
      gpus->allocate(bytes), bytes, Device::gpu,
      [gpus, number = choice.number](void* owned) { gpus->free(owned, number); });
}

std::shared_ptr<void> allocate_zeroed(std::size_t bytes, Device device) {
  std::shared_ptr<void> memory = allocate(bytes, device);
  if (bytes < large_bytes || needs_driver(memory.get())) zero_bytes(memory.get(), bytes);
  return memory;
}

void copy_bytes(void* to, const void* from, std::size_t bytes, Stream stream) {
  if (bytes == 0) return;
  if (to == nullptr || from == nullptr) detail::refuse("copy_bytes got a null pointer");
  const void* on_gpu = needs_driver(to) ? to : needs_driver(from) ? from : nullptr;
  if (on_gpu == nullptr) {
    synchronize(stream);
    std::memmove(to, from, bytes);
    return;
  }
  const detail::DeviceScope scope(gpu_of_call(on_gpu));
  detail::started_gpus()->queue_copy(to, from, bytes, stream);
  synchronize(stream);
}

void zero_bytes(void* data, std::size_t bytes, Stream stream) {
  if (bytes == 0) return;
  if (data == nullptr) detail::refuse("zero_bytes got a null pointer");
  if (!needs_driver(data)) {
    synchronize(stream);
    std::memset(data, 0, bytes);
    return;
  }
  const detail::DeviceScope scope(gpu_of_call(data));
  detail::started_gpus()->queue_zero(data, bytes, stream);
  synchronize(stream);
}

void synchronize(Stream stream) {
  const DeviceChoice choice = gpu_of_call(nullptr);
  if (choice.device == Device::cpu) return;
  const detail::DeviceScope scope(choice);
  detail::started_gpus()->synchronize(stream);
}

}  // namespace weft::inline WEFT_ABI
