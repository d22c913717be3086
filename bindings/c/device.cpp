#include "weft/device.hpp"

#include "convert.hpp"

using namespace weft;
using namespace weft::c;

namespace {

static_assert(WEFT_HOST_DEVICE == host_device);

template <class Choice>
std::string obstacle_in(const std::vector<Capability<Choice>>& list, Device device, int value) {
  for (const auto& entry : list) {
    if (entry.device == device && static_cast<int>(entry.name) == value) return entry.obstacle;
  }
  return std::string("this build has none of that name for the ") + name_of(device);
}

}  // namespace

weft_status weft_initialize_device(MPI_Comm comm, weft_device device, int required, int number) {
  return guard([&] {
    DeviceOptions options{.require_device = required != 0};
    if (number != WEFT_ANY_DEVICE) options.number = number;
    read_together(comm, [&] { options.device = device_of(device); });
    initialize_device(comm, options);
  });
}

weft_status weft_set_device(int number) {
  return guard([&] { set_device(number); });
}

int weft_current_device() {
  int number = host_device;
  guard([&] { number = current_device(); });
  return number;
}

int weft_device_count() {
  int count = 0;
  guard([&] { count = device_count(); });
  return count;
}

weft_device weft_device_type() {
  return weft_current_device() == host_device ? WEFT_CPU : WEFT_GPU;
}

int weft_is_fallback() { return is_fallback() ? 1 : 0; }

weft_status weft_memory_info(size_t* free_bytes, size_t* total_bytes) {
  return guard([&] {
    const MemoryInfo memory = memory_info();
    required(free_bytes, "free_bytes") = memory.free;
    required(total_bytes, "total_bytes") = memory.total;
  });
}

weft_status weft_log_memory(const char* path, const char* tag) {
  return guard([&] { log_memory(&required(path, "path"), &required(tag, "tag")); });
}

weft_status weft_get_allocations(weft_device device, weft_allocations* allocations) {
  return guard([&] {
    const Allocations held = weft::allocations(device_of(device));
    required(allocations, "allocations") = {held.live_count, held.live_bytes, held.peak_count,
                                            held.peak_bytes};
  });
}

weft_status weft_describe_device(const char* prefix, const char** text) {
  return guard([&] { return_text(text, describe_device(prefix != nullptr ? prefix : "")); });
}

weft_status weft_get_obstacle(MPI_Comm comm, weft_device device, weft_choice choice, int value,
                              const char** text) {
  return guard([&] {
    DeviceOptions options;
    int rank = 0;
    read_together(comm, [&] {
      options.device = device_of(device);
      if (integer_in(choice) != WEFT_CHOICE_ENGINE && integer_in(choice) != WEFT_CHOICE_TRANSPORT) {
        refuse("only engines and transports have obstacles");
      }
    });
    const auto all = capabilities(comm, options);
    if (all.size() > 1) MPI_Comm_rank(comm, &rank);
    const RankCapabilities& own = all[static_cast<std::size_t>(rank)];
    if (options.device == Device::gpu && own.device == Device::cpu)
      return return_text(text, own.gpu_obstacle);
    return_text(text, choice == WEFT_CHOICE_ENGINE
                          ? obstacle_in(own.engines, options.device, value)
                          : obstacle_in(own.transports, options.device, value));
  });
}
