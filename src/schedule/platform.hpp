#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "program/stage.hpp"

namespace weft::detail {

/// What a schedule needs to know of the machine, the transport and the engine.
struct Platform {
  int rank = 0;
  int ranks = 1;
  Device device = Device::cpu;
  /// The other ranks whose workspace this one can address, ascending.
  std::vector<int> direct;
  /// Messages describe their pieces, and need no packing.
  bool datatypes = false;
  /// More than 1 pipelines the exchanges.
  int chunks = 1;
  /// If not 0, the data stays in the caller's array, and each transpose takes this many rounds.
  int rounds = 0;
  /// If not 0, wider reals travel in messages with this many bytes.
  int narrow_bytes = 0;
  /// `EngineEntry::accepts`.
  std::function<bool(std::span<const Transform>, const Box&, Element, bool plain)> accepts;
  /// For a dry run: a transfer with more peers is refused.
  Index most_peers = std::numeric_limits<Index>::max();

  bool reaches(int peer) const {
    return peer == rank || std::binary_search(direct.begin(), direct.end(), peer);
  }
};

}  // namespace weft::detail
