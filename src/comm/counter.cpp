#include "comm/counter.hpp"

#include <array>
#include <map>
#include <mutex>
#include <random>

#include "comm/calls.hpp"
#include "comm/handles.hpp"

namespace weft::detail {

struct CounterWindow {
  MPI_Win handle = MPI_WIN_NULL;
  MPI_Group group = MPI_GROUP_NULL;
};

namespace {

/// By a number that all ranks of a window know, so that they free them in the same order.
struct WindowCache {
  std::mutex mutex;
  std::map<Index, std::shared_ptr<CounterWindow>> windows;
};

WindowCache& window_cache() {
  static WindowCache* const cache = [] {
    at_finalize([] {
      for (const auto& [number, window] : window_cache().windows) {
        MPI_Win_unlock_all(window->handle);
        MPI_Win_free(&window->handle);
        MPI_Group_free(&window->group);
      }
    });
    return new WindowCache;
  }();
  return *cache;
}

/// The first window from number `first` on that has this group and no counter, or number 0.
std::pair<Index, std::shared_ptr<CounterWindow>> idle_window(MPI_Group group, Index first) {
  WindowCache& cache = window_cache();
  const std::lock_guard lock(cache.mutex);
  for (auto entry = cache.windows.lower_bound(first); entry != cache.windows.end(); ++entry) {
    int result = MPI_UNEQUAL;
    if (entry->second.use_count() == 1) MPI_Group_compare(group, entry->second->group, &result);
    if (result == MPI_IDENT) return *entry;
  }
  return {};
}

std::shared_ptr<CounterWindow> reuse_window(Channel& channel, MPI_Group group) {
  for (Index first = 1;;) {
    const auto [number, window] = idle_window(group, first);
    std::array<Index, 2> range{number, -number};
    channel.maximum(range);
    if (range[1] == 0) return nullptr;
    if (range[0] == -range[1]) return window;
    first = range[0];
  }
}

std::shared_ptr<CounterWindow> create_window(Channel& channel) {
  std::random_device entropy;
  Index number = 1 + (Index{entropy()} << 30) + entropy();
  channel.maximum({&number, 1});
  auto window = std::make_shared<CounterWindow>();
  MPI_Comm comm = channel.collective_comm();
  channel.collectively([&] {
    // Some libraries misplace the windows of a node unless each is a multiple of 16 bytes.
    constexpr MPI_Aint window_bytes = 64;
    int* count = nullptr;
    WEFT_MPI(MPI_Win_allocate, window_bytes, sizeof(int), MPI_INFO_NULL, comm, &count,
             &window->handle);
    WEFT_MPI(MPI_Win_set_errhandler, window->handle, MPI_ERRORS_RETURN);
    WEFT_MPI(MPI_Comm_group, comm, &window->group);
    WEFT_MPI(MPI_Win_lock_all, MPI_MODE_NOCHECK, window->handle);
    *count = 0;
    WEFT_MPI(MPI_Win_sync, window->handle);
  });
  WindowCache& cache = window_cache();
  const std::lock_guard lock(cache.mutex);
  return cache.windows[number] = window;
}

/// Waiting on requests can yield the core, and leaves the flush with nothing to wait for.
void fetch_and_apply(MPI_Win window, std::span<const int> ranks, int operand, MPI_Op operation,
                     int* previous) {
  std::vector<MPI_Request> requests(ranks.size());
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    WEFT_MPI(MPI_Rget_accumulate, &operand, 1, MPI_INT, previous + i, 1, MPI_INT, ranks[i], 0, 1,
             MPI_INT, operation, window, &requests[i]);
  }
  wait_all(requests);
  for (const int rank : ranks) WEFT_MPI(MPI_Win_flush, rank, window);
}

}  // namespace

Counter::Counter(Channel& channel) : rank_(channel.rank()) {
  MPI_Group group = MPI_GROUP_NULL;
  WEFT_MPI(MPI_Comm_group, channel.comm(), &group);
  window_ = reuse_window(channel, group);
  MPI_Group_free(&group);
  if (!window_) window_ = create_window(channel);
}

void Counter::add_one_to(std::span<const int> ranks) {
  std::vector<int> previous(ranks.size());
  fetch_and_apply(window_->handle, ranks, 1, MPI_SUM, previous.data());
}

int Counter::take() {
  int count = 0;
  fetch_and_apply(window_->handle, {&rank_, 1}, 0, MPI_REPLACE, &count);
  return count;
}

}  // namespace weft::detail
