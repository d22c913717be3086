#pragma once

#include "mpi/sides.hpp"
#include "weft/plan_base.hpp"
#include "wisdom.hpp"

namespace weft::fftw {

/// What all ranks have agreed on.
struct Agreement {
  bool in_place = false;
  int threads = 1;
  /// Whether to time the transports, and for how many seconds at most if that is not negative.
  bool tune = false;
  double time_limit = -1;
  /// What to take without tuning.
  Lesson lesson;
  /// That of another plan, if any.
  Workspace workspace{};
};

/// The plans of Weft's that do a distributed problem.
class Work {
 public:
  virtual ~Work() = default;
  /// Collective. In place, it takes the same array twice.
  virtual void run(void* in, void* out) = 0;
  /// The one in which the ranks work together.
  virtual const PlanBase& shared_plan() const = 0;
};

/// Collective.
std::unique_ptr<Work> make_work(const Group& group, const DistributedProblem& problem,
                                const Sides& sides, const Agreement& agreement);

}  // namespace weft::fftw
