#include "gpu/stage/splits.hpp"

#include <algorithm>
#include <numeric>

#include "base/fail.hpp"
#include "gpu/codegen/operation_code.hpp"
#include "gpu/codegen/transform_code.hpp"

namespace weft::detail {

std::vector<Section> split_sum(const Section& section, const GpuProperties& gpu,
                               Sequence& sequence) {
  constexpr Index short_sum = 8;
  constexpr Index longest_sum = 256;
  if (section.members() <= short_sum) return {section};
  const Index points_to_fill = Index{16} * gpu.multiprocessors * gpu.threads_per_multiprocessor;
  Index members = std::clamp(section.source.box.count() / points_to_fill, short_sum, longest_sum);
  while (section.group % members != 0) --members;
  if (members == section.group) return {section};

  const Index partials = section.group / members;
  Box box = section.destination.box;
  box.upper[0] = box.lower[0] + box.extent(0) * partials;
  Section first = section;
  first.destination =
      sequence.reserve(box, section.destination.element, section.destination.fastest_first());
  first.group = members;
  first.accumulate = false;
  Section second = copy_section(section.precision, first.destination, section.destination);
  second.group = partials;
  second.accumulate = section.accumulate;
  sequence.explain(concat("each sum has ", partials, " parts"));
  return {first, second};
}

std::vector<Section> split_load(const Section& section, Sequence& sequence) {
  Section rest = section;
  rest.source = sequence.reserve(section.source.box, cores_of(section).front().input_type,
                                 section.source.fastest_first());
  rest.before.clear();
  return {{section.precision, section.source, rest.source, section.before}, rest};
}

std::vector<Section> split_store(const Section& section, Sequence& sequence) {
  const End results =
      sequence.reserve(section.after.front().box, cores_of(section).back().output_type,
                       section.destination.fastest_first());
  return {{section.precision, section.source, results, section.before, section.transforms,
           section.middle},
          {section.precision,
           results,
           section.destination,
           {},
           {},
           {},
           section.after,
           section.group,
           section.accumulate}};
}

std::vector<Section> split_axes(const Section& section, Sequence& sequence) {
  const CoreFft core = cores_of(section).front();
  Box box = section.source.box;
  box.upper[core.transform.axis] = box.lower[core.transform.axis] + core.outputs;
  End between = section.destination;
  if (between.box != box || between.element != Element(core.output_type) || section.accumulate ||
      has_raw_callback(section.after)) {
    between = sequence.reserve(box, core.output_type, between.fastest_first());
  }
  Section second = section;
  second.source = between;
  second.before.clear();
  second.transforms = {section.transforms[1]};
  return {{section.precision, section.source, between, section.before, {section.transforms[0]}},
          second};
}

std::vector<Section> split_convolution(const Section& section, Sequence& sequence) {
  const CoreFft core = cores_of(section).front();
  const int axis = core.transform.axis;
  const std::vector<int> axes = section.source.fastest_first();
  Box box = section.source.box;
  box.upper[axis] = box.lower[axis] + core.outputs;
  const End far = sequence.reserve(box, core.output_type, axes);
  End changed = far;
  if (section.input_fields() != section.output_fields()) {
    box.upper[0] = box.lower[0] + section.output_fields();
    changed = sequence.reserve(box, core.output_type, axes);
  }
  const Section there{
      section.precision, section.source, far, section.before, {section.transforms[0]}};
  const Section middle{section.precision, far, changed, {}, {}, section.middle};
  Section back = section;
  back.source = changed;
  back.before.clear();
  back.middle.clear();
  back.transforms = {section.transforms[1]};
  return {there, middle, back};
}

std::vector<Section> split_levels(const Section& section, const std::vector<Index>& radices) {
  const std::vector<CoreFft> cores = cores_of(section);
  const int axis = section.axis();
  const Index total = std::reduce(radices.begin(), radices.end(), Index{1}, std::multiplies());
  const bool chirped = total != cores.front().size;
  Box box = section.source.box;
  box.upper[axis] = box.lower[axis] + total;
  const End between =
      Sequence().reserve(box, complex_type(section.precision), section.source.fastest_first());

  std::vector<Section> parts;
  const auto add_way = [&](const CoreFft& core, bool back) {
    Level level = core.level;
    level.total = total;
    if (chirped) level.sign = back ? 1 : -1;
    for (std::size_t number = 0; number < radices.size(); ++number) {
      level.radix = radices[back ? radices.size() - 1 - number : number];
      level.enters = number == 0 && !(chirped && back);
      level.leaves = number + 1 == radices.size() && !(chirped && !back);
      // The way back starts in the tile where the way there ends.
      if (back && number == 0) {
        parts.back().middle = section.middle;
      } else {
        parts.push_back({section.precision, between, between});
      }
      parts.back().transforms.push_back(core.transform);
      parts.back().levels.push_back(level);
      level.span *= level.radix;
    }
  };
  add_way(cores.front(), false);
  if (chirped || section.convolves()) add_way(cores.back(), true);
  parts.front().source = section.source;
  parts.front().before = section.before;
  Section& last = parts.back();
  last.destination = section.destination;
  last.after = section.after;
  last.group = section.group;
  last.accumulate = section.accumulate;
  return parts;
}

}  // namespace weft::detail
