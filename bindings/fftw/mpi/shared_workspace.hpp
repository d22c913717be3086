#pragma once

#include <memory>

#include "mpi/blocks.hpp"
#include "weft/workspace.hpp"

// A program has a plan for each direction, and often many more. Those of one communicator run one
// after another, so they can share their workspace.

namespace weft::fftw {

/// Collective. The workspace that was last offered on this communicator, if a plan still has it on
/// every rank. Null otherwise, and wherever threads may run two plans at once.
std::shared_ptr<Workspace> offered_workspace(const Group& group);

/// All ranks offer the same one. The communicator does not keep it alive.
void offer_workspace(const Group& group, const std::shared_ptr<Workspace>& workspace);

}  // namespace weft::fftw
