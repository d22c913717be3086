#include "schedule/decomposition/decomposition.hpp"

#include <algorithm>
#include <limits>

#include "base/fail.hpp"
#include "schedule/decomposition/distribution.hpp"
#include "schedule/decomposition/grid.hpp"

namespace weft::detail {
namespace {

/// A later candidate must be this much cheaper than an earlier, simpler one.
constexpr double simplicity_margin = 0.9;
/// A grid that keeps the previous one's rows or columns talks to far fewer ranks.
constexpr double locality_margin = 0.51;
constexpr double forbidden_penalty = 1e12;

class PhaseSearch {
 public:
  PhaseSearch(const Problem& problem, int ranks) : problem_(problem), ranks_(ranks) {
    const Index confined = problem.options.middle_ranks;
    middle_ranks_ = confined > 0 && confined < ranks ? static_cast<int>(confined) : ranks;
    const Indices chain = problem.chain();
    for (int place = chain.size() - 1; place >= 0; --place) {
      if (problem.axes[chain[place]].active()) order_.push_back(chain[place]);
    }
  }

  /// Without an `output`, the data stays where its last transform leaves it.
  Decomposition plan(const Distribution& input, const std::optional<Distribution>& output) {
    batch_splits_ = output && problem_.batch_unit() == 1;
    const int halved = problem_.halved_axis();
    AxisSet fourier;
    for (const Index axis : order_) fourier[axis] = problem_.axes[axis].kind == Kind::fft;
    // The halved axis needs real data, so it comes before every other Fourier axis.
    AxisSet early = set_of(order_) & input.whole();
    if (halved >= 0 && !early[halved]) early &= ~fourier;
    AxisSet late = output ? set_of(order_) & ~early & output->whole() : AxisSet();
    if (halved >= 0 && (fourier & ~early & ~late).any()) late.reset(halved);

    Decomposition result{{{input, listed(early)}}};
    charge(result, result.phases.front(), {});
    result = extended(result, listed(~early & ~late), early);
    if (output && result.phases.back().distribution != output) {
      result.phases.push_back({*output, listed(late)});
      charge(result, result.phases.back(), ~late);
    } else {
      for (const Index axis : listed(late)) result.phases.back().axes.push_back(axis);
    }
    result.trials = trials_;
    const bool shared = share_long_axis(result.phases);
    if (!problem_.middle) return result;
    if (shared) {
      Phase& far = problem_.mirrored() ? result.phases.front() : result.phases.back();
      far.distribution = among_workers(problem_, 1, ranks_);
    } else {
      turn_early(result.phases);
    }
    return result;
  }

 private:
  bool share_long_axis(std::vector<Phase>& phases) const {
    if (phases.size() != 3) return false;
    phases[1].long_axis = find_long_axis(problem_, phases[1].distribution, ranks_);
    return phases[1].long_axis.has_value();
  }

  Indices listed(AxisSet axes) const {
    Indices list;
    for (const Index axis : order_) {
      if (axes[axis]) list.push_back(axis);
    }
    return list;
  }

  bool is_forbidden_slab(const Distribution& distribution) const {
    const int count = order_.size();
    if (distribution.given || distribution.splits.empty() || count < 3) return false;
    const AxisSet whole = distribution.whole();
    if ((set_of(order_) & ~whole).none()) return false;
    return (!problem_.options.first_slab && whole[order_[0]] && whole[order_[1]]) ||
           (!problem_.options.last_slab && whole[order_[count - 1]] && whole[order_[count - 2]]);
  }

  /// A sweep of the largest box, and another for the exchange that brought it, if any.
  void charge(Decomposition& decomposition, const Phase& phase, AxisSet done) const {
    if (phase.distribution.given) return;
    const double largest =
        std::max(phase.distribution.largest(extents_after(problem_, done)),
                 phase.distribution.largest(extents_after(problem_, done | set_of(phase.axes))));
    decomposition.cost += largest * (decomposition.phases.size() > 1 ? 2 : 1);
    if (is_forbidden_slab(phase.distribution)) {
      decomposition.cost += largest * forbidden_penalty;
      decomposition.forbidden_slab = true;
    }
  }

  /// `previous` with its splits moved off the axes in `needed`, each to the next free axis.
  std::optional<Distribution> shifted(Distribution previous, AxisSet needed) const {
    if (previous.given || previous.splits.empty()) return std::nullopt;
    if (middle_ranks_ < ranks_ && previous.rank_stride != ranks_ / middle_ranks_)
      return std::nullopt;
    const Indices chain = problem_.chain();
    Index members = 1;
    for (auto split = previous.splits.rbegin(); split != previous.splits.rend(); ++split) {
      members *= split->parts;
      const auto place = std::find(chain.begin(), chain.end(), split->axis) - chain.begin();
      for (int step = 1; needed[split->axis]; ++step) {
        if (step == chain.size()) return std::nullopt;
        const Index next = chain[(place + step) % chain.size()];
        if (!needed[next] && previous.whole()[next]) split->axis = static_cast<int>(next);
      }
    }
    return members == middle_ranks_ ? std::optional(previous) : std::nullopt;
  }

