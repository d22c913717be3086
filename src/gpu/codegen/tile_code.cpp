#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "gpu/codegen/butterfly_code.hpp"
#include "gpu/codegen/chirp_code.hpp"
#include "gpu/codegen/kernels.hpp"
#include "gpu/codegen/operation_code.hpp"
#include "gpu/codegen/side_code.hpp"
#include "gpu/codegen/transform_code.hpp"

namespace weft::detail {
namespace {

bool has_real_inputs(const CoreFft& core, const TileShape& shape) {
  return core.odd_real() && core.sign < 0 && core.whole() && !shape.chirped;
}

void add_butterflies(std::set<Butterfly>& butterflies, const Section& section,
                     const TileShape& shape) {
  for (const CoreFft& core : cores_of(section)) {
    bool real = has_real_inputs(core, shape);
    for (const Index radix : shape.factoring.radices)
      butterflies.insert({radix, std::exchange(real, false)});
  }
}

std::string passes_type(KernelBuilder& builder, int sign, const std::vector<Index>& radices,
                        const TileShape& shape, bool real = false) {
  std::vector<Root> table;
  Index span = 1;
  for (const Index radix : radices) {
    for (Index leg = 1; leg < radix && span > 1; ++leg) {
      for (Index k = 0; k < span; ++k) table.push_back(unit_root(leg * k, span * radix));
    }
    span *= radix;
  }
  const bool in_warp = !shape.across_in && !shape.across_out && 32 % shape.factoring.threads == 0;
  return concat("Passes<", span, ", ", sign, ", ", list_type(radices), ", ",
                shape.factoring.threads, ", ", shape.pitch, ", ",
                table.empty() ? -1 : builder.add_complex_table(table), ", ", in_warp, ", ",
                !shape.factoring.mirrored ? -1
                : sign < 0                ? std::ssize(radices) - 1
                                          : 0,
                ", ", real, ">");
}

/// The last pass of a convolution's way there leaves what the first of its way `back` takes.
std::string fft_type(KernelBuilder& builder, const CoreFft& core, const TileShape& shape,
                     bool back) {
  const Level& level = core.level;
  const std::vector<Index>& radices = shape.factoring.radices;
  const std::vector<Index> reversed(radices.rbegin(), radices.rend());
  if (!shape.chirped)
    return passes_type(builder, level.sign,
                       back || (shape.factoring.mirrored && level.sign > 0) ? reversed : radices,
                       shape, has_real_inputs(core, shape));
  builder.require("chirp_fft.cuh");
  const std::string there = passes_type(builder, -1, radices, shape);
  const std::string and_back = passes_type(builder, 1, reversed, shape);
  const int chirp = add_chirp_table(builder, level.radix, level.sign);
  const UsedPoints used = core.used_in_tile();
  const int filter = add_filter_table(builder, used, level.sign, shape.points);
  return concat("ChirpFft<", used.inputs, ", ", used.outputs, ", ", there, ", ", and_back, ", ",
                chirp, ", ", filter, ">");
}

/// The middle of the convolution by which levels do a length with a large prime factor.
void define_filter(KernelBuilder& builder, const CoreFft& core) {
  builder.define(concat("using MiddleOperations = Filter<", core.transform.axis, ", ",
                        add_filter_table(builder, core.used(), core.sign, core.level.total),
                        ">;\n"));
}

std::string fold_type(const CoreFft& core) {
  const Index sublines = core.level.sublines();
  return concat("Fold<", sublines, ", ", (core.shift() == 2 ? core.size - 1 : core.size) % sublines,
                ">");
}

Index most_puts(const CoreFft& core, const TileShape& shape) {
  const Index threads = shape.factoring.threads;
  if (shape.staged_out >= 0) return ceil_div(core.outputs, threads);
  if (core.paired && shape.factoring.mirrored) return shape.factoring.values + 1;
  return core.puts() * (core.paired ? ceil_div(core.items, threads * core.level.sublines())
                                    : shape.factoring.values);
}

std::string describe_tile(const TileShape& shape) {
  return concat(shape.chirped ? "a chirp convolution with " : "", "radices ",
                Indices(shape.factoring.radices),
                shape.factoring.mirrored ? " with mirror images" : "", ", tiles of ", shape.lines,
                " lines by ", shape.factoring.threads, " threads");
}

/// No index of the section reaches these.
Indices extents_of(const Section& section) {
  Indices extents = section.source.box.extents();
  for (const CoreFft& core : cores_of(section)) {
    Index& extent = extents[core.transform.axis];
    extent = std::max({extent, core.period, core.level.total});
  }
  return extents;
}

/// Defines `scope::Shape`, which kernels/tile_kernel.cuh takes.
void define_tile(KernelBuilder& builder, const char* scope, const Section& section,
                 const TileShape& shape) {
  const std::vector<CoreFft> cores = cores_of(section);
  const Factoring& factoring = shape.factoring;
  builder.define(concat("namespace ", scope, " {\n"));
  define_source(builder, section, cores.front().input_pair_axis());
  define_destination(builder, section, cores.back().output_pair_axis());
  if (section.convolves() && !cores.front().level.leaves) {
    define_filter(builder, cores.front());
  } else {
    define_middle(builder, section.middle);
  }
  for (std::size_t number = 0; number < cores.size(); ++number) {
    const CoreFft& core = cores[number];
    define_transform(builder, concat("Transform", number), core, section.source.box, core.whole(),
                     alias("Fft", fft_type(builder, core, shape, shape.fused && number > 0)));
  }
  const char* form = shape.fused ? "fused" : section.convolves() ? "held" : "single";
  builder.define(concat(
      "struct Shape {\n", alias("Source", "SourceSide"), alias("Destination", "DestinationSide"),
      alias("Middle", "MiddleOperations"), alias("Order", shape.walk.type),
      alias("First", "Transform0"), alias("Second", concat("Transform", cores.size() - 1)),
      alias("InLanes", concat("Lanes<", shape.across_in, ", 1>")),
      alias("OutLanes", concat("Lanes<", shape.across_out, ", ", shape.turn, ">")),
      constant("folded", shape.folded, "bool"),
      alias("Folding", shape.folded ? fold_type(cores.front()) : "void"),
      "  static constexpr Form form = Form::", form, ";\n",
      constant("axis", cores.front().transform.axis), constant("lines", shape.lines),
      constant("threads", factoring.threads), constant("registers", factoring.values),
      constant("block_threads", builder.spec().launch.threads), constant("pitch", shape.pitch),
      constant("ahead", shape.ahead), constant("members", section.members()),
      constant("sums", most_puts(cores.back(), shape)),
      constant("in_fields", section.input_fields()),
      constant("out_fields", section.output_fields()), constant("work", shape.work),
      constant("staged_in", shape.staged_in), constant("staged_out", shape.staged_out),
      constant("held", shape.held), "};\n}\n"));
}

/// Defines `First` and `Second`, for blocks that can run either. The plane waits in `place`.
KernelBuilder builder_of_pair(const TilePair& pair, Index blocks, const std::string& place) {
  const auto& [first, second] = pair.shapes;
  KernelBuilder builder(pair.sections[0].precision);
  builder.spec().launch = {blocks, static_cast<int>(pair.block_threads()),
                           static_cast<std::size_t>(pair.shared_bytes)};
  builder.spec().description = concat("one kernel, ", describe_tile(first), ", and while in ",
                                      place, " ", describe_tile(second));
  std::set<Butterfly> butterflies;
  for (const int tile : {0, 1})
    add_butterflies(butterflies, pair.sections[tile], pair.shapes[tile]);
  define_butterflies(builder, butterflies);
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
                        extents_of(pair.sections[0]), pair.resident_blocks);
}

}  // namespace

