#include "comm/handles.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <list>
#include <mutex>

#include "comm/calls.hpp"

namespace weft::detail {
namespace {

struct Registry {
  std::mutex mutex;
  std::list<Handles> held;
  std::list<Handles> dropped;
  std::vector<std::function<void()>> last_work;
  std::once_flag hooked;
  std::atomic<bool> gone = false;
};

/// Never destroyed, because static plans and `MPI_Finalize` may both come after static destructors.
/// It is not on the heap, since it is needed before a rank can tell the others of a failure.
Registry& registry() {
  alignas(Registry) static std::array<std::byte, sizeof(Registry)> room;
  static auto* const instance = new (room.data()) Registry;
  return *instance;
}

bool still_travel(Handles& handles) {
  int done = 1;
  if (handles.buffer.empty()) return false;
  MPI_Testall(static_cast<int>(handles.requests.size()), handles.requests.data(), &done,
              MPI_STATUSES_IGNORE);
  return done == 0;
}

void free_handles(Handles& handles) {
  // A plan may still be between its start and its finish.
  MPI_Waitall(static_cast<int>(handles.requests.size()), handles.requests.data(),
              MPI_STATUSES_IGNORE);
  for (MPI_Request& request : handles.requests) {
    if (request != MPI_REQUEST_NULL) MPI_Request_free(&request);
  }
  for (MPI_Datatype& type : handles.types) {
    if (type != MPI_DATATYPE_NULL) MPI_Type_free(&type);
  }
  if (handles.comm != MPI_COMM_NULL) MPI_Comm_free(&handles.comm);
}

int finalize_registry(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*state*/) {
  Registry& all = registry();
  for (const auto& work : all.last_work) work();
  free_dropped_handles();
  const std::lock_guard lock(all.mutex);
  all.gone = true;
  std::ranges::for_each(all.dropped, free_handles);
  std::for_each(all.held.rbegin(), all.held.rend(), free_handles);
  return MPI_SUCCESS;
}

/// The attributes of `MPI_COMM_SELF` are deleted first thing in `MPI_Finalize`.
Registry& hooked_registry() {
  std::call_once(registry().hooked, [] {
    int key = MPI_KEYVAL_INVALID;
    WEFT_MPI(MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, finalize_registry, &key, nullptr);
    WEFT_MPI(MPI_Comm_set_attr, MPI_COMM_SELF, key, nullptr);
    WEFT_MPI(MPI_Comm_free_keyval, &key);
  });
  return registry();
}

}  // namespace

std::shared_ptr<Handles> make_handles() {
  Registry& all = hooked_registry();
  std::unique_lock lock(all.mutex);
  const auto place = all.held.emplace(all.held.end());
  lock.unlock();
  return {&*place, [&all, place](Handles* /*handles*/) {
            const std::lock_guard guard(all.mutex);
            all.dropped.splice(all.dropped.end(), all.held, place);
          }};
}

void free_dropped_handles() {
  Registry& all = registry();
  std::list<Handles> dropped;
  {
    const std::lock_guard lock(all.mutex);
    if (all.gone) return;
    dropped.swap(all.dropped);
  }
  dropped.remove_if([](Handles& handles) {
    if (still_travel(handles)) return false;
    free_handles(handles);
    return true;
  });
  const std::lock_guard lock(all.mutex);
  all.dropped.splice(all.dropped.end(), dropped);
}

void at_finalize(std::function<void()> work) {
  Registry& all = hooked_registry();
  const std::lock_guard lock(all.mutex);
  all.last_work.push_back(std::move(work));
}

bool handles_are_gone() { return registry().gone; }

}  // namespace weft::detail
