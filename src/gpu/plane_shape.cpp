#include "gpu/plane_shape.hpp"

#include <algorithm>

#include "geometry/arithmetic.hpp"

namespace weft::detail {
namespace {

int axis_of(const Section& section) { return section.transforms.front().axis; }

/// Line by line through one plane, and then through the next.
Walk walk_by_planes(const Section& section, int other_axis, std::vector<int> axes) {
  Indices extents = section.source.box.extents();
  extents[axis_of(section)] = 1;
  std::stable_partition(axes.begin(), axes.end(), [&](int axis) { return axis == other_axis; });
  return make_walk(extents, axes);
}

}  // namespace

bool gains_by_planes(std::span<const Transform> transforms, const Box& box, Element element,
                     std::size_t l2_bytes) {
  if (transforms.size() != 2) return false;
  const Transform& first = transforms[0];
  const Transform& second = transforms[1];
  const int last = box.dimensions() - 1;
  if (first.axis + second.axis != 2 * last - 1) return false;
  // The second works in place, so that the plane needs no memory of its own.
  if (second.kind == Kind::rfft || second.samples != second.modes) return false;
  const auto bytes = static_cast<Index>(element.bytes);
  const auto cache = static_cast<Index>(l2_bytes);
  return is_smooth(first.length) && is_smooth(second.length) && box.count() * bytes > cache / 2 &&
         first.length * second.length * bytes <= cache / 3;
}

std::optional<PlaneShape> choose_planes(const Section& first, const Section& second,
                                        const GpuProperties& gpu, int variant) {
  if (second.members() > 1) return std::nullopt;
  PlaneShape planes{{first, second}};
  const std::vector<int> axes = second.source.fastest_first();
  // The section that runs across the lines has less freedom, so it sets the size of a block.
  const int setter = axes.front() == axis_of(second) ? 0 : 1;
  // In single precision, smaller threads win unless the other transform is a long real one.
  const Transform& other = planes.sections[1 - setter].transforms.front();
  const bool small =
      first.precision == ElementType::float32 && (other.kind == Kind::fft || other.length <= 512);
  const auto set = choose_tile(planes.sections[setter], gpu, variant, {small ? 16 : 0, 0, true});
  if (!set) return std::nullopt;
  const auto matched =
      choose_tile(planes.sections[1 - setter], gpu, 0,
                  {set->factoring.values > 18 ? 32 : 16, set->block_threads(), true});
  if (!matched || set->turn > 1 || matched->turn > 1) return std::nullopt;
  planes.shapes[setter] = *set;
  planes.shapes[1 - setter] = *matched;
  auto& [leading, trailing] = planes.shapes;
  leading.walk = walk_by_planes(first, axis_of(second), axes);
  trailing.walk = walk_by_planes(second, axis_of(first), axes);
  planes.count = leading.walk.count / first.source.box.extent(axis_of(second));
  planes.resident_blocks = std::min(leading.resident_blocks, trailing.resident_blocks);
  planes.sections[0].source.caching = device::Caching::last_use;
  planes.sections[1].destination.caching = device::Caching::last_use;

  // No trailing block may start before all that it waits for, and it should find them finished.
  const Index needed = ceil_div(leading.blocks(), planes.count) +
                       2 * ceil_div(leading.blocks(), trailing.blocks()) + 2;
  const Index running = Index{planes.resident_blocks} * gpu.multiprocessors;
  planes.lead = std::min(needed + running * 5 / 8, leading.blocks());
  return planes;
}

}  // namespace weft::detail
