#include <algorithm>

#include "geometry/arithmetic.hpp"
#include "gpu/blueprints.hpp"
#include "gpu/tile_code.hpp"

namespace weft::detail {
namespace {

std::string describe_tile(const TileShape& shape) {
  return concat("radices ", Indices(shape.factoring.radices), ", tiles of ", shape.lines,
                " lines by ", shape.factoring.threads, " threads");
}

/// Defines `First` and `Second`, for blocks that can run either. The plane waits in `place`.
Draft draft_of_pair(const TilePair& pair, Index blocks, const std::string& place) {
  const auto& [first, second] = pair.shapes;
  Draft draft(pair.sections[0].precision);
  draft.blueprint().launch = {blocks, static_cast<int>(pair.block_threads()),
                              static_cast<std::size_t>(pair.shared_bytes)};
  draft.blueprint().description = concat("one kernel, ", describe_tile(first), ", and while in ",
                                         place, " ", describe_tile(second));
  std::vector<Index> radices = first.factoring.radices;
  radices.insert(radices.end(), second.factoring.radices.begin(), second.factoring.radices.end());
  define_radix_roots(draft, radices);
  define_tile(draft, "first", pair.sections[0], first);
  define_tile(draft, "second", pair.sections[1], second);
  return draft;
}

/// Defines the struct `Tiles`, with further `members`, and runs `kernel` on it.
Blueprint finish_pair(Draft& draft, const TilePair& pair, const std::string& members,
                      const char* header, const char* kernel) {
  draft.define(concat("struct Tiles {\n", alias("First", "first::Shape"),
                      alias("Second", "second::Shape"), members, "};\n"));
  return draft.finish(header, concat(kernel, "<Tiles>{arguments}.run()"),
                      pair.sections[0].source.box.extents(), pair.resident_blocks);
}

}  // namespace

Blueprint tile_blueprint(const Section& section, const TileShape& shape) {
  Draft draft(section.precision);
  draft.blueprint().launch = {round_up(shape.blocks(), shape.paired_blocks ? 2 : 1),
                              static_cast<int>(shape.block_threads()),
                              static_cast<std::size_t>(shape.shared_bytes)};
  draft.blueprint().source.cluster = shape.paired_blocks ? 2 : 0;
  draft.blueprint().description = "one kernel, " + describe_tile(shape);
  define_radix_roots(draft, shape.factoring.radices);
  define_tile(draft, "only", section, shape);
  return draft.finish("tile_kernel.cuh", "TileKernel<only::Shape>{arguments, blockIdx.x}.run()",
                      section.source.box.extents(), shape.resident_blocks);
}

Blueprint plane_blueprint(const PlaneShape& planes) {
  const auto& [first, second] = planes.shapes;
  Draft draft = draft_of_pair(planes, first.blocks() + second.blocks(), "L2");
  // A counter that many blocks wait on has a cache line of its own.
  const Index spacing = first.blocks() >= 4 * planes.count ? 32 : 1;
  const int counters =
      draft.add_table(std::vector<std::byte>(planes.count * spacing * sizeof(unsigned)));
  const int tickets = draft.add_table(std::vector<std::byte>(sizeof(Index)));
  const std::string members =
      concat(constant("tickets", tickets), constant("counters", counters),
             constant("spacing", spacing), constant("count", planes.count, "Index"),
             constant("first_lines", first.walk.count / planes.count),
             constant("second_lines", second.walk.count / planes.count),
             constant("first_blocks", first.blocks()), constant("second_blocks", second.blocks()),
             constant("lead", planes.lead));
  return finish_pair(draft, planes, members, "plane_kernel.cuh", "PlaneKernel");
}

Blueprint cluster_blueprint(const ClusterShape& cluster) {
  Draft draft = draft_of_pair(cluster, cluster.shapes[0].blocks(),
                              concat("a cluster of ", cluster.size, " blocks"));
  draft.blueprint().source.cluster = static_cast<int>(cluster.size);
  const std::string members =
      concat(constant("size", cluster.size), constant("held", cluster.held),
             constant("first_step", cluster.first_step),
             constant("second_step", cluster.second_step), constant("ahead", cluster.ahead));
  return finish_pair(draft, cluster, members, "cluster_kernel.cuh", "ClusterKernel");
}

}  // namespace weft::detail
