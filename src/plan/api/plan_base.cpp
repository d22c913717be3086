#include "weft/plan_base.hpp"

#include "base/fail.hpp"
#include "plan/report/outline.hpp"
#include "plan/run/job.hpp"

namespace weft::inline WEFT_ABI {

PlanBase::PlanBase(std::unique_ptr<detail::Job> job) : job_(std::move(job)) {}
PlanBase::PlanBase(PlanBase&& other) noexcept = default;
PlanBase& PlanBase::operator=(PlanBase&& other) noexcept = default;
PlanBase::~PlanBase() = default;

detail::Job& PlanBase::job() const {
  if (!job_) detail::refuse("the plan has been moved from");
  return *job_;
}

const Layout& PlanBase::input_layout() const { return job().input().layout; }
const Layout& PlanBase::output_layout() const { return job().output().layout; }
const Indices& PlanBase::input_shape() const { return job().input().shape; }
const Indices& PlanBase::output_shape() const { return job().output().shape; }
Element PlanBase::input_element() const { return job().input().element; }
Element PlanBase::output_element() const { return job().output().element; }

std::size_t PlanBase::in_place_bytes() const {
  return detail::in_place_bytes(job().executor().programs());
}

bool PlanBase::in_place() const { return job().settings().in_place; }
Device PlanBase::device() const { return job().resources().device.device; }
Stream PlanBase::stream() const { return job().settings().stream; }

std::size_t PlanBase::workspace_bytes() const {
  return detail::workspace_bytes(job().executor().programs());
}

std::size_t PlanBase::buffer_workspace_bytes() const { return job().buffer_workspace_bytes(); }

Workspace PlanBase::workspace() const {
  return detail::Access::workspace(job().executor().arena());
}

void PlanBase::set_workspace(const Workspace& workspace) { job().set_workspace(workspace); }
Report PlanBase::report() const { return job().report(); }

}  // namespace weft::inline WEFT_ABI