KernelBuilder builder_of_tile(const Section& section, const TileShape& shape) {
  KernelBuilder builder(section.precision);
  builder.spec().launch = {round_up(shape.blocks(), shape.paired_blocks ? 2 : 1),
                           static_cast<int>(shape.block_threads()),
                           static_cast<std::size_t>(shape.shared_bytes)};
  builder.spec().source.cluster = shape.paired_blocks ? 2 : 0;
  builder.spec().description = "one kernel, " + describe_tile(shape);
  std::set<Butterfly> butterflies;
  add_butterflies(butterflies, section, shape);
  define_butterflies(builder, butterflies);
  define_tile(builder, "only", section, shape);
  return builder;
}

KernelSpec tile_kernel(const Section& section, const TileShape& shape) {
  return builder_of_tile(section, shape)
      .finish("tile_kernel.cuh", "TileKernel<only::Shape>{arguments, blockIdx.x}.run()",
              extents_of(section), shape.resident_blocks);
}

KernelSpec linked_kernel(const LinkShape& link, const End& ring) {
  const auto [firsts, seconds] = link.blocks_per_group;
  KernelBuilder builder = builder_of_pair(link, link.groups * (firsts + seconds), "L2");
  // A counter that many blocks wait on has a cache line of its own.
  const Index spacing = 32;
  const int counters =
      builder.add_table(std::vector<std::byte>(link.groups * spacing * sizeof(unsigned)));
  const int tickets = builder.add_table(std::vector<std::byte>(sizeof(Index)));
  const std::string members = concat(
      alias("Value", device_type(link.element())), constant("ring", bind_scratch(builder, ring)),
      constant("tickets", tickets), constant("counters", counters),
      constant("spacing", spacing, "Index"), constant("groups", link.groups, "unsigned"),
      constant("first_blocks", firsts, "unsigned"), constant("second_blocks", seconds, "unsigned"),
      constant("first_step", link.point_steps[0]), constant("second_step", link.point_steps[1]),
      constant("first_subline_step", link.subline_steps[0]),
      constant("second_subline_step", link.subline_steps[1]),
      constant("slots", link.slots, "unsigned"), constant("slot_values", link.slot_values),

      constant("in_place", link.in_place), constant("lead", link.lead, "unsigned"));
  return finish_pair(builder, link, members, "linked_kernel.cuh", "LinkedKernel");
}

KernelSpec cluster_kernel(const ClusterShape& cluster) {
  KernelBuilder builder = builder_of_pair(
      cluster, cluster.shapes[0].blocks(),
      cluster.size > 1 ? concat("a cluster of ", cluster.size, " blocks") : "shared memory");
  builder.spec().source.cluster = cluster.size > 1 ? static_cast<int>(cluster.size) : 0;
  const std::string members = concat(
      alias("Value", device_type(cluster.sections[1].source.element)),
      constant("size", cluster.size), constant("held", cluster.held),
      constant("line_step", cluster.line_step), constant("subline_step", cluster.subline_step),
      constant("first_step", cluster.first_step), constant("second_step", cluster.second_step));
  return finish_pair(builder, cluster, members, "cluster_kernel.cuh", "ClusterKernel");
}

}  // namespace weft::detail
