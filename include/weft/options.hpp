#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "weft/choices.hpp"
#include "weft/layout.hpp"
#include "weft/operation.hpp"
#include "weft/workspace.hpp"

namespace weft::inline WEFT_ABI {

/// How many bits of each real travel in the messages of a transform: all, 32 or 16.
enum class ExchangePrecision { full, single, half };
WEFT_API const char* name_of(ExchangePrecision value);

/// How the choices that the caller left open are made.
struct Tuning {
  Effort effort = Effort::estimate;
  /// A JSON file that keeps tuned choices between runs.
  std::string wisdom{};
  /// In seconds. No further candidate is timed after it.
  double time_limit = 60;
  int warmup_runs = 2;
  int timed_runs = 5;
  /// The transports that may be picked; empty allows all.
  std::vector<Transport> transports{};
  /// Whether `patient` times kernel shapes, and how many.
  bool kernels = true;
  int kernel_candidates = 4;
  /// Print each choice, and the time of each candidate, on standard error.
  bool log = false;
  /// Asked before each run of a candidate, on the thread that plans. If it returns true on any
  /// rank, planning ends with `ErrorCode::interrupted` on all, and nothing is saved.
  std::function<bool()> interrupted{};
};

/// Options of a transform. "Input" is the physical side and "output" the spectral side, in both
/// directions. All ranks give the same values, except for boxes, strides, memory and threads.
struct Options {
  /// One kind for all axes, or one for each. The default is `fft`. A real plan halves its `rfft`
  /// axis or, without one, its last `fft` axis.
  std::vector<Kind> kinds{};
  Norm norm = Norm::none;
  /// The modes kept along each axis, if fewer than the shape. A shortened Fourier axis of even
  /// length has its Nyquist mode stored as zero and ignored on the way back.
  Indices modes{};
  /// The points that the input holds along each axis, if fewer than the shape. The rest are zero.
  Indices samples{};
  Index batch = 1;
  /// Give each rank whole transforms of the batch.
  bool split_batch = false;

  /// Input and output are one array. A real one has its halved axis padded to 2(n/2+1).
  bool in_place = false;
  Placement input{};
  Placement output{};
  OutputLayout output_layout = OutputLayout::transposed;
  /// The global index of the first point, on both sides. The default is 0.
  Indices origin{};
  /// Ranks along each split axis: {P} gives slabs and {P0, P1} pencils. The default is the
  /// communicator's Cartesian grid, if it has one, and otherwise automatic.
  Indices grid{};
  /// Untransformed axes that no built-in layout splits.
  Indices whole_axes{};
  /// Whether the plan may choose slabs to do its first two, or its last two, axes in one place.
  bool first_slab = true;
  bool last_slab = true;
  /// Confines the stages between the two layouts to this many ranks; 0 uses all.
  int middle_ranks = 0;

  Operations forward{};
  Operations backward{};

  Device device = Device::cpu;
  /// Without a usable GPU, fail in place of falling back to the host.
  bool require_device = false;
  /// For calls that name no stream. The default is CUDA's default stream.
  Stream stream = nullptr;
  /// 0 takes the count from OpenMP's setting and this rank's share of its cores.
  int threads = 0;
  Engine engine = Engine::automatic;
  Transport transport = Transport::automatic;
  /// The chunks of a pipelined exchange; 0 is automatic.
  int pipeline_depth = 0;
  /// By default the plan allocates its own, unless that is deferred to `set_workspace`.
  Workspace workspace{};
  bool defer_workspace = false;
  Tuning tuning{};

  /// Plans only this direction, which spares the time and memory of the other.
  std::optional<Direction> direction{};
  /// A call may leave any values in the array that it reads, where that spares workspace.
  bool overwrite_source = false;
  /// How the built-in layouts share an axis.
  SplitRule split_rule = SplitRule::balanced;
  /// The most bytes of workspace on any rank; 0 sets none. A plan that would need more works in
  /// rounds within the array that it writes.
  std::size_t workspace_limit = 0;
  /// Each exchange then adds a relative L2 error of at most 6e-8 for `single`, or 2e-4 for `half`.
  ExchangePrecision exchange_precision = ExchangePrecision::full;
};

/// Options of a redistribution or a halo exchange. They mean what they do in `Options`.
struct ExchangeOptions {
  Index batch = 1;
  bool in_place = false;
  Device device = Device::cpu;
  bool require_device = false;
  Stream stream = nullptr;
  int threads = 0;
  Transport transport = Transport::automatic;
  int pipeline_depth = 0;
  Workspace workspace{};
  bool defer_workspace = false;
  Tuning tuning{};
  std::size_t workspace_limit = 0;
};

/// Reads a size such as "4096", "16MiB" or "1.5 GB". K, M, G and T alone are powers of 1024.
WEFT_API std::size_t parse_bytes(std::string_view text);

/// Options of one call.
struct Call {
  /// Takes the place of the plan's stream.
  std::optional<Stream> stream{};
  /// Takes the place of every callback's `user_data`.
  void* user_data = nullptr;
  /// Wait for each stage and keep its time for `report()`.
  bool time_stages = false;
};

}  // namespace weft::inline WEFT_ABI
