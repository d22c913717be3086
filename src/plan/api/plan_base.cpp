#include "weft/plan_base.hpp"

#include "base/fail.hpp"
#include "comm/calls.hpp"
#include "plan/report/outline.hpp"
#include "plan/run/job.hpp"

namespace weft::inline WEFT_ABI {
namespace {

const detail::Program& program_of(const detail::Job& job, Direction direction) {
  const std::vector<detail::Program>& programs = job.executor().programs();
  if (direction == Direction::forward) return programs.front();
  if (programs.size() == 1)
    detail::refuse("a convolution or a power spectrum has no backward direction");
  return programs.back();
}

SideInfo info_of(const detail::Side& side) {
  return {.layout = side.layout,
          .element = side.element,
          .shape = side.shape,
          .batch = side.batch,
          .bytes = static_cast<std::size_t>(side.bytes),
          .separate = side.separate,
          .raw = side.raw,
          .accumulates = side.accumulates};
}

}  // namespace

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

SideInfo PlanBase::source(Direction direction) const {
  return info_of(program_of(job(), direction).source);
}

SideInfo PlanBase::destination(Direction direction) const {
  return info_of(program_of(job(), direction).target);
}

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
std::size_t PlanBase::scratch_bytes() const { return job().executor().scratch_bytes(); }

Workspace PlanBase::workspace() const {
  return detail::Access::workspace(job().executor().arena());
}

void PlanBase::set_workspace(const Workspace& workspace) { job().set_workspace(workspace); }

void PlanBase::set(const Variable& variable) { job().set(variable); }
bool PlanBase::progress() { return job().progress(); }
void PlanBase::finish() { job().finish(); }

Report PlanBase::report() const try { return job().report(); } catch (const std::bad_alloc&) {
  throw detail::no_memory();
}

}  // namespace weft::inline WEFT_ABI
