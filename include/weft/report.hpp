#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "weft/choices.hpp"
#include "weft/layout.hpp"

namespace weft::inline WEFT_ABI {

/// One stage or exchange, as this rank runs it.
struct StepReport {
  std::string description;
  /// Read plus written by a stage; sent as messages by an exchange.
  Index bytes = 0;
  /// Passes over the data; 0 for an exchange.
  int sweeps = 0;
  int messages = 0;
  /// From the latest call with `time_stages`, or 0.
  double milliseconds = 0;
};

/// One way of running a plan, such as "forward".
struct ProgramReport {
  std::string name;
  std::vector<StepReport> steps;
  int sweeps = 0;
  int exchanges = 0;
  /// The other ranks that this one hands data to, summed over the exchanges, and those bytes,
  /// whether they travel as messages or are read in place.
  int peers = 0;
  Index bytes_to_peers = 0;
};

/// Every choice that a plan made, and what it costs this rank.
struct WEFT_API Report {
  std::string problem;
  int rank = 0;
  int ranks = 1;
  Indices grid;
  Layout input;
  Layout output;
  Device device = Device::cpu;
  int threads = 1;
  Engine engine = Engine::automatic;
  /// Inside a node and between nodes. They are equal where one transport does both.
  Transport transport = Transport::automatic;
  Transport network_transport = Transport::automatic;
  int pipeline_depth = 1;
  int kernel_variant = 0;
  std::size_t workspace_bytes = 0;
  /// All else that the plan holds: tiles, tables and the engine's scratch.
  std::size_t scratch_bytes = 0;
  /// The most data that one stage reads or writes.
  std::size_t largest_stage_bytes = 0;
  std::vector<ProgramReport> programs;
  /// Fallbacks and tuning results, each with its reason.
  std::vector<std::string> notes;

  std::string text() const;
  std::string json() const;
};

}  // namespace weft::inline WEFT_ABI
