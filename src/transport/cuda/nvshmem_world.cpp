#include "transport/cuda/nvshmem_world.hpp"

#include <algorithm>
#include <atomic>
#include <set>

#include "comm/handles.hpp"
#include "device/cuda/streams.hpp"
#include "device/ledger.hpp"
#include "device/library.hpp"
#include "device/selection.hpp"
#include "transport/cuda/agreement.hpp"

namespace weft::detail {

/// NVSHMEM's structures start with their version and size. These are all version 1.
template <class Structure>
constexpr int first_version = (1 << 16) + sizeof(Structure);

struct Nvshmem::Id {
  int version = first_version<Id>;
  std::array<char, 124> content{};
};

struct Nvshmem::Attributes {
  struct IdArguments {
    int version = first_version<IdArguments>;
    Id* id = nullptr;
    int rank = 0;
    int ranks = 0;
  };
  struct Arguments {
    int version = first_version<Arguments>;
    IdArguments by_id;
    std::array<char, 96> reserved{};
  };
  int version = first_version<Attributes>;
  void* mpi_comm = nullptr;
  Arguments arguments;
};
static_assert(sizeof(Nvshmem::Id) == 128 && sizeof(Nvshmem::Attributes) == 144);

namespace {

struct SymmetricBlock {
  void* data;
  std::shared_ptr<std::atomic<bool>> dropped;
};

struct NvshmemWorld {
  /// All zeros if the application started NVSHMEM.
  Nvshmem::Id id;
  /// In the order of allocation, which is the same on all PEs.
  std::vector<SymmetricBlock> blocks;
  /// The heap never shrinks, so it has room for a block of this size if it holds no others.
  std::size_t largest_block = 0;
};

NvshmemWorld& nvshmem_world() {
  static auto* world = new NvshmemWorld;
  return *world;
}

Nvshmem load_nvshmem() {
  static const auto* library = new Library({"libnvshmem_host.so.3"}, "WEFT_NVSHMEM_LIBRARY");
  Nvshmem functions{};
  library->bind(functions.status, "nvshmemx_init_status");
  library->bind(functions.make_id, "nvshmemx_get_uniqueid");
  library->bind(functions.initialize, "nvshmemx_hostlib_init_attr");
  library->bind(functions.finalize, "nvshmemx_hostlib_finalize");
  library->bind(functions.own_pe, "nvshmem_my_pe");
  library->bind(functions.pe_count, "nvshmem_n_pes");
  library->bind(functions.allocate, "nvshmem_malloc");
  library->bind(functions.free, "nvshmem_free");
  library->bind(functions.peer_address, "nvshmem_ptr");
  library->bind(functions.put, "nvshmemx_putmem_on_stream");
  library->bind(functions.barrier, "nvshmemx_barrier_all_on_stream");
  return functions;
}

/// Status 1 means that the PEs have met, and no more.
bool nvshmem_runs() { return nvshmem_api().status() > 1; }

void start_nvshmem(Channel& channel) {
  constexpr unsigned with_unique_id = 1 << 3;
  Nvshmem::Id& id = nvshmem_world().id;
  channel.collectively([&] {
    if (channel.rank() == 0 && nvshmem_api().make_id(&id) != 0) {
      fail(ErrorCode::unavailable, "NVSHMEM could not load its bootstrap or open a socket");
    }
  });
  id = from_first_rank(channel, id);
  Nvshmem::Attributes attributes;
  attributes.arguments.by_id = {.id = &id, .rank = channel.rank(), .ranks = channel.size()};
  channel.collectively([&] {
    // It can return 0 after failing.
    if (nvshmem_api().initialize(with_unique_id, &attributes) != 0 || !nvshmem_runs()) {
      fail(ErrorCode::unavailable, "NVSHMEM did not start");
    }
  });
  at_finalize([gpu = context_device()] {
    drain_gpu(gpu);
    with_gpu(gpu, [] { nvshmem_api().finalize(); });
  });
}

void free_dropped_blocks(Channel& channel) {
  std::vector<SymmetricBlock>& blocks = nvshmem_world().blocks;
  std::vector<Index> held;
  held.reserve(blocks.size());
  for (const SymmetricBlock& block : blocks) held.push_back(*block.dropped ? 0 : 1);
  channel.maximum(held);
  for (std::size_t i = held.size(); i-- > 0;) {
    if (held[i] != 0) continue;
    nvshmem_api().free(blocks[i].data);
    blocks.erase(blocks.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

/// NVSHMEM exits, or leaves the other PEs waiting, if its heap cannot grow.
void check_heap_can_grow(Channel& channel, std::size_t bytes) {
  constexpr std::size_t growth_step = std::size_t{512} << 20;
  const MemoryInfo memory = memory_of({Device::gpu, context_device(), {}});
  const std::string& uuid = gpu_properties().uuid;
  const auto sharers = static_cast<std::size_t>(
      std::ranges::count(channel.gather_all(uuid, channel.machine_ranks()), uuid));
  channel.collectively([&] {
    if (bytes + growth_step <= memory.free / sharers) return;
    fail(ErrorCode::out_of_memory, "cannot grow the NVSHMEM heap by ", bytes, " bytes on GPU ",
         context_device(), ", which has ", memory.free, " free");
  });
}

}  // namespace

const Nvshmem& nvshmem_api() {
  static const Nvshmem functions = load_nvshmem();
  return functions;
}

void check_nvshmem_world(Channel& channel) {
  channel.collectively([] { nvshmem_api(); });
  if (channel.size() == 1 || !on_any_rank(channel, nvshmem_api().status() > 0)) return;
  const bool fits = nvshmem_runs() && nvshmem_api().pe_count() == channel.size();
  const std::string id = to_bytes(nvshmem_world().id);
  const auto members = from_all_ranks(channel, fits ? concat(id, nvshmem_api().own_pe()) : "");
  const std::set<std::string> distinct(members.begin(), members.end());
  const auto same_world = [&](const std::string& member) { return member.starts_with(id); };
  if (distinct.size() != members.size() || !std::ranges::all_of(members, same_world)) {
    fail(ErrorCode::unavailable,
         "NVSHMEM was started on other processes than this communicator's, or failed to start");
  }
}

std::vector<int> join_nvshmem(Channel& channel) {
  check_nvshmem_world(channel);
  if (!nvshmem_runs()) start_nvshmem(channel);
  std::vector<int> pes;
  for (const std::string& pe : from_all_ranks(channel, to_bytes(nvshmem_api().own_pe()))) {
    pes.push_back(from_bytes<int>(pe));
  }
  return pes;
}

std::shared_ptr<void> allocate_symmetric(Channel& channel, std::size_t bytes) {
  free_dropped_blocks(channel);
  // A size of 0 would skip the barrier inside.
  auto largest = static_cast<Index>(std::clamp<std::size_t>(bytes, 1, std::size_t{1} << 62));
  channel.maximum({&largest, 1});
  bytes = static_cast<std::size_t>(largest);
  NvshmemWorld& world = nvshmem_world();
  if (!world.blocks.empty() || bytes > world.largest_block) check_heap_can_grow(channel, bytes);

  void* data = nvshmem_api().allocate(bytes);
  channel.collectively([&] {
    if (data == nullptr)
      fail(ErrorCode::out_of_memory, "NVSHMEM cannot allocate ", bytes, " bytes");
  });
  const auto dropped = std::make_shared<std::atomic<bool>>(false);
  world.blocks.push_back({data, dropped});
  world.largest_block = std::max(world.largest_block, bytes);
  return counted(data, bytes, Device::gpu, [dropped](void* /*owned*/) { *dropped = true; });
}

std::shared_ptr<void> nvshmem_stream() {
  static const auto* stream = new std::shared_ptr<void>(make_side_stream());
  return *stream;
}

}  // namespace weft::detail
