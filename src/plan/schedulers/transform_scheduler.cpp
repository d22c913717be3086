#include "plan/schedulers/transform_scheduler.hpp"

#include "base/fail.hpp"
#include "comm/directory/directory.hpp"
#include "schedule/assembly/transform.hpp"
#include "schedule/decomposition/grid.hpp"
#include "schedule/problem/problem.hpp"

namespace weft::detail {
namespace {

/// Collective. Every rank's box of a 1-D problem, in which each rank meets nearly all others.
std::vector<Box> gather_ranges(Channel& channel, const Box& mine) {
  const auto ranks = static_cast<std::size_t>(channel.size());
  std::vector<Index> ends(2 * ranks);
  ends[channel.rank()] = mine.lower[1];
  ends[ranks + channel.rank()] = mine.upper[1];
  channel.sum(ends);
  std::vector<Box> boxes(ranks, mine);
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    boxes[rank].lower[1] = ends[rank];
    boxes[rank].upper[1] = ends[ranks + rank];
  }
  return boxes;
}

/// Collective. Checks that the boxes tile the array, and finds the axes that none of them cuts.
GivenBoxes survey_side(Channel& channel, const Box& box, const Indices& origin,
                       const Indices& extents, const char* name) {
  Box whole{origin, origin};
  for (int axis = 0; axis < origin.size(); ++axis) whole.upper[axis] += extents[axis + 1];
  check_tiling(channel, whole, box.empty() ? Box{origin, origin} : box, name);
  GivenBoxes given{internal_box(box, origin, 0, extents[0])};
  Indices cut = Indices::filled(extents.size(), 0);
  for (int axis = 1; axis < extents.size() && !box.empty(); ++axis) {
    cut[axis] = given.mine.extent(axis) != extents[axis] ? 1 : 0;
  }
  channel.maximum({cut.begin(), cut.end()});
  for (int axis = 0; axis < extents.size(); ++axis) given.whole[axis] = cut[axis] == 0;
  if (origin.size() == 1) given.all = gather_ranges(channel, given.mine);
  return given;
}

}  // namespace

void TransformScheduler::survey_boxes(Channel& channel) {
  const ProblemOptions& options = problem_.options;
  const Indices physical = problem_.physical_extents();
  if (options.input.box) {
    given_.input = survey_side(channel, *options.input.box, options.origin, physical, "input");
  }
  if (!options.output.box) return;
  given_.output = survey_side(channel, *options.output.box, options.origin,
                              problem_.spectral_extents(), "output");
  Index differ = 1;
  if (given_.input && given_.input->whole == given_.output->whole) {
    const Box before = Distribution{.given = given_.input}.box(channel.rank(), physical);
    const Box after = Distribution{.given = given_.output}.box(channel.rank(), physical);
    differ = before == after ? 0 : 1;
    channel.maximum({&differ, 1});
  }
  given_.output->identity = static_cast<int>(differ);
}

void TransformScheduler::prepare(Channel& channel, const Indices& grid) {
  if (grids_.empty()) survey_boxes(channel);
  channel.collectively([&] {
    if (grids_.empty()) grids_ = candidate_grids(problem_, given_, ranks_);
    grid_ = grid.empty() ? grids_.front() : grid;
    decomposition_ = decompose(problem_, given_, grid_, ranks_);
    if (problem_.middle) {
      middle_layout_ = detail::middle_layout(problem_, decomposition_, channel.rank());
    }
  });
  // Strides are each rank's own, so only some ranks may rely on the first grid.
  auto fewest = -std::ssize(grids_);
  channel.maximum({&fewest, 1});
  grids_.resize(-fewest);
  AxisSet done;
  for (std::size_t next = 1; next < decomposition_.phases.size(); ++next) {
    const Phase& before = decomposition_.phases[next - 1];
    Phase& after = decomposition_.phases[next];
    done |= set_of(before.axes);
    if (before.distribution.knows_all_boxes() && after.distribution.knows_all_boxes()) continue;
    const Indices extents = extents_after(problem_, done);
    after.neighbours = find_neighbours(channel, Box::of_shape(extents),
                                       before.distribution.box(channel.rank(), extents),
                                       after.distribution.box(channel.rank(), extents));
  }
}

std::vector<Program> TransformScheduler::build(const Platform& platform) const {
  return transform_programs(problem_, decomposition_, platform);
}

std::vector<std::string> TransformScheduler::notes() const {
  return decomposition_notes(problem_, decomposition_, ranks_);
}

std::unique_ptr<Scheduler> TransformScheduler::rehearsal() const {
  Problem plain = problem_;
  plain.options.forward = plain.options.backward = {};
  plain.shells.reset();
  if (plain.middle) plain.middle->operations = {Scale{1}};
  if (detail::describe(plain) == describe()) return nullptr;
  return std::make_unique<TransformScheduler>(std::move(plain), ranks_);
}

std::unique_ptr<Job> make_transform_job(MPI_Comm comm, const Indices& shape, ElementType type,
                                        std::optional<ElementType> spectral, const Options& options,
                                        const std::vector<Operation>* operations, Domain domain) {
  return Job::make(comm, options, [&](const Channel& channel) {
    std::optional<Middle> middle;
    if (operations != nullptr) middle = Middle{domain, *operations};
    Problem problem =
        make_problem(shape, type, problem_options(options), middle, channel.cartesian_grid());
    if (spectral && problem.spectral_type() != spectral) {
      refuse(
          is_complex(*spectral)
              ? "a RealPlan needs a Fourier axis to halve; without one, use RealToRealPlan"
              : "a RealToRealPlan takes cosine and sine kinds; with a Fourier axis, use RealPlan");
    }
    return std::make_unique<TransformScheduler>(std::move(problem), channel.size());
  });
}

}  // namespace weft::detail
