#include "gpu/transform_code.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "geometry/fail.hpp"
#include "gpu/operation_code.hpp"

namespace weft::detail {
namespace {

bool ends_complex(const Operation& operation, bool complex) {
  if (const auto* callback = std::get_if<Callback>(&operation)) {
    return callback->output ? is_complex(callback->output->type) : complex;
  }
  if (const auto* multiply = std::get_if<Multiply>(&operation)) {
    return complex || is_complex(multiply->type);
  }
  return complex && !std::holds_alternative<SquaredMagnitude>(operation);
}

Recipe recipe_of(const Transform& transform, ElementType precision, bool complex) {
  const Index n = transform.length;
  const bool forward = transform.direction == Direction::forward;
  const bool halved = transform.kind == Kind::rfft;
  const Index modes = halved ? transform.modes / 2 + 1 : transform.modes;
  const auto type = [&](bool is) { return is ? complex_type(precision) : precision; };
  Recipe recipe{transform};
  recipe.inputs = forward ? transform.samples : modes;
  recipe.outputs = forward ? modes : transform.samples;
  recipe.period = n;
  if (transform.kind == Kind::fft || halved) {
    complex = !halved;
    recipe.input_type = type(complex || !forward);
    recipe.output_type = type(complex || forward);
    recipe.sign = forward ? -1 : 1;
    recipe.paired = halved && forward;
  } else {
    recipe.sine = transform.kind >= Kind::dst1;
    const Kind first = recipe.sine ? Kind::dst1 : Kind::dct1;
    recipe.type = 1 + static_cast<int>(transform.kind) - static_cast<int>(first);
    if (!forward && (recipe.type == 2 || recipe.type == 3)) recipe.type = 5 - recipe.type;
    recipe.input_type = recipe.output_type = type(complex);
    if (recipe.type == 1) recipe.period = 2 * (recipe.sine ? n + 1 : n - 1);
    recipe.sign = recipe.type == 3 ? 1 : -1;
    recipe.paired = recipe.type != 3;
  }
  const bool packed = !complex && recipe.type != 4 && recipe.period % 2 == 0;
  recipe.size = packed ? recipe.period / 2 : recipe.period;
  recipe.items = !recipe.paired     ? recipe.size
                 : recipe.type == 4 ? (n + 1) / 2
                                    : recipe.size / 2 + 1;
  return recipe;
}

const char* kind_template(const Recipe& recipe) {
  constexpr std::array types{"Fourier", "TypeOne", "TypeTwo", "TypeThree", "TypeFour"};
  if (recipe.transform.kind != Kind::rfft) return types[recipe.type];
  return recipe.paired ? "RealForward" : "RealBackward";
}

std::string window_type(const Transform& transform, bool spectral) {
  const Index n = transform.length;
  if (!spectral) return concat("Window<", n, ", ", transform.samples, ", false, -1>");
  const Index modes = transform.modes;
  const bool halved = transform.kind == Kind::rfft;
  const bool wraps = transform.kind == Kind::fft;
  const bool nyquist = (halved || wraps) && modes < n && modes % 2 == 0;
  return concat("Window<", halved ? n / 2 + 1 : n, ", ", halved ? modes / 2 + 1 : modes, ", ",
                wraps, ", ", nyquist ? modes / 2 : -1, ">");
}

std::string roots_type(Draft& draft, Index period, Index count) {
  std::vector<long double> table;
  for (Index k = 0; k < count; ++k) append_root(table, k, period);
  return concat("Roots<", period, ", ", count > 0 ? draft.add_real_table(table) : -1, ">");
}

}  // namespace

std::vector<Recipe> recipes_of(const Section& section) {
  bool complex = is_complex(section.source.element.type);
  std::vector<Recipe> recipes;
  for (const Chain& chain : section.before) {
    for (const Operation& step : chain.work.operations) complex = ends_complex(step, complex);
  }
  for (const Transform& transform : section.transforms) {
    recipes.push_back(recipe_of(transform, section.precision, complex));
    complex = is_complex(recipes.back().output_type);
  }
  return recipes;
}

bool repeats_callback(const Section& section) {
  const Recipe recipe = recipes_of(section).front();
  const bool real_inverse = recipe.transform.kind == Kind::rfft && !recipe.paired;
  return (real_inverse || recipe.type == 1 || recipe.type == 3) && has_callback(section.before);
}

void define_transform(Draft& draft, const std::string& name, const Recipe& recipe, const Box& box,
                      bool tables, const std::string& members) {
  const Transform& transform = recipe.transform;
  const Index n = transform.length;
  const bool forward = transform.direction == Direction::forward;
  const bool fourth = recipe.type == 4;
  const Index pack_roots = fourth ? n : recipe.size != recipe.period ? recipe.size : 0;
  const Index shift_roots = recipe.type >= 2 ? n + 1 : 0;
  std::string text = concat(
      "struct ", name, " {\n", members,
      alias("Kind", concat(kind_template(recipe), "<", name, ">")),
      alias("In", device_type(recipe.input_type)), alias("Out", device_type(recipe.output_type)),
      alias("InWindow", window_type(transform, !forward)),
      alias("OutWindow", window_type(transform, forward)), constant("length", n, "Coordinate"),
      constant("period", recipe.period, "Coordinate"), constant("size", recipe.size, "Coordinate"),
      constant("items", recipe.items, "Coordinate"), constant("sign", recipe.sign),
      constant("sine", recipe.sine, "bool"), constant("orthogonal", transform.orthogonal, "bool"),
      constant("twiddle_axis", transform.twiddle_axis),
      constant("twiddle_length", transform.twiddle_length, "Index"));
  const bool twiddles = transform.twiddle_axis >= 0;
  text +=
      constant("twiddle_origin", twiddles ? draft.add_word(box.lower[transform.twiddle_axis]) : -1);
  text += constant("scale", transform.scale != 1 ? draft.add_real(transform.scale) : -1);
  text += alias("PackRoots",
                roots_type(draft, fourth ? 2 * n : recipe.period, tables ? pack_roots : 0));
  text += alias("ShiftRoots", roots_type(draft, (fourth ? 8 : 4) * n, tables ? shift_roots : 0));
  draft.define(text + "};\n");
}

void append_root(std::vector<long double>& table, Index k, Index period) {
  // Whole quarter turns are taken out first, so that their roots are exact.
  const Index quarters = (8 * k + period) / (2 * period);
  const long double rest = static_cast<long double>(4 * k - quarters * period) / (2 * period);
  long double real = std::cos(rest * std::numbers::pi_v<long double>);
  long double imaginary = -std::sin(rest * std::numbers::pi_v<long double>);
  for (Index turn = 0; turn < quarters % 4; ++turn) imaginary = -std::exchange(real, imaginary);
  table.insert(table.end(), {real, imaginary});
}

}  // namespace weft::detail
