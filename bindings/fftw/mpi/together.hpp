#pragma once

#include <functional>
#include <string>

#include "mpi/blocks.hpp"

namespace weft::fftw {

/// Collective.
int largest(const Group& group, int value);

/// Collective. Gives all ranks the text of `root`.
void broadcast(const Group& group, std::string& text, int root);

/// Collective. Runs `work`, which must not communicate. If it throws on any rank, all ranks throw
/// the message of the first.
void together(const Group& group, const std::function<void()>& work);

/// Collective. Rank 0 learns the wisdom of all others.
void gather_wisdom(const Group& group, ElementType precision);
/// Collective. The wisdom of rank 0 takes the place of all others'.
void broadcast_wisdom(const Group& group, ElementType precision);

}  // namespace weft::fftw
