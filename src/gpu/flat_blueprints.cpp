#include <algorithm>

#include "geometry/arithmetic.hpp"
#include "gpu/blueprints.hpp"
#include "gpu/operation_code.hpp"
#include "gpu/side_code.hpp"
#include "gpu/transform_code.hpp"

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
Blueprint flat_blueprint(Draft& draft, const Section& section, const char* function,
                         Indices extents, const std::string& members, Index length = 0) {
  const Walk walk = flat_walk(section, extents);
  draft.define(concat("struct Shape {\n", members, alias("Source", "SourceSide"),
                      alias("Destination", "DestinationSide"), alias("Order", walk.type),
                      constant("members", section.members(), "Coordinate"), "};\n"));
  draft.blueprint().launch = {ceil_div(walk.count, flat_threads), flat_threads,
                              callback_shared_bytes(section)};
  extents[0] = std::max(section.source.box.extent(0), length);
  return draft.finish("flat_kernels.cuh", concat(function, "<Shape>(arguments)"), extents);
}

/// `part` is the half of the recipe's section that the kernel does, with `count` threads a line.
Blueprint around_library(const Section& part, const Recipe& recipe, const char* function,
                         Index count, int input_pair_axis, int output_pair_axis) {
  const int axis = recipe.transform.axis;
  Draft draft(part.precision);
  define_source(draft, part, input_pair_axis);
  define_destination(draft, part, output_pair_axis);
  define_transform(draft, "Transform", recipe, part.source.box, false);
  Indices extents = part.walked_extents();
  extents[axis] = count;
  return flat_blueprint(draft, part, function, extents,
                        alias("First", "Transform") + constant("axis", axis), recipe.period);
}

}  // namespace

Blueprint points_blueprint(const Section& section) {
  Draft draft(section.precision);
  define_source(draft, section);
  define_destination(draft, section);
  define_middle(draft, section.middle);
  draft.blueprint().description = "an elementwise kernel";
  return flat_blueprint(
      draft, section, "map_points", section.walked_extents(),
      concat(alias("Middle", "MiddleOperations"), constant("in_fields", section.input_fields()),
             constant("out_fields", section.output_fields())));
}

Blueprint enter_blueprint(const Section& section, const End& lines) {
  const Recipe recipe = recipes_of(section).front();
  const Section part{section.precision, section.source, lines, section.before};
  Blueprint blueprint =
      around_library(part, recipe, "enter_points", recipe.size, recipe.input_pair_axis(), -1);
  blueprint.description = "a gather kernel";
  return blueprint;
}

Blueprint leave_blueprint(const Section& section, const End& lines) {
  const Recipe recipe = recipes_of(section).front();
  Section part = section;
  part.source = lines;
  part.before.clear();
  Blueprint blueprint =
      around_library(part, recipe, "leave_points", recipe.items, -1, recipe.output_pair_axis());
  blueprint.description = "a scatter kernel";
  return blueprint;
}

Blueprint hermitian_blueprint(const End& spectrum, std::span<const Transform> transforms) {
  const Section section{real_type(spectrum.element.type), spectrum, spectrum};
  Indices extents = spectrum.box.extents();
  Indices periods = Indices::filled(extents.size(), 0);
  int halved = 0;
  for (const Transform& transform : transforms) {
    periods[transform.axis] = transform.length;
    if (transform.kind == Kind::rfft) halved = transform.axis;
  }
  extents[halved] = periods[halved] % 2 == 0 ? 2 : 1;
  Draft draft(section.precision);
  define_source(draft, section);
  define_destination(draft, section);
  return flat_blueprint(draft, section, "make_hermitian", extents,
                        alias("Periods", list_type(periods)) + constant("axis", halved),
                        periods[halved]);
}

}  // namespace weft::detail
