#pragma once

#include <string>

#include "comm/channel.hpp"
#include "schedule/problem/problem.hpp"
#include "weft/options.hpp"

namespace weft::detail {

/// How a plan runs: the options that all kinds of plan share, after the environment's overrides.
struct Settings : ExchangeOptions {
  Engine engine = Engine::automatic;
  ExchangePrecision exchange_precision = ExchangePrecision::full;
  /// Whether `start` returns only when all ranks have started.
  bool start_waits = false;
};

/// Local. They refuse bad values.
Settings settings_of(const ExchangeOptions& options);
Settings settings_of(const Options& options);

/// The other half of the options, after the environment's overrides.
ProblemOptions problem_options(const Options& options);

/// The settings that ranks must agree on, as "name: value; name: value".
std::string describe(const Settings& settings);

}  // namespace weft::detail
