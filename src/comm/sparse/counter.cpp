#include "comm/sparse/counter.hpp"

#include <array>
#include <map>
#include <mutex>
#include <random>

#include "base/fail.hpp"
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
    auto made = std::make_unique<WindowCache>();
    at_finalize([] {
      for (const auto& [number, window] : window_cache().windows) {
        MPI_Win_unlock_all(window->handle);
        MPI_Win_free(&window->handle);
        MPI_Group_free(&window->group);
      }
    });
    return made.release();
  }();
  return *cache;
}

/// The first window from number `first` on that has the ranks of `comm` and no counter, or number
/// 0.
std::pair<Index, std::shared_ptr<CounterWindow>> idle_window(MPI_Comm comm, Index first) {
  WindowCache& cache = window_cache();
  const std::lock_guard lock(cache.mutex);
  MPI_Group group = MPI_GROUP_NULL;
  WEFT_MPI(MPI_Comm_group, comm, &group);
  const auto idle =
      std::find_if(cache.windows.lower_bound(first), cache.windows.end(), [&](const auto& entry) {
        int result = MPI_UNEQUAL;
        if (entry.second.use_count() == 1) MPI_Group_compare(group, entry.second->group, &result);
        return result == MPI_IDENT;
      });
  MPI_Group_free(&group);
  if (idle == cache.windows.end()) return {};
  return *idle;
}

std::shared_ptr<CounterWindow> reuse_window(Channel& channel) {
  for (Index first = 1;;) {
    const auto [number, window] = idle_window(channel.comm(), first);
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
  // Made beforehand, since a window that one rank's cache lacks could never be freed.
  std::map<Index, std::shared_ptr<CounterWindow>> entry{{number, window}};
  MPI_Comm comm = channel.collective_comm();
  channel.checkpoint();
  channel.collectively([&] {
    // Some libraries misplace the windows of a node unless each is a multiple of 16 bytes.
    constexpr MPI_Aint window_bytes = 64;
    int* count = nullptr;
    try {
      WEFT_MPI(MPI_Win_allocate, window_bytes, sizeof(int), MPI_INFO_NULL, comm, &count,
               &window->handle);
    } catch (const Error& error) {
      fail(ErrorCode::unavailable, "the algorithm rsx needs one-sided communication, which this ",
           "MPI library does not offer between these ranks; take nbx or pcx (", error.what(), ")");
    }
    WEFT_MPI(MPI_Win_set_errhandler, window->handle, MPI_ERRORS_RETURN);
    WEFT_MPI(MPI_Comm_group, comm, &window->group);
    WEFT_MPI(MPI_Win_lock_all, MPI_MODE_NOCHECK, window->handle);
    *count = 0;
    WEFT_MPI(MPI_Win_sync, window->handle);
  });
  WindowCache& cache = window_cache();
  const std::lock_guard lock(cache.mutex);
  cache.windows.merge(entry);
  return window;
}

constexpr std::size_t ranks_at_once = 64;

/// Returns what the first of `ranks` held. Waiting on requests can yield the core, and leaves the
/// flush with nothing to wait for.
int fetch_and_apply(MPI_Win window, std::span<const int> ranks, int operand, MPI_Op operation) {
  std::array<MPI_Request, ranks_at_once> requests{};
  std::array<int, ranks_at_once> previous{};
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    WEFT_MPI(MPI_Rget_accumulate, &operand, 1, MPI_INT, &previous[i], 1, MPI_INT, ranks[i], 0, 1,
             MPI_INT, operation, window, &requests[i]);
  }
  wait_all({requests.data(), ranks.size()});
  for (const int rank : ranks) WEFT_MPI(MPI_Win_flush, rank, window);
  return previous[0];
}

}  // namespace

Counter::Counter(Channel& channel) : window_(reuse_window(channel)), rank_(channel.rank()) {
  if (!window_) window_ = create_window(channel);
}

void Counter::add_one_to(std::span<const int> ranks) {
  for (std::size_t first = 0; first < ranks.size(); first += ranks_at_once) {
    const std::size_t count = std::min(ranks_at_once, ranks.size() - first);
    fetch_and_apply(window_->handle, ranks.subspan(first, count), 1, MPI_SUM);
  }
}

int Counter::take() { return fetch_and_apply(window_->handle, {&rank_, 1}, 0, MPI_REPLACE); }

}  // namespace weft::detail
