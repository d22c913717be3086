#include "gpu/tile_code.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <set>

#include "geometry/fail.hpp"
#include "gpu/operation_code.hpp"
#include "gpu/side_code.hpp"
#include "gpu/transform_code.hpp"

namespace weft::detail {
namespace {

std::string real_literal(long double value) {
  std::array<char, 40> text{};
  std::snprintf(text.data(), text.size(), "Real(%.21Lg)", value);
  return text.data();
}

std::string passes_alias(Draft& draft, const Recipe& recipe, const std::vector<Index>& radices,
                         const TileShape& shape) {
  std::vector<long double> table;
  Index span = 1;
  for (const Index radix : radices) {
    for (Index leg = 1; leg < radix && span > 1; ++leg) {
      for (Index k = 0; k < span; ++k) append_root(table, leg * k, span * radix);
    }
    span *= radix;
  }
  const bool in_warp = !shape.across_in && !shape.across_out && 32 % shape.factoring.threads == 0;
  return alias("Fft", concat("Passes<", recipe.size, ", ", recipe.sign, ", ", list_type(radices),
                             ", ", shape.factoring.threads, ", ", shape.pitch, ", ",
                             table.empty() ? -1 : draft.add_real_table(table), ", ", in_warp, ">"));
}

}  // namespace

void define_radix_roots(Draft& draft, const std::vector<Index>& radices) {
  std::set<Index> periods;
  for (const Index radix : radices) {
    for (Index period = 3; period <= radix; ++period) {
      if (radix % period == 0) periods.insert(period);
    }
  }
  for (const Index period : periods) {
    std::string roots;
    for (Index k = 0; k < period; ++k) {
      std::vector<long double> root;
      append_root(root, k, period);
      roots += concat("{", real_literal(root[0]), ", ", real_literal(root[1]), "}, ");
    }
    draft.define(concat("template <>\n__forceinline__ Complex radix_root<", period,
                        ">(int k) {\n  constexpr Complex roots[] = {", roots,
                        "};\n  return roots[k];\n}\n"));
  }
}

void define_tile(Draft& draft, const char* scope, const Section& section, const TileShape& shape) {
  const std::vector<Recipe> recipes = recipes_of(section);
  const Factoring& factoring = shape.factoring;
  draft.define(concat("namespace ", scope, " {\n"));
  define_source(draft, section, recipes.front().input_pair_axis());
  define_destination(draft, section, recipes.back().output_pair_axis());
  define_middle(draft, section.middle);
  std::vector<Index> radices = factoring.radices;
  for (std::size_t number = 0; number < recipes.size(); ++number) {
    define_transform(draft, concat("Transform", number), recipes[number], section.source.box, true,
                     passes_alias(draft, recipes[number], radices, shape));
    // The last pass of the first transform leaves what the first pass of the second takes.
    if (shape.fused) std::ranges::reverse(radices);
  }
  const char* form = shape.fused ? "fused" : section.convolves() ? "held" : "single";
  draft.define(concat(
      "struct Shape {\n", alias("Source", "SourceSide"), alias("Destination", "DestinationSide"),
      alias("Middle", "MiddleOperations"), alias("Order", shape.walk.type),
      alias("First", "Transform0"), alias("Second", concat("Transform", recipes.size() - 1)),
      alias("InLanes", concat("Lanes<", shape.across_in, ", 1>")),
      alias("OutLanes", concat("Lanes<", shape.across_out, ", ", shape.turn, ">")),
      "  static constexpr Form form = Form::", form, ";\n",
      constant("axis", recipes.front().transform.axis), constant("lines", shape.lines),
      constant("threads", factoring.threads), constant("registers", factoring.values),
      constant("block_threads", draft.blueprint().launch.threads), constant("pitch", shape.pitch),
      constant("members", section.members()), constant("in_fields", section.input_fields()),
      constant("out_fields", section.output_fields()), constant("work", shape.work),
      constant("staged_in", shape.staged_in), constant("staged_out", shape.staged_out),
      constant("held", shape.held), "};\n}\n"));
}

}  // namespace weft::detail
