#include "comm/context.hpp"

#include <array>
#include <utility>

#include "base/fail.hpp"
#include "comm/calls.hpp"
#include "comm/turn.hpp"

namespace weft::detail {
namespace {

using CachedContext = std::shared_ptr<Context>;

int drop_cached_context(MPI_Comm /*user*/, int /*key*/, void* value, void* /*state*/) {
  delete static_cast<CachedContext*>(value);
  free_dropped_handles();
  return MPI_SUCCESS;
}

int context_key() {
  static const int key = [] {
    int made = MPI_KEYVAL_INVALID;
    WEFT_MPI(MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, drop_cached_context, &made, nullptr);
    return made;
  }();
  return key;
}

void free_key_at_finalize() {
  [[maybe_unused]] static const bool once = [] {
    at_finalize([key = context_key()]() mutable {
      void* value = nullptr;
      int found = 0;
      MPI_Comm_get_attr(MPI_COMM_WORLD, key, &value, &found);
      if (found != 0) MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
      MPI_Comm_free_keyval(&key);
    });
    return true;
  }();
}

void check_usable(MPI_Comm user) {
  if (user == MPI_COMM_NULL) refuse("the communicator is MPI_COMM_NULL");
#ifdef WEFT_NO_MPI
  fail(ErrorCode::unavailable, WEFT_NO_MPI);
#endif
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

MPI_Comm duplicate(MPI_Comm user) {
  // MPI may be out of communicators, and the user's handler would abort. The copy inherits ours.
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  WEFT_MPI(MPI_Comm_get_errhandler, user, &handler);
  MPI_Comm_set_errhandler(user, MPI_ERRORS_RETURN);
  MPI_Comm copy = MPI_COMM_NULL;
  const int status = MPI_Comm_dup(user, &copy);
  MPI_Comm_set_errhandler(user, handler);
  MPI_Errhandler_free(&handler);
  check_mpi(status, "MPI_Comm_dup");
  return copy;
}

/// Frees its communicator, unless that was taken.
struct Temporary {
  explicit Temporary(MPI_Comm given = MPI_COMM_NULL) : comm(given) {}
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary() {
    if (comm != MPI_COMM_NULL) MPI_Comm_free(&comm);
  }

  MPI_Comm comm;
};

}  // namespace

std::shared_ptr<Context> Context::of(MPI_Comm user) {
  if (user == MPI_COMM_SELF) return alone({});
  check_usable(user);
  int size = 0;
  WEFT_MPI(MPI_Comm_size, user, &size);
  if (size == 1) return alone(cartesian_grid_of(user));
  const Turn turn(size);
  free_dropped_handles();
  void* cached = nullptr;
  int found = 0;
  WEFT_MPI(MPI_Comm_get_attr, user, context_key(), &cached, &found);
  if (found != 0) return *static_cast<CachedContext*>(cached);
  return create(user, size, cartesian_grid_of(user));
}

std::shared_ptr<Context> Context::alone(const Indices& cartesian_grid) {
  try {
    auto context = std::make_shared<Context>();
    context->cartesian_grid_ = cartesian_grid;
    return context;
  } catch (const std::bad_alloc&) {
    throw no_memory();
  }
}

/// It allocates only once there is a communicator on which to report a failure.
std::shared_ptr<Context> Context::create(MPI_Comm user, int size, const Indices& cartesian_grid) {
  int rank = 0;
  WEFT_MPI(MPI_Comm_rank, user, &rank);
  Temporary copy(duplicate(user));
  Temporary node;
  WEFT_MPI(MPI_Comm_split_type, copy.comm, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node.comm);
  int node_size = 0;
  WEFT_MPI(MPI_Comm_size, node.comm, &node_size);

  std::unique_ptr<CachedContext> cached;
  std::shared_ptr<Context> context;
  int failed = 0;
  try {
    free_key_at_finalize();
    context = std::make_shared<Context>();
    context->handles_ = make_handles();
    context->node_ranks_.resize(static_cast<std::size_t>(node_size));
    context->used_slots_.resize(slot_count);
    cached = std::make_unique<CachedContext>(context);
  } catch (const std::bad_alloc&) {
    failed = 1;
  }
  int some_failed = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  WEFT_MPI(MPI_Iallreduce, &failed, &some_failed, 1, MPI_INT, MPI_MAX, copy.comm, &request);
  wait_all({&request, 1});
  if (failed != 0 || some_failed != 0) throw no_memory();

  WEFT_MPI(MPI_Iallgather, &rank, 1, MPI_INT, context->node_ranks_.data(), 1, MPI_INT, node.comm,
           &request);
  wait_all({&request, 1});
  context->rank_ = rank;
  context->size_ = size;
  context->cartesian_grid_ = cartesian_grid;
  context->handles_->comm = std::exchange(copy.comm, MPI_COMM_NULL);
  WEFT_MPI(MPI_Comm_set_attr, user, context_key(), cached.release());
  return context;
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
