#include "comm/context.hpp"

#include <array>

#include "comm/calls.hpp"
#include "geometry/fail.hpp"

namespace weft::detail {
namespace {

using CachedContext = std::shared_ptr<Context>;

int drop_cached_context(MPI_Comm /*user*/, int /*key*/, void* value, void* /*state*/) {
  delete static_cast<CachedContext*>(value);
  free_dropped_handles();
  return MPI_SUCCESS;
}

int context_key() {
  static int key = MPI_KEYVAL_INVALID;
  static std::once_flag made;
  std::call_once(made, [] {
    WEFT_MPI(MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, drop_cached_context, &key, nullptr);
    at_finalize([] {
      void* value = nullptr;
      int found = 0;
      MPI_Comm_get_attr(MPI_COMM_WORLD, key, &value, &found);
      if (found != 0) MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
      MPI_Comm_free_keyval(&key);
    });
  });
  return key;
}

void check_usable(MPI_Comm user) {
  if (user == MPI_COMM_NULL) refuse("the communicator is MPI_COMM_NULL");
  int flag = 0;
  MPI_Initialized(&flag);
  if (flag == 0) refuse("MPI is not initialised; without it only MPI_COMM_SELF can be used");
  MPI_Finalized(&flag);
  if (flag != 0 || handles_are_gone()) refuse("MPI has been finalised");
  WEFT_MPI(MPI_Comm_test_inter, user, &flag);
  if (flag != 0) refuse("the communicator is an intercommunicator; merge it first");
}

Indices cartesian_grid_of(MPI_Comm user) {
  int topology = MPI_UNDEFINED;
  WEFT_MPI(MPI_Topo_test, user, &topology);
  if (topology != MPI_CART) return {};
  int count = 0;
  WEFT_MPI(MPI_Cartdim_get, user, &count);
  if (count > max_dimensions) {
    refuse("the Cartesian communicator has ", count, " dimensions; the limit is ", max_dimensions);
  }
  std::array<int, max_dimensions> extents{};
  std::array<int, max_dimensions> periods{};
  std::array<int, max_dimensions> coordinates{};
  WEFT_MPI(MPI_Cart_get, user, count, extents.data(), periods.data(), coordinates.data());
  return {extents.begin(), extents.begin() + count};
}

}  // namespace

std::shared_ptr<Context> Context::of(MPI_Comm user) {
  if (user == MPI_COMM_SELF) return std::make_shared<Context>();
  check_usable(user);
  free_dropped_handles();
  void* cached = nullptr;
  int found = 0;
  WEFT_MPI(MPI_Comm_get_attr, user, context_key(), &cached, &found);
  if (found != 0) return *static_cast<CachedContext*>(cached);

  auto context = std::make_shared<Context>();
  WEFT_MPI(MPI_Comm_rank, user, &context->rank_);
  WEFT_MPI(MPI_Comm_size, user, &context->size_);
  context->cartesian_grid_ = cartesian_grid_of(user);
  if (context->size_ == 1) return context;
  context->used_slots_.resize(slot_count);
  context->duplicate(user);
  context->find_node_ranks();
  WEFT_MPI(MPI_Comm_set_attr, user, context_key(), new CachedContext(context));
  return context;
}

void Context::duplicate(MPI_Comm user) {
  handles_ = make_handles();
  // MPI may be out of communicators, and the user's handler would abort. The copy inherits ours.
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  WEFT_MPI(MPI_Comm_get_errhandler, user, &handler);
  MPI_Comm_set_errhandler(user, MPI_ERRORS_RETURN);
  MPI_Comm copy = MPI_COMM_NULL;
  const int status = MPI_Comm_dup(user, &copy);
  MPI_Comm_set_errhandler(user, handler);
  MPI_Errhandler_free(&handler);
  check_mpi(status, "MPI_Comm_dup");
  handles_->comm = copy;
}

void Context::find_node_ranks() {
  MPI_Comm node = MPI_COMM_NULL;
  WEFT_MPI(MPI_Comm_split_type, comm(), MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
  int count = 0;
  MPI_Comm_size(node, &count);
  node_ranks_.resize(static_cast<std::size_t>(count));
  MPI_Request request = MPI_REQUEST_NULL;
  WEFT_MPI(MPI_Iallgather, &rank_, 1, MPI_INT, node_ranks_.data(), 1, MPI_INT, node, &request);
  wait_all({&request, 1});
  WEFT_MPI(MPI_Comm_free, &node);
}

MPI_Comm Context::comm() const {
  if (size_ == 1) return MPI_COMM_SELF;
  if (handles_are_gone()) refuse("MPI has been finalised");
  return handles_->comm;
}

int Context::free_slot(int first) {
  const std::lock_guard lock(slot_mutex_);
  const auto place = std::find(used_slots_.begin() + first, used_slots_.end(), false);
  return static_cast<int>(place - used_slots_.begin());
}

void Context::set_slot_used(int slot, bool used) {
  const std::lock_guard lock(slot_mutex_);
  used_slots_[static_cast<std::size_t>(slot)] = used;
}

}  // namespace weft::detail
