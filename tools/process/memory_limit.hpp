#pragma once

#include "process/world.hpp"
#include "weft/indices.hpp"

namespace weft::command {

/// Collective. Refuses a job on `shape` if the `bytes` of a node's ranks exceed its free memory.
/// Linux would grant them, and kill the job when it touches the pages.
void require_memory(const World& world, const Indices& shape, double bytes);

}  // namespace weft::command
