#include "device/selection.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <utility>

#include "base/environment.hpp"
#include "device/gpus.hpp"
#include "device/host.hpp"

namespace weft::detail {
namespace {

/// What `Device::gpu` stands for in this process: a GPU's number, or one of these.
enum Standing : int { undecided = -2, fallen_back = -3, host_by_choice = -4 };
std::atomic<int> standing = undecided;
/// The GPU of the innermost `DeviceScope`. A plan keeps it whatever the process chooses later.
thread_local int scoped_gpu = host_device;

/// On a part of the job, the ranks outside it count too, or all parts would start at GPU 0.
int rank_within_node(const Channel& channel) {
  int world_size = 0;
  if (channel.size() > 1) MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  const auto node = channel.node_ranks();
  const auto own = static_cast<int>(std::ranges::find(node, channel.rank()) - node.begin());
  return channel.size() == world_size ? own : launcher_node_rank().value_or(own);
}

void check_number(int number, int count) {
  if (number >= 0 && number < count) return;
  refuse("there is no GPU ", number, ": this process sees ", count);
}

/// One rank's own view, before the ranks agree.
struct Wish {
  bool gpu = false;
  bool required = false;
  /// The user asked for the host, so there is nothing to warn of.
  bool deliberate = false;
  int number = host_device;
  /// The GPU was current before Weft's first choice, perhaps by no wish of the user.
  bool inherited = false;
  std::optional<std::string> obstacle;
};

Wish make_wish(const Channel& channel, const DeviceOptions& options) {
  const auto forced = environment_choice<Device>("WEFT_DEVICE");
  Wish wish;
  wish.gpu = options.device == Device::gpu || forced == Device::gpu;
  wish.required = environment_flag("WEFT_REQUIRE_DEVICE").value_or(false) || options.require_device;
  if (!wish.gpu) {
    wish.obstacle = "the host was asked for";
  } else if (forced == Device::cpu) {
    wish.deliberate = true;
    wish.obstacle = "WEFT_DEVICE asks for the host";
  } else if (options.number ? options.number == host_device : standing == host_by_choice) {
    wish.deliberate = true;
    wish.obstacle = "the application chose the host";
  } else {
    wish.obstacle = gpu_obstacle();
  }
  if (wish.obstacle) return wish;

  const Gpus& gpus = *started_gpus();
  wish.number = options.number.value_or(gpus.current());
  wish.inherited = !options.number && wish.number != host_device && standing < 0;
  if (wish.number == host_device) {
    wish.number = standing >= 0 ? standing.load() : rank_within_node(channel) % gpus.count();
  }
  check_number(wish.number, gpus.count());
  try {
    if (const auto obstacle = gpus.obstacle(wish.number)) fail(ErrorCode::unavailable, *obstacle);
    // This makes the context, which fails on a GPU that is full or that another process owns.
    const DeviceScope trial({Device::gpu, wish.number, {}});
  } catch (const Error& error) {
    wish.obstacle = concat("GPU ", wish.number, " cannot be used: ", error.what());
  }
  return wish;
}

/// Collective. `MPI_Init` of MPICH 4.0 and 4.1 leaves GPU 0 current on all ranks, which cannot be
/// told from the application's choice.
void warn_of_idle_gpus(Channel& channel, int number) {
  const Gpus& gpus = *started_gpus();
  const auto used = channel.gather_all(gpus.uuid(number), channel.machine_ranks());
  const bool crowded = used.size() > 1 && std::ranges::count(used, used[0]) == std::ssize(used);
  if (!crowded || gpus.count() == 1 || channel.rank() != 0) return;
  std::fprintf(
      stderr,
      "weft: warning: %zu ranks share GPU %d, which was current already, and %d stay idle; "
      "give each rank its own with cudaSetDevice or Weft's set_device\n",
      used.size(), number, gpus.count() - 1);
}

struct Decision {
  DeviceChoice choice;
  bool deserves_warning = false;
};

Decision decide(Channel& channel, const DeviceOptions& options) {
  Wish wish;
  channel.collectively([&] { wish = make_wish(channel, options); });
  std::array<Index, 6> maxima{wish.gpu,
                              wish.required,
                              !wish.obstacle,
                              wish.obstacle && !wish.deliberate,
                              wish.obstacle ? channel.size() - channel.rank() : 0,
                              wish.inherited};
  channel.maximum(maxima);
  const auto [wanted, required, some_can, unexpected, first_from_end, inherited] = maxima;
  if (wanted == 0) return {};
  if (first_from_end == 0) {
    if (inherited != 0) warn_of_idle_gpus(channel, wish.number);
    return {{Device::gpu, wish.number, {}}};
  }

  const int first = channel.size() - static_cast<int>(first_from_end);
  std::string reason = wish.obstacle.value_or("");
  channel.broadcast(reason, first);
  if (some_can != 0) reason = concat("on rank ", first, ", ", reason);
  if (required != 0) fail(ErrorCode::unavailable, "a GPU is required, but ", reason);
  return {{Device::cpu, host_device, reason}, unexpected != 0};
}

DeviceChoice adopt(Channel& channel, const DeviceOptions& options) {
  const auto [choice, deserves_warning] = decide(channel, options);
  if (choice.device == Device::gpu) {
    const Gpus& gpus = *started_gpus();
    if (gpus.current() != choice.number) gpus.make_current(choice.number);
    standing = choice.number;
  } else if (choice.fallback) {
    // A GPU that earlier plans use stays the place of their arrays.
    int expected = undecided;
    standing.compare_exchange_strong(expected, fallen_back);
    static std::atomic<bool> warned = false;
    if (deserves_warning && !warned.exchange(true) && channel.rank() == 0) {
      std::fprintf(stderr, "weft: warning: running on the host, not a GPU: %s\n",
                   choice.fallback->c_str());
    }
  }
  return choice;
}

}  // namespace

DeviceChoice choose_device(Channel& channel, Device wanted, bool required) {
  return adopt(channel, {.device = wanted, .require_device = required});
}

DeviceChoice probe_device(Channel& channel, const DeviceOptions& options) {
  return decide(channel, options).choice;
}

DeviceChoice default_gpu() {
  if (scoped_gpu != host_device) return {Device::gpu, scoped_gpu, {}};
  if (standing == undecided) initialize_device();
  const int number = current_device();
  return {number == host_device ? Device::cpu : Device::gpu, number, {}};
}

DeviceScope::DeviceScope(const DeviceChoice& choice) : pushed_(choice.device == Device::gpu) {
  if (!pushed_) return;
  started_gpus()->push(choice.number);
  outer_ = std::exchange(scoped_gpu, choice.number);
}

DeviceScope::~DeviceScope() {
  if (!pushed_) return;
  scoped_gpu = outer_;
  started_gpus()->pop();
}

bool reachable(const void* data, const DeviceChoice& choice) {
  const Gpus* gpus = started_gpus();
  if (data == nullptr || gpus == nullptr) return true;
  const Residence residence = gpus->residence(data);
  if (residence.type == Residence::Type::gpu) return residence.number == choice.number;
  return residence.type != Residence::Type::pageable || choice.device == Device::cpu;
}

bool records_graph(Stream stream, const DeviceChoice& choice) {
  return choice.device == Device::gpu && started_gpus()->capturing(stream);
}

std::string hardware_name(const DeviceChoice& choice) {
  return choice.device == Device::gpu ? started_gpus()->name(choice.number) : processor_name();
}

}  // namespace weft::detail

