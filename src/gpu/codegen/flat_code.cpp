#include <algorithm>

#include "base/arithmetic.hpp"
#include "gpu/codegen/kernels.hpp"
#include "gpu/codegen/operation_code.hpp"
#include "gpu/codegen/side_code.hpp"
#include "gpu/codegen/transform_code.hpp"

namespace weft::detail {
namespace {

constexpr int flat_threads = 256;

/// Where the two sides disagree, a warp covers a patch that fills memory sectors on both.
Walk flat_walk(const Section& section, const Indices& extents) {
  const std::vector<int> axes = section.source.fastest_first();
  const int in = fastest_axis(axes, extents);
  const int out = fastest_axis(section.destination.fastest_first(), extents);
  if (in == out) return make_walk(extents, axes);
  return make_walk(extents, axes,
                   {in, std::min<Index>(extents[in], 8), out, std::min<Index>(extents[out], 32)});
}

/// One thread runs `function` at each point below `extents`. No index reaches `length`.
KernelSpec flat_kernel(KernelBuilder& builder, const Section& section, const char* function,
                       Indices extents, const std::string& members, Index length = 0) {
  const Walk walk = flat_walk(section, extents);
  builder.define(concat("struct Shape {\n", members, alias("Source", "SourceSide"),
                        alias("Destination", "DestinationSide"), alias("Order", walk.type),
                        constant("members", section.members(), "Coordinate"), "};\n"));
  builder.spec().launch = {ceil_div(walk.count, flat_threads), flat_threads,
                           callback_shared_bytes(section), builder.spec().launch.early};
  extents[0] = std::max(section.source.box.extent(0), length);
  return builder.finish("flat_kernels.cuh", concat(function, "<Shape>(arguments)"), extents);
}

/// `part` is the half of the core's section that the kernel does, with `count` threads a line.
KernelSpec around_library(const Section& part, const CoreFft& core, const char* function,
                          Index count, int input_pair_axis, int output_pair_axis) {
  const int axis = core.transform.axis;
  KernelBuilder builder(part.precision);
  define_source(builder, part, input_pair_axis);
  define_destination(builder, part, output_pair_axis);
  define_transform(builder, "Transform", core, part.source.box, false);
  Indices extents = part.walked_extents();
  extents[axis] = count;
  return flat_kernel(builder, part, function, extents,
                     alias("First", "Transform") + constant("axis", axis), core.period);
}

}  // namespace

KernelSpec points_kernel(const Section& section) {
  KernelBuilder builder(section.precision);
  define_source(builder, section);
  define_destination(builder, section);
  define_middle(builder, section.middle);
  builder.spec().description = "an elementwise kernel";
  return flat_kernel(
      builder, section, "map_points", section.walked_extents(),
      concat(alias("Middle", "MiddleOperations"), constant("in_fields", section.input_fields()),
             constant("out_fields", section.output_fields())));
}

KernelSpec enter_kernel(const Section& section, const End& lines) {
  const CoreFft core = cores_of(section).front();
  const Section part{section.precision, section.source, lines, section.before};
  KernelSpec spec =
      around_library(part, core, "enter_points", core.size, core.input_pair_axis(), -1);
  spec.description = "a gather kernel";
  return spec;
}

KernelSpec leave_kernel(const Section& section, const End& lines) {
  const CoreFft core = cores_of(section).front();
  Section part = section;
  part.source = lines;
  part.before.clear();
  KernelSpec spec =
      around_library(part, core, "leave_points", core.items, -1, core.output_pair_axis());
  spec.description = "a scatter kernel";
  return spec;
}

KernelSpec hermitian_kernel(const End& spectrum, std::span<const Transform> transforms) {
  const Section section{real_type(spectrum.element.type), spectrum, spectrum};
  Indices extents = spectrum.box.extents();
  Indices periods = Indices::filled(extents.size(), 0);
  int halved = 0;
  for (const Transform& transform : transforms) {
    periods[transform.axis] = transform.length;
    if (transform.kind == Kind::rfft) halved = transform.axis;
  }
  extents[halved] = periods[halved] % 2 == 0 ? 2 : 1;
  KernelBuilder builder(section.precision);
  define_source(builder, section);
  define_destination(builder, section);
  return flat_kernel(builder, section, "make_hermitian", extents,
                     alias("Periods", list_type(periods)) + constant("axis", halved),
                     periods[halved]);
}

}  // namespace weft::detail
