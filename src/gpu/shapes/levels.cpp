#include "gpu/shapes/levels.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>

#include "gpu/codegen/transform_code.hpp"
#include "gpu/shapes/radices.hpp"

namespace weft::detail {
namespace {

constexpr double impossible = std::numeric_limits<double>::infinity();
constexpr double most_saving = 0.5;

/// Costs are in sweeps.
class LevelSearch {
 public:
  LevelSearch(const Section& section, const GpuProperties& gpu)
      : core_(cores_of(section).front()),
        precision_(section.precision),
        longest_(longest_level(gpu)),
        lines_(section.source.box.count() / core_.inputs),
        cache_points_(static_cast<Index>(gpu.l2_bytes / size_of(complex_type(precision_)))),
        members_(section.members()) {}

  /// Keeps the best levels of `total` points, if they beat all earlier ones.
  void rate(Index total) {
    total_ = total;
    divisors_.clear();
    for (Index radix = std::min(longest_, total / 2); radix > 1; --radix) {
      if (total % radix == 0) divisors_.push_back(radix);
    }
    extend(total, 0, 0);
  }

  const std::vector<Index>& best() const { return best_; }

 private:
  double cost_of(Index radix) {
    const auto [entry, added] = costs_.try_emplace(radix, impossible);
    if (!added) return entry->second;
    const Index points = tile_points({radix, radix}, precision_);
    const auto factoring = choose_factoring(points, 16, 1);
    if (points > 2 * longest_ || !factoring) return impossible;
    // A tile with mirror images has half the width for each run.
    const double width = core_.paired || core_.reads_twice() ? 2.5 : 1;
    const double share = width * static_cast<double>(points) / static_cast<double>(longest_);
    const double arithmetic = 0.03 * factoring->work * (points == radix ? 1 : 8);
    const double ragged_runs = radix % 16 == 0 ? 0 : radix % 4 == 0 ? 0.02 : 0.04;
    // Where the order is reversed it would come first, and could not transpose in a single pass.
    const double scattered = core_.paired && radix <= 32 ? 0.3 : 0;
    return entry->second = 0.3 * share * share + arithmetic + ragged_runs + scattered;
  }

  bool cached() const { return 2 * total_ * lines_ <= cache_points_; }

  /// What it saves that two levels meet in the L2 cache: whole lines, or runs of the last two. The
  /// first radix counts those runs, which must fill whole cache lines.
  double saving() const {
    const std::size_t count = radices_.size();
    if (cached() || members_ > 1 || (count == 2 && lines_ == 1)) return 0;
    const Index per_line = 128 / static_cast<Index>(size_of(complex_type(precision_)));
    if (count > 2 && radices_[0] % per_line != 0) return 0;
    const Index group = radices_[count - 2] * radices_[count - 1] * (count > 2 ? per_line : 1);
    const double share = 3 * static_cast<double>(group) / static_cast<double>(cache_points_);
    return share > 1 ? 0 : most_saving - 0.3 * share * share;
  }

  void extend(Index rest, std::size_t first, double cost) {
    const double sweep = cached() ? 0.4 : 1;
    const double sweeps = sweep * static_cast<double>(radices_.size() + (rest > 1 ? 1 : 0));
    const double least =
        (cost + sweeps - (rest > 1 ? most_saving : saving())) * static_cast<double>(total_);
    if (least >= best_cost_) return;
    if (rest == 1) {
      // The first level transposes, for which it needs two passes.
      if (radices_[0] < radices_[1] && (radices_.size() == 2 || radices_[0] <= 32)) return;
      best_ = radices_;
      best_cost_ = least;
      return;
    }
    for (std::size_t next = first; next < divisors_.size(); ++next) {
      const Index radix = divisors_[next];
      if (rest % radix != 0) continue;
      radices_.push_back(radix);
      extend(rest / radix, radices_.size() == 1 ? 0 : next, cost + cost_of(radix));
      radices_.pop_back();
    }
  }

  CoreFft core_;
  ElementType precision_;
  Index longest_;
  Index lines_;
  Index cache_points_;
  Index members_;
  std::map<Index, double> costs_;
  Index total_ = 0;
  std::vector<Index> divisors_;
  std::vector<Index> radices_;
  std::vector<Index> best_;
  double best_cost_ = impossible;
};

}  // namespace

Index longest_level(const GpuProperties& gpu) {
  // Each point takes 64 bytes, and an eighth more for the gaps between banks.
  return static_cast<Index>(std::bit_floor(gpu.shared_bytes_per_block / 72));
}

std::vector<Index> choose_levels(const Section& section, const GpuProperties& gpu) {
  const CoreFft core = cores_of(section).front();
  const Index size = core.size;
  LevelSearch search(section, gpu);
  Index rest = size;
  for (Index factor = 2; factor <= longest_level(gpu); ++factor) {
    while (rest % factor == 0) rest /= factor;
  }
  if (rest == 1) search.rate(size);
  if (search.best().empty()) {
    for (const Index total : chirp_lengths(core.used())) {
      if (total % 256 == 0) search.rate(total);
    }
  }
  std::vector<Index> best = search.best();
  // A level with mirror images shares no kernel, so it takes the radix that suits that.
  if (best.size() == 3 && core.paired) std::ranges::reverse(best);
  return best;
}

}  // namespace weft::detail
