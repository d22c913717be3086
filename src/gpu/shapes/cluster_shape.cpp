#include "gpu/shapes/cluster_shape.hpp"

#include <algorithm>
#include <tuple>

#include "base/arithmetic.hpp"
#include "gpu/codegen/operation_code.hpp"
#include "gpu/shapes/plane_shape.hpp"

namespace weft::detail {
namespace {

constexpr Index largest_cluster = 16;
/// With no more of the plane than this in each, enough blocks share a multiprocessor to compute
/// while others wait.
constexpr Index best_part_bytes = 34 << 10;

Index plane_bytes(const Section& first, const Section& second) {
  const End& between = second.source;
  return between.box.extent(first.axis()) * between.box.extent(second.axis()) *
         static_cast<Index>(between.element.bytes);
}

bool is_plain(const Section& section) {
  return section.transforms.front().kind == Kind::fft && section.before.empty() &&
         section.after.empty();
}

/// One block's share of the section's lines in a plane.
std::optional<TileShape> part_of(const Section& section, int other_axis, Index size,
                                 TileWishes wishes, const std::vector<int>& axes,
                                 const GpuProperties& gpu) {
  wishes.lines = ceil_div(section.source.box.extent(other_axis), size);
  auto tile = choose_tile(section, gpu, 0, wishes);
  if (!tile) return std::nullopt;
  tile->turn = 1;
  tile->walk = walk_by_planes(section, other_axis, wishes.lines * size, axes);
  return tile;
}

/// Short lines would be staged, or would leave half of the block idle.
bool wants_smaller_threads(const TileShape& first, const TileShape& second) {
  const auto [few, many] = std::minmax({first.block_threads(), second.block_threads()});
  return first.staged_in >= 0 || second.staged_out >= 0 || 2 * few <= many;
}

/// The second tile's neighbouring threads read neighbouring values.
void lay_out_part(ClusterShape& cluster) {
  const Section& second = cluster.sections[1];
  const TileShape& tile = cluster.shapes[1];
  const auto bytes = static_cast<Index>(second.source.element.bytes);
  const Index points = second.source.box.extent(second.axis());
  Index count = points * tile.lines;
  if (tile.across_in) {
    cluster.first_step = tile.lines;
  } else {
    const Index banks = 128 / bytes;
    cluster.second_step = round_up(points, banks) + tile.factoring.threads % banks;
    count = cluster.second_step * tile.lines;
  }
  cluster.held = static_cast<Index>(
      std::max(callback_shared_bytes(cluster.sections[0]), callback_shared_bytes(second)));
  cluster.shared_bytes = std::max(cluster.shared_bytes, cluster.held + count * bytes);
}

}  // namespace

std::optional<ClusterShape> choose_cluster(const Section& first, const Section& second,
                                           const GpuProperties& gpu) {
  if (gpu.architecture < hopper || second.members() > 1) return std::nullopt;
  const Index bytes = plane_bytes(first, second);
  Index size = 1;
  while (size < largest_cluster && bytes > size * best_part_bytes) size *= 2;
  const Index part = bytes / size;

  const bool single = first.precision == ElementType::float32;
  const bool plain = is_plain(first) && is_plain(second);
  TileWishes wishes{.values = single && part > 2 * best_part_bytes ? 32 : 16};
  wishes.lean = single && plain && wishes.values == 16 && first.source.pieces.size() == 1 &&
                second.destination.pieces.size() == 1;
  const std::vector<int> axes = second.source.fastest_first();
  const auto tiles = [&] {
    return std::pair(part_of(first, second.axis(), size, wishes, axes, gpu),
                     part_of(second, first.axis(), size, wishes, axes, gpu));
  };
  auto [leading, trailing] = tiles();
  if (leading && trailing && wants_smaller_threads(*leading, *trailing)) {
    wishes = {.values = 8};
    std::tie(leading, trailing) = tiles();
  }
  if (!leading || !trailing) return std::nullopt;

  ClusterShape cluster{{{first, second}, {*leading, *trailing}}, size};
  lay_out_part(cluster);
  if (cluster.shared_bytes > static_cast<Index>(gpu.shared_bytes_per_block)) return std::nullopt;
  cluster.ahead = Index{cluster.resident_blocks} * gpu.multiprocessors / 4;
  cluster.fastest = gpu.architecture == hopper && part <= best_part_bytes &&
                    part >= best_part_bytes / 8 && (plain || size <= 4);
  cluster.sections[0].destination.pieces.clear();
  cluster.sections[1].source.pieces.clear();
  return cluster;
}

}  // namespace weft::detail
