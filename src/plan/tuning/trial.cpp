#include "plan/tuning/trial.hpp"

#include <algorithm>
#include <chrono>

#include "base/fail.hpp"
#include "plan/report/outline.hpp"
#include "plan/run/arguments.hpp"
#include "plan/run/executor.hpp"
#include "weft/memory.hpp"

namespace weft::detail {
namespace {

/// Zeros, which stay zeros however often they are transformed.
struct TrialArrays {
  std::vector<std::shared_ptr<void>> owners;
  std::vector<std::byte*> addresses;

  void make(const Side& side, std::size_t bytes, Device device) {
    for (Index entry = 0; entry < (side.separate ? std::max<Index>(side.layout.batch, 1) : 1);
         ++entry) {
      owners.push_back(allocate(bytes, device));
      addresses.push_back(static_cast<std::byte*>(owners.back().get()));
      zero_bytes(addresses.back(), bytes);
    }
  }
};

}  // namespace

Index time_candidate(const Resources& resources, const Settings& settings,
                     const Scheduler& scheduler, const Choices& choices, const Arena* arena) {
  Channel& channel = *resources.channel;
  const Device device = resources.device.device;
  Executor executor(resources, scheduler, choices, nullptr, true);
  const int number = executor.programs().front().refusal ? 1 : 0;
  const Program& program = executor.programs().at(number);
  TrialArrays source;
  TrialArrays target;
  std::vector<Index> times;
  channel.collectively([&] {
    if (arena != nullptr && arena->bytes() < workspace_bytes(executor.programs())) {
      fail(ErrorCode::unavailable, "it needs more than the given workspace");
    }
    const std::size_t both = in_place_bytes(executor.programs());
    source.make(program.source, settings.in_place ? both : program.source.bytes, device);
    if (settings.in_place) target = source;
    if (!settings.in_place) target.make(program.target, program.target.bytes, device);
    times.resize(settings.tuning.timed_runs);
  });
  const Addresses addresses{.input = source.addresses.front(),
                            .output = target.addresses.front(),
                            .input_arrays = source.addresses,
                            .output_arrays = target.addresses,
                            .stream = settings.stream};
  for (int run = -settings.tuning.warmup_runs; run < settings.tuning.timed_runs; ++run) {
    channel.collectively([&] {
      const auto& interrupted = settings.tuning.interrupted;
      if (interrupted && interrupted()) fail(ErrorCode::interrupted, "the tuning was interrupted");
    });
    const auto before = std::chrono::steady_clock::now();
    executor.execution().run(executor.request(number, addresses));
    if (device == Device::gpu) synchronize(settings.stream);
    const std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - before;
    if (run >= 0) times[run] = elapsed.count();
  }
  channel.maximum(times);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace weft::detail
