#include "gpu/shapes/plane_shape.hpp"

#include <algorithm>
#include <bit>

#include "base/arithmetic.hpp"
#include "base/environment.hpp"

namespace weft::detail {
namespace {

/// Of static shared memory.
constexpr Index ticket_bytes = 16;

/// No trailing block may start before all that it waits for, and it should find them finished.
/// The larger a plane, the less room the cache has for that margin.
Index lead_of(const PlaneShape& planes, const GpuProperties& gpu) {
  const auto& [leading, trailing] = planes.shapes;
  const Index needed = ceil_div(leading.blocks(), planes.count) +
                       2 * ceil_div(leading.blocks(), trailing.blocks()) + 2;
  const End& between = planes.sections[1].source;
  const std::size_t bytes = between.box.count() / planes.count * between.element.bytes;
  const Index eighths = bytes <= gpu.l2_bytes / 16 ? 7 : bytes <= gpu.l2_bytes / 4 ? 5 : 3;
  const Index running = Index{planes.resident_blocks} * gpu.multiprocessors;
  return std::min(needed + running * eighths / 8, leading.blocks());
}

}  // namespace

Walk walk_by_planes(const Section& section, int other_axis, Index numbers,
                    const std::vector<int>& axes) {
  Indices extents = section.source.box.extents();
  extents[section.axis()] = 1;
  return make_walk(extents, axes, {other_axis, numbers});
}

std::optional<PlaneShape> choose_planes(const Section& first, const Section& second,
                                        const GpuProperties& gpu, int variant) {
  if (second.members() > 1) return std::nullopt;
  const std::array sections{first, second};
  const std::vector<int> axes = second.source.fastest_first();
  // The section that runs across the lines has less freedom, so it sets the size of a block.
  const int setter = axes.front() == second.axis() ? 0 : 1;
  // In single precision, smaller threads win beside a complex power of two or a short real line.
  const Transform& other = sections[1 - setter].transforms.front();
  const bool small =
      first.precision == ElementType::float32 &&
      (other.kind == Kind::fft ? std::has_single_bit(static_cast<std::uint64_t>(other.length))
                               : other.length <= 512);
  const auto set = choose_tile(sections[setter], gpu, variant, {small ? 16 : 0, 0, true});
  if (!set) return std::nullopt;
  const auto matched =
      choose_tile(sections[1 - setter], gpu, 0,
                  {set->factoring.values > 18 ? 32 : 16, set->block_threads(), true});
  if (!matched || set->turn > 1 || matched->turn > 1) return std::nullopt;

  PlaneShape planes{{sections, {setter == 0 ? *set : *matched, setter == 0 ? *matched : *set}}};
  if (planes.shared_bytes + ticket_bytes > static_cast<Index>(gpu.shared_bytes_per_block)) {
    return std::nullopt;
  }
  const Index first_lines = first.source.box.extent(second.axis());
  const Index second_lines = second.source.box.extent(first.axis());
  planes.shapes[0].walk = walk_by_planes(first, second.axis(), first_lines, axes);
  planes.shapes[1].walk = walk_by_planes(second, first.axis(), second_lines, axes);
  planes.count = planes.shapes[0].walk.count / first_lines;
  planes.lead = lead_of(planes, gpu);
  planes.sections[0].source.caching = device::Caching::last_use;
  planes.sections[1].destination.caching = device::Caching::last_use;
  return planes;
}

std::optional<PlaneMethod> requested_plane_method() {
  const auto text = environment_text("WEFT_GPU_PLANES");
  if (!text) return std::nullopt;
  if (*text == "apart") return PlaneMethod::apart;
  if (*text == "cache") return PlaneMethod::cache;
  if (*text == "cluster") return PlaneMethod::cluster;
  refuse("WEFT_GPU_PLANES is '", *text, "', but must be apart, cache or cluster");
}

bool goes_by_planes(std::span<const Transform> transforms, const Box& box, Element element,
                    std::size_t l2_bytes) {
  if (transforms.size() != 2) return false;
  const Transform& first = transforms[0];
  const Transform& second = transforms[1];
  const int last = box.dimensions() - 1;
  if (first.axis + second.axis != 2 * last - 1) return false;
  // The second works in place, so that the plane needs no memory of its own.
  if (second.kind == Kind::rfft || second.samples != second.modes) return false;
  if (!is_smooth(first.length) || !is_smooth(second.length)) return false;
  if (const auto method = requested_plane_method()) return method != PlaneMethod::apart;
  const auto bytes = static_cast<Index>(element.bytes);
  const auto cache = static_cast<Index>(l2_bytes);
  return box.count() * bytes > cache / 2 && first.length * second.length * bytes <= cache / 3;
}

}  // namespace weft::detail
