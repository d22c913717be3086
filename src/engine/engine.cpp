#include "engine/engine.hpp"

#include "cpu/runners.hpp"

namespace weft::detail {
namespace {

std::optional<std::string> no_obstacle() { return std::nullopt; }

template <cpu::MethodMaker Maker>
std::unique_ptr<Runner> make_host_runner(const Stage& stage, const RunnerSettings& settings) {
  return cpu::make_runner(stage, settings, Maker);
}

}  // namespace

std::span<const EngineEntry> engines() {
  static const EngineEntry table[] = {
      {Engine::weft, Device::cpu, no_obstacle, cpu::accepts,
       make_host_runner<cpu::make_own_method>},
  };
  return table;
}

}  // namespace weft::detail
