#include "comm/channel.hpp"

#include <algorithm>
#include <array>

#include "base/environment.hpp"
#include "comm/calls.hpp"
#include "comm/context.hpp"

namespace weft::detail {

Channel::Channel(MPI_Comm user) : context_(Context::of(user)) {
  guard([&] {
    cut_node();
    if (size() > 1) claim_tags();
  });
}

Channel::Channel(Channel&& other) noexcept = default;

Channel::~Channel() {
  if (!context_ || first_tag_ == 0 || broken_) return;
  context_->set_slot_used(first_tag_ / Context::tags_per_slot, false);
}

std::shared_ptr<Channel> Channel::share(MPI_Comm user) {
  Channel local(user);
  const Turn turn(local.size());
  std::shared_ptr<Channel> shared;
  const auto error = exception_of([&] { shared = std::make_shared<Channel>(std::move(local)); });
  (shared ? *shared : local).agree(error);
  return shared;
}

void Channel::cut_node() {
  const Index group = environment_integer("WEFT_RANKS_PER_NODE", 1).value_or(0);
  int thread_level = MPI_THREAD_SINGLE;
  if (size() > 1) MPI_Query_thread(&thread_level);
  std::array<Index, 3> largest{group, -group, thread_level == MPI_THREAD_MULTIPLE ? 1 : 0};
  maximum(largest);
  if (largest[0] != -largest[1]) refuse("WEFT_RANKS_PER_NODE differs between the ranks");
  concurrent_ = largest[2] != 0;

  node_ranks_ = machine_ranks();
  if (group == 0) return;
  const Index place =
      std::find(node_ranks_.begin(), node_ranks_.end(), rank()) - node_ranks_.begin();
  node_ranks_ = node_ranks_.subspan(static_cast<std::size_t>(place - place % group));
  node_ranks_ = node_ranks_.first(std::min(node_ranks_.size(), static_cast<std::size_t>(group)));
}

/// Ranks drop their channels at different times, so they search for a slot that is free on all.
void Channel::claim_tags() {
  for (int slot = 1; slot < Context::slot_count;) {
    const Index mine = context_->free_slot(slot);
    std::array<Index, 2> range{mine, -mine};
    maximum(range);
    slot = static_cast<int>(range[0]);
    if (slot == -range[1] && slot < Context::slot_count) {
      context_->set_slot_used(slot, true);
      first_tag_ = slot * Context::tags_per_slot;
      return;
    }
  }
  fail(ErrorCode::unavailable, "more than ", Context::slot_count - 1,
       " plans and workspaces are alive on one communicator");
}

int Channel::rank() const { return context_->rank(); }

int Channel::size() const { return context_->size(); }

std::span<const int> Channel::machine_ranks() const { return context_->node_ranks(); }

const Indices& Channel::cartesian_grid() const { return context_->cartesian_grid(); }

MPI_Comm Channel::comm() const {
  if (broken_) fail(ErrorCode::mpi, "an earlier exchange was broken off, so no other can follow");
  return context_->comm();
}

bool Channel::congruent(const Channel& other) const {
  if (size() != other.size()) return false;
  if (size() == 1 || context_ == other.context_) return true;
  int result = MPI_UNEQUAL;
  WEFT_MPI(MPI_Comm_compare, comm(), other.comm(), &result);
  return result == MPI_CONGRUENT;
}

MPI_Comm Channel::collective_comm() {
  if (!concurrent_) return comm();
  if (!own_comm_) {
    auto handles = make_handles();
    checkpoint();
    MPI_Group group = MPI_GROUP_NULL;
    WEFT_MPI(MPI_Comm_group, comm(), &group);
    // Unlike a duplicate, this takes a tag, so other channels may do the same at the same time.
    MPI_Comm own = MPI_COMM_NULL;
    const int status = MPI_Comm_create_group(comm(), group, barrier_tag(), &own);
    MPI_Group_free(&group);
    if (status == MPI_SUCCESS) handles->comm = own;
    collectively([&] {
      if (status != MPI_SUCCESS) fail(ErrorCode::unavailable, "MPI has no communicator left");
      WEFT_MPI(MPI_Comm_set_errhandler, own, MPI_ERRORS_RETURN);
    });
    own_comm_ = std::move(handles);
  }
  return own_comm_->comm;
}

}  // namespace weft::detail
