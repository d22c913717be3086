#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "comm/channel.hpp"
#include "comm/sparse/counter.hpp"
#include "weft/sparse.hpp"

namespace weft::detail {

/// What a sparse all-to-all sends is cut to this size, so that a rank can always discard it.
inline constexpr std::size_t fragment_bytes = std::size_t{1} << 20;

/// Takes the next fragment, which must have been sent, without allocating.
void discard_fragment(MPI_Comm comm, int source, int tag);

/// The letters of one delivery: at most one for, or from, each rank.
struct Mail {
  std::map<int, std::string> outgoing;
  std::map<int, std::string> incoming;
  /// If any rank enters with it set, all leave with it set.
  bool alarm = false;
  /// Some incoming letter found no memory.
  bool lost = false;

  std::vector<int> destinations;
  std::vector<MPI_Request> sends;
};

/// Delivers letters to ranks that do not expect them.
class Discovery {
 public:
  /// Collective. The channel must outlive it.
  Discovery(Channel& channel, SparseAlgorithm algorithm);

  /// Local. It makes the room that sending needs, which mail without letters can do without.
  void prepare(Mail& mail) const;
  /// Collective, and a lack of memory does not stop it. An `agree` must stand between two
  /// deliveries, or a fast rank's letters could come early.
  void deliver(Mail& mail);

 private:
  void post(Mail& mail);
  /// Takes the letters that have come, and returns how many.
  std::size_t collect(Mail& mail);
  /// Collective, while the letters travel.
  std::size_t count_senders(Mail& mail);

  Channel& channel_;
  SparseAlgorithm algorithm_;
  /// For `pcx`, one for each rank.
  std::vector<Index> marks_;
  std::optional<Counter> counter_;
};

}  // namespace weft::detail
