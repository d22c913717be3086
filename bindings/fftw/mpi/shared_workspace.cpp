#include "mpi/shared_workspace.hpp"

#include "mpi/together.hpp"

namespace weft::fftw {
namespace {

using Offer = std::weak_ptr<Workspace>;

int delete_offer(MPI_Comm /*comm*/, int /*key*/, void* offer, void* /*state*/) {
  delete static_cast<Offer*>(offer);
  return MPI_SUCCESS;
}

int offer_key() {
  static const int key = [] {
    int made = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_offer, &made, nullptr);
    return made;
  }();
  return key;
}

}  // namespace

std::shared_ptr<Workspace> offered_workspace(const Group& group) {
  int level = MPI_THREAD_SINGLE;
  int found = 0;
  Offer* offer = nullptr;
  MPI_Query_thread(&level);
  MPI_Comm_get_attr(group.comm, offer_key(), &offer, &found);
  const auto workspace = found != 0 && level < MPI_THREAD_MULTIPLE ? offer->lock() : nullptr;
  return largest(group, workspace ? 0 : 1) == 0 ? workspace : nullptr;
}

void offer_workspace(const Group& group, const std::shared_ptr<Workspace>& workspace) {
  MPI_Comm_set_attr(group.comm, offer_key(), new Offer(workspace));
}

}  // namespace weft::fftw