  /// Distributions over the middle ranks that keep `needed` whole, the simplest first.
  std::vector<Distribution> fresh(AxisSet needed, const Indices& extents) const {
    Indices free;
    for (const Index axis : problem_.chain()) {
      if (!needed[axis] && extents[axis] > 1) free.push_back(axis);
    }
    if (extents[0] > 1 && batch_splits_) free.push_back(0);
    if (free.empty() || middle_ranks_ == 1) return {Distribution{}};
    std::vector<Distribution> found;
    for (const Indices& grid : factorisations(middle_ranks_, free.size(), 2)) {
      Distribution& next = found.emplace_back(Distribution{.rank_stride = ranks_ / middle_ranks_});
      for (int place = 0; place < grid.size(); ++place) {
        if (grid[place] == 1) continue;
        next.splits.push_back(
            {static_cast<int>(free[place]), grid[place], problem_.options.split_rule});
      }
    }
    return found;
  }

  /// `start` with the cheapest phase that transforms `axes`.
  Decomposition with_phase(const Decomposition& start, const Indices& axes, AxisSet needed,
                           AxisSet done) const {
    const Distribution& previous = start.phases.back().distribution;
    std::vector<Distribution> candidates = fresh(needed, extents_after(problem_, done));
    const std::optional<Distribution> near = shifted(previous, needed);
    if (near) candidates.insert(candidates.begin(), *near);
    trials_ += std::ssize(candidates);
    Decomposition best;
    double to_beat = std::numeric_limits<double>::infinity();
    Decomposition trial = start;
    trial.phases.emplace_back();
    for (const Distribution& candidate : candidates) {
      trial.phases.back() = {candidate, axes};
      trial.cost = 0;
      trial.forbidden_slab = start.forbidden_slab;
      charge(trial, trial.phases.back(), done);
      if (trial.cost >= to_beat) continue;
      to_beat = trial.cost * (candidate == near ? locality_margin : simplicity_margin);
      best = trial;
    }
    best.cost += start.cost;
    return best;
  }

  /// `start` with phases for all of `rest`: as few as are not much slower than more.
  Decomposition extended(const Decomposition& start, const Indices& rest, AxisSet done) const {
    if (rest.empty()) return start;
    std::optional<Decomposition> best;
    for (int count = rest.size(); count >= 1; --count) {
      const Indices now(rest.begin(), rest.begin() + count);
      const Decomposition first = with_phase(start, now, set_of(now), done);
      if (best && first.cost >= best->cost) continue;
      const Decomposition whole =
          extended(first, {rest.begin() + count, rest.end()}, done | set_of(now));
      if (!best || whole.cost - start.cost < (best->cost - start.cost) * simplicity_margin) {
        best = whole;
      }
    }
    return *best;
  }

  /// A convolution turns round where its last transform is, or where it finds its whole lines.
  void turn_early(std::vector<Phase>& phases) const {
    const bool mirrored = problem_.mirrored();
    const int lines = problem_.line_axis();
    const auto has_lines = [&](const Phase& phase) {
      return lines < 0 || phase.distribution.whole()[lines];
    };
    if (mirrored) std::reverse(phases.begin(), phases.end());
    if (phases.size() > 1 && phases.back().axes.empty() &&
        (has_lines(phases[phases.size() - 2]) || !has_lines(phases.back()))) {
      phases.pop_back();
    }
    if (!has_lines(phases.back())) {
      phases = with_phase({phases}, {}, AxisSet().set(lines), mirrored ? AxisSet() : set_of(order_))
                   .phases;
    }
    if (mirrored) std::reverse(phases.begin(), phases.end());
  }

  const Problem& problem_;
  int ranks_;
  int middle_ranks_;
  bool batch_splits_ = false;
  mutable Index trials_ = 0;
  /// The active axes, in the order of a forward transform.
  Indices order_;
};

}  // namespace

Layout middle_layout(const Problem& problem, const Decomposition& decomposition, int rank) {
  const bool mirrored = problem.mirrored();
  const Phase& far = mirrored ? decomposition.phases.front() : decomposition.phases.back();
  const Indices extents = mirrored ? problem.physical_extents() : problem.spectral_extents();
  Side side{.element = problem.type, .origin = problem.options.origin};
  place(side, {}, far.distribution.box(rank, extents));
  return side.layout;
}

Indices extents_after(const Problem& problem, AxisSet done) {
  Indices extents = problem.physical_extents();
  for (int axis = 0; axis < extents.size(); ++axis) {
    if (done[axis]) extents[axis] = problem.axes[axis].spectral_extent();
  }
  return extents;
}

Decomposition decompose(const Problem& problem, const GivenSides& given, const Indices& grid,
                        int ranks) {
  const Distribution built_in =
      uses_grid(problem, given) ? input_distribution(problem, grid, ranks) : Distribution{};
  // On one rank any valid box is the whole array.
  if (ranks == 1) return PhaseSearch(problem, ranks).plan(built_in, built_in);
  const Distribution input = given.input ? Distribution{.given = given.input} : built_in;
  if (given.output)
    return PhaseSearch(problem, ranks).plan(input, Distribution{.given = given.output});
  const ProblemOptions& options = problem.options;
  if (options.output_layout == OutputLayout::like_input) {
    const Indices physical = problem.physical_extents();
    const Indices spectral = problem.spectral_extents();
    for (int axis = 1; given.input && axis < physical.size(); ++axis) {
      if (physical[axis] == spectral[axis] || given.input->whole[axis]) continue;
      refuse("the output cannot be like the input, whose boxes cut axis ", axis - 1,
             ": its extent changes from ", physical[axis], " to ", spectral[axis]);
    }
    return PhaseSearch(problem, ranks).plan(input, input);
  }
  if (!uses_grid(problem, given)) return PhaseSearch(problem, ranks).plan(input, {});
  return PhaseSearch(problem, ranks).plan(input, output_distribution(problem, built_in));
}

}  // namespace weft::detail
