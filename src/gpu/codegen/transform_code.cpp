#include "gpu/codegen/transform_code.hpp"

#include <array>
#include <utility>

#include "base/fail.hpp"
#include "gpu/codegen/operation_code.hpp"

namespace weft::detail {
namespace {

bool ends_complex(const StageOperation& operation, bool complex) {
  if (const auto* callback = std::get_if<Callback>(&operation)) {
    return callback->output ? is_complex(callback->output->type) : complex;
  }
  if (const auto* formula = std::get_if<Evaluate>(&operation)) return is_complex(formula->output);
  if (const auto* twiddle = std::get_if<MultiplyTwiddle>(&operation))
    return is_complex(twiddle->to);
  if (const auto* multiply = std::get_if<Multiply>(&operation)) {
    return complex || is_complex(multiply->type);
  }
  return complex && !std::holds_alternative<SquaredMagnitude>(operation);
}

CoreFft core_of(const Transform& transform, ElementType precision, bool complex) {
  const bool forward = transform.direction == Direction::forward;
  const auto type = [&](bool is) { return is ? complex_type(precision) : precision; };
  CoreFft core{transform};
  core.inputs = transform.inputs();
  core.outputs = transform.outputs();
  core.period = transform.length;
  if (is_fourier(transform.kind)) {
    complex = transform.kind == Kind::fft;
    core.input_type = type(complex || !forward);
    core.output_type = type(complex || forward);
    core.sign = forward ? -1 : 1;
    core.paired = !complex && forward && !core.odd_real();
  } else {
    core.reduction = reduce_unpadded(transform);
    core.input_type = core.output_type = type(complex);
    core.period = core.reduction->period;
    core.paired = core.shift() != 1 && !core.reduction->in.half_complex;
    core.sign = core.paired ? -1 : 1;
  }
  const bool packed = !complex && core.shift() != 2 && core.period % 2 == 0;
  core.size = packed ? core.period / 2 : core.period;
  core.items = !core.paired        ? core.size
               : core.shift() == 2 ? (core.size + 1) / 2
                                   : core.size / 2 + 1;
  core.level = {core.size, core.size, 1, core.sign, true, true, complex};
  return core;
}

const char* kind_template(const CoreFft& core) {
  constexpr std::array by_shift{"Fourier", "ToWholeModes", "FromWholeModes", "ToHalfModes"};
  if (is_packed_fourier(core.transform.kind)) return core.paired ? "ToModeParts" : "FromModeParts";
  if (core.transform.kind != Kind::rfft) return by_shift[core.shift() + 1];
  if (core.odd_real()) return core.sign < 0 ? "OddRealForward" : "OddRealBackward";
  return core.paired ? "RealForward" : "RealBackward";
}

/// The members that `Reduced` of kernels/cosine_kinds.cuh takes.
std::string reduced_struct(const char* name, const ReducedSide& side) {
  const Segment& first = side.segments.front();
  const Segment& second = side.segments.back();
  const auto member = [](const char* field, Index value) {
    return constant(field, value, "Coordinate");
  };
  return concat("struct ", name, " {\n", member("start", side.start()),
                member("shift", side.shift()), member("count", side.count),
                member("split", second.position), member("first_index", first.index),
                member("first_step", first.step), member("second_index", second.index),
                member("second_step", second.step), member("negated", side.negated),
                member("first_edge", side.edges[0]), member("second_edge", side.edges[1]),
                "  static constexpr Real edge_weight = ",
                real_literal(side.edges[0] < 0 ? 1 : side.edge_weight), ";\n};\n");
}

std::string kind_members(KernelBuilder& builder, const std::string& name, const CoreFft& core) {
  const std::string kind = concat(kind_template(core), "<", name, ">");
  const Level& level = core.level;
  const std::string common = constant("span", level.span, "Coordinate") +
                             constant("sublines", level.sublines(), "Coordinate");
  if (core.whole()) return common + alias("Kind", kind);
  builder.require("long_lines.cuh");
  return concat(common, alias("Whole", kind), alias("Kind", concat("Level<", name, ">")),
                constant("axis", core.transform.axis), constant("total", level.total, "Coordinate"),
                constant("radix", level.radix, "Coordinate"), constant("level_sign", level.sign),
                constant("enters", level.enters, "bool"), constant("leaves", level.leaves, "bool"));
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

std::string roots_type(KernelBuilder& builder, Index period, Index count) {
  std::vector<Root> table;
  for (Index k = 0; k < count; ++k) table.push_back(unit_root(k, period));
  return concat("Roots<", period, ", ", count > 0 ? builder.add_complex_table(table) : -1, ">");
}

}  // namespace

std::vector<CoreFft> cores_of(const Section& section) {
  bool complex = is_complex(section.source.element.type);
  std::vector<CoreFft> cores;
  for (const Chain& chain : section.before) {
    for (const StageOperation& step : chain.work.operations) complex = ends_complex(step, complex);
  }
  for (const Transform& transform : section.transforms) {
    const Level* level = section.levels.empty() ? nullptr : &section.levels[cores.size()];
    cores.push_back(core_of(transform, section.precision, level ? level->complex : complex));
    if (level != nullptr) cores.back().level = *level;
    complex = is_complex(cores.back().output_type);
  }
  return cores;
}

bool repeats_callback(const Section& section) {
  return cores_of(section).front().reads_twice() && has_callback(section.before);
}

void define_transform(KernelBuilder& builder, const std::string& name, const CoreFft& core,
                      const Box& box, bool tables, const std::string& members) {
  const Transform& transform = core.transform;
  const Index n = transform.length;
  const bool forward = transform.direction == Direction::forward;
  const bool half_modes = core.shift() == 2;
  const Index pack_roots = half_modes ? n : core.size != core.period ? core.size : 0;
  const Index shift_roots =
      core.reduction && core.reduction->in.shift() + core.shift() > 0 ? n + 1 : 0;
  builder.require(core.reduction ? "cosine_kinds.cuh" : "fourier_kinds.cuh");
  std::string text =
      concat("struct ", name, " {\n", members, kind_members(builder, name, core),
             alias("In", device_type(core.input_type)), alias("Out", device_type(core.output_type)),
             alias("InWindow", window_type(transform, !forward)),
             alias("OutWindow", window_type(transform, forward)),
             constant("length", n, "Coordinate"), constant("period", core.period, "Coordinate"),
             constant("size", core.size, "Coordinate"), constant("items", core.items, "Coordinate"),
             constant("sign", core.sign), constant("puts", core.puts()),
             constant("pairs_in", core.level.enters && core.input_pair_axis() >= 0, "bool"),
             constant("pairs_out", core.level.leaves && core.output_pair_axis() >= 0, "bool"),
             constant("twiddle_axis", transform.twiddle_axis),
             constant("twiddle_length", transform.twiddle_length, "Index"));
  if (const auto& reduction = core.reduction) {
    text += reduced_struct("From", reduction->in) + reduced_struct("To", reduction->out) +
            constant("sine", reduction->sine, "bool") +
            constant("hartley", reduction->hartley, "bool") +
            concat("  static constexpr Real gain = ", real_literal(reduction->scale), ";\n");
  }
  const bool twiddles = transform.twiddle_axis >= 0;
  text += constant("twiddle_origin",
                   twiddles ? builder.add_word(box.lower[transform.twiddle_axis]) : -1);
  text += constant("scale", transform.scale != 1 ? builder.add_real(transform.scale) : -1);
  text += alias("PackRoots",
                roots_type(builder, half_modes ? 2 * n : core.period, tables ? pack_roots : 0));
  text +=
      alias("ShiftRoots", roots_type(builder, (half_modes ? 8 : 4) * n, tables ? shift_roots : 0));
  builder.define(text + "};\n");
}

}  // namespace weft::detail
