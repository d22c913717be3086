#pragma once

#include <mpi.h>

#include <array>
#include <chrono>
#include <optional>
#include <span>
#include <string_view>

#include "weft/error.hpp"
#include "weft/indices.hpp"

// Collectives that never wait: `begin` posts their first messages, and `test` takes them as far as
// the other ranks allow. They allocate nothing, and must stay where they are until `test` is true.

namespace weft::detail {

/// Where the messages of a collective travel, and who takes part.
struct Circle {
  MPI_Comm comm = MPI_COMM_NULL;
  int tag = 0;
  int rank = 0;
  int size = 1;
};

class Barrier {
 public:
  /// Among `members`, which are ascending and include this rank. Without any, among all.
  void begin(const Circle& circle, std::span<const int> members = {});
  bool test();

 private:
  void post();

  Circle circle_;
  std::span<const int> members_;
  Index place_ = 0;
  Index count_ = 0;
  Index distance_ = 0;
  std::array<MPI_Request, 2> requests_{};
};

/// Recursive doubling over a power of two of the ranks, each of which may stand in for one more.
/// All reductions send the same pattern of messages, so any two of them can meet.
///
/// Ranks that call different plans would wait for each other for ever, so a rank that has waited
/// long takes its peer's ballot from the other channel. That would be wrong if another thread could
/// still answer it, so it happens only between ranks that have one calling thread. These mark their
/// ballots by an extra byte, which a probe can see.
class Reduction {
 public:
  static constexpr std::size_t most_values = 64;
  /// Among the states: some ranks were in a reduction of another channel.
  static constexpr Index mismatched = 8;
  /// Among the states: some rank has given an objection in place of its values.
  static constexpr Index objected = 16;
  using Combine = Index (*)(Index, Index);

  /// With `in_order`, all ranks begin it at the same place among such reductions of any channel.
  void begin(const Circle& circle, Index state, std::span<const Index> values, Combine combine,
             bool in_order = true);
  bool test();

  /// Takes part without ever looking at the result, which is the objection whatever the others say.
  /// So it posts all of its messages at once, and leaves them to MPI. A long text is cut.
  static void object(const Circle& circle, ErrorCode code, std::string_view text);
  /// One of the objections, in the very words that its rank has thrown.
  Error objection() const;

  /// The bits of all ranks' states. The values mean nothing unless all had the same.
  Index states() const { return ballot_[0]; }
  std::span<const Index> values() const { return std::span(ballot_).subspan(1, count_); }

 private:
  using Clock = std::chrono::steady_clock;
  /// The states of the ranks that were heard so far, then the values, and room for a mark.
  /// An objection has its rank, its code, the length of its text and that text for values.
  using Ballot = std::array<Index, 2 * most_values>;
  static constexpr std::size_t text_start = 4;
  struct Peers {
    int to;
    int from;
  };

  /// Nothing after the last step.
  static std::optional<Peers> peers_at(const Circle& circle, int step);
  static int bytes_of(const Ballot& ballot, std::size_t count);
  /// Returns false after the last step.
  bool post_next();
  void merge();
  bool overdue();
  void take_stray();

  Circle circle_;
  Combine combine_ = nullptr;
  std::size_t count_ = 0;
  bool in_order_ = true;
  Ballot ballot_{};
  Ballot incoming_{};
  int step_ = 0;
  int from_ = MPI_PROC_NULL;
  bool exchanging_ = false;
  bool marked_ = false;
  std::array<MPI_Request, 2> requests_{};
  unsigned polls_ = 0;
  Clock::time_point deadline_;
  Barrier parting_;
};

}  // namespace weft::detail
