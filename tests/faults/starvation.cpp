#include "faults/starvation.hpp"

#include <gtest/gtest.h>
#include <omp.h>
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <new>
#include <optional>
#include <utility>

#include "comm/channel.hpp"
#include "comm/handles.hpp"
#include "support/folder.hpp"
#include "support/world.hpp"
#include "weft/device.hpp"

namespace {

struct Famine {
  bool active = false;
  bool lasting = false;
  long allowed = 0;
  bool struck = false;

  bool strikes() {
    if (!active || allowed-- > 0 || (struck && !lasting)) return false;
    return struck = true;
  }
};

thread_local Famine famine;
std::atomic<long> live_objects = 0;
std::atomic<long> live_mappings = 0;

}  // namespace

void* operator new(std::size_t bytes) {
  void* memory = famine.strikes() ? nullptr : std::malloc(std::max<std::size_t>(bytes, 1));
  if (memory == nullptr) throw std::bad_alloc();
  ++live_objects;
  return memory;
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept try {
  return operator new(bytes);
} catch (const std::bad_alloc&) {
  return nullptr;
}
void operator delete(void* memory) noexcept {
  if (memory != nullptr) --live_objects;
  std::free(memory);
}
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

// The linker sends Weft's calls here, and leaves those of MPI alone.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
decltype(posix_memalign) __real_posix_memalign;
decltype(mmap) __real_mmap;
decltype(munmap) __real_munmap;

int __wrap_posix_memalign(void** memory, std::size_t alignment, std::size_t bytes) {
  return famine.strikes() ? ENOMEM : __real_posix_memalign(memory, alignment, bytes);
}

void* __wrap_mmap(void* place, std::size_t bytes, int access, int flags, int file, off_t offset) {
  errno = ENOMEM;
  if (famine.strikes()) return MAP_FAILED;
  if ((flags & MAP_FIXED) == 0) ++live_mappings;
  return __real_mmap(place, bytes, access, flags, file, offset);
}

int __wrap_munmap(void* place, std::size_t bytes) {
  --live_mappings;
  return __real_munmap(place, bytes);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace weft::test {
namespace {

using Clock = std::chrono::steady_clock;

/// Objects, arrays and mappings.
std::array<long, 3> held_memory() {
  detail::free_dropped_handles();
  return {live_objects, static_cast<long>(allocations(Device::cpu).live_count), live_mappings};
}

long open_files() { return entries_in("/proc/self/fd"); }

/// Whether the famine struck, or nothing after a run that went wrong on some rank.
std::optional<bool> run_once(detail::Channel& channel, const Scenario& scenario, Famine plan) {
  const auto held = held_memory();
  scenario.before();
  Index code = 0;
  Index message = 0;
  std::array<char, 200> text{};
  famine = plan;
  try {
    scenario.starved();
  } catch (const Error& error) {
    const std::string_view what = error.what();
    what.copy(text.data(), text.size() - 1);
    code = static_cast<Index>(error.code());
    message = static_cast<Index>(std::hash<std::string_view>()(what) / 2);
  }
  const bool struck = std::exchange(famine, {}).struck;
  std::array<Index, 5> largest{struck ? 1 : 0, code, -code, message, -message};
  channel.maximum(largest);
  scenario.after(largest[1] == 0);

  const auto held_now = held_memory();
  SCOPED_TRACE(testing::Message() << "allocation " << plan.allowed
                                  << (plan.lasting ? " and all later ones: " : ": ")
                                  << text.data());
  EXPECT_TRUE(largest[1] == -largest[2] && largest[3] == -largest[4]) << "the ranks differ";
  EXPECT_TRUE(code == 0 || (largest[0] != 0 && code == Index(ErrorCode::out_of_memory)));
  EXPECT_TRUE(held_now == held || !scenario.warm_up || !plan.active)
      << testing::PrintToString(held) << " became " << testing::PrintToString(held_now);
  Index failed = testing::Test::HasFailure() ? 1 : 0;
  channel.maximum({&failed, 1});
  return failed != 0 ? std::nullopt : std::optional(largest[0] != 0);
}

}  // namespace

void starve_at_every_allocation(const Scenario& scenario) {
  // LLVM's OpenMP allocates as it starts, and keeps a lock for ever if that throws.
  omp_get_num_procs();
  detail::Channel channel(MPI_COMM_WORLD);
  if (scenario.warm_up) run_once(channel, scenario, {});
  const long files = open_files();
  for (const int victim : {world_size() - 1, 0}) {
    for (const bool lasting : {false, true}) {
      Famine plan{.active = world_rank() == victim, .lasting = lasting};
      for (auto began = Clock::now(); run_once(channel, scenario, plan).value_or(false);) {
        // Where ranks wait for busy cores, a sample of the allocations has to do.
        const auto taken = Clock::now() - std::exchange(began, Clock::now());
        Index step = 1 + taken / std::chrono::milliseconds(2);
        channel.maximum({&step, 1});
        plan.allowed += step;
      }
      EXPECT_GT(plan.allowed, 0);
    }
    if (world_size() == 1) break;
  }
  EXPECT_TRUE(open_files() == files || !scenario.warm_up);
}

}  // namespace weft::test
