#include "gpu/codegen/tile_code.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "gpu/codegen/kernels.hpp"
#include "gpu/codegen/operation_code.hpp"
#include "gpu/codegen/side_code.hpp"
#include "gpu/codegen/transform_code.hpp"

namespace weft::detail {
namespace {

std::string passes_alias(KernelBuilder& builder, const CoreFft& core,
                         const std::vector<Index>& radices, const TileShape& shape) {
  std::vector<Root> table;
  Index span = 1;
  for (const Index radix : radices) {
    for (Index leg = 1; leg < radix && span > 1; ++leg) {
      for (Index k = 0; k < span; ++k) table.push_back(unit_root(leg * k, span * radix));
    }
    span *= radix;
  }
  const bool in_warp = !shape.across_in && !shape.across_out && 32 % shape.factoring.threads == 0;
  return alias("Fft",
               concat("Passes<", core.size, ", ", core.sign, ", ", list_type(radices), ", ",
                      shape.factoring.threads, ", ", shape.pitch, ", ",
                      table.empty() ? -1 : builder.add_complex_table(table), ", ", in_warp, ">"));
}

std::string describe_tile(const TileShape& shape) {
  return concat("radices ", Indices(shape.factoring.radices), ", tiles of ", shape.lines,
                " lines by ", shape.factoring.threads, " threads");
}

/// Defines `First` and `Second`, for blocks that can run either. The plane waits in `place`.
KernelBuilder builder_of_pair(const TilePair& pair, Index blocks, const std::string& place) {
  const auto& [first, second] = pair.shapes;
  KernelBuilder builder(pair.sections[0].precision);
  builder.spec().launch = {blocks, static_cast<int>(pair.block_threads()),
                           static_cast<std::size_t>(pair.shared_bytes)};
  builder.spec().description = concat("one kernel, ", describe_tile(first), ", and while in ",
                                      place, " ", describe_tile(second));
  std::vector<Index> radices = first.factoring.radices;
  radices.insert(radices.end(), second.factoring.radices.begin(), second.factoring.radices.end());
  define_radix_roots(builder, radices);
  define_tile(builder, "first", pair.sections[0], first);
  define_tile(builder, "second", pair.sections[1], second);
  return builder;
}

/// Defines the struct `Tiles`, with further `members`, and runs `kernel` on it.
KernelSpec finish_pair(KernelBuilder& builder, const TilePair& pair, const std::string& members,
                       const char* header, const char* kernel) {
  builder.define(concat("struct Tiles {\n", alias("First", "first::Shape"),
                        alias("Second", "second::Shape"), members, "};\n"));
  return builder.finish(header, concat(kernel, "<Tiles>{arguments}.run()"),
                        pair.sections[0].source.box.extents(), pair.resident_blocks);
}

}  // namespace

void define_radix_roots(KernelBuilder& builder, const std::vector<Index>& radices) {
  std::set<Index> periods;
  for (const Index radix : radices) {
    for (Index period = 3; period <= radix; ++period) {
      if (radix % period == 0) periods.insert(period);
    }
  }
  for (const Index period : periods) {
    std::string roots;
    for (Index k = 0; k < period; ++k) {
      const Root root = unit_root(k, period);
      roots += concat("{", real_literal(root.real()), ", ", real_literal(root.imag()), "}, ");
    }
    builder.define(concat("template <>\n__forceinline__ Complex radix_root<", period,
                          ">(int k) {\n  constexpr Complex roots[] = {", roots,
                          "};\n  return roots[k];\n}\n"));
  }
}

void define_tile(KernelBuilder& builder, const char* scope, const Section& section,
                 const TileShape& shape) {
  const std::vector<CoreFft> cores = cores_of(section);
  const Factoring& factoring = shape.factoring;
  builder.define(concat("namespace ", scope, " {\n"));
  define_source(builder, section, cores.front().input_pair_axis());
  define_destination(builder, section, cores.back().output_pair_axis());
  define_middle(builder, section.middle);
  std::vector<Index> radices = factoring.radices;
  for (std::size_t number = 0; number < cores.size(); ++number) {
    define_transform(builder, concat("Transform", number), cores[number], section.source.box, true,
                     passes_alias(builder, cores[number], radices, shape));
    // The last pass of the first transform leaves what the first pass of the second takes.
    if (shape.fused) std::ranges::reverse(radices);
  }
  const char* form = shape.fused ? "fused" : section.convolves() ? "held" : "single";
  builder.define(concat(
      "struct Shape {\n", alias("Source", "SourceSide"), alias("Destination", "DestinationSide"),
      alias("Middle", "MiddleOperations"), alias("Order", shape.walk.type),
      alias("First", "Transform0"), alias("Second", concat("Transform", cores.size() - 1)),
      alias("InLanes", concat("Lanes<", shape.across_in, ", 1>")),
      alias("OutLanes", concat("Lanes<", shape.across_out, ", ", shape.turn, ">")),
      "  static constexpr Form form = Form::", form, ";\n",
      constant("axis", cores.front().transform.axis), constant("lines", shape.lines),
      constant("threads", factoring.threads), constant("registers", factoring.values),
      constant("block_threads", builder.spec().launch.threads), constant("pitch", shape.pitch),
      constant("members", section.members()), constant("in_fields", section.input_fields()),
      constant("out_fields", section.output_fields()), constant("work", shape.work),
      constant("staged_in", shape.staged_in), constant("staged_out", shape.staged_out),
      constant("held", shape.held), "};\n}\n"));
}

KernelSpec tile_kernel(const Section& section, const TileShape& shape) {
  KernelBuilder builder(section.precision);
  builder.spec().launch = {round_up(shape.blocks(), shape.paired_blocks ? 2 : 1),
                           static_cast<int>(shape.block_threads()),
                           static_cast<std::size_t>(shape.shared_bytes)};
  builder.spec().source.cluster = shape.paired_blocks ? 2 : 0;
  builder.spec().description = "one kernel, " + describe_tile(shape);
  define_radix_roots(builder, shape.factoring.radices);
  define_tile(builder, "only", section, shape);
  return builder.finish("tile_kernel.cuh", "TileKernel<only::Shape>{arguments, blockIdx.x}.run()",
                        section.source.box.extents(), shape.resident_blocks);
}

KernelSpec plane_kernel(const PlaneShape& planes) {
  const auto& [first, second] = planes.shapes;
  KernelBuilder builder = builder_of_pair(planes, first.blocks() + second.blocks(), "L2");
  // A counter that many blocks wait on has a cache line of its own.
  const Index spacing = first.blocks() >= 4 * planes.count ? 32 : 1;
  const int counters =
      builder.add_table(std::vector<std::byte>(planes.count * spacing * sizeof(unsigned)));
  const int tickets = builder.add_table(std::vector<std::byte>(sizeof(Index)));
  const std::string members =
      concat(constant("tickets", tickets), constant("counters", counters),
             constant("spacing", spacing), constant("count", planes.count, "Index"),
             constant("first_lines", first.walk.count / planes.count),
             constant("second_lines", second.walk.count / planes.count),
             constant("first_blocks", first.blocks()), constant("second_blocks", second.blocks()),
             constant("lead", planes.lead));
  return finish_pair(builder, planes, members, "plane_kernel.cuh", "PlaneKernel");
}

KernelSpec cluster_kernel(const ClusterShape& cluster) {
  KernelBuilder builder = builder_of_pair(cluster, cluster.shapes[0].blocks(),
                                          concat("a cluster of ", cluster.size, " blocks"));
  builder.spec().source.cluster = static_cast<int>(cluster.size);
  const std::string members =
      concat(constant("size", cluster.size), constant("held", cluster.held),
             constant("first_step", cluster.first_step),
             constant("second_step", cluster.second_step), constant("ahead", cluster.ahead));
  return finish_pair(builder, cluster, members, "cluster_kernel.cuh", "ClusterKernel");
}

}  // namespace weft::detail
