#include "mpi/distributed_plan.hpp"

#include <fftw3-mpi.h>

#include <cstring>

#include "mpi/shared_workspace.hpp"
#include "mpi/together.hpp"
#include "mpi/work.hpp"
#include "planner.hpp"
#include "weft/error.hpp"
#include "weft/memory.hpp"

namespace weft::fftw {
namespace {

/// The same on all ranks.
std::string description_of(const DistributedProblem& problem, const Sides& sides, int ranks) {
  std::string text = describe(problem.request) + ", ranks " + std::to_string(ranks) + ", axes";
  for (std::size_t axis = 0; axis < problem.shape.size(); ++axis) {
    const Kind kind = problem.kinds[axis];
    text += std::string(" ") + (kind == Kind::none ? "transpose" : name_of(kind)) + ":" +
            std::to_string(problem.shape[axis]);
  }
  const auto side = [&](const char* name, const Side& which, unsigned flag) {
    return std::string(", ") + ((problem.request.flags & flag) != 0 ? "transposed " : "") + name +
           " in blocks of " + std::to_string(which.block);
  };
  return text + ", howmany " + std::to_string(problem.howmany) +
         side("input", sides.in, FFTW_MPI_TRANSPOSED_IN) +
         side("output", sides.out, FFTW_MPI_TRANSPOSED_OUT);
}

/// Collective. The wisdom for a problem, if all ranks have the same.
std::optional<Lesson> recall_together(const Group& group, const Request& request,
                                      const std::string& problem) {
  const std::optional<Lesson> own = recall(request, problem);
  const int code = own ? static_cast<int>(own->transport) * 1000 + own->pipeline_depth : -1;
  return largest(group, code) == -largest(group, -code) ? own : std::nullopt;
}

Lesson choices_in(const Report& report) {
  if (report.transport != report.network_transport) return {};
  return {0, report.transport, report.pipeline_depth};
}

class DistributedPlan final : public Plan {
 public:
  DistributedPlan(const Group& group, DistributedProblem problem, const Sides& sides,
                  std::string description, void* in, void* out)
      : Plan(problem.request, interleaved(problem.request, in, out)),
        problem_(std::move(problem)),
        description_(std::move(description)),
        ranks_(group.ranks),
        in_bytes_(sides.in.bytes(request())) {
    Planner& planner = planner_of(request().precision);
    const bool has_data = in_bytes_ > 0 || sides.out.bytes(request()) > 0;
    in_place_ = largest(group, in == out && has_data ? 1 : 0) == 1;
    if (in_place_) description_ += ", in place";
    const std::optional<Lesson> known = recall_together(group, request(), description_);
    together(group, [&] {
      if (!known) require_planning(request());
    });
    const int rigour = largest(group, rigour_of(request().flags));
    Agreement agreement{.in_place = in_place_,
                        .threads = planner.threads,
                        .tune = !known && rigour >= 2 && ranks_ > 1,
                        .time_limit = planner.time_limit,
                        .lesson = known.value_or(Lesson{})};
    if (problem_.howmany > 0) make_best_work(group, sides, agreement);
    Lesson learnt = agreement.tune && work_ ? choices_in(work_->shared_plan().report()) : Lesson{};
    learnt.rigour = rigour;
    if (!known) planner.wisdom.add(description_, learnt);
  }

  void run(const Arrays& arrays) override {
    if (!work_) return;
    void* in = arrays.in.start();
    void* out = arrays.out.start();
    // A rank whose arrays are not as the plan expects makes up for it by itself.
    if (in_place_ != (in == out) && in_bytes_ > 0) {
      if (in == nullptr || out == nullptr) refuse("an array is null");
      if (!in_place_ && !spare_) spare_ = allocate(in_bytes_);
      in = std::memmove(in_place_ ? out : spare_.get(), in, in_bytes_);
    }
    work_->run(in_place_ ? out : in_bytes_ > 0 ? in : nullptr, out);
  }

  std::string describe() const override { return description_; }

  double operations() const override {
    double points = static_cast<double>(problem_.howmany) / ranks_;
    double each = 0;
    for (std::size_t axis = 0; axis < problem_.shape.size(); ++axis) {
      points *= static_cast<double>(problem_.shape[axis]);
      each += operations_per_point(request(), problem_.shape[axis], problem_.kinds[axis]);
    }
    return points * each;
  }

 private:
  /// First it tries what wisdom and earlier plans offer. The wisdom may come from a machine with
  /// other transports, and the workspace may be too small.
  void make_best_work(const Group& group, const Sides& sides, Agreement agreement) {
    const bool chosen = agreement.lesson.transport != Transport::automatic;
    if (!chosen && !agreement.tune && ranks_ > 1) workspace_ = offered_workspace(group);
    if (workspace_) agreement.workspace = *workspace_;
    try {
      work_ = make_work(group, problem_, sides, agreement);
    } catch (const Error&) {
      if (!chosen && !workspace_) throw;
      workspace_ = nullptr;
      agreement.lesson = {};
      agreement.workspace = {};
      work_ = make_work(group, problem_, sides, agreement);
    }
    if (workspace_ || chosen || agreement.tune || ranks_ == 1) return;
    workspace_ = std::make_shared<Workspace>(work_->shared_plan().workspace());
    offer_workspace(group, workspace_);
  }

  DistributedProblem problem_;
  std::string description_;
  int ranks_;
  Index in_bytes_;
  bool in_place_ = false;
  std::shared_ptr<Workspace> workspace_;
  std::unique_ptr<Work> work_;
  std::shared_ptr<void> spare_;
};

}  // namespace

std::unique_ptr<Plan> plan_distributed(MPI_Comm comm, void* in, void* out,
                                       const std::function<DistributedProblem()>& read) {
  const Group group(comm);
  DistributedProblem problem;
  Sides sides;
  std::string description;
  together(group, [&] {
    problem = read();
    sides = sides_of(problem, group);
    description = description_of(problem, sides, group.ranks);
  });
  std::string first = description;
  broadcast(group, first, 0);
  together(group, [&] {
    if (first == description) return;
    refuse("the ranks disagree: rank 0 asks for '" + first + "' and another for '" + description +
           "'");
  });
  auto plan = std::make_unique<DistributedPlan>(group, std::move(problem), sides,
                                                std::move(description), in, out);
  if (group.rank == 0) log_plan(*plan);
  return plan;
}

}  // namespace weft::fftw
