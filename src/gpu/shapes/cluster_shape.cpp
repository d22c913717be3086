#include "gpu/shapes/cluster_shape.hpp"

#include <algorithm>
#include <tuple>

#include "base/arithmetic.hpp"
#include "gpu/codegen/operation_code.hpp"
#include "gpu/shapes/groups.hpp"

namespace weft::detail {
namespace {

constexpr Index largest_cluster = 16;
/// With no more of the group than this in each, enough blocks share a multiprocessor to compute
/// while others wait.
constexpr Index best_part_bytes = 34 << 10;

bool is_plain(const Section& section) {
  return section.transforms.front().kind == Kind::fft && section.before.empty() &&
         section.after.empty();
}

/// Short lines would be staged, or would leave half of the block idle.
bool wants_smaller_threads(const TileShape& first, const TileShape& second) {
  const auto [few, many] = std::minmax({first.block_threads(), second.block_threads()});
  return first.staged() || second.staged() || 2 * few <= many;
}

/// With a third pass or ragged runs, the blocks wait too long for each other.
bool suits_cluster(const TileShape& shape, Index size) {
  const Index step = size == largest_cluster ? cache_line_bytes / 2 : sector_bytes;
  return shape.factoring.radices.size() <= 2 &&
         (!shape.across() || shape.run_bytes % step == 0 || shape.run_bytes > 4 * cache_line_bytes);
}

/// The first tile counts a value's place in lines of the second, and its point in all of those.
void choose_walks(ClusterShape& cluster, Groups groups) {
  const TileShape& second = cluster.shapes[1];
  Index step = 1;
  for (Dimension& dimension : groups.dimensions) {
    dimension.step = dimension.weights[1] == 0 ? second.slots() * cluster.size : step;
    if (dimension.weights[1] == 0) continue;
    step *= ceil_div(dimension.inner, second.folded && !dimension.shared() ? 2 : 1);
  }
  cluster.line_step = groups.point_step(0);
  cluster.subline_step = groups.subline_step(0, cluster.shapes[0].folded);
  for (const int tile : {0, 1}) {
    cluster.shapes[tile].turn = 1;
    cluster.shapes[tile].walk = groups.walk(tile, cluster.shapes[tile], cluster.size);
  }
}

/// The second tile's neighbouring threads read neighbouring values.
void lay_out_part(ClusterShape& cluster) {
  const Section& second = cluster.sections[1];
  const TileShape& tile = cluster.shapes[1];
  const auto bytes = static_cast<Index>(second.source.element.bytes);
  const Index points =
      second.levels.empty() ? second.source.box.extent(second.axis()) : second.levels[0].radix;
  Index count = points * tile.lines;
  if (tile.across_in) {
    cluster.first_step = tile.lines;
  } else {
    const Index banks = cache_line_bytes / bytes;
    cluster.second_step = round_up(points, banks) + tile.factoring.threads % banks;
    count = cluster.second_step * tile.lines;
  }
  cluster.held = static_cast<Index>(
      std::max(callback_shared_bytes(cluster.sections[0]), callback_shared_bytes(second)));
  cluster.shared_bytes = std::max(cluster.shared_bytes, cluster.held + count * bytes);
}

/// The fewest blocks among which a group has parts of the best size, as far as the GPU allows.
Index size_for(const Groups& groups, const GpuProperties& gpu) {
  const Index most = gpu.architecture < hopper ? 1 : largest_cluster;
  const Index part = std::min(best_part_bytes, static_cast<Index>(gpu.shared_bytes_per_block) / 2);
  Index size = 1;
  while (size < most && groups.bytes() > size * part) size *= 2;
  return size;
}

/// Each of `size` blocks gets one tile of each section.
std::optional<TilePair> share_out(const Section& first, const Section& second, const Groups& groups,
                                  Index size, const GpuProperties& gpu) {
  const bool single = first.precision == ElementType::float32;
  const bool crowded = single && groups.bytes() > 2 * best_part_bytes * size;
  const bool lean = single && !crowded && is_plain(first) && is_plain(second) &&
                    first.source.pieces.size() == 1 && second.destination.pieces.size() == 1;
  TileWishes wishes{.values = crowded ? 32 : 16, .spare = lean ? 0 : 2};
  const auto share_of = [&](const Section& section, int number) {
    const bool folded = folds(section);
    wishes.lines = ceil_div(groups.numbers(number, folded), size) * (folded ? 2 : 1);
    return choose_tile(section, gpu, 0, wishes);
  };
  auto leading = share_of(first, 0);
  auto trailing = share_of(second, 1);
  if (leading && trailing && wants_smaller_threads(*leading, *trailing)) {
    wishes = {.values = 8};
    leading = share_of(first, 0);
    trailing = share_of(second, 1);
  }
  if (!leading || !trailing) return std::nullopt;
  return TilePair{{first, second}, {*leading, *trailing}, gpu};
}

bool is_fastest(const ClusterShape& cluster, const Groups& groups, const GpuProperties& gpu) {
  const auto& [first, second] = cluster.sections;
  const auto& [leading, trailing] = cluster.shapes;
  if (groups.bytes() > best_part_bytes * cluster.size || leading.chirped || trailing.chirped)
    return false;
  const bool levels = !first.levels.empty();
  const bool large = second.source.bytes() > static_cast<Index>(gpu.l2_bytes) / 2;
  if (cluster.size == 1) return !levels || large;
  const bool light = levels || cluster.size <= 4 || (is_plain(first) && is_plain(second));
  return gpu.architecture == hopper && large && light && suits_cluster(leading, cluster.size) &&
         suits_cluster(trailing, cluster.size);
}

}  // namespace

std::optional<ClusterShape> choose_cluster(const Section& first, const Section& second,
                                           const GpuProperties& gpu) {
  if (second.members() > 1 || first.convolves()) return std::nullopt;
  const Index run =
      first.levels.empty() ? 1 : cache_line_bytes / static_cast<Index>(second.source.element.bytes);
  // Small planes share a block, as long as that leaves several blocks for each multiprocessor.
  const Index least =
      std::min(Index{8} << 10, second.source.bytes() / (Index{8} * gpu.multiprocessors));
  const Groups groups(first, second, run, least);
  if ((folds(first) || folds(second)) && !groups.can_fold()) return std::nullopt;
  const Index size = size_for(groups, gpu);
  const auto pair = share_out(first, second, groups, size, gpu);
  if (!pair || pair->resident_blocks == 0) return std::nullopt;

  ClusterShape cluster{*pair, size};
  choose_walks(cluster, groups);
  lay_out_part(cluster);
  if (cluster.shared_bytes > static_cast<Index>(gpu.shared_bytes_per_block)) return std::nullopt;
  if (size > 1 && !folds(first)) {
    cluster.shapes[0].ahead = Index{cluster.resident_blocks} * gpu.multiprocessors / 4;
  }
  cluster.fastest = is_fastest(cluster, groups, gpu);
  cluster.sections[0].destination.pieces.clear();
  cluster.sections[1].source.pieces.clear();
  return cluster;
}

}  // namespace weft::detail
