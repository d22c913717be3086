#pragma once

#include "plan/run/job.hpp"
#include "schedule/decomposition/decomposition.hpp"
#include "schedule/problem/description.hpp"
#include "schedule/problem/formulas.hpp"

namespace weft::detail {

/// A transform, or a convolution.
class TransformScheduler final : public Scheduler {
 public:
  TransformScheduler(Problem problem, int ranks) : problem_(std::move(problem)), ranks_(ranks) {}

  std::string describe() const override { return detail::describe(problem_); }
  void prepare(Channel& channel, const Indices& grid) override;
  std::vector<Program> build(const Platform& platform) const override;
  Indices grid() const override { return grid_; }
  std::vector<Indices> grids() const override { return grids_; }
  std::vector<std::string> notes() const override;
  std::vector<Variable> variables() const override { return variables_of(problem_); }
  std::unique_ptr<Scheduler> rehearsal() const override;

  const Problem& problem() const { return problem_; }
  /// Of a convolution.
  const Layout& middle_layout() const { return middle_layout_; }

 private:
  void survey_boxes(Channel& channel);

  Problem problem_;
  int ranks_;
  GivenSides given_;
  std::vector<Indices> grids_;
  Indices grid_;
  Decomposition decomposition_;
  Layout middle_layout_;
};

/// Collective. With a `spectral` type, it refuses kinds that give another. With `operations`, it
/// is a convolution that applies them in `domain`.
std::unique_ptr<Job> make_transform_job(MPI_Comm comm, const Indices& shape, ElementType type,
                                        std::optional<ElementType> spectral, const Options& options,
                                        const std::vector<Operation>* operations = nullptr,
                                        Domain domain = {});

/// The scheduler of a job from `make_transform_job`.
inline const TransformScheduler& transform_scheduler(const Job& job) {
  return static_cast<const TransformScheduler&>(job.scheduler());
}

}  // namespace weft::detail