namespace weft::inline WEFT_ABI {

Device initialize_device(MPI_Comm comm, const DeviceOptions& options) {
  detail::Channel channel(comm);
  if (detail::standing == detail::host_by_choice) detail::standing = detail::undecided;
  detail::DeviceChoice choice;
  channel.guard([&] { choice = detail::adopt(channel, options); });
  if (choice.device == Device::cpu) {
    const bool chosen = options.number == host_device;
    detail::standing = chosen            ? detail::host_by_choice
                       : choice.fallback ? detail::fallen_back
                                         : detail::undecided;
  }
  return choice.device;
}

Device initialize_device(const DeviceOptions& options) {
  return initialize_device(MPI_COMM_SELF, options);
}

bool is_fallback() { return detail::built_for_gpus && detail::standing == detail::fallen_back; }

int device_count() { return detail::gpu_obstacle() ? 0 : detail::started_gpus()->count(); }

int current_device() {
  const int chosen = detail::standing;
  if (chosen < 0) return host_device;
  const int on_thread = detail::started_gpus()->current();
  return on_thread == host_device ? chosen : on_thread;
}

void set_device(int number) {
  if (number == host_device) {
    detail::standing = detail::host_by_choice;
    return;
  }
  if (const auto obstacle = detail::gpu_obstacle()) {
    detail::fail(ErrorCode::unavailable, "cannot use GPU ", number, ": ", *obstacle);
  }
  detail::check_number(number, device_count());
  detail::started_gpus()->make_current(number);
  detail::standing = number;
}

Device device_type() { return current_device() == host_device ? Device::cpu : Device::gpu; }

}  // namespace weft::inline WEFT_ABI
